/** @import { Me, Rating, Shown, Source, Step } from "./types" */
import { actionsFor } from "./actions.js";
import { partsOf, progress } from "./answer.js";
import { call, stream } from "./api.js";
import { alertOf, button, fill, form, h, heading } from "./dom.js";

/** @typedef {{asked: string, id?: string, rating?: Rating}} Turn */

const key = "footnote.conversation";
const turnsKept = 30;

/** One conversation. The tab keeps its answers' ids, so it survives a reload. */
class Conversation {
  /** @type {{name?: string, turns: Turn[]}} */
  kept = JSON.parse(sessionStorage.getItem(key) ?? '{"turns": []}');
  /** @type {AbortController | undefined} */
  working;

  welcome = h("div", "stack welcome");
  turns = h("div", { class: "stack turns", role: "log", "aria-label": "Conversation" });
  notice = h("p", "small");
  field = h("textarea", {
    id: "question",
    rows: 1,
    maxlength: 4000,
    dir: "auto",
    placeholder: "Ask about your data",
    "aria-label": "Your question",
  });
  submit = h("button", "primary", "Ask");
  database = h("select", { "aria-label": "Where to look" }, h("option", { value: "" }, "All sources"));
  picker = h("input", { id: "file", type: "file", multiple: true, hidden: true, "aria-label": "Files to attach" });

  /** @param {Me} me */
  constructor(me) {
    this.me = me;
    this.picker.addEventListener("change", () => this.attach(this.picker.files));
    this.field.addEventListener("drop", (event) => {
      if (event.dataTransfer?.files.length) {
        event.preventDefault();
        this.attach(event.dataTransfer.files);
      }
    });
    this.field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        this.askTyped();
      }
    });
  }

  /** @param {boolean} choosable Whether there are databases to choose between. */
  composer(choosable) {
    const restart = () => {
      sessionStorage.removeItem(key);
      location.reload();
    };
    const attach = button("quiet", "Attach a file", () => this.picker.click());
    return form(
      "composer stack tight",
      () => (this.working ? this.working.abort() : this.askTyped()),
      h("div", "row", this.field, this.submit),
      h("div", "row", choosable && this.database, attach, this.picker, button("quiet end", "New conversation", restart)),
    );
  }

  /** @param {FileList | null} chosen */
  async attach(chosen) {
    const files = [...(chosen ?? [])];
    this.picker.value = "";
    for (const file of files) {
      const card = this.open({ asked: file.name });
      fill(card, h("p", "faint", "Reading…"));
      card.scrollIntoView();
      // It is named here, so that a question sent meanwhile joins the same conversation.
      this.kept.name ||= crypto.getRandomValues(new Uint32Array(4)).join("");
      this.save();
      try {
        const query = new URLSearchParams({ name: file.name, conversation: this.kept.name });
        const read = /** @type {{text: string, warnings: string[]}} */ (await call(`POST files?${query}`, file));
        fill(card, h("p", {}, read.text), ...read.warnings.map((warning) => h("p", "notice warn", warning)));
      } catch (error) {
        fill(card, alertOf(error));
      }
    }
  }

  askTyped() {
    const question = this.field.value.trim();
    if (question && !this.working) {
      this.field.value = "";
      this.ask(question);
    }
  }

  /** @param {string} question */
  async ask(question) {
    const body = { question, conversation: this.kept.name, database: this.database.value };
    if (!(await this.send(question, "POST query", body))) {
      this.field.value ||= question;
    }
  }

  /** @param {string[]} questions */
  chips(questions) {
    return h("div", "row", ...questions.map((question) => button("chip", question, () => this.ask(question))));
  }

  /**
   * Takes a new turn, and reports whether it was answered.
   * @param {string} asked
   * @param {string} route
   * @param {unknown} [body]
   */
  async send(asked, route, body) {
    if (this.working) {
      return false;
    }
    /** @type {Turn} */
    const turn = { asked };
    const card = this.open(turn);
    this.working = new AbortController();
    this.submit.textContent = "Stop";
    card.scrollIntoView();
    const answered = await this.receive(turn, card, route, { body, signal: this.working.signal });
    this.working = undefined;
    this.submit.textContent = "Ask";
    card.parentElement?.scrollIntoView();
    if (matchMedia("(pointer: fine)").matches) {
      this.field.focus({ preventScroll: true });
    }
    if (turn.id) {
      this.kept.turns = [...this.kept.turns, turn].slice(-turnsKept);
    }
    this.save();
    return answered;
  }

  save() {
    sessionStorage.setItem(key, JSON.stringify(this.kept));
  }

  /** @param {Turn} turn */
  open(turn) {
    const card = h("div", "card stack answer");
    this.welcome.remove();
    for (const stale of this.turns.querySelectorAll(".options")) {
      stale.remove();
    }
    this.turns.append(h("article", "stack", h("h2", { class: "asked", dir: "auto" }, turn.asked), card));
    return card;
  }

  /**
   * @param {Turn} turn
   * @param {HTMLElement} card
   * @param {string} route
   * @param {import("./api.js").Options} options
   */
  async receive(turn, card, route, options) {
    const work = progress();
    fill(card, work.element);
    try {
      for await (const line of /** @type {AsyncGenerator<Shown | {step: Step}>} */ (stream(route, options))) {
        if ("answer" in line) {
          this.show(turn, card, line);
          return true;
        }
        work.add(line.step);
      }
      throw new Error("The connection ended before the answer came. Please ask again.");
    } catch (error) {
      fill(card, options.signal?.aborted ? h("p", "faint", "Stopped.") : alertOf(error));
      return false;
    }
  }

  /**
   * @param {Turn} turn
   * @param {HTMLElement} card
   * @param {Shown} shown
   */
  show(turn, card, shown) {
    const { answer } = shown;
    turn.id = answer.id;
    this.kept.name ||= answer.conversation;
    this.notice.textContent ||= answer.notice ?? "";
    const options = answer.options.length > 0 && card.parentElement === this.turns.lastElementChild;
    /** @param {Rating | undefined} rating */
    const rated = (rating) => {
      turn.rating = rating;
      this.save();
    };
    fill(
      card,
      ...partsOf(shown, turn.asked),
      options && h("div", "stack tight options", this.chips(answer.options), h("p", "small", "Pick one, or say what you mean.")),
      answer.suggestions && h("div", "stack tight", h("h3", {}, "You could ask"), this.chips(answer.suggestions)),
      ...(answer.id ? actionsFor(answer, { me: this.me, rating: turn.rating, rated, send: this.send.bind(this) }) : []),
    );
  }

  async restore() {
    await Promise.all(this.kept.turns.map((turn) => this.receive(turn, this.open(turn), `GET answers/${turn.id}`, {})));
    this.turns.lastElementChild?.scrollIntoView();
  }

  /** @param {Source} source */
  introduce({ name, kind, description, contents, examples, down }) {
    return h(
      "section",
      "card stack",
      h(
        "div",
        "row",
        h("h2", {}, name),
        h("span", "badge", kind === "sql" ? "Database" : "Documents"),
        down && h("span", "badge bad", "Cannot be reached"),
      ),
      h("p", "faint", description || contents.slice(0, 12).join(", ")),
      examples.length > 0 && this.chips(examples),
    );
  }
}

/**
 * @param {HTMLElement} main
 * @param {Me} me
 */
export async function draw(main, me) {
  const most = 6;
  const { sources } = /** @type {{sources: Source[]}} */ (await call("GET sources"));
  const databases = sources.filter(({ kind }) => kind === "sql");
  const conversation = new Conversation(me);
  conversation.database.append(...databases.map(({ name }) => h("option", { value: name }, name)));
  fill(
    conversation.welcome,
    heading(
      "What would you like to know?",
      "Ask in plain words. Every number comes with a footnote, and I say so when the data is not there.",
    ),
    ...sources.slice(0, most).map((source) => conversation.introduce(source)),
    sources.length > most && h("p", "faint", `There are ${sources.length - most} more. Say “sources” to see them all.`),
    sources.length === 0 &&
      h("p", "notice warn", "There is no data that I can show you. Whoever runs me can add some, or give you access."),
  );
  fill(main, conversation.welcome, conversation.turns, conversation.notice, conversation.composer(databases.length > 1));
  conversation.field.focus({ preventScroll: true });
  await conversation.restore();
}
