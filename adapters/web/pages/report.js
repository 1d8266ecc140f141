// The results of a run on the Bench page.

/** @import { CaseResult, Figure, Measures, Report, Share } from "./types" */
import { chart } from "./charts.js";
import { contestants, versus } from "./contest.js";
import { button, details, download, h, table, tiles } from "./dom.js";
import { count, day, dollars, duration, outOf, percent, ratio, tokens, whole } from "./format.js";
import { picture } from "./picture.js";

/** @typedef {{report: Report, results: CaseResult[], at: string}} Run */

/** @type {Record<string, string>} */
const tones = { right: "good", wrong: "bad", missed: "warn" };

/** @param {Share | undefined} share */
const fraction = (share) => (share?.of ? share.met / share.of : undefined);

/**
 * @param {Measures[]} all
 * @returns {Figure[]}
 */
function figuresOf(all) {
  /** @type {Record<string, (m: Measures) => number | undefined>} */
  const accuracy = { "All cases": (m) => fraction(m.accuracy) };
  for (const { name } of all[0]?.tiers ?? []) {
    accuracy[name] = (m) => fraction(m.tiers.find((tier) => tier.name === name)?.accuracy);
  }
  if (all.some((m) => m.judged)) {
    accuracy["Passed by the judge"] = (m) => fraction(m.judged?.passed);
  }
  const figures = [
    { ...versus("Right answers", all, accuracy, percent), full: 1 },
    versus("Time to answer", all, { Median: (m) => m.total.p50_ms, "95th percentile": (m) => m.total.p95_ms }, duration),
    versus("Tokens in all", all, { Input: (m) => m.usage.input_tokens, Output: (m) => m.usage.output_tokens }, whole),
  ];
  return all.some((m) => m.usage.model_calls) ? figures : figures.slice(0, 2);
}

/** @param {Measures[]} all */
function headline([own, rival]) {
  /**
   * @param {string} label
   * @param {(m: Measures) => string} value
   * @param {(m: Measures) => string} [note] Shown where there is no rival.
   */
  const tile = (label, value, note) => ({
    label,
    value: own ? value(own) : "",
    note: rival ? `Standard: ${value(rival)}` : own && note?.(own),
  });
  return tiles([
    tile(
      "Right",
      (m) => ratio(m.accuracy),
      (m) => outOf(m.accuracy),
    ),
    tile(
      "Wrong with no warning",
      (m) => ratio(m.confidently_wrong),
      (m) => outOf(m.confidently_wrong),
    ),
    tile("Median time", (m) => duration(m.total.p50_ms)),
    tile(
      "Tokens",
      (m) => whole(tokens(m.usage)),
      (m) => count(m.usage.model_calls, "model call"),
    ),
    tile("Cost", (m) => (m.usage.cost_usd || !m.usage.model_calls ? dollars(m.usage.cost_usd ?? 0) : "unknown")),
  ]);
}

/** @param {Share | undefined} accuracy */
function certainty(accuracy) {
  const { of = 0, low = 0, high = 100 } = accuracy ?? {};
  return h("p", "small", `With ${count(of, "graded case")}, the 95% interval of the share right is ${whole(low)}% to ${whole(high)}%.`);
}

/** @param {Report["duel"]} duel */
function significance(duel) {
  const reading = duel && (duel.p < 0.05 ? "That is unlikely to be chance" : "That could well be chance");
  return (
    duel &&
    h(
      "p",
      "notice",
      `Only the routed agent was right on ${count(duel.only_routed, "case")}, and only the standard one on ${duel.only_rival}. ${reading} (p = ${duel.p.toPrecision(2)}).`,
    )
  );
}

/** @param {CaseResult[]} results */
export function questions(results) {
  const cases = [...Map.groupBy(results, (result) => `${result.case} ${result.question}`).values()];
  const entrants = [...new Set(results.map(({ contestant }) => contestant))].sort();
  /** @param {CaseResult} result */
  const account = ({ contestant, text, note, judge, sql }) => [
    h("p", {}, h("strong", {}, `${contestants[contestant].name}: `), text),
    ...sql.map((statement) => h("pre", {}, statement)),
    note && h("p", "small", note),
    judge && h("p", "small", `The judge: ${judge}`),
  ];
  const rows = cases.map((tries) => {
    const gold = (tries[0]?.gold_sql ?? []).flatMap((statement) => [h("strong", {}, "Expected"), h("pre", {}, statement)]);
    const cells = entrants.flatMap((contestant) => {
      const result = tries.find((r) => r.contestant === contestant);
      return result
        ? [h("span", `badge ${tones[result.verdict] ?? ""}`, result.verdict), duration(result.elapsed_ms), whole(tokens(result.usage))]
        : ["", "", ""];
    });
    return [h("div", "question-cell", details(tries[0]?.question ?? "", ...tries.flatMap(account), ...gold)), ...cells];
  });
  const header = ["Question", ...entrants.flatMap((contestant) => [contestants[contestant].name, "Time", "Tokens"])];
  return h(
    "section",
    "card stack",
    h("h2", {}, "Each question"),
    table(
      "Each question",
      header,
      rows,
      header.map((_, i) => i > 0 && i % 3 !== 1),
    ),
  );
}

/** @param {Run} run */
export function reportOf({ report, results, at }) {
  const figures = figuresOf(report.summaries);
  const [first, ...others] = figures.map(chart);
  const about = `${report.title}, ${day(at)}`;
  const save = async () => download(await picture("Footnote bench", about, figures), "footnote-bench.png");
  return [
    h(
      "div",
      "row",
      h("h2", "grow", about),
      button("", "Export as PNG", save),
      button("", "Print or save as PDF", () => print()),
    ),
    headline(report.summaries),
    certainty(report.summaries[0]?.accuracy),
    significance(report.duel),
    h("div", "columns", h("div", "card", first), h("div", "card stack roomy", ...others)),
    questions(results),
  ];
}
