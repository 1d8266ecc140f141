// What an asker can do with an answer.

/** @import { Answer, Me, Rating } from "./types" */
import { costOf } from "./answer.js";
import { call, request } from "./api.js";
import { alertOf, button, download, fill, form, h, icon } from "./dom.js";
import { scheduleForm } from "./schedules.js";

/**
 * @typedef {object} Context
 * @property {Me} me
 * @property {Rating | undefined} rating
 * @property {(rating: Rating | undefined) => void} rated
 * @property {(asked: string, route: string, body?: unknown) => unknown} send Starts a new turn.
 */

/**
 * @param {Answer} answer
 * @param {Context} context
 */
export function actionsFor(answer, context) {
  const below = h("div", "stack tight");
  const { id, queries } = answer;
  const exports = queries.filter(({ row_count }) => row_count > 0);
  const rateable = answer.outcome !== "clarify" && answer.outcome !== "failed";
  const lone = answer.outcome === "answered" && answer.citations.length === 0 && queries.length === 1 ? queries[0] : undefined;
  const repeatable = answer.outcome === "answered" && queries.length > 0;
  const approve = async () => {
    await call("POST verified", { answer_id: id });
    fill(below, status("Approved. This question will be answered by that query from now on."));
  };
  const row = h(
    "div",
    "row actions",
    ...(rateable ? thumbs(answer, context, below) : []),
    ...exports.map(({ n }) =>
      button("quiet", exports.length > 1 ? `CSV of ${n}` : "Full CSV", async () => {
        const response = await request(`GET answers/${id}/csv/${n}`);
        download(await response.blob(), `result-${n}.csv`);
        fill(below, status(response.headers.get("Footnote-Note") ?? ""));
      }),
    ),
    queries.some(({ source }) => source === "direct") &&
      button("quiet", "Think harder", () => context.send("Think harder", `POST answers/${id}/think`)),
    repeatable && button("quiet", "Schedule", () => scheduleForm(id, below)),
    lone && button("quiet", "Edit SQL", () => correction(id, lone.sql, context, below)),
    lone && lone.source !== "verified" && context.me.verify && button("quiet", "Approve", approve),
    h("span", { class: "small end", title: `Answer ${id}` }, costOf(answer)),
  );
  return [row, below];
}

/** @param {string} text */
const status = (text) => h("p", { class: "small", role: "status" }, text);

/**
 * @param {Answer} answer
 * @param {Context} context
 * @param {HTMLElement} below
 */
function thumbs({ id }, { rating, rated }, below) {
  /** @param {Rating} pressed */
  const press = async (pressed) => {
    const undo = pressed === rating;
    await (undo ? call(`DELETE feedback/${id}`) : call("POST feedback", { answer_id: id, rating: pressed }));
    rating = undo ? undefined : pressed;
    rated(rating);
    mark();
    fill(below, rating === "down" && complaint(id, below));
  };
  const up = button({ class: "quiet", "aria-label": "Good answer" }, icon("up"), () => press("up"));
  const down = button({ class: "quiet", "aria-label": "Bad answer" }, icon("down"), () => press("down"));
  const mark = () => {
    up.ariaPressed = String(rating === "up");
    down.ariaPressed = String(rating === "down");
  };
  mark();
  return [up, down];
}

/**
 * @param {string} id
 * @param {HTMLElement} below
 */
function complaint(id, below) {
  const field = h("input", {
    class: "grow",
    required: true,
    maxlength: 4000,
    placeholder: "What was wrong?",
    "aria-label": "What was wrong?",
  });
  const submit = () =>
    call("POST feedback", { answer_id: id, rating: "down", comment: field.value }).then(
      () => fill(below, status("Thank you. An admin will see that.")),
      (error) => below.append(alertOf(error)),
    );
  return form("row", submit, field, h("button", {}, "Send"));
}

/**
 * @param {string} id
 * @param {string} sql
 * @param {Context} context
 * @param {HTMLElement} below
 */
function correction(id, sql, { send }, below) {
  const field = h("textarea", { class: "sql", rows: 6, required: true, spellcheck: "false", "aria-label": "The right SQL" }, sql);
  const submit = () => {
    fill(below);
    send("Use my SQL instead", `POST answers/${id}/correct`, { sql: field.value });
  };
  const buttons = h(
    "div",
    "row",
    h("button", "primary", "Run this instead"),
    button("", "Cancel", () => fill(below)),
  );
  fill(below, form("stack tight", submit, field, buttons));
  field.focus();
}
