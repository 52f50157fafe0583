/** How the page words teams, shots and results. */

import { strengthOf } from "./geometry.js";

/** @import { FreeThrows, Game, Logged, Point, Sheet, Shot, Stone, Team } from "./types.js" */

/** @type {Team[]} */
export const TEAMS = ["coral", "mint"];
export const TITLE = { coral: "Coral", mint: "Mint" };

/** Seats are numbered from 0: Coral 1, Mint 1, Coral 2 and so on. @param {number} seat */
export const teamOf = (seat) => TEAMS[seat % 2];

/** @param {number} seat */
export const seatLabel = (seat) => `${TITLE[teamOf(seat)]} ${Math.floor(seat / 2) + 1}`;

/** @param {string} text */
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** @param {string} name */
export const turnText = (name) => `${name}'s turn`;

/** @param {string[]} names */
export const listText = (names) => new Intl.ListFormat("en-GB").format(names);

/** @param {number} share @param {number} digits At most. */
export const percent = (share, digits = 0) => `${Number((100 * share).toFixed(digits))}%`;

/** A forecast, which is never rounded to a certainty. @param {number} chance */
export function chanceText(chance) {
  if (chance > 0.99) return ">99%";
  if (chance < 0.01) return "<1%";
  return percent(chance);
}

/** @param {number} angle */
export function radians(angle) {
  const size = Math.abs(angle).toFixed(3);
  return Number(size) ? `${size} ${angle < 0 ? "left" : "right"}` : "straight";
}

/** @param {Shot} shot */
export const curlText = ({ turn }) => (turn > 0 ? "curls right" : "curls left");

/** The named weight that covers a strength. The table has none. @param {FreeThrows} free @param {number} strength */
export const weightOf = ({ weights }, strength) => weights.find(({ up_to }) => strength <= up_to) ?? weights.at(-1);

/** @param {Sheet} sheet @param {Shot} shot */
export function shotText(sheet, shot) {
  const strength = strengthOf(sheet, shot);
  if (!sheet.curls) return `${percent(strength, 1)}, ${radians(shot.angle)}`;
  const weight = sheet.free && weightOf(sheet.free, strength);
  return `${weight ? `${weight.name.toLowerCase()} weight` : `${strength.toFixed(2)} ${sheet.unit}/s`}, ${curlText(shot)}`;
}

/** @param {Sheet} sheet @param {Point} point */
export function placeText({ decimals, unit }, { x, y }) {
  /** @param {number} length @param {string} way */
  const part = (length, way) => {
    const size = Math.abs(length).toFixed(decimals - 1);
    return Number(size) ? [size, unit, way].filter(Boolean).join(" ") : "";
  };
  return [part(x, x < 0 ? "left" : "right"), part(y, y < 0 ? "short" : "long")].filter(Boolean).join(" and ") || "on the button";
}

/** @param {Stone[]} stones @param {number[]} scoring */
export function countText(stones, scoring) {
  return scoring.length ? `${TITLE[stones[scoring[0]].team]} lying ${scoring.length}` : "No one scoring yet";
}

/** @param {number} points Positive for Coral. */
export function endText(points) {
  return points ? `${points > 0 ? "Coral" : "Mint"} scores ${Math.abs(points)}` : "Blank end";
}

/** @param {Game} game */
export const scoreText = ({ position: { score } }) => `Coral ${score.coral}, Mint ${score.mint}`;

/** How a finished game came out. @param {Game} game @param {Record<Team, string>} names */
export const resultText = ({ winner, forfeit }, names) => (winner ? `${names[winner]} wins${forfeit ? " by forfeit" : ""}` : "A level game");

/** @type {Record<string, string | undefined>} */
const FOULS = {
  hog_rule: "stopped short of the hog line",
  free_guard_zone: "broke the free guard zone",
  no_tick: "broke the no-tick rule",
};

/** @param {string} rule */
const foulText = (rule) => FOULS[rule] ?? "broke a house rule";

/** Why a thrown stone has gone, if a house rule removed it. @param {Logged} made */
export function removalText({ team, rule_broken: rule }) {
  const others = rule === "hog_rule" ? "" : ", and the others go back";
  return rule ? `${TITLE[team]}'s stone ${foulText(rule)}, so it is removed${others}.` : "";
}

/** What became of a thrown stone. @param {Sheet} sheet @param {Logged} made */
export function throwText(sheet, made) {
  if (!made.shot) return "stone skipped";
  const fate = made.rule_broken
    ? [`${foulText(made.rule_broken)}, so removed`]
    : [made.knocked_out && `knocks out ${made.knocked_out}`, made.went_out && "goes out"];
  return [shotText(sheet, made.shot), ...fate].filter(Boolean).join(", ");
}
