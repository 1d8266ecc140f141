/** @import { Me, Page } from "./types" */
import { call } from "./api.js";
import { alertOf, button, fill, h, heading } from "./dom.js";
import { count, whole } from "./format.js";
import { overview } from "./overview.js";
import { approvedItem, ratedItem } from "./reviewed.js";
import { gapItem } from "./unanswered.js";

/**
 * @typedef {object} List
 * @property {string} id
 * @property {string} name
 * @property {string} route
 * @property {{label: string, parameter: string, options: Record<string, string>}} [choice] The first option is the route's default.
 * @property {string} about
 * @property {string} none
 * @property {(item: never, me: Me) => HTMLElement} draw
 */

/** @type {List[]} */
const lists = [
  {
    id: "rated",
    name: "Rated answers",
    route: "review/answers?",
    choice: {
      label: "Which answers",
      parameter: "show",
      options: { open: "To decide", corrected: "Corrected", down: "Thumbs down", up: "Thumbs up", all: "All rated" },
    },
    about: "The latest rated come first. Approve what is right, write the SQL, or dismiss.",
    none: "Nothing here. Ratings and corrections come from the Ask page and from chat.",
    draw: ratedItem,
  },
  {
    id: "unanswered",
    name: "Unanswered",
    route: "review/unanswered?",
    choice: { label: "Order", parameter: "order", options: { times: "Most asked first", latest: "Latest first" } },
    about: "Grouped by the term that is missing. A question leaves once it can be answered.",
    none: "Nothing here. Questions that find no data, or need a model, will be.",
    draw: gapItem,
  },
  {
    id: "proposed",
    name: "Proposed definitions",
    route: "review/answers?show=proposed&",
    about: "What people have taught the bot. It holds for others once it is approved.",
    none: "Nothing here. People propose one by saying what a word means.",
    draw: ratedItem,
  },
  {
    id: "verified",
    name: "Approved",
    route: "review/approved?",
    about: "Verified queries and definitions. The flagged and suspended come first.",
    none: "None yet. An approved query answers its question from then on, with no model call.",
    draw: approvedItem,
  },
];

/**
 * Passes over the pages that hold nothing for this reader.
 * @param {string} route
 * @param {string} [after]
 * @returns {Promise<Page<never>>}
 */
async function load(route, after = "") {
  /** @type {Page<never>} */
  const page = await call(`GET ${route}after=${encodeURIComponent(after)}`);
  return page.items.length === 0 && page.next ? load(route, page.next) : page;
}

/**
 * Draws a list's first page, and says whether there are more. Items stay where they are
 * until it is drawn again, so that nothing moves under the pointer.
 * @param {List} list
 * @param {string} route
 * @param {Page<never>} first
 * @param {Me} me
 */
function paged({ draw: drawItem, none }, route, first, me) {
  const items = h("ul", "work stack roomy");
  const foot = h("div", "row");
  /** @param {Page<never>} page */
  const add = (page) => {
    const drawn = page.items.map((item) => drawItem(item, me));
    items.append(...drawn);
    const shown = items.children.length;
    const more = async () => add(await load(route, page.next))?.focus();
    const extent = page.next ? `Showing the first ${whole(shown)}.` : shown > 0 ? `That is all: ${whole(shown)}.` : none;
    fill(foot, h("p", { class: "faint", role: "status" }, extent), page.next && button("", "Show more", more));
    return drawn[0];
  };
  add(first);
  const ungrouped = first.ungrouped && h("p", "notice", `Not yet grouped: ${count(first.ungrouped, "older question")}. Reload to go on.`);
  return [ungrouped, items, foot];
}

/**
 * Returns a function that fills an element with what some work gives, unless later work has begun.
 * @param {HTMLElement} element
 */
function filler(element) {
  let latest = 0;
  /** @param {() => Promise<import("./dom.js").Child[]>} work */
  return async (work) => {
    const turn = ++latest;
    fill(element, h("div", { class: "progress", role: "status" }, h("span", "spinner"), "Loading…"));
    const parts = await work().catch((error) => [alertOf(error)]);
    if (turn === latest) {
      fill(element, ...parts);
    }
  };
}

/**
 * @param {List} list
 * @param {Me} me
 * @param {(page: Page<never>) => void} counted Is told of the first page of the list as its tab counts it.
 */
function panelOf(list, me, counted) {
  const { choice, about } = list;
  const body = h("div", "stack roomy");
  const show = filler(body);
  const options = Object.entries(choice?.options ?? {}).map(([value, label]) => h("option", { value }, label));
  const select = h("select", { "aria-label": choice?.label }, ...options);
  const refresh = () =>
    show(async () => {
      const isDefault = select.selectedIndex <= 0;
      const route = isDefault ? list.route : `${list.route}${choice?.parameter}=${select.value}&`;
      const first = await load(route);
      if (isDefault) {
        counted(first);
      }
      return paged(list, route, first, me);
    });
  select.addEventListener("change", refresh);
  refresh();
  return [h("div", "row", h("p", "faint grow", about), choice && select), body];
}

/**
 * @param {HTMLElement} main
 * @param {Me} me
 */
export async function draw(main, me) {
  const panel = h("section", "stack roomy");
  const tabs = [...lists, { id: "overview", name: "Overview" }].map(({ id, name }) => {
    const size = h("span", { class: "badge", hidden: true });
    return { id, name, size, list: lists.find((list) => list.id === id), element: button({}, name, () => open(id)) };
  });
  /** @type {(size: HTMLElement) => (page: Page<never>) => void} */
  const counter = (size) => (page) => {
    size.textContent = `${page.items.length}${page.next ? "+" : ""}`;
    size.hidden = page.items.length === 0;
  };
  /** @param {string} wanted */
  const open = (wanted) => {
    for (const { id, name, size, list, element } of tabs) {
      element.ariaPressed = String(id === wanted);
      if (id === wanted) {
        const body = h("div", "stack roomy");
        list ? fill(body, ...panelOf(list, me, counter(size))) : filler(body)(() => overview(me));
        panel.id = id;
        fill(panel, h("h2", "unseen", name), body);
      } else if (list) {
        load(list.route).then(counter(size), () => {}); // its own tab will say what failed
      }
    }
    history.replaceState(null, "", `?list=${wanted}`);
  };
  for (const { element, size } of tabs) {
    element.append(size);
  }
  fill(
    main,
    heading("Review", "What waits for the data team: answers that people rated or corrected, and questions that got none."),
    !me.admin &&
      h("p", "notice", "You see what was asked in public, on data that is open to you. Others’ private questions are for admins."),
    h("div", { class: "row tabs", role: "group", "aria-label": "Lists" }, ...tabs.map(({ element }) => element)),
    panel,
  );
  const asked = new URLSearchParams(location.search).get("list");
  open(tabs.find(({ id }) => id === asked)?.id ?? "rated");
}
