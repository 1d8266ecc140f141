// What a run on the Bench page is likely to cost, and what it did.

/** @import { CaseResult, Plan, Usage } from "./types" */
import { contestants } from "./contest.js";
import { h, table } from "./dom.js";
import { count, dollars, tokens, whole } from "./format.js";

/** @param {Plan} plan */
export function likelyCost({ model, judge, cases, estimate, most, unpriced = [] }) {
  if (estimate.model_calls === 0) {
    return `${count(cases, "case")}, at no cost: no model is configured.`;
  }
  /** @param {Usage} usage */
  const size = (usage) => `${count(usage.model_calls, "model call")} and ${count(tokens(usage), "token")}`;
  const run = `${count(cases, "case")} on ${model || "no model"}${judge ? `, judged by ${judge}` : ""}`;
  if (unpriced.length > 0) {
    const settings = unpriced.map((section) => `${section}.price`).join(" and ");
    return `${run}: about ${size(estimate)}, and up to ${size(most)}. To see the cost, set ${settings}.`;
  }
  const [likely, worst] = [estimate, most].map((usage) => dollars(usage.cost_usd ?? 0));
  return `${run}: likely about ${likely}, for ${size(estimate)}. Long reasoning and extra steps could take that to about ${worst}.`;
}

/**
 * Writes a cost, which is only a floor if some call has no price.
 * @param {Usage[]} usages
 */
export function costOfAll(usages) {
  const known = usages.reduce((sum, usage) => sum + (usage.cost_usd ?? 0), 0);
  if (!usages.some((usage) => tokens(usage) > 0 && !usage.cost_usd)) {
    return dollars(known);
  }
  return known ? `over ${dollars(known)}` : "unknown";
}

/**
 * Returns the calls of each party to a run, by its name.
 * @param {CaseResult[]} results
 */
export function usagesOf(results) {
  const calls = results.flatMap(({ contestant, usage, judge_usage }) => [
    { party: contestants[contestant].name, usage },
    ...(judge_usage ? [{ party: "Judge", usage: judge_usage }] : []),
  ]);
  const parties = [contestants.routed.name, contestants.standard.name, "Judge"];
  const usages = parties.map((name) => ({ name, usages: calls.filter(({ party }) => party === name).map(({ usage }) => usage) }));
  return usages.filter((party) => party.usages.length > 0);
}

/** @param {CaseResult[]} results */
export function spending(results) {
  const parties = usagesOf(results);
  const all = { name: "In all", usages: parties.flatMap(({ usages }) => usages) };
  const rows = [...parties, ...(parties.length > 1 ? [all] : [])].map(({ name, usages }) => {
    /** @param {(usage: Usage) => number} measure */
    const sum = (measure) => whole(usages.reduce((total, usage) => total + measure(usage), 0));
    return [name, sum((usage) => usage.model_calls), sum(tokens), costOfAll(usages)];
  });
  const figures = table("What it cost", ["Made by", "Calls", "Tokens", "Cost"], rows, [false, true, true, true]);
  return all.usages.some((usage) => usage.model_calls > 0) && h("section", "card stack spending", h("h2", {}, "What it cost"), figures);
}
