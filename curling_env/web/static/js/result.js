/** The result of a game, on a card beside the sheet that can be put away. */

import { announce, byId, offer } from "./dom.js";
import { keepReplay, saveGame } from "./files.js";
import { resultText, scoreText } from "./words.js";

/** @import { Choice } from "./dialogs.js" */
/** @import { Game, Team } from "./types.js" */

/** @param {boolean} shown */
function setCard(shown) {
  byId("result").hidden = !shown;
  byId("show-result").hidden = shown;
  // Not the button: one press of Space too many would start the next game.
  byId(shown ? "result" : "sheet").focus({ preventScroll: true });
}

const isOut = () => !byId("result").hidden || !byId("show-result").hidden;

/**
 * @param {Game} game
 * @param {Record<Team, string>} names
 * @param {object} options
 * @param {Team | null} options.mine The player's team, if they have only one.
 * @param {object} options.record
 * @param {Choice | null} options.next
 * @param {import("./watch.js").Played} [options.played]
 * @param {string} [options.note]
 * @param {boolean} [options.seated] The review then opens in another tab, to keep the seat.
 */
export function showResult(game, names, { mine, record, played, next, note = "", seated }) {
  const title = mine && game.winner === mine ? `You win${game.forfeit ? " by forfeit" : "!"}` : resultText(game, names);
  const first = !isOut();
  const news = note && note !== byId("again-note").textContent;
  byId("result").className = `panel ${game.winner ?? ""}`;
  byId("result-title").textContent = title;
  byId("result-score").textContent = scoreText(game);
  byId("again-note").textContent = note;
  byId("again").textContent = next?.[0] ?? "";
  offer("again", () => next?.[1](), next !== null);
  offer("save", () => saveGame(record));
  offer("review", () => {
    keepReplay({ record, review: mine ?? "both", played });
    if (seated) open("?replay");
    else location.assign("?replay");
  });
  byId("put-away").onclick = () => setCard(false);
  byId("show-result").onclick = () => setCard(true);
  byId("result").onkeydown = (event) => {
    if (event.key === "Escape") setCard(false);
  };
  if (first) announce(`${title.replace(/!$/, "")}. ${scoreText(game)}.`);
  if (news) announce(note);
  if (first || (news && byId("result").hidden)) setCard(true);
}

export function hideResult() {
  if (!isOut()) return;
  setCard(false);
  for (const id of ["show-result", "review"]) byId(id).hidden = true;
}
