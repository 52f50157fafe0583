/** The score by ends, the hammer and the stones left. */

import { byId, make, stoneIcon } from "./dom.js";
import { TEAMS, TITLE } from "./words.js";

/** @import { Game, Team } from "./types.js" */

const FEW_ENDS = 3;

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
  const ends = Array.from({ length: rules.ends }, (_, i) => ({ label: `${i + 1}`, now: i + 1 === end, points: game.ends[i] }));
  // Only the last extra end can have points, so one column holds them all.
  const extra = (game.over && !game.forfeit ? end - 1 : end) - rules.ends;
  if (extra > 0) ends.push({ label: "X", now: true, points: game.ends[rules.ends + extra - 1] });
  const heads = ends.map(({ label, now }) =>
    make("th", { scope: "col", class: now && !game.over ? "now" : "", ...(label === "X" && { "aria-label": "Extra ends" }) }, label),
  );
  let stage = `End ${end} of ${rules.ends}`;
  if (game.over) stage = "Final";
  else if (extra > 0) stage = extra > 1 ? `Extra end ${extra}` : "Extra end";
  const rows = TEAMS.map((team) =>
    make(
      "tr",
      { class: team === game.to_throw && going ? `${team} up` : team },
      make("th", { scope: "row" }, side(game, team, names[team], going)),
      ...ends.map(({ points }) => endCell(points, team)),
      make("td", {}, `${score[team]}`),
    ),
  );
  const [first, last] = [stage, "Total"].map((text) => make("th", { scope: "col" }, text));
  const board = byId("board");
  board.classList.toggle("long", ends.length > FEW_ENDS);
  board.style.setProperty("--ends", `${ends.length}`);
  board.firstElementChild?.replaceChildren(
    make("thead", {}, make("tr", {}, first, ...heads, last)),
    make("tbody", {}, ...rows),
  );
  // A very long game's board scrolls, with the present end next to the total.
  const present = heads[Math.min(end, heads.length) - 1];
  board.scrollLeft = present.offsetLeft + present.offsetWidth + last.offsetWidth - board.clientWidth;
  board.tabIndex = board.scrollWidth > board.clientWidth ? 0 : -1;
}
