/** @import { Contestant, Plan, Shown, Source } from "./types" */
import { costOf, partsOf, progress } from "./answer.js";
import { call, stream } from "./api.js";
import { chart } from "./charts.js";
import { contestants, versus } from "./contest.js";
import { alertOf, button, fill, form, h, heading } from "./dom.js";
import { dollars, duration, tokens, whole } from "./format.js";

/** @typedef {Shown & {contestant: Contestant}} Entrant */

/** @param {Entrant[]} both */
function costs(both) {
  const priced = both.some(({ answer }) => answer.usage.cost_usd);
  const figures = [
    versus("Tokens", both, { "": ({ answer }) => tokens(answer.usage) }, whole),
    versus("Time", both, { "": ({ answer }) => answer.elapsed_ms }, duration),
    priced && versus("Cost", both, { "": ({ answer }) => answer.usage.cost_usd ?? 0 }, dollars),
  ];
  return h("div", "card columns narrow costs", ...figures.map((figure) => figure && chart(figure)));
}

/** @param {Contestant} contestant */
function side(contestant) {
  const { name, method } = contestants[contestant];
  const body = h("div", "stack", progress().element);
  return { body, card: h("section", "card stack", h("div", {}, h("h2", {}, name), h("p", "small", method)), body) };
}

/**
 * @param {string} question
 * @param {HTMLElement} results
 * @param {AbortSignal} signal
 */
async function compare(question, results, signal) {
  const sides = { routed: side("routed"), standard: side("standard") };
  fill(results, h("div", "columns side-by-side", sides.routed.card, sides.standard.card));
  /** @type {Partial<Record<Contestant, Entrant>>} */
  const done = {};
  try {
    for await (const entrant of /** @type {AsyncGenerator<Entrant>} */ (stream("POST compare", { body: { question }, signal }))) {
      done[entrant.contestant] = entrant;
      fill(sides[entrant.contestant].body, ...partsOf(entrant), h("p", "small", costOf(entrant.answer)));
    }
    if (!done.routed || !done.standard) {
      throw new Error("The connection ended before both had answered.");
    }
  } catch (error) {
    for (const { body } of [!done.routed && sides.routed, !done.standard && sides.standard].filter((side) => side !== false)) {
      fill(body, signal.aborted ? h("p", "faint", "Stopped.") : alertOf(error));
    }
    return;
  }
  if (done.standard.answer.usage.model_calls > 0) {
    results.prepend(costs([done.routed, done.standard]));
  }
}

/** @param {HTMLElement} main */
export async function draw(main) {
  /** @type {[Plan, {sources: Source[]}]} */
  const [{ model }, { sources }] = await Promise.all([call("GET bench/plan"), call("GET sources")]);
  const field = h("input", {
    id: "question",
    class: "grow",
    required: true,
    maxlength: 4000,
    placeholder: "Ask both agents",
    "aria-label": "Your question",
  });
  const results = h("div", { class: "stack roomy", "aria-live": "polite" });
  const go = h("button", "primary", "Compare");
  /** @type {AbortController | undefined} */
  let running;
  /** @param {string} question */
  const start = async (question) => {
    running = new AbortController();
    field.value = question;
    field.readOnly = true;
    go.textContent = "Stop";
    await compare(question, results, running.signal);
    running = undefined;
    field.readOnly = false;
    go.textContent = "Compare";
  };
  const examples = sources.flatMap((source) => source.examples).slice(0, 4);
  fill(results, h("div", "row", ...examples.map((question) => button("chip", question, () => start(question)))));
  fill(
    main,
    heading(
      "Compare",
      `One question, put to this bot and to a standard agent. They share ${model ? `the model ${model}, ` : ""}your rights and the guard.`,
    ),
    !model &&
      h("p", "notice warn", "No language model is configured, so the standard agent cannot answer. Set model.api_key or model.base_url."),
    form("row", () => (running ? running.abort() : start(field.value)), field, go),
    results,
  );
  field.focus();
}
