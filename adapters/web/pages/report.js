// The results of a run on the Bench page. The share right is of all its cases, so
// that those which could not be run never flatter the score.

/** @import { CaseResult, Figure, Measures, Report } from "./types" */
import { questions, wasNotRun } from "./cases.js";
import { chart } from "./charts.js";
import { contestants, versus } from "./contest.js";
import { button, download, h, tiles } from "./dom.js";
import { count, day, duration, outOf, percent, ratio, tokens, whole } from "./format.js";
import { picture } from "./picture.js";
import { costOfAll, spending, usagesOf } from "./spending.js";

/** @typedef {{report: Report, results: CaseResult[], at: string}} Run */
/** @typedef {Measures & {results: CaseResult[]}} Entrant */

/** @param {CaseResult} result */
const isRight = ({ verdict }) => verdict === "right";

/**
 * @param {CaseResult[]} results
 * @param {(result: CaseResult) => boolean} test
 */
const shareOf = (results, test) => ({ met: results.filter(test).length, of: results.length });

/** @param {import("./types").Share | undefined} share */
const fraction = (share) => (share?.of ? share.met / share.of : undefined);

/**
 * @param {Entrant[]} all
 * @returns {Figure[]}
 */
function figuresOf(all) {
  const results = all.flatMap((entrant) => entrant.results);
  /** @type {[string, (m: Entrant) => number | undefined][]} */
  const accuracy = [["All cases", (m) => fraction(shareOf(m.results, isRight))]];
  for (const name of new Set([...(all[0]?.tiers ?? []).map((tier) => tier.name), ...results.map(({ tier }) => tier)])) {
    accuracy.push([
      name,
      (m) =>
        fraction(
          shareOf(
            m.results.filter(({ tier }) => tier === name),
            isRight,
          ),
        ),
    ]);
  }
  if (all.some((m) => m.judged)) {
    accuracy.push(["Passed, of those judged", (m) => fraction(m.judged?.passed)]);
  }
  const notRun = { "All cases": (/** @type {Entrant} */ m) => fraction(shareOf(m.results, wasNotRun)) };
  const figures = [
    { ...versus("Right answers", all, Object.fromEntries(accuracy), percent), full: 1 },
    results.some(wasNotRun) && { ...versus("Could not be run", all, notRun, percent), full: 1 },
    versus("Time to answer", all, { Median: (m) => m.total.p50_ms, "95th percentile": (m) => m.total.p95_ms }, duration),
    all.some((m) => tokens(m.usage)) &&
      versus("Tokens in all", all, { Input: (m) => m.usage.input_tokens, Output: (m) => m.usage.output_tokens }, whole),
  ];
  return figures.filter((figure) => figure !== false);
}

/** @param {Entrant[]} all */
function headline(all) {
  const [own, rival] = all;
  const results = all.flatMap((entrant) => entrant.results);
  const incomplete = results.some(wasNotRun);
  /**
   * @param {string} label
   * @param {(m: Entrant) => string} value
   * @param {(m: Entrant) => string} [note] Shown where there is no rival.
   */
  const tile = (label, value, note) => ({
    label,
    value: own ? value(own) : "",
    note: rival ? `Standard: ${value(rival)}` : own && note?.(own),
  });
  /**
   * @param {string} label
   * @param {(m: Entrant) => import("./types").Share} share
   */
  const shareTile = (label, share) =>
    tile(
      label,
      (m) => (incomplete ? outOf : ratio)(share(m)),
      (m) => (incomplete ? ratio : outOf)(share(m)),
    );
  const parties = usagesOf(results);
  return tiles([
    shareTile("Right", (m) => shareOf(m.results, isRight)),
    ...(incomplete ? [{ ...shareTile("Could not be run", (m) => shareOf(m.results, wasNotRun)), tone: "bad" }] : []),
    shareTile("Wrong with no warning", (m) => ({ met: m.confidently_wrong.met, of: m.results.length })),
    tile("Median time", (m) => duration(m.total.p50_ms)),
    tile(
      "Tokens",
      (m) => whole(tokens(m.usage)),
      (m) => count(m.usage.model_calls, "model call"),
    ),
    {
      label: "Cost of the run",
      value: costOfAll(parties.flatMap(({ usages }) => usages)),
      note: parties.length > 1 ? parties.map(({ name }) => name).join(" + ") : undefined,
    },
  ]);
}

/**
 * Says what keeps a run from being a fair score.
 * @param {Entrant[]} all
 */
function warningsOf(all) {
  return all.flatMap(({ contestant, results, judged }) => {
    const failed = results.filter(wasNotRun);
    const who = all.length > 1 ? `${contestants[contestant].name}: ` : "";
    const causes = [...new Set(failed.map(({ note }) => note))].slice(0, 2).join(" ");
    return [
      ...(failed.length > 0 ? [`${who}${failed.length} of ${count(results.length, "case")} could not be run. ${causes}`] : []),
      ...(judged?.failed ? [`${who}The judge could not score ${count(judged.failed, "answer")}.`] : []),
    ];
  });
}

/** @param {Entrant | undefined} own */
function certainty(own) {
  const { of = 0, low = 0, high = 100 } = own?.accuracy ?? {};
  return (
    of === own?.results.length &&
    h("p", "small", `With ${count(of, "case")}, the 95% interval of the share right is ${whole(low)}% to ${whole(high)}%.`)
  );
}

/** @param {Report["duel"]} duel */
function significance(duel) {
  const reading = duel && (duel.p < 0.05 ? "That is unlikely to be chance" : "That could well be chance");
  return (
    duel &&
    h(
      "p",
      "notice",
      `Of the cases that both ran, only the routed agent was right on ${duel.only_routed}, and only the standard one on ${duel.only_rival}. ${reading} (p = ${duel.p.toPrecision(2)}).`,
    )
  );
}

/** @param {Run} run */
export function reportOf({ report, results, at }) {
  const all = report.summaries.map((measures) => ({ ...measures, results: results.filter((r) => r.contestant === measures.contestant) }));
  const [figures, warnings] = [figuresOf(all), warningsOf(all)];
  const [first, ...others] = figures.map(chart);
  const about = `${report.title}, ${day(at)}`;
  const save = async () => download(await picture("Footnote bench", about, warnings, figures), "footnote-bench.png");
  return [
    h(
      "div",
      "row",
      h("h2", "grow", about),
      button("", "Export as PNG", save),
      button("", "Print or save as PDF", () => print()),
    ),
    ...warnings.map((warning) => h("p", { class: "notice bad", role: "alert" }, warning)),
    headline(all),
    certainty(all[0]),
    significance(report.duel),
    h("div", "columns", h("div", "card", first), h("div", "card stack roomy", ...others)),
    spending(results),
    questions(results),
  ];
}
