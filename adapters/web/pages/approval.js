// Approving, with a warning before what is hard to see, and a way back.

/** @import { ApprovalState, Definition } from "./types" */
/** @import { Child } from "./dom.js" */
import { call } from "./api.js";
import { button, fill, h } from "./dom.js";
import { whole } from "./format.js";

/**
 * Where a decision is made.
 * @typedef {object} Decision
 * @property {HTMLElement} below Shows its warning or its outcome.
 * @property {(made: boolean) => unknown} changed Is told when it is made, and when it is undone.
 */

/**
 * @param {HTMLElement} below
 * @param {Child[]} parts
 * @param {string} tone
 */
function announce(below, parts, tone = "") {
  const notice = h("div", { class: `notice stack tight ${tone}`, role: tone === "warn" ? "alert" : "status", tabindex: -1 }, ...parts);
  fill(below, notice);
  notice.focus();
}

/**
 * Says what was done, and offers to undo it.
 * @param {Decision} decision
 * @param {string} text
 * @param {() => Promise<unknown>} undo
 */
export async function decided({ below, changed }, text, undo) {
  const takeBack = async () => {
    await undo();
    announce(below, ["Undone."]);
    await changed(false);
  };
  announce(below, [h("div", "row", h("p", "grow", text), button("", "Undo", takeBack))], "good");
  await changed(true);
}

/**
 * Goes on only once a warning has been accepted.
 * @param {HTMLElement} below
 * @param {Child[]} warning
 * @param {string} label
 * @param {() => unknown} proceed
 */
export function warn(below, warning, label, proceed) {
  const cancel = button("", "Cancel", () => fill(below));
  announce(below, [...warning, h("div", "row", button("", label, proceed), cancel)], "warn");
}

/** @param {Definition} definition */
export function definitionParts({ kind, name, meaning, table, sql, condition }) {
  const code = [sql, condition && `WHERE ${condition}`].filter(Boolean).join("\n");
  return [h("p", { dir: "auto" }, `${kind === "filter" ? `A filter on ${table}` : `“${name}”`}: ${meaning}`), code && h("pre", {}, code)];
}

/** @param {NonNullable<ApprovalState["replaces"]>} rival */
function replacing({ approver, sql, definition }) {
  if (!approver) {
    return [h("p", {}, "This would replace one that is approved already, and that is not open to you.")];
  }
  return [
    h("p", {}, `This would replace the ${definition ? "definition" : "verified query"} that ${approver} approved:`),
    ...(definition ? definitionParts(definition) : [h("pre", {}, sql)]),
  ];
}

/**
 * Approves an answer's query or definition. It warns first of a thumbs-down, and of what it would replace.
 * @param {string} id
 * @param {Decision} decision
 */
export async function approve(id, decision) {
  /** @type {ApprovalState} */
  const { approved, rated_down, replaces } = await call(`GET answers/${id}/approval`);
  const undo = async () => {
    await call(`DELETE answers/${id}/approval`);
    if (replaces) {
      await call(`POST verified/${replaces.id}/restore`);
    }
  };
  const proceed = async () => {
    await call("POST verified", { answer_id: id, replaces: replaces?.id ?? "" });
    await decided(decision, `Approved${replaces ? ", in place of the earlier one" : ""}. It holds for everyone from now on.`, undo);
  };
  const doubt = rated_down > 0 && h("p", {}, `${rated_down === 1 ? "Someone" : `${whole(rated_down)} people`} rated this answer down.`);
  if (approved) {
    announce(decision.below, ["That is approved already."]);
    await decision.changed(true);
  } else if (replaces) {
    warn(decision.below, [doubt, ...replacing(replaces)], "Replace it", proceed);
  } else if (doubt) {
    warn(decision.below, [doubt], "Approve it anyway", proceed);
  } else {
    await proceed();
  }
}
