/** The coach: the best shot, the chances and the map of values, and a finished game's review. */

import { announce, byId, guarded, make, offer, stoneIcon, typed } from "./dom.js";
import { COACH_RGB, shades } from "./paint.js";
import { fitPixels, penOf } from "./rink.js";
import { request } from "./server.js";
import { TITLE, chanceText, percent, shotText } from "./words.js";

/** @import { Table } from "./table.js" */
/** @import { Advice, Fault, Game, Shot, Team, ValueMap } from "./types.js" */

const FAULTS_SHOWN = 3;
const RAMP = [[11, 26, 44], COACH_RGB, [255, 203, 77]];

/** @param {{agent: string, doubtful: boolean}} coach */
const caveat = ({ agent, doubtful }) =>
  `if ${agent} played on against the field it was trained on` +
  (doubtful ? ", which was under other rules." : ".");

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
  #wanted = false;
  /** @type {Game | null} */
  #game = null;
  /** @type {Advice | null} */
  #advice = null;
  #canvas = typed("value-map", HTMLCanvasElement);
  #picture = document.createElement("canvas");
  #table;

  /** @param {Table} table @param {(shot: Shot) => void} [onAim] Left out where nobody throws. */
  constructor(table, onAim) {
    this.#table = table;
    table.aim.onChange = () => this.#drawMap();
    new ResizeObserver(() => this.#drawMap()).observe(this.#canvas);
    offer("ask-coach", () => this.want(!this.#wanted));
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
    this.#wanted = wanted;
    byId("ask-coach").setAttribute("aria-pressed", `${wanted}`);
    this.consider(this.#game);
  }

  /** The position to advise on, or null while there is none. @param {Game | null} game */
  consider(game) {
    this.#game = game;
    this.#advice = null;
    this.#table.rink.tint(null);
    this.#table.rink.set({ advised: null });
    // The panel stays between turns, so that the sheet keeps its size.
    byId("coach").classList.add("stale");
    byId("coach").hidden = !this.#wanted || Boolean(game?.over);
    if (game && !byId("coach").hidden) guarded(() => this.#ask(game))();
  }

  /** @param {Game} game */
  async #ask(game) {
    byId("coach-chance").textContent ||= "Thinking…";
    /** @type {Advice} */
    const advice = await request("positions/coach", { position: game.position }).catch((error) => {
      this.want(false);
      throw error;
    });
    if (game !== this.#game || !this.#wanted) return;
    this.#advice = advice;
    const { win, draw, loss } = advice.chances;
    const chance = `${TITLE[game.to_throw]} wins ${chanceText(win)}`;
    const others = `, draws\u00a0${chanceText(draw)}, loses\u00a0${chanceText(loss)}`;
    byId("coach-chance").replaceChildren(make("b", {}, chance), others);
    byId("coach-bar").querySelectorAll("i").forEach((part, i) => (part.style.flex = `${[win, draw, loss][i]}`));
    byId("coach-best").replaceChildren("Best: weight ", make("b", {}, shotText(advice.best)));
    byId("coach-note").textContent =
      `Map: angle across, weight up, brighter is better. The chances hold ${caveat(advice)}`;
    byId("coach").classList.remove("stale");
    announce(`Coach: the best shot is ${shotText(advice.best)}. ${chance}${others}.`);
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
    if (!this.#advice) return;
    fitPixels(this.#canvas);
    const [pen, { width, height }] = [penOf(this.#canvas), this.#canvas];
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
  /** @type {{agent: string, doubtful: boolean, throws: Fault[]}} */
  const review = await request("records/review", record).catch((error) => {
    panel.hidden = true;
    throw error;
  });
  const faults = review.throws.filter((fault) => team === "both" || fault.team === team);
  const buttons = faults.slice(0, FAULTS_SHOWN).map((fault) => {
    const label = `${TITLE[fault.team]}, end ${fault.end}, stone ${fault.stone}`;
    const cost = make("b", {}, `−${percent(fault.cost)}`);
    const button = make("button", { type: "button" }, stoneIcon(fault.team), label, cost);
    button.onclick = () => onPick(fault.index);
    return button;
  });
  list.replaceChildren(...buttons);
  note.textContent = buttons.length
    ? `The chance of winning (a draw is half) lost against the best shot, ${caveat(review)}`
    : "No throw cost as much as 1% of the game.";
  announce(buttons.map((button) => button.textContent).join(". ") || note.textContent);
}
