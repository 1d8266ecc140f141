// Elements are built from nodes and text, never from markup, so data stays text.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * Replaces the children of an element, leaving out those that are false or missing.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child instanceof Node ? child : child || child === 0 ? String(child) : [])));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event of its name.
 * @param {Child[]} children
 * @returns {E}
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} attributes A string is the class.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), typeof attributes === "string" ? { class: attributes } : attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Sets styles through the object model, as the content policy forbids the attribute.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Record<string, string>} styles
 * @returns {E}
 */
export function styled(element, styles) {
  for (const [name, value] of Object.entries(styles)) {
    element.style.setProperty(name, value);
  }
  return element;
}

const outlines = {
  up: "M3 11h4v9H3zM7 11l4-8c2 0 3 1 3 3l-1 4h6c1.5 0 2.3 1.3 2 2.5l-1.5 6c-.3 1-1 1.5-2 1.5H7",
  down: "M21 13h-4V4h4zM17 13l-4 8c-2 0-3-1-3-3l1-4H5c-1.5 0-2.3-1.3-2-2.5l1.5-6c.3-1 1-1.5 2-1.5H17",
  theme: "M20 14a8 8 0 1 1-10-10 7 7 0 0 0 10 10z",
};

/** @param {keyof typeof outlines} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: outlines[name] }));
}

/** @param {unknown} error */
export function alertOf(error) {
  return h("p", { class: "notice bad", role: "alert" }, error instanceof Error ? error.message : String(error));
}

/**
 * Returns a button that ignores presses while it works, and shows a failure
 * below its row. It stays enabled, or it would lose the keyboard's focus.
 * @param {Attributes | string} attributes
 * @param {Child} label
 * @param {() => unknown} act
 */
export function button(attributes, label, act) {
  const element = h("button", attributes, label);
  /** @type {Element | undefined} */
  let failure;
  element.type = "button";
  element.addEventListener("click", async ({ detail }) => {
    // The second click of a double-click may land on a button that has just moved under the pointer.
    if (element.ariaBusy === "true" || detail > 1) {
      return;
    }
    failure?.remove();
    element.ariaBusy = "true";
    try {
      await act();
    } catch (error) {
      failure = alertOf(error);
      (element.closest(".row") ?? element).after(failure);
    } finally {
      element.ariaBusy = "false";
    }
  });
  return element;
}

/**
 * @param {string} className
 * @param {() => unknown} submit
 * @param {...Child} children
 */
export function form(className, submit, ...children) {
  const element = h("form", className, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/**
 * Returns a table that scrolls, by keyboard too.
 * @param {string} label
 * @param {string[]} header
 * @param {Child[][]} rows
 * @param {boolean[]} numeric Which columns are aligned to the right.
 */
export function table(label, header, rows, numeric = []) {
  /** @param {number} i */
  const align = (i) => numeric[i] && "number";
  return h(
    "div",
    { class: "scroll", tabindex: 0, role: "group", "aria-label": label },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, ...header.map((name, i) => h("th", { scope: "col", class: align(i) }, name)))),
      h("tbody", {}, ...rows.map((row) => h("tr", {}, ...row.map((cell, i) => h("td", { class: align(i) }, cell))))),
    ),
  );
}

/**
 * @param {string} summary
 * @param {...Child} children
 */
export function details(summary, ...children) {
  return h("details", {}, h("summary", {}, summary), h("div", "stack tight", ...children));
}

/**
 * @param {string} title
 * @param {string} purpose
 */
export function heading(title, purpose) {
  return h("div", "stack tight", h("h1", {}, title), h("p", "faint", purpose));
}

/** @param {{label: string, value: string, note?: string, tone?: string}[]} figures */
export function tiles(figures) {
  return h(
    "dl",
    "tiles",
    ...figures.map(({ label, value, note, tone = "" }) =>
      h("div", `card tile ${tone}`, h("dt", "small", label), h("dd", "value", value), note && h("dd", "small", note)),
    ),
  );
}

/**
 * @param {Blob} data
 * @param {string} name
 */
export function download(data, name) {
  const href = URL.createObjectURL(data);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
