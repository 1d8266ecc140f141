// The Review page's unanswered questions.

/** @import { Asked, Gap, Me, Page, Source, Unanswered } from "./types" */
/** @import { Decision } from "./approval.js" */
import { call } from "./api.js";
import { approve } from "./approval.js";
import { button, details, fill, form, h } from "./dom.js";
import { count, day, moment } from "./format.js";
import { decisionRow, dismissButton, sqlButton } from "./reviewed.js";

/** @type {Record<Unanswered["cause"], [label: string, tone: string]>} */
const causes = { missing: ["Missing data", "warn"], denied: ["Access denied", "bad"], needs_model: ["Needs a model", "accent"] };

/** @param {Asked} asked */
function howOften({ times, first, last }) {
  const since = day(first) === day(last) ? "" : ` since ${day(first)}`;
  return times === 1 ? `Asked once, ${moment(last)}` : `Asked ${count(times, "time")}${since}, last ${moment(last)}`;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
const labelled = (label, control) => h("label", "stack tight", h("span", "small", label), control);

/**
 * @param {Gap} gap
 * @param {Me} me
 * @param {Decision} decision
 */
async function defineForm({ term = "", questions }, me, { below, changed }) {
  /** @type {{sources: Source[]}} */
  const { sources } = await call("GET sources");
  /** @param {Source} source */
  const option = ({ name }) => h("option", { selected: name === questions[0]?.database }, name);
  const database = h("select", {}, ...sources.filter(({ kind }) => kind === "sql").map(option));
  const name = h("input", { value: term, required: true, maxlength: 60 });
  const meaning = h("input", { required: true, maxlength: 1000 });
  const sql = h("input", { class: "sql", spellcheck: "false", placeholder: "SUM(orders.total)" });
  const condition = h("input", { class: "sql", spellcheck: "false", placeholder: "orders.status = 'paid'" });
  const outcome = h("div", "stack tight");
  /** @param {boolean} made */
  const settle = (made) => {
    fields.inert = made;
    return changed(made);
  };
  const save = button("primary", "Define and approve", async () => {
    fill(outcome);
    if (!fields.reportValidity()) {
      return;
    }
    const kind = (sql.value + condition.value).trim() ? "metric" : "term";
    const definition = {
      kind,
      database: database.value,
      name: name.value,
      meaning: meaning.value,
      sql: sql.value,
      condition: condition.value,
    };
    /** @type {{answer_id: string}} */
    const { answer_id } = await call("POST review/definitions", definition);
    await approve(answer_id, { below: outcome, changed: settle });
  });
  save.type = "submit"; // so that Enter presses it
  const cancel = button("", "Cancel", () => fill(below));
  const fields = form(
    "stack",
    () => {},
    h("div", "columns narrow", labelled("Term", name), labelled("Database", database)),
    labelled("What it means", meaning),
    h("div", "columns narrow", labelled("For a metric, its SQL", sql), labelled("and the rows that count (optional)", condition)),
    !me.model && h("p", "small", "This bot has no model, so only a metric lets it work out a figure."),
    h("div", "row", save, cancel),
  );
  fill(below, fields, outcome);
  meaning.focus();
}

/**
 * @param {Unanswered} question
 * @param {Me} me
 * @param {(made: boolean) => unknown} changed
 */
function questionItem(question, me, changed) {
  const { answer_id, cause, roles, reply } = question;
  const [label, tone] = causes[cause];
  const role = [...new Set(roles)].join(" and ");
  return h(
    "li",
    "stack tight",
    h("div", "row", h("p", { class: "grow", dir: "auto" }, question.question), h("span", `badge ${tone}`, label)),
    h("p", "small", `${howOften(question)}, as ${role}`),
    cause === "denied" && h("p", "small", `What it needs is closed to ${role}. To open it, change access.roles.`),
    reply && details("What the bot said", h("p", { class: "small", dir: "auto" }, reply)),
    ...(me.verify ? decisionRow((decision) => [sqlButton(answer_id, "", decision)], changed) : []),
  );
}

/**
 * @param {Gap} gap
 * @param {Me} me
 */
export function gapItem(gap, me) {
  const { id, term, questions, others } = gap;
  const progress = h("p", { class: "small", role: "status" });
  /** @param {boolean} made */
  const recount = async (made) => {
    /** @type {Page<Gap>} */
    const { items } = await call(`GET review/unanswered?group=${id}`);
    const left = items[0] ? items[0].questions.length + items[0].others : 0;
    progress.textContent = !made ? "" : left > 0 ? `Still unanswered here: ${count(left, "question")}.` : "Nothing is left here.";
  };
  /** @param {Decision} decision */
  const buttons = (decision) => [
    me.verify && button("", term ? "Define it" : "Define a term", () => defineForm(gap, me, decision)),
    dismissButton({ group: id }, "asked", decision),
  ];
  return h(
    "li",
    { class: "card stack", tabindex: -1 },
    h(
      "div",
      "row",
      h("h3", { class: "grow", dir: "auto" }, term ? `“${term}”` : "No one term is missing"),
      h("span", "small", howOften(gap)),
    ),
    h("ul", "items stack", ...questions.map((question) => questionItem(question, me, recount))),
    others > 0 && h("p", "small", `And ${count(others, "other question")}, which move up as these are answered.`),
    ...decisionRow(buttons, recount),
    progress,
  );
}
