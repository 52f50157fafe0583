/** The playing screen, which every mode shares: the sheet, the score and what is said about them. */

import { Aim } from "./aim.js";
import { announce, byId, make, offer, prefersStill, sleep, stoneIcon, typed } from "./dom.js";
import { download, thisTab } from "./files.js";
import { watchGamepads } from "./gamepad.js";
import { Rink } from "./rink.js";
import { showScore } from "./scoreboard.js";
import { Spot } from "./spot.js";
import { TITLE, countText, endText, placeText, scoreText, throwText } from "./words.js";

/** @import { Game, Sheet, Step, Stone, Team } from "./types.js" */

const END_PAUSE_SECONDS = 1.8;

/** @type {[string[], string][]} */
export const THROWING_KEYS = [
  [["←", "→"], "Aim"],
  [["↑", "↓"], "Weight"],
  [["Shift"], "Finer steps"],
  [["Space"], "Throw, or drag back from below the red line"],
];

export class Table {
  /** @type {Record<Team, string>} */
  names = { ...TITLE };
  /** How fast to show a throw: 0 pauses, and Infinity skips to its finish. */
  speed = () => 1;
  #shows = 0;

  /** @param {Sheet} sheet @param {[string[], string][]} keys */
  constructor(sheet, keys = THROWING_KEYS) {
    byId("table").hidden = false;
    this.rink = new Rink(typed("sheet", HTMLCanvasElement), sheet);
    this.rink.useSheet(sheet);
    this.aim = new Aim(this.rink);
    this.spot = new Spot(this.rink);
    this.listKeys(keys);
    watchGamepads(
      (right, up) => (this.aim.active ? this.aim : this.spot).steer(right, up),
      () => {
        if (this.aim.active) this.aim.throw();
        else if (byId("result").hidden) this.spot.pick();
        else byId("again").click();
      },
    );
    this.focus();
  }

  focus() {
    this.rink.canvas.focus({ preventScroll: true });
  }

  /** @param {[string[], string][]} keys */
  listKeys(keys) {
    const rows = keys.map(([names, meaning]) => [
      make("dt", {}, ...names.flatMap((name) => [make("kbd", {}, name), " "])),
      make("dd", {}, meaning),
    ]);
    byId("keys").replaceChildren(...rows.flat());
  }

  /** Show a game between throws. @param {Game} game @param {string} turn Whose throw it is, in words. */
  show(game, turn) {
    const { stones, thrown } = game.position;
    this.#shows++;
    if (this.rink.scene.time < Infinity || !(thrown || game.over)) this.rink.stop();
    this.rink.set({ waiting: game.over ? null : game.to_throw });
    // A finished game has no stones, but its last end stays in view.
    if (!game.over) this.lay(stones, game.scoring);
    else byId("count").textContent = "";
    showScore(game, this.names);
    this.banner("");
    this.say(game.over ? "Game over" : turn, game.over ? null : game.to_throw);
  }

  /** @param {Stone[]} stones @param {number[]} scoring */
  lay(stones, scoring) {
    this.rink.set({ stones, scoring });
    byId("count").textContent = countText(stones, scoring);
    byId("count").className = scoring.length ? "lying" : "";
    const places = stones.map((stone) => `${TITLE[stone.team]} ${placeText(stone)}.`);
    byId("stones").textContent = places.join(" ") || "No stones are in play.";
  }

  /** Set the line that tells whose throw it is. @param {string} text @param {Team | null} team */
  say(text, team) {
    if (byId("turn").textContent !== text) announce(`${text}.`);
    byId("turn").replaceChildren(team ? stoneIcon(team) : "", text);
  }

  /** @param {string} text Empty hides it. @param {Team | ""} team */
  banner(text, team = "") {
    Object.assign(byId("banner"), { textContent: text, hidden: !text, className: team });
  }

  /** @param {string} text @param {Team | null} team */
  log(text, team) {
    const list = byId("log");
    list.prepend(make("li", {}, team ? stoneIcon(team) : "", make(team ? "span" : "b", {}, text)));
    if (list.children.length > 24) list.lastElementChild?.remove();
  }

  /**
   * Show a throw, and the end's result if it finishes one. A call of `show` cuts it short.
   * @param {Step} step
   * @param {string} who
   * @returns {Promise<boolean>} Whether it was shown to its finish.
   */
  async play({ throw: made, game }, who) {
    const shows = ++this.#shows;
    await this.rink.slide(made, () => (prefersStill() ? Infinity : this.speed()));
    if (shows !== this.#shows) return false;
    this.lay(made.stones, made.scoring);
    this.log(`${who}: ${throwText(made)}`, made.team);
    announce(`${who}: ${throwText(made)}. ${countText(made.stones, made.scoring)}.`);
    if (made.points === null) return true;
    const result = `End ${game.ends.length}: ${endText(made.points)}`;
    this.log(result, null);
    announce(`${result}. ${scoreText(game)}.`);
    if (game.over) return true;
    showScore({ ...game, left: { coral: 0, mint: 0 } }, this.names);
    this.say(`End ${game.ends.length} is over`, null);
    this.banner(endText(made.points), made.points ? (made.points > 0 ? "coral" : "mint") : "");
    await sleep(END_PAUSE_SECONDS / Math.max(1, this.speed()));
    return shows === this.#shows;
  }

  /**
   * Show the result of a game.
   * @param {Game} game
   * @param {object} options
   * @param {Team | null} options.mine The player's team, if they have only one.
   * @param {object} options.record
   * @param {() => unknown} options.again
   * @param {string} [options.how] Such as "Mint left".
   * @param {boolean} [options.seated] The review then opens in another tab, to keep the seat.
   */
  finish(game, { mine, record, again, how, seated }) {
    const [card, { winner }] = [byId("result"), game];
    const title = !winner ? "A draw" : winner === mine ? "You win!" : `${this.names[winner]} wins`;
    const score = how ? `${how}. ${scoreText(game)}` : scoreText(game);
    byId("result-title").textContent = title;
    byId("result-score").textContent = score;
    offer("again", again);
    offer("save", () => download("curling-game", record));
    offer("review", () => {
      thisTab.set("replay", { record, review: mine ?? "both" });
      if (seated) open("?replay");
      else location.assign("?replay");
    });
    if (!card.hidden) return;
    card.className = `sheet-card ${winner ?? ""}`;
    card.hidden = false;
    // Not the button: one press of Space too many would start the next game.
    card.focus({ preventScroll: true });
    announce(`${title.replace(/!$/, "")}. ${score}.`);
  }
}
