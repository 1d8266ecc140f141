/** @import { Calibration, Figure, Group, Me, Plan, Rated, Summary, Verified } from "./types" */
import { routes, writers } from "./answer.js";
import { call, stream } from "./api.js";
import { chart } from "./charts.js";
import { alertOf, button, details, fill, h, heading, table, tiles } from "./dom.js";
import { count, day, outOf, ratio, whole } from "./format.js";

const judged = 50;

/**
 * @param {string} id
 * @param {string} title
 * @param {...import("./dom.js").Child} content
 */
const section = (id, title, ...content) => h("section", { id, class: "card stack", tabindex: -1 }, h("h2", {}, title), ...content);

/**
 * @param {HTMLElement[]} entries
 * @param {string} none
 */
const list = (entries, none) => (entries.length > 0 ? h("ul", "items stack", ...entries) : h("p", "faint", none));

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

/**
 * @param {Summary} summary
 * @param {Verified[]} queries
 */
function overview({ answers, up, down, by_route, by_source, by_week }, queries) {
  const troubled = queries.filter(({ flags, suspended }) => flags > 0 || suspended).length;
  return [
    tiles([
      { label: "Answers", value: whole(answers) },
      { label: "Ratings", value: whole(up + down), note: `${whole(up)} up, ${whole(down)} down` },
      { label: "Rated up", value: ratio({ met: up, of: up + down }) },
      { label: "Verified queries", value: whole(queries.length), note: troubled ? `${whole(troubled)} to look at` : undefined },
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

/** @typedef {(label: string, route: string, body?: unknown) => HTMLElement | false} Act Makes a button that changes a verified query. */

/**
 * @param {Rated} answer
 * @param {Verified[]} queries
 * @param {Act} act
 */
function ratedAnswer({ answer_id, question, text, sql, asker, at, approvable, ratings }, queries, act) {
  const standing = sql.length === 1 && queries.some((query) => query.question === question && query.sql === sql[0]);
  /**
   * @param {string} rating
   * @param {string} tone
   */
  const tally = (rating, tone) => {
    const n = ratings.filter((vote) => vote.rating === rating).length;
    return n > 0 && h("span", `badge ${tone}`, `${n} ${rating}`);
  };
  return h(
    "li",
    "stack tight",
    h("div", "row", h("h3", { class: "grow", dir: "auto" }, question), tally("up", "good"), tally("down", "bad")),
    h("p", { class: "clamped", dir: "auto" }, text || "This answer rests on data that is not open to you."),
    ...ratings.map(({ person, comment }) => comment && h("p", "notice", h("strong", {}, `${person}: `), comment)),
    sql.length > 0 && details("SQL", ...sql.map((statement) => h("pre", {}, statement))),
    h(
      "div",
      "row",
      h("span", "small grow", `${asker} · ${day(at)} · ${answer_id}`),
      standing ? h("span", "badge good", "Verified") : approvable && act("Approve", "POST verified", { answer_id }),
    ),
  );
}

/**
 * @param {Verified} query
 * @param {Act} act
 */
function verifiedQuery({ id, question, database, sql, by, name, at, uses, flags, suspended }, act) {
  return h(
    "li",
    "stack tight",
    h("div", "row", h("h3", { class: "grow", dir: "auto" }, question), flags > 0 && h("span", "badge bad", `${flags} down since`)),
    suspended && h("p", "notice warn", `Suspended: ${suspended}`),
    details("SQL", h("pre", {}, sql)),
    h(
      "div",
      "row",
      h("span", "small grow", `${database} · approved by ${name || by} on ${day(at)} · ${count(uses, "use")}`),
      (flags > 0 || suspended) && act("Approve again", `POST verified/${id}/approve`),
      act("Withdraw", `DELETE verified/${id}`),
    ),
  );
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
  return section(
    "judge",
    "Does the judge agree with people?",
    h("div", "row", h("p", "faint grow", no_judge ?? offer), !no_judge && button("", "Measure", measure)),
    findings,
  );
}

/**
 * @param {HTMLElement} main
 * @param {Me} me
 */
export async function draw(main, me) {
  const body = h("div", "stack roomy");
  const filter = h(
    "select",
    { "aria-label": "Which ratings" },
    ...Object.entries({ "": "All ratings", down: "Thumbs down", up: "Thumbs up" }).map(([value, label]) => h("option", { value }, label)),
  );
  const judge = judgeSection(await call("GET bench/plan"));

  /** @type {Act} */
  const act = (label, route, request) =>
    me.verify &&
    button("", label, async () => {
      await call(route, request);
      await refresh();
      document.getElementById("verified")?.focus({ preventScroll: true });
    });
  const refresh = async () => {
    /** @type {[Summary, {answers: Rated[]}, {queries: Verified[]}]} */
    const [summary, { answers }, { queries }] = await Promise.all([
      call("GET feedback/summary"),
      call(`GET feedback/answers?rating=${filter.value}`),
      call("GET verified"),
    ]);
    const gaps = summary.no_data.map(({ question, times }) => [question, whole(times)]);
    const rated = list(
      answers.map((answer) => ratedAnswer(answer, queries, act)),
      "None yet. Ratings come from thumbs, here and in chat.",
    );
    const verified = list(
      queries.map((query) => verifiedQuery(query, act)),
      "None yet. An approved query answers its question from then on, with no model call.",
    );
    const missing =
      gaps.length > 0 &&
      section("gaps", "Asked, but not in the data", table("Questions that found no data", ["Question", "Times"], gaps, [false, true]));
    fill(
      body,
      ...overview(summary, queries),
      h(
        "div",
        "columns side-by-side",
        section("rated", "Latest rated answers", filter, rated),
        h("div", "stack roomy", section("verified", "Verified queries", verified), missing),
      ),
    );
  };
  filter.addEventListener("change", () =>
    refresh().then(
      () => filter.focus(),
      (error) => fill(body, alertOf(error)),
    ),
  );
  await refresh();
  fill(main, heading("Review", "What people made of the answers, and the queries that the bot has been told to trust."), body, judge);
}
