/** House rules, as they travel in the page's address, and in words. */

export const RULE_NAMES = ["ends", "stones_per_team", "free_guard_zone", "extra_ends", "hog_rule"];

/** The rules that are set in an address or a form. The server checks them. @param {URLSearchParams | FormData} source */
export function rulesIn(source) {
  return Object.fromEntries(RULE_NAMES.filter((name) => source.get(name)).map((name) => [name, `${source.get(name)}`]));
}

/** The rules in force that the scoreboard does not show, or nothing. @param {import("./types.js").Rules} rules */
export function houseRulesText({ hog_rule, free_guard_zone, extra_ends, physics }) {
  const zone = free_guard_zone && `free guard zone of ${free_guard_zone}`;
  const named = [hog_rule && "hog rule", zone, extra_ends && "extra ends", physics && "changed physics"].filter(Boolean);
  return named.length ? `In force: ${named.join(", ")}` : "";
}
