/** @import { Figure, Point } from "./types" */
import { fill, h, styled, svg } from "./dom.js";

/** @param {number} series */
const colour = (series) => ({ "--colour": `var(--series-${series})` });

/** @param {Figure} figure */
export function chart(figure) {
  const names = figure.series.map(({ name }, i) => h("span", {}, styled(h("span", "swatch"), colour(i)), name));
  return h(
    "figure",
    "stack tight",
    h("figcaption", {}, figure.title, figure.subtitle && h("span", "small subtitle", figure.subtitle)),
    names.length > 1 && figure.labels.some(Boolean) && h("div", "row legend", ...names),
    figure.kind === "lines" ? lines(figure) : bars(figure),
  );
}

/**
 * Returns where a value's bar starts and how long it is, as shares of the
 * room. Bars grow from zero, or from where a waterfall's last step ended, so
 * that a loss points the other way.
 * @param {Figure} figure
 * @returns {(value: number, from?: number) => {start: number, length: number}}
 */
export function barScale(figure) {
  const values = figure.series.flatMap(({ points }) => points.map((point) => (point?.from ?? 0) + (point?.value ?? 0)));
  const low = Math.min(0, ...values);
  const range = Math.max(figure.full ?? 0, ...values) - low || 1;
  return (value, from = 0) => ({ start: (from + Math.min(0, value) - low) / range, length: Math.abs(value) / range });
}

/**
 * Under an empty label, each bar takes the name of its series.
 * @param {Figure} figure
 */
function bars(figure) {
  const scale = barScale(figure);
  const grouped = figure.series.length > 1;
  const cells = figure.labels.flatMap((label, n) =>
    figure.series.flatMap(({ name, points }, i) => {
      const { value, text, from } = points[n] ?? { value: 0, text: "–" };
      const { start, length } = scale(value, from);
      const isStep = figure.kind === "waterfall" && n > 0 && n < figure.labels.length - 1;
      const hue = value < 0 ? 1 : isStep ? 2 : i;
      const gap = grouped && i === 0 ? " group-start" : "";
      const bar = styled(h("div", "bar"), { ...colour(hue), "margin-left": `${100 * start}%`, width: `${100 * length}%` });
      return [
        (i === 0 || !label) && h("span", { class: `bar-label${gap}`, title: label, dir: "auto" }, label || name),
        h("div", `bar-track${gap}`, bar, grouped && label && h("span", "unseen", name), h("span", "bar-figure", text)),
      ];
    }),
  );
  const longest = Math.max(...figure.series.flatMap(({ points }) => points.map((point) => point?.text.length ?? 1)));
  return styled(h("div", "bars", ...cells), { "--figure-room": `${longest + 2}ch` });
}

/**
 * Lines are drawn afresh for each width, so that their text keeps its size.
 * @param {Figure} figure
 */
function lines(figure) {
  const picture = svg("svg", { role: "img", "aria-label": `${figure.title}. The table below has the figures.` });
  const frame = h("div", "lines", picture);
  new ResizeObserver(() => fill(picture, ...plot(figure, frame.clientWidth))).observe(frame);
  return frame;
}

/**
 * @param {Figure} figure
 * @param {number} width
 */
function plot({ labels, series, ticks = [] }, width) {
  const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
  const [top, bottom, letter] = [0.625 * rem, 13.375 * rem, 0.47 * rem];
  const left = letter * Math.max(...ticks.map(({ text }) => text.length)) + 8;
  const labelWidth = letter * (labels[0]?.length ?? 0);
  const pitch = Math.max(1, width - left - labelWidth) / (labels.length - 1);
  const [low, high] = [ticks[0]?.value ?? 0, ticks.at(-1)?.value ?? 1];
  /** @param {number} n */
  const x = (n) => left + labelWidth / 2 + n * pitch;
  /** @param {Point} point */
  const y = (point) => bottom - ((point.value - low) / (high - low)) * (bottom - top);
  const every = Math.ceil((labelWidth + 16) / pitch);
  const r = Math.min(3.5, Math.max(1, pitch / 4));
  return [
    ...ticks.flatMap((tick) => [
      svg("line", { x1: left, x2: width, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick) + rem / 4, "text-anchor": "end" }, tick.text),
    ]),
    ...labels.map((label, n) => n % every === 0 && svg("text", { x: x(n), y: bottom + 1.25 * rem, "text-anchor": "middle" }, label)),
    ...series.map(({ points }, i) => {
      const d = points.map((point, n) => (point ? `${points[n - 1] ? "L" : "M"}${x(n)} ${y(point)}` : "")).join("");
      const dots = points.map(
        (point, n) => point && svg("circle", { cx: x(n), cy: y(point), r }, svg("title", {}, `${labels[n]}: ${point.text}`)),
      );
      return styled(svg("g", {}, svg("path", { d }), ...dots), colour(i));
    }),
  ];
}
