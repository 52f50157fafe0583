/** House rules, as they travel in the page's address, and in words. */

/** @import { Rules, Sheet } from "./types.js" */

export const RULE_NAMES = ["ends", "stones_per_team", "free_guard_zone", "extra_ends", "hog_rule", "no_tick"];

/** The game and the rules that are set in an address. The server checks them. @param {URLSearchParams} query */
export function rulesIn(query) {
  return Object.fromEntries(["game", ...RULE_NAMES].filter((name) => query.get(name)).map((name) => [name, `${query.get(name)}`]));
}

/** Every rule of a game, of which a position names only some. @param {Sheet} sheet @param {Partial<Rules>} rules */
export const allRules = (sheet, rules) => ({ ...sheet.usual_rules, ...rules });

/** The rules in force that the scoreboard does not show, or nothing. @param {Sheet} sheet @param {Rules} rules */
export function houseRulesText(sheet, rules) {
  const { hog_rule, free_guard_zone, no_tick, extra_ends, physics } = allRules(sheet, rules);
  const named = [
    hog_rule && "hog rule",
    free_guard_zone && `free guard zone of ${free_guard_zone}`,
    no_tick && "no tick",
    extra_ends && "extra ends",
    physics && "changed physics",
  ].filter(Boolean);
  return named.length ? `In force: ${named.join(", ")}` : "";
}

/** A sentence for how long a game is, and one for each rule that can remove a stone. @param {Sheet} sheet @param {Partial<Rules>} rules */
export function ruleSentences(sheet, rules) {
  const { ends, stones_per_team: stones, hog_rule, free_guard_zone: zone, no_tick, extra_ends } = allRules(sheet, rules);
  const count = (/** @type {number} */ number, /** @type {string} */ thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;
  const level = extra_ends ? "A level game goes on to extra ends." : "A game can finish level.";
  const hogged = sheet.curls ? "a stone that stops before it is wholly past the red line" : "a throw that stops short of the red line, touching no other stone,";
  return [
    `Each team has ${count(stones, "stone")} an end, and most points after ${count(ends, "end")} wins. ${level}`,
    hog_rule && `Hog rule: ${hogged} is removed.`,
    zone && `Free guard zone: the first ${count(zone, "throw")} of an end may not put the other team's guards out of play. The thrown stone is removed, and the others go back.`,
    no_tick && "No tick: nor may those throws move such a guard off the centre line.",
  ].filter((sentence) => typeof sentence === "string");
}
