/** How the page words teams, shots and results. */

/** @import { Game, Logged, Point, Shot, Stone, Team } from "./types.js" */

/** @type {Team[]} */
export const TEAMS = ["coral", "mint"];
export const TITLE = { coral: "Coral", mint: "Mint" };

/** Seats are numbered from 0: Coral 1, Mint 1, Coral 2 and so on. @param {number} seat */
export const teamOf = (seat) => TEAMS[seat % 2];

/** @param {number} seat */
export const seatLabel = (seat) => `${TITLE[teamOf(seat)]} ${Math.floor(seat / 2) + 1}`;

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
export const shotText = (shot) => `${percent(shot.weight, 1)}, ${radians(shot.angle)}`;

/** @param {Point} point */
export function placeText({ x, y }) {
  const across = Math.round(x) && `${Math.round(Math.abs(x))} ${x < 0 ? "left" : "right"}`;
  const along = Math.round(y) && `${Math.round(Math.abs(y))} ${y < 0 ? "short" : "long"}`;
  return [across, along].filter(Boolean).join(" and ") || "on the button";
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
export const resultText = ({ winner, forfeit }, names) => (winner ? `${names[winner]} wins${forfeit ? " by forfeit" : ""}` : "A draw");

/** What became of a thrown stone. @param {Logged} made */
export function throwText(made) {
  if (!made.shot) return "stone skipped";
  const fate = {
    hog_rule: ["short of the hog line, so removed"],
    free_guard_zone: ["broke the free guard zone, so removed"],
    fair: [made.knocked_out && `knocks out ${made.knocked_out}`, made.went_out && "goes out"],
  }[made.rule_broken ?? "fair"] ?? ["broke a house rule, so removed"];
  return [shotText(made.shot), ...fate].filter(Boolean).join(", ");
}
