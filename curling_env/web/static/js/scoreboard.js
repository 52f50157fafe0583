/** The score by ends, the hammer and the stones left. */

import { byId, make, stoneIcon } from "./dom.js";
import { TEAMS, TITLE } from "./words.js";

/** @import { Game, Team } from "./types.js" */

/** @param {Game} game @param {Team} team @param {string} name @param {boolean} going */
function side(game, team, name, going) {
  const left = game.left[team];
  const pips = Array.from({ length: game.position.rules.stones_per_team }, (_, i) =>
    make("i", { class: i < left ? "pip" : "pip gone" }),
  );
  const hammer = { role: "img", "aria-label": "has the hammer", title: "Has the hammer" };
  return make(
    "div",
    { class: "side" },
    stoneIcon(team),
    make("span", { class: "unseen" }, name === TITLE[team] ? "" : `${TITLE[team]}: `),
    make("bdi", {}, name),
    make("span", { class: "hammer", ...(game.hammer === team && going && hammer) }),
    make("span", { class: "pips", role: "img", "aria-label": `${left} ${left === 1 ? "stone" : "stones"} left` }, ...pips),
  );
}

/** @param {number | null | undefined} points Positive for Coral. @param {Team} team */
function endCell(points, team) {
  if (typeof points !== "number") return make("td", {}, points === null ? "?" : "·");
  const own = Math.max(0, team === "coral" ? points : -points);
  return make("td", own ? { class: "won" } : {}, `${own}`);
}

/** @param {Game} next @param {Record<Team, string>} names @param {number} [finished] An end that is over, but still on the sheet. */
export function showScore(next, names, finished) {
  const game = finished ? { ...next, left: { coral: 0, mint: 0 } } : next;
  const { rules, score } = game.position;
  const end = finished ?? game.position.end;
  const going = !game.over && !finished;
  const ends = Array.from({ length: Math.max(rules.ends, game.over && !game.forfeit ? end - 1 : end) }, (_, i) => i);
  const heads = ends.map((i) =>
    make("th", { scope: "col", class: i + 1 === end && !game.over ? "now" : "" }, `${i + 1}`),
  );
  let stage = `End ${end} of ${rules.ends}`;
  if (game.over) stage = "Final";
  else if (end > rules.ends) stage = "Extra end";
  const rows = TEAMS.map((team) =>
    make(
      "tr",
      { class: team === game.to_throw && going ? `${team} up` : team },
      make("th", { scope: "row" }, side(game, team, names[team], going)),
      ...ends.map((i) => endCell(game.ends[i], team)),
      make("td", {}, `${score[team]}`),
    ),
  );
  const [first, last] = [stage, "Total"].map((text) => make("th", { scope: "col" }, text));
  const board = byId("board");
  board.firstElementChild?.replaceChildren(
    make("thead", {}, make("tr", {}, first, ...heads, last)),
    make("tbody", {}, ...rows),
  );
  // A long game's board scrolls, with the present end next to the total.
  const now = heads[Math.min(end, heads.length) - 1];
  board.scrollLeft = now.offsetLeft + now.offsetWidth + last.offsetWidth - board.clientWidth;
  board.tabIndex = board.scrollWidth > board.clientWidth ? 0 : -1;
}
