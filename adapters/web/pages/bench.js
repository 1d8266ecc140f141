/** @import { CaseResult, Plan, Report } from "./types" */
/** @import { Run } from "./report.js" */
import { call, stream } from "./api.js";
import { questions } from "./cases.js";
import { alertOf, fill, form, h, heading } from "./dom.js";
import { reportOf } from "./report.js";
import { costOfAll, likelyCost, spending, usagesOf } from "./spending.js";

const key = "footnote.bench";
const sizes = [5, 20, 100];

/** @typedef {{cases: number, compare: boolean, judge: boolean}} Choice */

/**
 * @param {string} label
 * @param {import("./dom.js").Attributes} attributes
 */
const option = (label, attributes) => h("label", "option", h("input", attributes), label);

/**
 * Runs the cases. What was done before a stop or a failure is still shown.
 * @param {Choice} choice
 * @param {HTMLElement} output
 * @param {AbortSignal} signal
 */
async function run(choice, output, signal) {
  /** @type {CaseResult[]} */
  const results = [];
  const bar = h("progress", { "aria-label": "Progress" });
  const status = h("p", "small", "Starting…");
  fill(output, h("div", "card stack tight", bar, status));
  try {
    const lines = /** @type {AsyncGenerator<{result: CaseResult, done: number, of: number} | {report: Report}>} */ (
      stream("POST bench", { body: choice, signal })
    );
    for await (const line of lines) {
      if ("report" in line) {
        /** @type {Run} */
        const finished = { report: line.report, results, at: new Date().toISOString() };
        fill(output, ...reportOf(finished));
        sessionStorage.setItem(key, JSON.stringify(finished));
        return;
      }
      results.push(line.result);
      bar.value = line.done / line.of;
      const spent = costOfAll(usagesOf(results).flatMap(({ usages }) => usages));
      status.textContent = `${line.done} of ${line.of}, cost so far ${spent}: ${line.result.question}`;
    }
    throw new Error("The connection ended before the run did.");
  } catch (error) {
    const ending = signal.aborted
      ? h("p", "notice", "The run was stopped. Cases that were under way are not counted below.")
      : alertOf(error);
    sessionStorage.removeItem(key);
    fill(output, ending, spending(results), results.length > 0 && questions(results));
  }
}

/** @param {HTMLElement} main */
export async function draw(main) {
  const title = heading("Bench", "Ask questions whose answers are known, and see how many come out right, how fast and at what cost.");
  /** @type {Plan} */
  const { model, no_cases, no_judge } = await call("GET bench/plan");
  if (no_cases) {
    fill(main, title, h("p", "notice warn", no_cases));
    return;
  }
  const cost = h("p", { id: "cost", class: "grow", role: "status" });
  const go = h("button", "primary", "Run");
  const output = h("div", "stack roomy");
  /** @type {AbortController | undefined} */
  let running;

  /** @returns {Choice} */
  const chosen = () => {
    const data = new FormData(controls);
    return { cases: Number(data.get("cases")), compare: data.has("compare"), judge: data.has("judge") };
  };
  // Nothing can be started until its cost is on the screen.
  const estimate = async () => {
    const parameters = () => new URLSearchParams(Object.entries(chosen()).map(([name, value]) => [name, String(value)])).toString();
    const asked = parameters();
    go.disabled = !running;
    const said = await call(`GET bench/plan?${asked}`).then(likelyCost, alertOf);
    if (asked === parameters()) {
      fill(cost, said);
      go.disabled = !running && said instanceof Node;
    }
  };
  const toggle = async () => {
    if (running) {
      running.abort();
      return;
    }
    running = new AbortController();
    go.textContent = "Stop";
    await run(chosen(), output, running.signal);
    running = undefined;
    go.textContent = "Run";
  };
  const controls = form(
    "card stack",
    toggle,
    h(
      "div",
      "row spread",
      h(
        "div",
        { class: "row spread", role: "radiogroup", "aria-label": "Size" },
        ...sizes.map((n, i) => option(`${n} cases`, { type: "radio", name: "cases", value: n, checked: i === 0 })),
      ),
      option("Beside a standard agent", { type: "checkbox", name: "compare", disabled: !model }),
      option("Scored by a judge", { type: "checkbox", name: "judge", disabled: Boolean(no_judge), title: no_judge }),
    ),
    h("div", "row", cost, go),
  );
  controls.addEventListener("change", estimate);
  addEventListener("beforeunload", (event) => running && event.preventDefault());
  const last = sessionStorage.getItem(key);
  fill(output, ...(last ? reportOf(JSON.parse(last)) : []));
  fill(main, title, controls, output);
  await estimate();
}
