/** @import { Me } from "./types" */
import { call, hasToken, Refusal, tokenChanged, useToken } from "./api.js";
import { alertOf, button, fill, form, h, icon } from "./dom.js";

/** @type {{name: string, path: string, open: "anyone" | "members" | "verifiers" | "admins", load: () => Promise<{draw: (main: HTMLElement, me: Me) => Promise<void>}>}[]} */
const pages = [
  { name: "Ask", path: "", open: "members", load: () => import("./ask.js") },
  { name: "Schedules", path: "scheduled", open: "members", load: () => import("./schedules.js") },
  { name: "Compare", path: "compare", open: "admins", load: () => import("./compare.js") },
  { name: "Bench", path: "bench", open: "admins", load: () => import("./bench.js") },
  { name: "Review", path: "review", open: "verifiers", load: () => import("./review.js") },
  { name: "API", path: "docs", open: "anyone", load: () => import("./docs.js") },
];

/** @type {Me} */
const nobody = { name: "", role: "", admin: false, verify: false, model: false, version: "" };

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Takes the token from a sign-in link, and keeps it out of the address bar. */
function followLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    useToken(token);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return Boolean(token);
}

/** @param {string | null} token */
function restartWith(token) {
  useToken(token);
  location.reload();
}

function themeButton() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem("footnote.theme") ?? "";
  return button({ class: "quiet", "aria-label": "Switch between light and dark" }, icon("theme"), () => {
    const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = dark ? "light" : "dark";
    localStorage.setItem("footnote.theme", dataset.theme);
  });
}

/** @param {boolean} refused */
function signIn(refused) {
  const field = h("input", {
    id: "token",
    type: "password",
    required: true,
    pattern: "[ -~]+",
    autocomplete: "current-password",
    autofocus: true,
  });
  return form(
    "card stack sign-in",
    () => restartWith(field.value.trim()),
    h("h1", {}, "Sign in"),
    h("p", "faint", "Open the link that ", h("code", {}, "bot serve"), " printed, or paste a token from whoever runs this bot."),
    refused && alertOf("That token is not known. One from a printed link lasts only until the bot restarts."),
    h("div", "stack tight", h("label", { for: "token" }, "Token"), field),
    h("button", "primary", "Sign in"),
  );
}

async function whoAmI() {
  try {
    return hasToken() ? /** @type {Me} */ (await call("GET me")) : nobody;
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) {
      return nobody;
    }
    throw error;
  }
}

/**
 * Empties the tab's storage if it holds another person's drafts and results.
 * @param {Me} me
 */
function claimTab({ name, role }) {
  const [key, owner] = ["footnote.owner", JSON.stringify([name, role])];
  if (sessionStorage.getItem(key) !== owner) {
    sessionStorage.clear();
    sessionStorage.setItem(key, owner);
  }
}

/** Puts an empty main element in place, which work that is still under way cannot reach. */
function freshMain() {
  const main = h("main", { id: "main", tabindex: -1 });
  part("main").replaceWith(main);
  return main;
}

/**
 * @param {Me} me
 * @param {HTMLElement} main
 */
async function draw(me, main) {
  const page = pages.find(({ path }) => location.pathname.endsWith(`/${path}`));
  const mayOpen = { anyone: true, members: true, verifiers: me.admin || me.verify, admins: me.admin };
  const offered = pages.filter(({ open }) => mayOpen[open]);
  fill(part("nav"), ...offered.map((p) => h("a", { href: `./${p.path}`, "aria-current": p === page && "page" }, p.name)));
  fill(
    part("account"),
    me.name && h("span", { class: "badge", title: `Role ${me.role}, Footnote ${me.version}` }, me.name),
    theme,
    me.name && button("quiet", "Sign out", () => restartWith(null)),
  );
  if (!page) {
    return;
  }
  document.title = `${page.name} · Footnote`;
  if (page.open !== "anyone" && me === nobody) {
    fill(main, signIn(hasToken()));
  } else if (offered.includes(page)) {
    main.className = page.path || "ask";
    await (await page.load()).draw(main, me);
  } else {
    const those = page.open === "verifiers" ? "admins and roles with verify" : "admins";
    fill(main, h("h1", {}, page.name), alertOf(`This page is for ${those}, and your role is ${me.role}.`));
  }
}

/** @param {HTMLElement} main */
async function start(main) {
  const me = await whoAmI();
  if (me !== nobody) {
    claimTab(me);
    addEventListener("unknowntoken", () => draw(nobody, freshMain()), { once: true });
  }
  await draw(me, main);
}

function followOtherTabs() {
  if (tokenChanged()) {
    freshMain();
    location.reload();
  }
}

const theme = themeButton();
const first = part("main");
followLink();
addEventListener("hashchange", () => followLink() && location.reload());
// A tab that was frozen, or kept for the Back button, may have missed the first of these.
for (const event of ["storage", "pageshow", "focus"]) {
  addEventListener(event, followOtherTabs);
}
start(first).catch((error) => fill(first, alertOf(error)));
