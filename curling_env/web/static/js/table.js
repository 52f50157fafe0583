/** The playing screen, which every mode shares: the sheet, the score and what is said about them. */

import { Aim } from "./aim.js";
import { announce, byId, guarded, make, prefersStill, sleep, stoneIcon, toast, typed, visible } from "./dom.js";
import { dressFor, explainRules } from "./dress.js";
import { watchGamepads } from "./gamepad.js";
import { Rink } from "./rink.js";
import { houseRulesText } from "./rules.js";
import { showScore } from "./scoreboard.js";
import { SLOW_SECONDS, request, untilReady } from "./server.js";
import { Spot } from "./spot.js";
import { TITLE, countText, endText, placeText, removalText, scoreText, throwText } from "./words.js";

/** @import { Game, House, Logged, Sheet, Step, Team } from "./types.js" */
/** @typedef {Logged & {who: string}} Line */

export const END_PAUSE_SECONDS = 1.8;
const REMOVAL_PAUSE_SECONDS = 1;
const OVERDUE_MILLISECONDS = 1200;
const LINES_SHOWN = 24;

/** @typedef {[names: string[], meaning: string][]} Keys */

/** @type {Keys} */
const SLINGSHOT_KEYS = [
  [["←", "→"], "Aim"],
  [["↑", "↓"], "Weight"],
  [["Shift"], "Finer steps"],
  [["Space"], "Throw, or drag back from below the red line"],
];

/** @type {Keys} */
const BROOM_KEYS = [
  [["←", "→"], "Move the broom, or click"],
  [["↑", "↓"], "Weight, or 1 to 6 by name"],
  [["T"], "The other turn"],
  [["Space"], "Throw"],
];

export class Table {
  /** @type {Record<Team, string>} */
  names = { ...TITLE };
  /** How fast to show a throw: 0 pauses, and Infinity skips to its finish. */
  speed = () => 1;
  /** @type {Line[]} */
  log = [];
  /** Settles once the sheet has its free throws. */
  described = Promise.resolve();
  #sheetName = "";
  #keys;
  #shows = 0;
  #overdue = 0;

  /** @param {Sheet} sheet @param {Keys | null} keys */
  constructor(sheet, keys = null) {
    byId("table").hidden = false;
    this.rink = new Rink(typed("sheet", HTMLCanvasElement), sheet);
    this.aim = new Aim(this.rink);
    this.spot = new Spot(this.rink);
    this.#keys = keys;
    this.useSheet(sheet);
    watchGamepads(
      (right, up) => (this.aim.active ? this.aim : this.spot).steer(right, up),
      () => {
        if (this.aim.active) this.aim.throw();
        else if (byId("result").hidden) this.spot.pick();
        else byId("again").click();
      },
      () => this.aim.otherTurn(),
    );
    this.focus();
  }

  focus() {
    this.rink.canvas.focus({ preventScroll: true });
  }

  get sheet() {
    return this.rink.sheet;
  }

  /** Draw a sheet at once, and ask for its free throws, which may have to wait for the computer. @param {Sheet} sheet */
  useSheet(sheet) {
    const rules = { game: sheet.game, physics: sheet.physics };
    const name = JSON.stringify(rules);
    if (name === this.#sheetName) return;
    this.#sheetName = name;
    this.#take(sheet);
    guarded(untilReady)(sheet.game);
    this.described = guarded(async () => {
      const free = await request("free-throws", { rules }, SLOW_SECONDS);
      if (name === this.#sheetName) this.#take({ ...sheet, free });
    })();
  }

  /** @param {Sheet} sheet */
  #take(sheet) {
    dressFor(sheet);
    this.rink.useSheet(sheet);
    this.aim.useSheet();
    this.listKeys(this.#keys);
    this.showLog(sheet.free ? this.log : []);
  }

  /** @param {Keys | null} keys Null for those that throw. */
  listKeys(keys) {
    this.#keys = keys;
    const rows = (keys ?? (this.sheet.curls ? BROOM_KEYS : SLINGSHOT_KEYS)).map(([names, meaning]) => [
      make("dt", {}, ...names.flatMap((name) => [make("kbd", {}, name), " "])),
      make("dd", {}, meaning),
    ]);
    byId("keys").replaceChildren(...rows.flat());
  }

  /** Show a game between throws. @param {Game} game @param {string} turn Whose throw it is, in words. */
  show(game, turn) {
    const { stones, thrown, rules } = game.position;
    this.#shows++;
    clearTimeout(this.#overdue);
    if (this.rink.scene.time < Infinity || !(thrown || game.over)) this.rink.stop();
    this.rink.set({ waiting: game.over ? null : game.to_throw });
    // A finished game's position has no stones, but its last end stays in view.
    this.#lay((game.over && game.house) || { stones, scoring: game.scoring });
    if (game.over) byId("count").textContent = "";
    showScore(game, this.names);
    byId("in-force").textContent = houseRulesText(this.sheet, rules);
    explainRules(this.sheet, rules);
    this.banner("");
    this.say(game.over ? "Game over" : turn, game.over ? null : game.to_throw);
  }

  /** Show the end that has just finished, with the stones that scored. @param {Game} game @param {House} house */
  showEnd(game, house) {
    const end = game.ends.length;
    const points = game.ends.at(-1) ?? 0;
    this.#shows++;
    this.rink.set({ waiting: null });
    this.#lay(house);
    byId("count").textContent = "";
    showScore(game, this.names, end);
    this.say(`End ${end} is over`, null);
    const scorer = points > 0 ? "coral" : "mint";
    this.banner(endText(points), points ? scorer : "");
  }

  /** @param {House} house */
  #lay({ stones, scoring }) {
    this.rink.set({ stones, scoring });
    byId("count").textContent = countText(stones, scoring);
    byId("count").className = scoring.length ? "lying" : "";
    const places = stones.map((stone) => `${TITLE[stone.team]} ${placeText(this.sheet, stone)}.`);
    byId("stones").textContent = places.join(" ") || "No stones are in play.";
  }

  /** A throw is on its way to the server. If it is not soon played, say that it is not lost. */
  awaitThrow() {
    this.#overdue = setTimeout(() => {
      this.say("Sending your throw", null);
      toast("Your throw will be played when the connection is back.");
    }, OVERDUE_MILLISECONDS);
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

  /** List these throws, the newest first. @param {Line[]} log */
  showLog(log) {
    this.log = log;
    const items = log.slice(-LINES_SHOWN).flatMap((made) => [
      make("li", {}, stoneIcon(made.team), make("span", {}, `${made.who}: ${throwText(this.sheet, made)}`)),
      ...(made.points === null ? [] : [make("li", {}, make("b", {}, `End ${made.end}: ${endText(made.points)}`))]),
    ]);
    byId("log").replaceChildren(...items.reverse());
  }

  /**
   * Show a throw until its stones stop. A call of `show` cuts it short.
   * @param {Step} step
   * @param {string} who
   * @returns {Promise<boolean>} Whether it was shown to its finish.
   */
  async slide({ throw: made, game }, who) {
    const shows = ++this.#shows;
    clearTimeout(this.#overdue);
    if (this.speed() < Infinity) await visible();
    await this.rink.slide(made, () => (prefersStill() ? Infinity : this.speed()));
    if (shows !== this.#shows) return false;
    this.#lay(made);
    this.showLog([...this.log, { ...made, who }]);
    announce(`${who}: ${throwText(this.sheet, made)}. ${countText(made.stones, made.scoring)}.`);
    if (made.rule_broken) toast(removalText(made));
    if (made.points !== null) announce(`End ${made.end}: ${endText(made.points)}. ${scoreText(game)}.`);
    return true;
  }

  /** Show a throw, and then for a moment the end's result, if another end follows. @param {Step} step @param {string} who */
  async play(step, who) {
    const { game } = step;
    if (!(await this.slide(step, who)) || game.over) return;
    // The next throw would otherwise wipe the mark of a removed stone before it was seen.
    if (step.throw.rule_broken) await sleep(REMOVAL_PAUSE_SECONDS / Math.max(1, this.speed()));
    if (!game.house) return;
    this.showEnd(game, game.house);
    await sleep(END_PAUSE_SECONDS / Math.max(1, this.speed()));
  }
}
