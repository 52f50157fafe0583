/** A person's turn, by pointer, buttons, keys or gamepad. The game's style says what each does to the shot. */

import { Broom } from "./broom.js";
import { byId, isTaken } from "./dom.js";
import { thisBrowser } from "./files.js";
import { legal, strengthOf } from "./geometry.js";
import { setUpPad, showAim } from "./pad.js";
import { Slingshot } from "./slingshot.js";
import { placeText, shotText } from "./words.js";

/** @import { Rink } from "./rink.js" */
/** @import { Way } from "./steadiness.js" */
/** @import { Point, Shot, Team } from "./types.js" */

/**
 * @typedef {object} Style
 * @property {string} hint
 * @property {() => Shot} opening The aim with which a turn starts.
 * @property {(shot: Shot, right: number, up: number) => Shot} step
 * @property {(event: PointerEvent) => boolean} press Whether a drag has begun.
 * @property {(event: PointerEvent) => void} move
 * @property {(event: PointerEvent) => Shot | null} release The shot that letting go throws, if any.
 */

const FINE_STEP = 0.25;
const STICK_STEPS_PER_SECOND = { right: 44, up: 30 };

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Aim {
  /** Called whenever the aim moves. */
  onChange = () => {};
  /** @type {Way} How the last throw was made. */
  way = "set";
  /** @type {Shot | null} */
  #shot = null;
  /** @type {Style | null} Null on ice until the free throws have come. */
  #style = null;
  /** @type {((shot: Shot) => void) | null} */
  #onThrow = null;
  /** @type {number | null} The pointer that is dragging. */
  #pointer = null;
  #speaking = 0;
  #rink;

  /** @param {Rink} rink */
  constructor(rink) {
    this.#rink = rink;
    const { canvas } = rink;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => event.pointerId === this.#pointer && this.#style?.move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", () => this.#cancel());
    canvas.addEventListener("contextmenu", (event) => this.#pointer !== null && event.preventDefault());
    document.addEventListener("keydown", (event) => this.#key(event));
  }

  /** Aim as the rink's sheet is played. A turn that has begun goes on. */
  useSheet() {
    const { curls, free } = this.#rink.sheet;
    if (curls) this.#style = free ? new Broom(this, this.#rink, free) : null;
    else if (!(this.#style instanceof Slingshot)) this.#style = new Slingshot(this, this.#rink);
    setUpPad(free?.weights ?? [], (key, fine) => this.#act(key, fine));
    if (this.#onThrow && (curls || !this.#shot)) this.#open();
    else this.preview(this.#shot);
  }

  get active() {
    return this.#shot !== null;
  }

  /** Start a turn. @param {Team} team @param {(shot: Shot) => void} onThrow */
  begin(team, onThrow) {
    this.#onThrow = onThrow;
    byId("meter").className = team;
    this.#open();
  }

  get #hasThrown() {
    return `has-thrown-${this.#rink.sheet.game}`;
  }

  #open() {
    this.#pointer = null;
    this.#shot = this.#style?.opening() ?? null;
    this.preview(this.#shot);
    byId("hint").textContent = thisBrowser.get(this.#hasThrown) ? "" : (this.#style?.hint ?? "");
  }

  end() {
    this.#onThrow = this.#pointer = this.#shot = null;
    clearTimeout(this.#speaking);
    byId("hint").textContent = "";
    this.preview(null);
  }

  /** Take up a shot from elsewhere, such as the coach's. @param {Shot} given */
  set(given) {
    if (!this.active || this.#pointer !== null) return;
    const { sheet } = this.#rink;
    const shot = legal(sheet, given.angle, strengthOf(sheet, given), given.turn);
    this.#broom?.adopt(shot);
    this.choose(shot);
  }

  /** Make a shot the one that "Throw" throws. @param {Shot} shot */
  choose(shot) {
    const { sheet } = this.#rink;
    const broom = this.#broom ? `, broom ${placeText(sheet, this.#broom.spot)}` : "";
    this.#shot = shot;
    this.preview(shot);
    if (broom) byId("hint").textContent = "";
    clearTimeout(this.#speaking);
    this.#speaking = setTimeout(() => (byId("aim-voice").textContent = shotText(sheet, shot) + broom), 400);
  }

  /** @param {Shot | null} shot @param {{from: Point, to: Point} | null} pull */
  preview(shot, pull = null) {
    this.#rink.set({ aim: shot, pull, broom: (shot && this.#broom?.spot) ?? null });
    this.#rink.canvas.classList.toggle("aiming", this.active);
    if (pull) byId("hint").textContent = "";
    showAim(this.#rink.sheet, this.active, shot, pull !== null);
    this.onChange();
  }

  /** Move the aim by a stick's tilt times the seconds held. @param {number} right @param {number} up */
  steer(right, up) {
    this.#step(right * STICK_STEPS_PER_SECOND.right, up * STICK_STEPS_PER_SECOND.up);
  }

  otherTurn() {
    if (this.active && this.#broom) this.choose(this.#broom.otherTurn());
  }

  /** @param {Shot | null} shot @param {Way} way */
  throw(shot = this.#shot, way = "set") {
    const onThrow = this.#onThrow;
    if (!onThrow || !shot || this.#pointer !== null) return;
    thisBrowser.set(this.#hasThrown, true);
    this.way = way;
    this.end();
    onThrow(shot);
  }

  get #broom() {
    return this.#style instanceof Broom ? this.#style : null;
  }

  /** @param {number} right @param {number} up */
  #step(right, up) {
    if (this.#shot && this.#style && this.#pointer === null) this.choose(this.#style.step(this.#shot, right, up));
  }

  /** Do what a key or its button does. @param {string} key @param {boolean} fine @returns {boolean} Whether it does anything. */
  #act(key, fine) {
    const arrow = ARROWS[key];
    const size = fine ? FINE_STEP : 1;
    const weight = this.#rink.sheet.free?.weights[Number(key) - 1];
    if (arrow) this.#step(arrow[0] * size, arrow[1] * size);
    else if (weight && this.#broom) this.choose(this.#broom.weigh(weight));
    else if (key.toLowerCase() === "t" && this.#broom) this.otherTurn();
    else if (key === "Escape") this.#cancel();
    else if (key === " " || key === "Enter") this.throw();
    else return false;
    return true;
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (!this.active || isTaken(event)) return;
    const held = event.repeat && [" ", "Enter"].includes(event.key);
    if (held || this.#act(event.key, event.shiftKey)) event.preventDefault();
    if (ARROWS[event.key]) this.#rink.canvas.focus({ preventScroll: true });
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (!this.active || !this.#style || this.#pointer !== null || event.button) return;
    if (!this.#style.press(event)) {
      byId("hint").textContent = this.#style.hint;
      return;
    }
    this.#pointer = event.pointerId;
    // A pointer that a script or an assistive tool made up cannot be captured.
    if (event.isTrusted) this.#rink.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (event.pointerId !== this.#pointer) return;
    const shot = this.#style?.release(event);
    this.#cancel();
    if (shot) this.throw(shot, event.pointerType === "mouse" ? "mouse" : "finger");
  }

  #cancel() {
    this.#pointer = null;
    if (this.active) this.preview(this.#shot);
  }
}
