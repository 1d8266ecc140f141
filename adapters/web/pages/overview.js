// How answers were rated, and whether the judge agrees.

/** @import { Calibration, Figure, Group, Me, Plan, Summary } from "./types" */
import { routes, writers } from "./answer.js";
import { call, stream } from "./api.js";
import { chart } from "./charts.js";
import { button, fill, h, table, tiles } from "./dom.js";
import { outOf, ratio, whole } from "./format.js";

const judged = 50;

/**
 * @param {string} title
 * @param {Group[]} groups
 * @param {Record<string, string>} names
 */
function thumbsBy(title, groups, names = {}) {
  const rated = groups.filter(({ up, down }) => up + down > 0);
  /** @param {"up" | "down"} rating */
  const series = (rating) => ({
    name: `Thumbs ${rating}`,
    points: rated.map((group) => ({ value: group[rating], text: whole(group[rating]) })),
  });
  /** @type {Figure} */
  const figure = { kind: "bars", title, labels: rated.map(({ name }) => names[name] ?? name), series: [series("up"), series("down")] };
  return rated.length > 0 && chart(figure);
}

/** @param {Summary} summary */
function figures({ answers, up, down, by_route, by_source, by_week }) {
  return [
    tiles([
      { label: "Answers", value: whole(answers) },
      { label: "Ratings", value: whole(up + down), note: `${whole(up)} up, ${whole(down)} down` },
      { label: "Rated up", value: ratio({ met: up, of: up + down }) },
    ]),
    up + down > 0 &&
      h(
        "div",
        "card columns narrow",
        thumbsBy("By route", by_route, routes),
        thumbsBy("By who wrote the SQL", by_source, writers),
        thumbsBy("By week", by_week.slice(-6)),
      ),
  ];
}

/** @param {Calibration} calibration */
function agreementOf({ agreement, kappa, passed_up, failed_down, skipped, disagreements }) {
  const rows = disagreements.map(({ question, up, down, judge }) => [
    question,
    `${up} up, ${down} down`,
    `${judge.passed ? "Passed" : "Failed"}. ${judge.reason ?? ""}`,
  ]);
  return [
    tiles([
      { label: "Agrees", value: ratio(agreement), note: outOf(agreement) },
      { label: "Cohen’s kappa", value: kappa?.toFixed(2) ?? "–", note: "0 is chance, 1 is full" },
      { label: "Passes a thumbs-up", value: ratio(passed_up), note: outOf(passed_up) },
      { label: "Fails a thumbs-down", value: ratio(failed_down), note: outOf(failed_down) },
    ]),
    skipped > 0 && h("p", "small", `Left out: ${whole(skipped)} that were ties, were no answers, or got no score.`),
    rows.length > 0 && table("Disagreements", ["Where they differ", "People", "The judge"], rows),
  ];
}

/** @param {Plan} plan */
function judgeSection({ no_judge }) {
  const findings = h("div", { class: "stack", "aria-live": "polite" });
  const measure = async () => {
    for await (const calibration of /** @type {AsyncGenerator<Calibration>} */ (stream("POST calibrate", { body: { answers: judged } }))) {
      fill(findings, ...agreementOf(calibration));
    }
  };
  const offer = `A second model scores the last ${judged} rated answers, unaware of their ratings. That is one model call for each.`;
  return h(
    "section",
    { id: "judge", class: "card stack" },
    h("h2", {}, "Does the judge agree with people?"),
    h("div", "row", h("p", "faint grow", no_judge ?? offer), !no_judge && button("", "Measure", measure)),
    findings,
  );
}

/** @param {Me} me */
export async function overview(me) {
  /** @type {[Summary, Plan | false]} */
  const [summary, plan] = await Promise.all([call("GET feedback/summary"), me.admin && call("GET bench/plan")]);
  return [...figures(summary), plan && judgeSection(plan)];
}
