// The Review page's answers, and what has been approved.

/** @import { Me, Reviewed, Shown, Verified } from "./types" */
/** @import { Decision } from "./approval.js" */
import { partsOf } from "./answer.js";
import { call } from "./api.js";
import { approve, decided, definitionParts, warn } from "./approval.js";
import { alertOf, button, fill, h } from "./dom.js";
import { count, day, moment } from "./format.js";

/**
 * Returns a row of buttons, which rest while their decision stands, and the place for its outcome.
 * @param {(decision: Decision) => import("./dom.js").Child[]} buttons
 * @param {(made: boolean) => unknown} [changed]
 */
export function decisionRow(buttons, changed) {
  const [row, below] = [h("div", "row decide"), h("div", "stack tight")];
  /** @param {boolean} made */
  const rest = (made) => {
    row.inert = made;
    return changed?.(made);
  };
  fill(row, ...buttons({ below, changed: rest }));
  return [row, below];
}

/**
 * @param {{answer_id: string} | {group: string}} what
 * @param {string} reopener What brings it back.
 * @param {Decision} decision
 */
export function dismissButton(what, reopener, decision) {
  return button("", "Dismiss", async () => {
    /** @type {{id: string}} */
    const { id } = await call("POST review/dismissals", what);
    await decided(decision, `Dismissed. It comes back if it is ${reopener} again.`, () => call(`DELETE review/dismissals/${id}`));
  });
}

/**
 * Shows rows in place of a chart, and SQL unfolded, since those are what is judged.
 * @param {Shown} shown
 */
function evidence(shown) {
  const display = shown.display.map((table) => ({ ...table, chart: undefined }));
  const element = h("div", "stack", ...partsOf({ ...shown, display }));
  for (const statement of element.querySelectorAll(".footnotes pre")) {
    statement.closest("details")?.setAttribute("open", "");
  }
  return element;
}

/**
 * Lets a reviewer answer a question with their own SQL, see the rows, and approve it.
 * @param {string} id
 * @param {string} sql
 * @param {Decision} decision
 */
export function sqlButton(id, sql, { below, changed }) {
  const field = h("textarea", { class: "sql", rows: 5, spellcheck: "false", "aria-label": "The right SQL" }, sql);
  const result = h("div", { class: "stack", "aria-live": "polite" });
  const run = button("primary", "Run", async () => {
    fill(result);
    /** @type {Shown} */
    const shown = await call(`POST review/answers/${id}/sql`, { sql: field.value });
    /** @param {boolean} made */
    const settle = (made) => {
      editor.inert = made;
      return changed(made);
    };
    /** @param {Decision} decision */
    const offer = (decision) => [button("primary", "Approve this SQL", () => approve(shown.answer.id, decision))];
    fill(result, ...(shown.approvable ? [evidence(shown), ...decisionRow(offer, settle)] : [alertOf(shown.answer.text)]));
  });
  const cancel = button("", "Cancel", () => fill(below));
  const editor = h("div", "stack tight", field, h("div", "row", run, cancel));
  // What is approved must be what the field shows.
  field.addEventListener("input", () => fill(result));
  return button("", "Write its SQL", () => {
    fill(below, editor, result);
    field.focus();
  });
}

/** @param {Reviewed["ratings"]} ratings */
function tallies(ratings) {
  return Object.entries({ up: "good", down: "bad" }).map(([rating, tone]) => {
    const n = ratings.filter((vote) => vote.rating === rating).length;
    return n > 0 && h("span", `badge ${tone}`, `${n} ${rating}`);
  });
}

/**
 * One answer to an item's question: the original or a correction.
 * @param {string} title
 * @param {Reviewed} answer
 * @param {Me} me
 * @param {string} tone That of its button.
 */
function version(title, { answer_id, asker, at, shown, approved, ratings }, me, tone) {
  const proposal = shown?.answer.proposal;
  const label = proposal ? "Approve the definition" : tone ? "Approve the correction" : "Approve";
  return h(
    "section",
    "version stack",
    h("div", "row", h("h4", "grow", title), ...tallies(ratings), approved && h("span", "badge good", "Approved")),
    h("p", { class: "small", title: `Answer ${answer_id}` }, `${proposal?.author ?? asker} · ${moment(at)}`),
    proposal && h("div", "stack tight", ...definitionParts(proposal), h("p", "small", `A ${proposal.kind} on ${proposal.database}`)),
    shown
      ? (!proposal || shown.answer.queries.length > 0) && evidence(shown)
      : h("p", "notice", "This answer rests on data that is not open to you, or that cannot be reached just now."),
    ...ratings.map(
      ({ person, comment }) => comment && h("p", { class: "notice comment", dir: "auto" }, h("strong", {}, `${person}: `), comment),
    ),
    ...(me.verify && shown?.approvable && !approved
      ? decisionRow((decision) => [button(tone, label, () => approve(answer_id, decision))])
      : []),
  );
}

/**
 * @param {Reviewed} item
 * @param {Me} me
 */
export function ratedItem(item, me) {
  const { answer_id, question, shown, ratings, corrections = [] } = item;
  const latest = ratings.at(-1);
  const proposes = Boolean(shown?.answer.proposal);
  const draft = (corrections[0]?.shown ?? shown)?.answer.queries[0]?.sql ?? "";
  const versions = [
    version(proposes ? "Proposed" : corrections.length > 0 ? "Original answer" : "Answer", item, me, ""),
    corrections.length > 0 && h("div", "stack", ...corrections.map((correction) => version("Correction", correction, me, "primary"))),
  ];
  return h(
    "li",
    { class: "card stack", tabindex: -1 },
    h(
      "div",
      "row",
      h("h3", { class: "grow", dir: "auto" }, question),
      item.private && h("span", "badge", "Private"),
      latest && h("span", "small", `Last rated by ${latest.person}, ${moment(latest.at)}`),
    ),
    h("div", "columns side-by-side", ...versions),
    item.more_corrections && h("p", "small", `Only the newest ${corrections.length} corrections are shown.`),
    ...decisionRow((decision) => [
      me.verify && shown && !proposes && sqlButton(answer_id, draft, decision),
      dismissButton({ answer_id }, proposes ? "proposed" : "rated or corrected", decision),
    ]),
  );
}

/**
 * @param {Verified} query
 * @param {Decision} decision
 */
function withdrawButton({ id, uses }, decision) {
  const withdraw = async () => {
    await call(`DELETE verified/${id}`);
    await decided(decision, "Withdrawn.", () => call(`POST verified/${id}/restore`));
  };
  const warning = `It gave ${count(uses, "answer")}, which will be marked as withdrawn. In chat that mark stays, even if you undo this.`;
  return button("", "Withdraw", () => (uses > 0 ? warn(decision.below, [h("p", {}, warning)], "Withdraw it", withdraw) : withdraw()));
}

/**
 * @param {Verified} query
 * @param {Me} me
 */
export function approvedItem(query, me) {
  const { id, question, database, sql, definition, by, name, at, uses, flags, suspended } = query;
  const troubles = h(
    "div",
    "stack tight",
    flags > 0 && h("p", "notice bad", `Rated down ${count(flags, "time")} since it was approved.`),
    suspended && h("p", "notice warn", `Suspended: ${suspended}`),
  );
  const again = button("", "Approve again", async () => {
    await call(`POST verified/${id}/approve`);
    fill(troubles, h("p", { class: "notice good", role: "status" }, "Approved again."));
  });
  return h(
    "li",
    { class: "card stack", tabindex: -1 },
    h("h3", { dir: "auto" }, question),
    troubles,
    ...(definition ? definitionParts(definition) : [h("pre", {}, sql)]),
    h("p", "small", [database, `approved by ${name || by} on ${day(at)}`, !definition && count(uses, "use")].filter(Boolean).join(" · ")),
    ...(me.verify ? decisionRow((decision) => [withdrawButton(query, decision), (flags > 0 || suspended) && again]) : []),
  );
}
