// How the pages write their own figures. Results come ready written from the server.

/** @param {number} n */
export const whole = (n) => Math.round(n).toLocaleString("en");

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${whole(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

/** @param {number} share */
export const percent = (share) => `${whole(100 * share)}%`;

/**
 * Keeps two significant digits of a sum below a cent.
 * @param {number} usd
 */
export const dollars = (usd) => `$${usd > 0 && usd < 0.01 ? usd.toLocaleString("en", { maximumSignificantDigits: 2 }) : usd.toFixed(2)}`;

/** @param {string} instant */
export const day = (instant) => new Date(instant).toLocaleDateString("en", { dateStyle: "medium" });

/** @param {string} instant */
export const moment = (instant) => new Date(instant).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/** @param {import("./types").Usage} usage */
export const tokens = (usage) => usage.input_tokens + usage.output_tokens;

/** @param {import("./types").Share} share */
export const ratio = ({ met, of }) => (of ? percent(met / of) : "–");

/** @param {import("./types").Share} share */
export const outOf = ({ met, of }) => `${whole(met)} of ${whole(of)}`;
