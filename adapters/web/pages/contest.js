// What Compare and Bench share: the two agents, and charts of them side by side.

/** @import { Contestant, Figure } from "./types" */

/** @type {Record<Contestant, {name: string, method: string}>} */
export const contestants = {
  routed: { name: "Routed", method: "Decides where to look first, and calls the model only if it must." },
  standard: { name: "Standard", method: "Shows the model every schema, for every question." },
};

/**
 * Returns a chart with a bar for each entrant under each label.
 * @template {{contestant: Contestant}} T
 * @param {string} title
 * @param {T[]} entrants
 * @param {Record<string, (entrant: T) => number | undefined>} measures By label.
 * @param {(value: number) => string} write
 * @returns {Figure}
 */
export function versus(title, entrants, measures, write) {
  const series = entrants.map((entrant) => ({
    name: contestants[entrant.contestant].name,
    points: Object.values(measures).map((measure) => {
      const value = measure(entrant);
      return value === undefined ? null : { value, text: write(value) };
    }),
  }));
  return { kind: "bars", title, labels: Object.keys(measures), series };
}
