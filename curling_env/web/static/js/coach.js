/** The coach: the best shot, the chances and the map of values. */

import { announce, byId, guarded, make, offer, typed } from "./dom.js";
import { thisTab } from "./files.js";
import { SLOW_SECONDS, request } from "./server.js";
import { MapPicture, tintOf } from "./value_map.js";
import { TEAMS, TITLE, capital, chanceText, curlText, shotText } from "./words.js";

/** @import { Table } from "./table.js" */
/** @import { Advice, Forecaster, Game, Shot } from "./types.js" */

/** Always in this order, whoever throws, so that one throw's chances compare with the next's. */
const OUTCOMES = /** @type {const} */ (["coral", "level", "mint"]);

/** A sentence for chances that nobody has checked, or else nothing. @param {Forecaster} coach */
const doubt = ({ doubtful, unchecked }) => (doubtful ? ` Not checked ${unchecked}.` : "");

/** What the coach's chances assume. @param {Forecaster} coach */
export const caveat = (coach) => `If both teams play on like ${coach.agent}.${doubt(coach)}`;

/** Why the thrower's chance is so low, and what the coach does about it. @param {Advice} advice @param {Game} game */
function longOdds(advice, { to_throw: team, hammer, position: { score } }) {
  const other = team === "coral" ? "mint" : "coral";
  const edge = score[other] > score[team] ? "with its lead" : hammer === other ? "with the hammer" : "from here";
  const forecast = `If both teams play on like ${advice.agent}, ${TITLE[other]} nearly always wins ${edge}.`;
  return `${forecast}${doubt(advice)} Others slip, so play for points.`;
}

/** Each team's chance as the review counts it. @param {Advice} advice */
function matchScores({ chances }) {
  const scores = TEAMS.map((team) => `${TITLE[team]}\u00a0${chanceText(chances[team] + chances.level / 2)}`);
  return `With level as half: ${scores.join(", ")}`;
}

export class Coach {
  /** Called when the coach is turned on or off. */
  onSwitch = () => {};
  #hand = "exact";
  #resting = "";
  /** Counts positions, so that an answer knows when it is stale. */
  #asked = 0;
  /** One question goes at a time, so a dragged slider piles none up. */
  #asking = Promise.resolve();
  #switch;
  /** @type {Game | null} */
  #game = null;
  /** @type {Advice | null} */
  #advice = null;
  #map;
  #screen;
  #table;

  /**
   * @param {Table} table
   * @param {"game" | "replay" | "editor"} screen Each has its own switch, which outlasts a reload.
   * @param {(shot: Shot) => void} [onAim] Left out where nobody throws.
   */
  constructor(table, screen, onAim) {
    const canvas = typed("value-map", HTMLCanvasElement);
    this.#map = new MapPicture(canvas);
    this.#screen = screen;
    this.#switch = `coach-in-${screen}`;
    this.wanted = Boolean(thisTab.get(this.#switch));
    this.#table = table;
    table.aim.onChange = () => this.#drawMap();
    new ResizeObserver(() => this.#drawMap()).observe(canvas);
    offer("ask-coach", () => this.want(!this.wanted));
    this.#refresh();
    byId("coach-aim").hidden = true;
    if (!onAim) return;
    offer("coach-aim", () => {
      if (this.#advice) onAim(this.#advice.best);
      table.focus();
    });
    canvas.onclick = (event) => {
      const shot = this.#map.shotAt(table.sheet, event);
      if (shot) onAim(shot);
    };
  }

  /** The shot that is being advised, if one is. */
  get advised() {
    return this.#advice?.best ?? null;
  }

  /** Turn the coach on or off. @param {boolean} wanted */
  want(wanted) {
    thisTab.set(this.#switch, (this.wanted = wanted));
    this.#refresh();
    this.onSwitch();
  }

  /** Advise on a position. @param {Game} game @param {string} hand The thrower's. */
  consider(game, hand = "exact") {
    [this.#game, this.#hand] = [game, hand];
    this.#refresh();
  }

  /** Have no position for a while. @param {string} text What to say meanwhile. */
  rest(text) {
    [this.#game, this.#resting] = [null, text];
    this.#refresh();
  }

  /** Wipe all that was said of the last position, and ask about the present one. */
  #refresh() {
    const [game, asked] = [this.#game, ++this.#asked];
    this.#advice = null;
    this.#map.show(null);
    this.#table.rink.tint(null);
    this.#table.rink.set({ advised: null });
    this.#drawMap();
    byId("ask-coach").setAttribute("aria-pressed", `${this.wanted}`);
    // The panel stays between turns, so that the sheet keeps its place.
    byId("coach").classList.add("stale");
    byId("coach").hidden = !this.wanted || Boolean(game?.over);
    byId("coach-purpose").textContent = game ? "Thinking…" : this.#resting;
    for (const id of ["coach-chance", "coach-best", "coach-score", "coach-note"]) byId(id).textContent = "";
    if (game && !byId("coach").hidden) this.#asking = this.#asking.then(guarded(() => this.#ask(game, asked)));
  }

  /** @param {Game} game @param {number} asked */
  async #ask(game, asked) {
    const { position } = game;
    if (asked !== this.#asked) return;
    /** @type {Advice} */
    const advice = await request("positions/coach", { position, hand: this.#hand }, SLOW_SECONDS).catch((error) => {
      this.want(false);
      throw error;
    });
    await this.#table.described;
    if (asked !== this.#asked) return;
    this.#advice = advice;
    this.#say(advice, game);
    this.#map.show(advice);
    this.#drawMap();
    const { rink, sheet } = this.#table;
    if (sheet.free) rink.tint(tintOf(sheet, sheet.free, advice));
    rink.set({ advised: advice.best });
  }

  /** @param {Advice} advice @param {Game} game */
  #say(advice, game) {
    const { sheet } = this.#table;
    const chances = OUTCOMES.map((outcome) => [capital(outcome), chanceText(advice.chances[outcome])]);
    const aim = this.#hand in sheet.hands ? `an aim like ${capital(this.#hand)}'s` : "the thrower's hand";
    const hand = this.#hand === "exact" ? "" : ` It allows for ${aim}.`;
    byId("coach-purpose").textContent = capital(advice.purpose);
    byId("coach-best").textContent = capital(shotText(sheet, advice.best));
    byId("coach-chance").replaceChildren(...chances.map(([name, chance], i) => make("span", { class: OUTCOMES[i] }, `${name} `, make("b", {}, chance))));
    byId("coach-bar").querySelectorAll("i").forEach((part, i) => (part.style.flex = `${advice.chances[OUTCOMES[i]]}`));
    byId("coach-score").textContent = this.#screen === "replay" ? matchScores(advice) : "";
    byId("coach-note").textContent = (advice.for_points ? longOdds(advice, game) : caveat(advice)) + hand;
    byId("map-legend").textContent = `${sheet.curls ? `For a stone that ${curlText(advice.best)}: aim` : "Angle"} across, weight up. Brighter is better.`;
    byId("coach").classList.remove("stale");
    announce(`Coach: ${advice.purpose}: ${shotText(sheet, advice.best)}. ${chances.map((pair) => pair.join(" ")).join(", ")}.`);
  }

  #drawMap() {
    this.#map.draw(this.#table.sheet, this.#table.rink.scene.aim);
  }
}
