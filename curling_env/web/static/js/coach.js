/** The coach: the best shot, the chances and the map of values, and a finished game's review. */

import { announce, byId, guarded, make, offer, stoneIcon, typed } from "./dom.js";
import { thisTab } from "./files.js";
import { COACH_RGB, shades } from "./paint.js";
import { fitPixels, penOf } from "./rink.js";
import { SLOW_SECONDS, request } from "./server.js";
import { TITLE, chanceText, percent, shotText } from "./words.js";

/** @import { Table } from "./table.js" */
/** @import { Advice, Fault, Forecaster, Game, Shot, Team, ValueMap } from "./types.js" */

const FAULTS_SHOWN = 3;
const RAMP = [[11, 26, 44], COACH_RGB, [255, 203, 77]];

/** A sentence for chances that nobody has checked, or else nothing. @param {Forecaster} coach */
const doubt = ({ doubtful, unchecked }) => (doubtful ? ` Not checked ${unchecked}.` : "");

/** What the coach's chances assume. @param {Forecaster} coach */
const caveat = (coach) => `If both teams play on like ${coach.agent}.${doubt(coach)}`;

/** Why the thrower's chance is so low, and what the coach does about it. @param {Advice} advice @param {Game} game */
function longOdds(advice, { to_throw: team, hammer, position: { score } }) {
  const other = team === "coral" ? "mint" : "coral";
  const edge = score[other] > score[team] ? "with its lead" : hammer === other ? "with the hammer" : "from here";
  const forecast = `If both teams play on like ${advice.agent}, ${TITLE[other]} nearly always wins ${edge}.`;
  return `${forecast}${doubt(advice)} Others slip, so play for points.`;
}

/** @param {Fault} fault */
const costText = ({ cost, for_points }) => (for_points ? `−${cost.toFixed(1)}\u00a0pt` : `−${percent(cost)}`);

/** @param {number} shade From 0 to 1. */
function colourOf(shade) {
  const [low, high, share] = shade < 0.6 ? [0, 1, shade / 0.6] : [1, 2, (shade - 0.6) / 0.4];
  return `rgb(${RAMP[low].map((part, i) => Math.round(part + (RAMP[high][i] - part) * share))})`;
}

/** The angles and weights at a map's edges. @param {ValueMap} map */
function edges({ angles, weights }) {
  return [angles, weights].map((axis) => {
    const step = axis[1] - axis[0];
    return { low: axis[0] - step / 2, size: step * axis.length };
  });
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
  #canvas = typed("value-map", HTMLCanvasElement);
  #picture = document.createElement("canvas");
  #table;

  /**
   * @param {Table} table
   * @param {"game" | "replay" | "editor"} screen Each has its own switch, which outlasts a reload.
   * @param {(shot: Shot) => void} [onAim] Left out where nobody throws.
   */
  constructor(table, screen, onAim) {
    this.#switch = `coach-in-${screen}`;
    this.wanted = Boolean(thisTab.get(this.#switch));
    this.#table = table;
    table.aim.onChange = () => this.#drawMap();
    new ResizeObserver(() => this.#drawMap()).observe(this.#canvas);
    offer("ask-coach", () => this.want(!this.wanted));
    this.#refresh();
    byId("coach-aim").hidden = true;
    if (!onAim) return;
    offer("coach-aim", () => {
      if (this.#advice) onAim(this.#advice.best);
      table.focus();
    });
    this.#canvas.onclick = ({ offsetX, offsetY }) => {
      if (!this.#advice) return;
      const [across, up] = edges(this.#advice.map);
      const angle = across.low + (across.size * offsetX) / this.#canvas.clientWidth;
      onAim({ angle, weight: up.low + up.size * (1 - offsetY / this.#canvas.clientHeight) });
    };
  }

  /** Turn the coach on or off. @param {boolean} wanted */
  want(wanted) {
    thisTab.set(this.#switch, (this.wanted = wanted));
    this.#refresh();
    this.onSwitch();
  }

  /** Advise on a position. @param {Game} game @param {string} hand The thrower's. A person's throw has no error. */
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
    this.#table.rink.tint(null);
    this.#table.rink.set({ advised: null });
    this.#drawMap();
    byId("ask-coach").setAttribute("aria-pressed", `${this.wanted}`);
    // The panel stays between turns, so that the sheet keeps its place.
    byId("coach").classList.add("stale");
    byId("coach").hidden = !this.wanted || Boolean(game?.over);
    byId("coach-purpose").textContent = game ? "Thinking…" : this.#resting;
    for (const id of ["coach-chance", "coach-best", "coach-note"]) byId(id).textContent = "";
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
    if (asked !== this.#asked) return;
    this.#advice = advice;
    // Always in this order, whoever throws, so that one throw's chances compare with the next's.
    const outcomes = /** @type {const} */ (["coral", "draw", "mint"]);
    const chances = outcomes.map((outcome) => [{ ...TITLE, draw: "Draw" }[outcome], chanceText(advice.chances[outcome])]);
    const purpose = advice.purpose[0].toUpperCase() + advice.purpose.slice(1);
    const hand = this.#hand === "exact" ? "" : ` It allows for the error of the thrower's ${this.#hand} hand.`;
    byId("coach-purpose").textContent = purpose;
    byId("coach-best").textContent = shotText(advice.best);
    byId("coach-chance").replaceChildren(...chances.map(([name, chance], i) => make("span", { class: outcomes[i] }, `${name} `, make("b", {}, chance))));
    byId("coach-bar").querySelectorAll("i").forEach((part, i) => (part.style.flex = `${advice.chances[outcomes[i]]}`));
    byId("coach-note").textContent = (advice.for_points ? longOdds(advice, game) : caveat(advice)) + hand;
    byId("coach").classList.remove("stale");
    announce(`Coach: ${advice.purpose}: ${shotText(advice.best)}. ${chances.map((pair) => pair.join(" ")).join(", ")}.`);
    this.#table.rink.tint(advice.map);
    this.#table.rink.set({ advised: advice.best });
    this.#paintPicture(advice.map);
    this.#drawMap();
  }

  /** @param {ValueMap} map */
  #paintPicture(map) {
    [this.#picture.width, this.#picture.height] = [map.angles.length, map.weights.length];
    const pen = penOf(this.#picture);
    shades(map).forEach((column, i) => {
      column.forEach((shade, j) => {
        pen.fillStyle = colourOf(shade);
        pen.fillRect(i, column.length - 1 - j, 1, 1);
      });
    });
  }

  #drawMap() {
    fitPixels(this.#canvas);
    const [pen, { width, height }] = [penOf(this.#canvas), this.#canvas];
    pen.clearRect(0, 0, width, height);
    if (!this.#advice) return;
    const [across, up] = edges(this.#advice.map);
    pen.drawImage(this.#picture, 0, 0, width, height);
    /** @param {Shot} shot @param {number} radius @param {number[]} dashes */
    const ring = ({ angle, weight }, radius, dashes) => {
      pen.beginPath();
      const [x, y] = [(angle - across.low) / across.size, 1 - (weight - up.low) / up.size];
      pen.arc(x * width, y * height, radius * devicePixelRatio, 0, 2 * Math.PI);
      pen.setLineDash(dashes.map((dash) => dash * devicePixelRatio));
      Object.assign(pen, { strokeStyle: "#fff", lineWidth: 1.5 * devicePixelRatio });
      pen.stroke();
    };
    ring(this.#advice.best, 4, []);
    if (this.#table.rink.scene.aim) ring(this.#table.rink.scene.aim, 7, [3, 3]);
  }
}

/**
 * List the throws of a game that cost most.
 * @param {object} record
 * @param {Team | "both"} team
 * @param {(index: number) => void} onPick
 */
export async function showReview(record, team, onPick) {
  const [panel, list, note] = ["costly", "costly-list", "costly-note"].map(byId);
  panel.hidden = false;
  note.textContent = "Thinking…";
  /** @type {Forecaster & {throws: Fault[]}} */
  const review = await request("records/review", record, SLOW_SECONDS).catch((error) => {
    panel.hidden = true;
    throw error;
  });
  const faults = review.throws.filter((fault) => team === "both" || fault.team === team).slice(0, FAULTS_SHOWN);
  const buttons = faults.map((fault) => {
    const label = `End\u00a0${fault.end}, stone\u00a0${fault.stone}`;
    const cost = make("b", {}, costText(fault));
    const better = make("small", {}, `Better: ${fault.better}`);
    const button = make("button", { type: "button" }, stoneIcon(fault.team), make("span", { class: "unseen" }, `${TITLE[fault.team]}: `), make("span", {}, label), cost, better);
    button.onclick = () => onPick(fault.index);
    return button;
  });
  list.replaceChildren(...buttons);
  const units = [
    faults.some((fault) => !fault.for_points) && `% is the chance of winning (a draw is half) lost against the best shot. ${caveat(review)}`,
    faults.some((fault) => fault.for_points) && "Where the game was all but lost already, the cost is in that end's points (pt).",
  ];
  note.textContent = units.filter(Boolean).join(" ") || "The coach finds no costly throw.";
  announce(buttons.map((button) => button.textContent).join(". ") || note.textContent);
}
