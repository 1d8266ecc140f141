// The list of a run's cases, each with what was expected and what came.

/** @import { CaseResult, Display } from "./types" */
import { contestants } from "./contest.js";
import { details, h, table } from "./dom.js";
import { duration, tokens, whole } from "./format.js";

/** @type {Record<string, [label: string, tone: string]>} */
const verdicts = {
  right: ["right", "good"],
  wrong: ["wrong", "bad"],
  missed: ["missed", "warn"],
  review: ["needs a look", "warn"],
  outage: ["not run: model failed", "bad"],
  broken: ["not run: bad case", "bad"],
};

/** @param {CaseResult} result */
export const wasNotRun = ({ verdict }) => verdict === "outage" || verdict === "broken";

/**
 * @param {string} label
 * @param {string[]} statements
 * @param {Display | undefined} rows
 */
function evidence(label, statements, rows) {
  return [
    ...statements.map((statement) => h("pre", {}, statement)),
    rows && (rows.cells.length > 0 ? table(label, rows.columns, rows.cells, rows.numeric) : h("p", "small", "No rows.")),
    rows?.more && h("p", "small", "There are more rows."),
  ];
}

/** @param {CaseResult} result */
function expectation({ expected, gold_sql, gold_rows }) {
  const words = expected || (gold_sql.length > 0 ? "The rows of this query." : "The case gives no answer to compare with.");
  return h(
    "div",
    "stack tight expected",
    h("p", {}, h("strong", {}, "Expected: "), words),
    ...evidence("Expected rows", gold_sql, gold_rows),
  );
}

/** @param {CaseResult} result */
function account({ contestant, text, note, judge, sql, rows }) {
  const { name } = contestants[contestant];
  return h(
    "div",
    "stack tight",
    h("p", {}, h("strong", {}, `${name}: `), text),
    ...evidence(`${name} rows`, sql, rows),
    note && h("p", "small", note),
    judge && h("p", "small", `The judge: ${judge}`),
  );
}

/** @param {CaseResult[]} results */
export function questions(results) {
  const cases = [...Map.groupBy(results, (result) => `${result.case} ${result.question}`).values()];
  const compared = results.some(({ contestant }) => contestant !== "routed");
  /** @param {CaseResult} result */
  const grade = ({ contestant, verdict, elapsed_ms, usage }) => {
    const [label, tone] = verdicts[verdict] ?? [verdict, ""];
    const figures = `${duration(elapsed_ms)} · ${whole(tokens(usage))} tokens`;
    return h(
      "div",
      "row grade",
      compared && h("span", "small", contestants[contestant].name),
      h("span", `badge ${tone}`, label),
      h("span", "small", figures),
    );
  };
  const items = cases.map((unsorted) => {
    const tries = unsorted.toSorted((a, b) => a.contestant.localeCompare(b.contestant));
    const [first] = tries;
    return (
      first &&
      h("li", "case", details(first.question, expectation(first), ...tries.map(account)), h("div", "stack tight", ...tries.map(grade)))
    );
  });
  return h("section", "card stack", h("h2", {}, "Each question"), h("ul", "items stack", ...items));
}
