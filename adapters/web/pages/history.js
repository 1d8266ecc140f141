// The list of past conversations, and their addresses.

/** @import { Conversations } from "./types" */
import { call } from "./api.js";
import { alertOf, button, fill, h } from "./dom.js";
import { day } from "./format.js";

const atOnce = 30;

/** @param {string} conversation */
export const addressOf = (conversation) => `./?${new URLSearchParams({ conversation })}`;

/** @param {string} current The name of the conversation that is open. */
export function pastConversations(current) {
  const list = h("ul", "past-list");
  const foot = h("div", "stack tight");
  const wide = matchMedia("(min-width: 64rem)");
  const element = h("details", { class: "past", open: wide.matches }, h("summary", {}, "Past conversations"), list, foot);
  wide.addEventListener("change", () => {
    element.open = wide.matches;
  });

  /** @param {Conversations["conversations"][number]} past */
  const item = ({ conversation, title, at }) => {
    const attributes = { href: addressOf(conversation), title, "aria-current": conversation === current && "page" };
    return h("li", {}, h("a", attributes, h("span", { class: "past-title", dir: "auto" }, title), h("span", "small", day(at))));
  };
  /** @param {string} before Empty for the newest. */
  const load = async (before) => {
    /** @type {Conversations} */
    const { conversations, more } = await call(`GET conversations?${new URLSearchParams({ limit: String(atOnce), before })}`);
    fill(list, ...(before ? list.children : []), ...conversations.map(item));
    fill(
      foot,
      more && button("quiet", "Show older", () => load(conversations.at(-1)?.at ?? "")),
      list.childElementCount === 0 && h("p", "small", "None yet."),
    );
  };
  return { element, refresh: () => load("").catch((error) => fill(foot, alertOf(error))) };
}
