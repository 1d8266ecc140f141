/** @import { Answer, Citation, Display, Query, Shown, Step } from "./types" */
import { chart } from "./charts.js";
import { details, h, table } from "./dom.js";
import { count, dollars, duration, tokens, whole } from "./format.js";
import { passage } from "./passage.js";

/** @type {Record<string, string>} */
export const routes = { sql: "Database", docs: "Documents", both: "Database and documents", none: "No source" };

// The server gives at most this many rows of cells. A pivoted result has fewer than its query.
const mostCells = 1000;

/** @type {Record<string, [label: string, tone: string]>} */
const outcomes = {
  clarify: ["A question back", "warn"],
  no_data: ["Not in the data", "warn"],
  refused: ["Refused", "bad"],
  needs_model: ["Needs a model", "warn"],
  failed: ["Failed", "bad"],
};

/** @type {Record<string, string>} */
export const writers = { verified: "Verified query", direct: "Compiled SQL", model: "Model’s SQL", correction: "Corrected SQL" };

/** @type {Record<string, string>} */
const steps = {
  screen: "Read the question",
  follow_up: "Joined it to the last",
  route: "Chose where to look",
  search: "Searched documents",
  verified: "Looked for a verified query",
  direct: "Tried to compile it",
  model: "Asked the model",
  sql: "Ran a query",
  review: "Reviewed the result",
  check: "Checked the figures",
};

/** Returns a sign of work, and the means to add each step to it. */
export function progress() {
  const status = h("span", {}, "Looking into it…");
  const element = h("div", { class: "progress", role: "status" }, h("span", "spinner"), status);
  /** @param {Step} step */
  const add = (step) => {
    if (step.status) {
      status.textContent = `${step.status}…`;
    } else {
      element.append(h("span", "badge", steps[step.name] ?? step.name));
    }
  };
  return { element, add };
}

/**
 * Returns the parts of an answer, in reading order.
 * @param {Shown} shown
 * @param {string} [asked] The question is repeated only if it was understood as more than this.
 */
export function partsOf({ answer, display, withdrawn, contestant }, asked = answer.question) {
  // The first query's result is shown; the others are folded into their footnotes.
  const [shown = [], ...others] = answer.queries.map((query, i) => (display[i] ? result(query, display[i], answer.text) : []));
  const queryNotes = answer.queries.map((query, i) => queryNote(query, others[i - 1] ?? []));
  // The answers of a comparison are not logged, so their passages cannot be looked up.
  const notes = new Map([...queryNotes, ...answer.citations.map((c) => citationNote(c, answer, !contestant))]);
  return [
    answer.id && badges(answer, withdrawn),
    answer.question && answer.question !== asked.trim() && h("p", { class: "small", dir: "auto" }, `Understood as: ${answer.question}`),
    sentence(answer.text, notes),
    ...answer.warnings.map((warning) => h("p", "notice warn", warning)),
    ...shown,
    notes.size > 0 && h("ol", { class: "footnotes stack", "aria-label": "Sources" }, ...notes.values()),
    ...(answer.definitions ?? []).map(({ name, meaning, author }) =>
      h("p", "small", `Definition taught by ${author}: ${name ? `“${name}”: ` : ""}${meaning}`),
    ),
    answer.proposal && h("p", "small", "This definition holds for others once this answer is approved."),
    ...(answer.choices ?? []).map(({ topic, option }) =>
      h("p", "small", `Your choice for “${topic}”: ${option}. To be asked again, say “reset”.`),
    ),
    answer.why && answer.outcome !== "clarify" && h("p", "small why", h("strong", {}, "Why this route: "), answer.why),
  ];
}

/**
 * @param {Answer} answer
 * @param {boolean} [withdrawn]
 */
function badges(answer, withdrawn) {
  const outcome = outcomes[answer.outcome];
  const sources = [...new Set(answer.queries.map(({ source }) => source))];
  return h(
    "div",
    "row",
    outcome ? h("span", `badge ${outcome[1]}`, outcome[0]) : h("span", "badge accent", routes[answer.route]),
    ...sources.map((source) =>
      source === "verified" && withdrawn
        ? h("span", "badge warn", "Approval withdrawn")
        : h("span", source === "verified" ? "badge good" : "badge", writers[source] ?? source),
    ),
  );
}

/** @param {Answer} answer */
export function costOf({ elapsed_ms, usage }) {
  const used = usage.model_calls ? [count(usage.model_calls, "model call"), count(tokens(usage), "token")] : ["no model call"];
  return [duration(elapsed_ms), ...used, usage.cost_usd && dollars(usage.cost_usd)].filter(Boolean).join(" · ");
}

/**
 * Turns each marker that has a footnote into a link to it.
 * @param {string} text
 * @param {Map<number, HTMLElement>} notes
 */
function sentence(text, notes) {
  const pieces = text.split(/( ?\[\d+\])/).map((piece, i) => {
    const n = Number(piece.trim().slice(1, -1));
    const note = i % 2 === 1 && notes.get(n);
    if (!note) {
      return piece;
    }
    /** @param {Event} event */
    const click = (event) => {
      event.preventDefault();
      note.focus();
      note.querySelector(".in-place")?.setAttribute("open", "");
    };
    // The brackets go with a copy of the text, where 12 [1] must not become 121.
    const marker = [h("span", "bracket", " ["), n, h("span", "bracket", "]")];
    return h("a", { class: "marker", href: `#source-${n}`, "aria-label": `Source ${n}`, click }, ...marker);
  });
  return h("p", { class: "sentence", dir: "auto" }, ...pieces);
}

/**
 * @param {Query} query
 * @param {Display} display
 * @param {string} text The answer's sentence, which may give a lone value already.
 * @returns {(HTMLElement | false)[]}
 */
function result(query, { columns, cells, numeric, chart: figure }, text) {
  if (cells.length === 0 || (cells.length === 1 && numeric.length === 1 && !query.truncated && text.includes(`${cells[0]} [`))) {
    return [];
  }
  const rows = table(`Result ${query.n}`, columns, cells, numeric);
  rows.classList.add("short");
  const cut = query.truncated || (cells.length === mostCells && cells.length < query.row_count);
  const size = cut
    ? `First ${whole(cells.length)} of ${query.truncated ? "more than " : ""}${count(query.row_count, "row")}`
    : count(cells.length, "row");
  return figure ? [chart(figure), details(`Table: ${size.toLowerCase()}`, rows)] : [rows, cut && h("p", "small", size)];
}

/**
 * @param {number} n
 * @param {...import("./dom.js").Child} parts
 * @returns {[number, HTMLElement]}
 */
function footnote(n, ...parts) {
  return [n, h("li", { tabindex: -1 }, h("span", "footnote-number", n), h("div", "stack tight", ...parts))];
}

/**
 * @param {Query} query
 * @param {(HTMLElement | false)[]} rows
 */
function queryNote(query, rows) {
  return footnote(
    query.n,
    h("p", {}, h("strong", {}, query.database), query.counted && `: ${query.counted}`),
    details("SQL", h("pre", {}, query.sql)),
    rows.length > 0 && details("Result", ...rows),
  );
}

/**
 * @param {Citation} citation
 * @param {Answer} answer
 * @param {boolean} isLogged
 */
function citationNote(citation, answer, isLogged) {
  const { n, source, document, page, heading, quote, url = "" } = citation;
  const hasPage = isLogged && source !== "catalog";
  const name = /^https?:\/\//i.test(url) ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, document) : document;
  return footnote(
    n,
    h("p", {}, h("strong", {}, name), page ? `, page ${page}` : "", heading && `, ${heading}`),
    !(hasPage && answer.text.includes(quote)) && h("blockquote", { dir: "auto" }, quote),
    hasPage && passage(answer.id, citation),
  );
}
