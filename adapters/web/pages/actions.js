// What an asker can do with an answer.

/** @import { Me, Rating, Shown, TurnState } from "./types" */
import { costOf } from "./answer.js";
import { call, request } from "./api.js";
import { approve } from "./approval.js";
import { alertOf, button, download, fill, form, h, icon } from "./dom.js";
import { scheduleForm } from "./schedules.js";

/**
 * @typedef {object} Context
 * @property {Me} me
 * @property {(question: string) => unknown} ask
 * @property {(asked: string, route: string) => unknown} send Starts a new turn.
 * @property {(id: string, sql: string, place: HTMLElement) => Promise<void>} correct Fails if the SQL does.
 * @property {() => Promise<void>} sync Brings the state of every answer up to date.
 */

/**
 * Returns the controls, and the means to show the answer's state on them.
 * @param {Shown} shown
 * @param {Context} context
 */
export function actionsFor({ answer, approvable, shareable, withdrawn }, context) {
  const { me, sync } = context;
  const { id, queries, outcome } = answer;
  const below = h("div", "stack tight");
  const exports = queries.filter(({ row_count }) => row_count > 0);
  const repeatable = outcome === "answered" && queries.length > 0;
  const lone = repeatable && answer.citations.length === 0 && queries.length === 1 ? queries[0] : undefined;
  const isVerified = queries.some(({ source }) => source === "verified") && !withdrawn;
  const rating = thumbs(id, sync, below);
  const approved = h("span", "badge good", "Approved");
  const approval = button("quiet", "Approve", () => approve(id, { below, changed: sync }));
  const share = button("quiet", "Share", () => sharing(id, sync, below));
  const row = h(
    "div",
    "row actions",
    ...(outcome === "clarify" || outcome === "failed" ? [] : rating.elements),
    ...exports.map(({ n }) => button("quiet", exports.length > 1 ? `CSV of ${n}` : "Full CSV", () => save(id, n, below))),
    me.model &&
      queries.some(({ source }) => source === "direct") &&
      button("quiet", "Think harder", () => context.send("Think harder", `POST answers/${id}/think`)),
    repeatable && !queries.some(({ attachment }) => attachment) && button("quiet", "Schedule", () => scheduleForm(id, below)),
    lone && button("quiet", "Edit SQL", correction(id, lone.sql, context, below)),
    shareable && share,
    approvable && me.verify && !isVerified && approval,
    approvable && !isVerified && approved,
    h("span", { class: "small end", title: `Answer ${id}` }, costOf(answer)),
  );
  /** @param {TurnState | undefined} state */
  const update = (state) => {
    rating.update(state?.rating);
    approval.hidden = Boolean(state?.verified);
    approved.hidden = !state?.verified;
    share.textContent = state?.shared ? "Shared" : "Share";
    share.ariaPressed = String(Boolean(state?.shared));
  };
  return { elements: [row, below], update };
}

/** @param {string} text */
const status = (text) => h("p", { class: "small", role: "status" }, text);

/**
 * @param {string} id
 * @param {number} n
 * @param {HTMLElement} below
 */
async function save(id, n, below) {
  const response = await request(`GET answers/${id}/csv/${n}`);
  const name = /filename(?:\*=utf-8''|=)(.+)/.exec(response.headers.get("Content-Disposition") ?? "")?.[1] ?? "result.csv";
  download(await response.blob(), decodeURIComponent(name));
  fill(below, status(response.headers.get("Footnote-Note") ?? ""));
}

/**
 * @param {string} id
 * @param {Context["sync"]} sync
 * @param {HTMLElement} below
 */
function thumbs(id, sync, below) {
  /** @type {Rating | undefined} */
  let current;
  /** @param {Rating} pressed */
  const press = async (pressed) => {
    const undo = pressed === current;
    await (undo ? call(`DELETE feedback/${id}`) : call("POST feedback", { answer_id: id, rating: pressed }));
    update(undo ? undefined : pressed);
    fill(below, current === "down" && complaint(id, below));
    await sync();
  };
  const up = button({ class: "quiet", "aria-label": "Good answer" }, icon("up"), () => press("up"));
  const down = button({ class: "quiet", "aria-label": "Bad answer" }, icon("down"), () => press("down"));
  /** @param {Rating | undefined} rating */
  const update = (rating) => {
    current = rating;
    up.ariaPressed = String(rating === "up");
    down.ariaPressed = String(rating === "down");
  };
  return { elements: [up, down], update };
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
 * Shares an answer, and shows its address.
 * @param {string} id
 * @param {Context["sync"]} sync
 * @param {HTMLElement} below
 */
async function sharing(id, sync, below) {
  await call(`POST answers/${id}/share`);
  const { href } = new URL(`./?answer=${id}`, location.href);
  const field = h("input", { class: "grow", readonly: true, value: href, "aria-label": "The answer’s address" });
  const note = status("Anyone who signs in and opens this can read the answer, if their own rights give the same rows and documents.");
  const copy = async () => {
    await navigator.clipboard.writeText(href);
    fill(note, "Copied.");
  };
  const stop = async () => {
    await call(`DELETE answers/${id}/share`);
    fill(below, status("It is no longer shared."));
    await sync();
  };
  // A page that is not served over TLS has no clipboard.
  fill(below, h("div", "row", field, isSecureContext && button("", "Copy", copy), button("", "Stop sharing", stop)), note);
  field.select();
  await sync();
}

/**
 * Returns what opens the editor. Its draft stays until it has run, or is cancelled.
 * @param {string} id
 * @param {string} sql
 * @param {Context} context
 * @param {HTMLElement} below
 */
function correction(id, sql, { correct }, below) {
  const field = h("textarea", { class: "sql", rows: 6, required: true, spellcheck: "false", "aria-label": "The right SQL" }, sql);
  const outcome = h("div", "stack tight");
  const close = () => {
    editor.reset();
    editor.remove();
    fill(outcome);
  };
  const submit = () =>
    correct(id, field.value, outcome).then(close, (error) => {
      fill(outcome, alertOf(error));
      field.focus();
    });
  const buttons = h("div", "row", h("button", "primary", "Run this instead"), button("", "Cancel", close));
  const editor = form("stack tight", submit, field, outcome, buttons);
  return () => {
    fill(below, editor);
    field.focus();
  };
}
