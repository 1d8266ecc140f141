/** @import { Shown, Step, TurnState } from "./types" */
/** @import { Context } from "./actions.js" */
import { actionsFor } from "./actions.js";
import { partsOf, progress } from "./answer.js";
import { stream } from "./api.js";
import { alertOf, button, fill, h } from "./dom.js";

/**
 * Returns the answer that ends a stream, and shows the steps before it in place.
 * @param {string} route
 * @param {import("./api.js").Options} options
 * @param {HTMLElement} place
 */
export async function receive(route, options, place) {
  const work = progress();
  fill(place, work.element);
  for await (const line of /** @type {AsyncGenerator<Shown | {step: Step}>} */ (stream(route, options))) {
    if ("answer" in line) {
      return line;
    }
    work.add(line.step);
  }
  throw new Error("The connection ended before the answer came. Please ask again.");
}

/**
 * @param {string[]} questions
 * @param {(question: string) => unknown} ask
 */
export function chips(questions, ask) {
  return h("div", "row", ...questions.map((question) => button("chip", question, () => ask(question))));
}

/** What was asked, and the card that answers it. */
export class Turn {
  card = h("div", "card stack answer");
  /** @type {Shown | undefined} */
  shown;
  /** @type {TurnState | undefined} */
  state;
  /** @type {ReturnType<typeof actionsFor> | undefined} */
  actions;

  /**
   * @param {string} asked
   * @param {Context} context
   */
  constructor(asked, context) {
    this.asked = asked;
    this.context = context;
    this.element = h("article", "stack", h("h2", { class: "asked", dir: "auto" }, asked), this.card);
  }

  /**
   * Returns the answer, unless the card says why there is none.
   * @param {string} route
   * @param {import("./api.js").Options} options
   */
  async load(route, options = {}) {
    try {
      this.show(await receive(route, options, this.card));
    } catch (error) {
      fill(this.card, options.signal?.aborted ? h("p", "faint", "Stopped.") : alertOf(error));
    }
    return this.shown?.answer;
  }

  /** @param {Shown} shown */
  show(shown) {
    const { id, options, suggestions } = shown.answer;
    const { ask } = this.context;
    this.shown = shown;
    this.actions = id ? actionsFor(shown, this.context) : undefined;
    this.actions?.update(this.state);
    fill(
      this.card,
      ...partsOf(shown, this.asked),
      options.length > 0 && h("div", "stack tight options", chips(options, ask), h("p", "small", "Pick one, or say what you mean.")),
      suggestions && h("div", "stack tight", h("h3", {}, "You could ask"), chips(suggestions, ask)),
      ...(this.actions?.elements ?? []),
    );
  }

  /** @param {TurnState} state */
  async update(state) {
    this.state = state;
    this.actions?.update(state);
    const restsOnVerified = this.shown?.answer.queries.some(({ source }) => source === "verified") && !this.shown.withdrawn;
    if (restsOnVerified && !state.verified) {
      await this.load(`GET answers/${state.answer_id}`);
    }
  }
}
