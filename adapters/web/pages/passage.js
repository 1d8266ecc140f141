/** @import { Citation, Span } from "./types" */
import { call } from "./api.js";
import { alertOf, details, fill, h } from "./dom.js";

/**
 * Returns a fold that shows a citation in its page. That is read when it is
 * opened, under the reader's rights at that moment.
 * @param {string} answerID
 * @param {Citation} citation
 */
export function passage(answerID, { n, page, quote }) {
  const body = h("div", "stack tight");
  const fold = details(page ? "The passage in its page" : "The passage in its document", body);
  fold.classList.add("in-place");
  const load = async () => {
    fill(body, h("p", "small", "Reading…"));
    /** @type {{spans: Span[]}} */
    const { spans } = await call(`GET answers/${answerID}/passages/${n}`);
    const attributes = { class: "passage", dir: "auto", tabindex: 0, role: "group", "aria-label": `Source ${n} in its document` };
    const text = h("div", attributes, ...spans.map((span) => (span.quoted ? h("mark", {}, span.text) : span.text)));
    const mark = text.querySelector("mark");
    fill(body, !mark && h("p", "notice warn", `The document no longer has these words: “${quote}”`), text);
    text.scrollTop = (mark?.offsetTop ?? 0) - text.clientHeight / 4;
    fold.scrollIntoView({ block: "nearest" });
  };
  fold.addEventListener("toggle", () => fold.open && load().catch((error) => fill(body, alertOf(error))));
  return fold;
}
