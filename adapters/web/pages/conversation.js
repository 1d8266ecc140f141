/** @import { Me, TurnState, Turns } from "./types" */
import { call } from "./api.js";
import { alertOf, button, fill, h } from "./dom.js";
import { receive, Turn } from "./turn.js";

const turnsAtOnce = 20;
const mostListed = 1000;
const corrected = "Use my SQL instead";

/**
 * @typedef {object} Listener
 * @property {(question: string) => unknown} ask
 * @property {(working: boolean) => void} busy
 * @property {(files: string[]) => void} synced Called once it is known to hold an answer or a file.
 */

/** The turns of one conversation. The server keeps them, with their ratings and approvals. */
export class Conversation {
  element = h("div", { class: "stack turns", role: "log", "aria-label": "Conversation" });
  earlier = h("div", "stack");
  notice = h("p", "small");
  /** @type {Map<string, Turn>} */
  turns = new Map();
  /** @type {AbortController | undefined} */
  working;
  syncs = 0;

  /**
   * @param {string} name
   * @param {Me} me
   * @param {Listener} listener
   */
  constructor(name, me, listener) {
    this.name = name;
    this.listener = listener;
    /** @type {import("./actions.js").Context} */
    this.context = { me, ask: listener.ask, send: this.send.bind(this), correct: this.correct.bind(this), sync: this.sync.bind(this) };
  }

  /** @param {string} asked */
  open(asked) {
    const turn = new Turn(asked, this.context);
    this.element.append(turn.element);
    turn.card.scrollIntoView();
    return turn;
  }

  /**
   * Does one piece of work at a time, which the person may stop.
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} work
   */
  async exclusively(work) {
    if (this.working) {
      throw new Error("Wait for the answer that is on its way, or stop it.");
    }
    this.working = new AbortController();
    this.listener.busy(true);
    try {
      return await work(this.working.signal);
    } finally {
      this.working = undefined;
      this.listener.busy(false);
      await this.syncQuietly();
    }
  }

  /**
   * Takes a new turn, and reports whether it was answered.
   * @param {string} asked
   * @param {string} route
   * @param {unknown} [body]
   */
  send(asked, route, body) {
    return this.exclusively(async (signal) => {
      const turn = this.open(asked);
      const answer = await turn.load(route, { body, signal });
      this.keep(turn);
      turn.element.scrollIntoView();
      return Boolean(answer);
    });
  }

  /**
   * Runs the person's SQL, which makes a turn only if it works.
   * @param {string} id
   * @param {string} sql
   * @param {HTMLElement} place Shows the progress.
   */
  correct(id, sql, place) {
    return this.exclusively(async (signal) => {
      const shown = await receive(`POST answers/${id}/correct`, { body: { sql }, signal }, place).catch((error) => {
        throw signal.aborted ? new Error("Stopped.") : error;
      });
      if (shown.answer.outcome !== "answered" || !shown.answer.id) {
        throw new Error(shown.answer.text);
      }
      const turn = this.open(corrected);
      turn.show(shown);
      this.keep(turn);
      turn.element.scrollIntoView();
    });
  }

  /** @param {File} file */
  async attach(file) {
    const { card } = this.open(file.name);
    fill(card, h("p", "faint", "Reading…"));
    try {
      const query = new URLSearchParams({ name: file.name, conversation: this.name });
      const read = /** @type {{text: string, warnings: string[]}} */ (await call(`POST files?${query}`, file));
      fill(card, h("p", {}, read.text), ...read.warnings.map((warning) => h("p", "notice warn", warning)));
    } catch (error) {
      fill(card, alertOf(error));
    }
    await this.syncQuietly();
  }

  /** @param {Turn} turn */
  keep(turn) {
    const { id, notice = "" } = turn.shown?.answer ?? {};
    this.notice.textContent ||= notice;
    if (id) {
      this.turns.set(id, turn);
    }
  }

  /**
   * @param {Record<string, string>} window
   * @returns {Promise<Turns>}
   */
  list(window) {
    return call(`GET answers?${new URLSearchParams({ conversation: this.name, ...window })}`);
  }

  /** Shows how each answer stands now, and adds any that came since, as in another tab. */
  async sync() {
    const ticket = ++this.syncs;
    const listed = await this.list({ limit: String(Math.min(this.turns.size + turnsAtOnce, mostListed)) });
    if (ticket !== this.syncs) {
      return;
    }
    const { answers, files } = listed;
    const known = answers.findIndex(({ answer_id }) => this.turns.has(answer_id));
    const unseen = this.working ? [] : answers.slice(0, known < 0 ? answers.length : known);
    if (this.turns.size === 0 && !this.working) {
      this.offerEarlier(listed);
    }
    if (answers.length + files.length > 0) {
      this.listener.synced(files);
    }
    await Promise.all([...answers.map((state) => this.turns.get(state.answer_id)?.update(state)), this.restore(unseen, "append")]);
  }

  /** A failure leaves what is shown as it was, and the next sync makes up for it. */
  syncQuietly() {
    return this.sync().catch(() => undefined);
  }

  /** @param {Turns} listed */
  offerEarlier({ answers, more }) {
    const show = async () => {
      const older = await this.list({ limit: String(turnsAtOnce), before: answers.at(-1)?.at ?? "" });
      this.offerEarlier(older);
      await this.restore(older.answers, "prepend");
    };
    fill(this.earlier, more && button("quiet", "Show earlier answers", show));
  }

  /**
   * @param {TurnState[]} states Newest first.
   * @param {"append" | "prepend"} where
   */
  async restore(states, where) {
    const worked = states.filter(({ corrects, outcome }) => !corrects || outcome === "answered");
    const loads = (where === "append" ? worked.reverse() : worked).map(async (state) => {
      const turn = new Turn(state.corrects ? corrected : state.asked, this.context);
      turn.state = state;
      this.turns.set(state.answer_id, turn);
      this.element[where](turn.element);
      await turn.load(`GET answers/${state.answer_id}`);
      this.keep(turn);
    });
    await Promise.all(loads);
  }
}
