/** @import { Me, Source } from "./types" */
import { partsOf } from "./answer.js";
import { call, Refusal } from "./api.js";
import { Conversation } from "./conversation.js";
import { alertOf, button, fill, form, h, heading } from "./dom.js";
import { moment } from "./format.js";
import { addressOf, pastConversations } from "./history.js";
import { chips, receive } from "./turn.js";

const draftKey = "footnote.draft";

/** The Ask page: a conversation, the box to write in, and the list of others. */
class Page {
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
  files = h("p", "small attached");
  /** Set once a new conversation is on its way, so that a late reply does not bring this one back. */
  leaving = false;

  /**
   * @param {Me} me
   * @param {string | null} named The conversation in the address.
   */
  constructor(me, named) {
    this.lastKey = `footnote.conversation:${me.name}`;
    const name = named || localStorage.getItem(this.lastKey) || crypto.getRandomValues(new Uint32Array(4)).join("");
    this.past = pastConversations(name);
    this.conversation = new Conversation(name, me, {
      ask: (question) => this.ask(question),
      busy: (working) => this.showBusy(working),
      synced: (files) => this.remember(files),
    });
    this.field.value = sessionStorage.getItem(draftKey) ?? "";
    this.field.addEventListener("input", () => this.write(this.field.value));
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

  /** @param {Source[]} databases */
  composer(databases) {
    const restart = () => {
      this.leaving = true;
      localStorage.removeItem(this.lastKey);
      addEventListener("pageshow", () => location.reload()); // coming back by the browser's history
      location.assign("./");
    };
    const attach = button("quiet", "Attach a file", () => this.picker.click());
    this.database.append(...databases.map(({ name }) => h("option", { value: name }, name)));
    return form(
      "composer stack tight",
      () => (this.conversation.working ? this.conversation.working.abort() : this.askTyped()),
      this.files,
      h("div", "row", this.field, this.submit),
      h("div", "row", databases.length > 1 && this.database, attach, this.picker, button("quiet end", "New conversation", restart)),
    );
  }

  /**
   * Gives the conversation its address, and makes it the one to come back to.
   * @param {string[]} files
   */
  remember(files) {
    if (this.leaving) {
      return;
    }
    const { name } = this.conversation;
    history.replaceState(null, "", addressOf(name));
    localStorage.setItem(this.lastKey, name);
    fill(this.files, files.length > 0 && `Attached: ${files.join(", ")}`);
  }

  /** @param {boolean} working */
  showBusy(working) {
    this.submit.textContent = working ? "Stop" : "Ask";
    if (!working) {
      this.past.refresh();
    }
  }

  /**
   * Sets the draft, which outlasts a reload or signing in again.
   * @param {string} text
   */
  write(text) {
    sessionStorage.setItem(draftKey, text);
    if (this.field.value !== text) {
      this.field.value = text;
    }
  }

  /** @param {FileList | null} chosen */
  async attach(chosen) {
    const files = [...(chosen ?? [])];
    this.picker.value = "";
    for (const file of files) {
      await this.conversation.attach(file);
    }
  }

  askTyped() {
    const question = this.field.value.trim();
    if (question && !this.conversation.working) {
      this.field.value = ""; // the draft is kept until it is answered
      this.ask(question);
    }
  }

  /** @param {string} question */
  async ask(question) {
    const { conversation, field } = this;
    const body = { question, conversation: conversation.name, database: this.database.value };
    const answered = await conversation.send(question, "POST query", body);
    this.write(answered ? field.value : field.value || question);
    // A chip that was pressed is gone by now, and would take the focus with it.
    if (matchMedia("(pointer: fine)").matches && !document.activeElement?.matches("input, textarea")) {
      field.focus({ preventScroll: true });
    }
  }
}

/**
 * @param {Source[]} sources
 * @param {(question: string) => unknown} ask
 */
function welcome(sources, ask) {
  const most = 6;
  /** @param {Source} source */
  const introduce = ({ name, kind, description, contents, examples, down }) =>
    h(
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
      examples.length > 0 && chips(examples, ask),
    );
  return h(
    "div",
    "stack welcome",
    heading(
      "What would you like to know?",
      "Ask in plain words. Every number comes with a footnote, and I say so when the data is not there.",
    ),
    ...sources.slice(0, most).map(introduce),
    sources.length > most && h("p", "faint", `There are ${sources.length - most} more. Say “sources” to see them all.`),
    sources.length === 0 &&
      h("p", "notice warn", "There is no data that I can show you. Whoever runs me can add some, or give you access."),
  );
}

/**
 * @param {HTMLElement} main
 * @param {string} id
 */
async function drawShared(main, id) {
  const card = h("div", "card stack answer");
  const [title, about] = [h("h1", { dir: "auto" }, "A shared answer"), h("p", "faint")];
  const own = h("p", {}, h("a", { href: "./" }, "Ask your own question"));
  main.className = "shared";
  fill(main, h("div", "stack tight", title, about), card, own);
  try {
    const shown = await receive(`GET answers/${encodeURIComponent(id)}`, {}, card);
    fill(title, shown.answer.question);
    fill(about, `Asked by ${shown.asker} on ${moment(shown.at ?? "")}. The figures are as they were then.`);
    const choices = (shown.answer.choices ?? []).map(({ topic, option }) => h("p", "small", `Here “${topic}” means ${option}.`));
    const notice = shown.answer.notice && h("p", "small", shown.answer.notice);
    fill(card, ...partsOf({ ...shown, answer: { ...shown.answer, choices: [] } }), ...choices, notice);
  } catch (error) {
    const missing = error instanceof Refusal && error.status === 404;
    fill(card, alertOf(missing ? "There is no such answer, or it is no longer shared." : error));
  }
}

/**
 * @param {HTMLElement} main
 * @param {Me} me
 */
export async function draw(main, me) {
  const address = new URLSearchParams(location.search);
  const shared = address.get("answer");
  if (shared) {
    await drawShared(main, shared);
    return;
  }
  const named = address.get("conversation");
  const page = new Page(me, named);
  const { conversation, past } = page;
  /** @type {[{sources: Source[]}, unknown, unknown]} */
  const [{ sources }] = await Promise.all([call("GET sources"), conversation.sync(), past.refresh()]);
  const start = welcome(sources, (question) => page.ask(question));
  if (named && conversation.turns.size === 0 && !page.files.textContent) {
    start.prepend(h("p", "notice warn", "You have no conversation at this address. It may be someone else’s, or have been deleted."));
  }
  const composer = page.composer(sources.filter(({ kind }) => kind === "sql"));
  fill(main, past.element, h("div", "thread", start, conversation.earlier, conversation.element, conversation.notice, composer));
  page.field.focus({ preventScroll: true });
  conversation.element.lastElementChild?.scrollIntoView();
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && main.isConnected) {
      conversation.syncQuietly();
      past.refresh();
    }
  });
}
