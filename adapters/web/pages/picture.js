// Draws bar charts as a PNG. It is always light, since it will be pasted elsewhere.

/** @import { Figure } from "./types" */
import { barScale } from "./charts.js";

const [width, margin, labelRoom, figureRoom, pitch, linePitch] = [900, 40, 220, 110, 22, 26];
const [ink, faint, alarm, colours] = ["#1d252c", "#5a6570", "#ab2f21", ["#0072b2", "#d55e00"]];

/** @param {Figure} figure */
const heightOf = ({ labels, series }) => 56 + labels.length * (series.length * pitch + 8);

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {string[]} warnings
 * @param {Figure[]} figures
 * @returns {Promise<Blob>}
 */
export function picture(title, subtitle, warnings, figures) {
  const lines = warnings.flatMap((warning) => warning.match(/\S.{0,84}(?=\s|$)|\S{1,85}/g)?.slice(0, 3) ?? []);
  const top = 110 + lines.length * linePitch;
  const height = figures.reduce((sum, figure) => sum + heightOf(figure), top);
  const canvas = new OffscreenCanvas(2 * width, 2 * height);
  const pen = canvas.getContext("2d");
  if (!pen) {
    throw new Error("This browser cannot draw the picture.");
  }
  pen.scale(2, 2);
  pen.fillStyle = "#ffffff";
  pen.fillRect(0, 0, width, height);
  write(pen, title, margin, 52, "600 26px Georgia, serif");
  write(pen, subtitle, margin, 78, "14px system-ui, sans-serif", faint);
  for (const [i, line] of lines.entries()) {
    write(pen, line, margin, 110 + i * linePitch, "600 17px system-ui, sans-serif", alarm);
  }
  pen.translate(0, top);
  for (const figure of figures) {
    drawBars(pen, figure);
    pen.translate(0, heightOf(figure));
  }
  return canvas.convertToBlob();
}

/**
 * @param {OffscreenCanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 */
function write(pen, text, x, y, font = "14px system-ui, sans-serif", colour = ink, room = width - margin - x) {
  pen.font = font;
  pen.fillStyle = colour;
  pen.fillText(text, x, y, room);
}

/**
 * @param {OffscreenCanvasRenderingContext2D} pen
 * @param {Figure} figure
 */
function drawBars(pen, figure) {
  const { title, labels, series } = figure;
  const [left, room, scale] = [margin + labelRoom, width - 2 * margin - labelRoom - figureRoom, barScale(figure)];
  write(pen, title, margin, 16, "600 16px system-ui, sans-serif");
  for (const [i, { name = "", points }] of series.entries()) {
    const colour = colours[i] ?? ink;
    write(pen, `■ ${name}`, left + 110 * i, 16, undefined, colour);
    for (const [n, point] of points.entries()) {
      const y = 32 + n * (series.length * pitch + 8) + i * pitch;
      const length = room * scale(point?.value ?? 0).length;
      pen.fillStyle = colour;
      pen.fillRect(left, y, length, pitch - 5);
      write(pen, point?.text ?? "–", left + length + 8, y + 14, undefined, faint);
      write(pen, i === 0 ? (labels[n] ?? "") : "", margin, y + 14, undefined, ink, labelRoom - 12);
    }
  }
}
