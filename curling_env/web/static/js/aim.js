/** Aiming and throwing, by drag, buttons, keys or gamepad. */

import { byId, isTaken } from "./dom.js";
import { thisBrowser } from "./files.js";
import { legal, slingshot } from "./geometry.js";
import { percent, radians, shotText } from "./words.js";

/** @import { Rink } from "./rink.js" */
/** @import { Point, Shot, Team } from "./types.js" */

const OPENING_AIM = { angle: 0, weight: 0.66 };
const STEP = { angle: 0.008, weight: 0.01, fine: 0.25 };
const STICK_PER_SECOND = { angle: 0.35, weight: 0.3 };
const HOLD_MILLISECONDS = { first: 400, then: 70 };
const HOW_TO_PULL = "Pull back and let go";

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Aim {
  shot = OPENING_AIM;
  /** Called whenever the aim moves. */
  onChange = () => {};
  /** @type {((shot: Shot) => void) | null} */
  #onThrow = null;
  /** @type {{pointer: number, from: Point} | null} */
  #drag = null;
  #speaking = 0;
  #rink;

  /** @param {Rink} rink */
  constructor(rink) {
    this.#rink = rink;
    const { canvas } = rink;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#pull(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", () => this.#cancel());
    canvas.addEventListener("contextmenu", (event) => this.#drag && event.preventDefault());
    document.addEventListener("keydown", (event) => this.#key(event));
    for (const button of byId("pad").querySelectorAll("button")) this.#connect(button);
    this.end();
  }

  /** A button of the pad does what its key does, and an arrow repeats while held. @param {HTMLButtonElement} button */
  #connect(button) {
    const arrow = ARROWS[button.dataset.key ?? ""];
    let holding = 0;
    let pressed = false;
    /** @param {number} size @param {number} wait */
    const repeat = (size, wait) => {
      if (!arrow || !this.active) return;
      this.#step(arrow, size);
      holding = setTimeout(() => repeat(size, HOLD_MILLISECONDS.then), wait);
    };
    // An arrow acts as it is pressed, since a browser may drop the click of a tap that follows a flick.
    button.onpointerdown = (event) => {
      clearTimeout(holding);
      pressed = !event.button;
      if (pressed) repeat(event.shiftKey ? STEP.fine : 1, HOLD_MILLISECONDS.first);
    };
    button.onpointerup = button.onpointercancel = button.onpointerleave = () => clearTimeout(holding);
    button.oncontextmenu = (event) => event.preventDefault();
    button.onclick = (event) => {
      if (event.detail || !arrow) this.#rink.canvas.focus({ preventScroll: true });
      if (!arrow) this.throw();
      else if (!(event.detail && pressed)) this.#step(arrow, event.shiftKey ? STEP.fine : 1);
      pressed = false;
    };
  }

  get active() {
    return this.#onThrow !== null;
  }

  /** Start a turn, straight at 66%. @param {Team} team @param {(shot: Shot) => void} onThrow */
  begin(team, onThrow) {
    this.#onThrow = onThrow;
    this.#drag = null;
    this.shot = legal(this.#rink.sheet, OPENING_AIM);
    byId("meter").className = team;
    byId("hint").textContent = thisBrowser.get("has-thrown") ? "" : HOW_TO_PULL;
    this.#show(this.shot);
  }

  end() {
    this.#onThrow = this.#drag = null;
    clearTimeout(this.#speaking);
    byId("hint").textContent = "";
    this.#show(null);
  }

  /** @param {Shot} shot */
  set(shot) {
    if (!this.active || this.#drag) return;
    this.shot = legal(this.#rink.sheet, shot);
    this.#show(this.shot);
    clearTimeout(this.#speaking);
    this.#speaking = setTimeout(() => (byId("aim-voice").textContent = shotText(this.shot)), 400);
  }

  /** Move the aim by a stick's tilt times the seconds held. @param {number} right @param {number} up */
  steer(right, up) {
    this.#nudge(right * STICK_PER_SECOND.angle, up * STICK_PER_SECOND.weight);
  }

  throw(shot = this.shot) {
    const onThrow = this.#onThrow;
    if (!onThrow || this.#drag) return;
    thisBrowser.set("has-thrown", true);
    this.end();
    onThrow(shot);
  }

  /** @param {[number, number]} arrow @param {number} size */
  #step([right, up], size) {
    this.#nudge(right * STEP.angle * size, up * STEP.weight * size);
  }

  /** @param {number} angle @param {number} weight */
  #nudge(angle, weight) {
    this.set({ angle: this.shot.angle + angle, weight: this.shot.weight + weight });
  }

  /** @param {Shot | null} shot @param {{from: Point, to: Point} | null} pull */
  #show(shot, pull = null) {
    const meter = byId("meter");
    this.#rink.set({ aim: shot, pull });
    this.#rink.canvas.classList.toggle("aiming", this.active);
    meter.hidden = !this.active;
    for (const button of byId("pad").querySelectorAll("button")) button.disabled = !this.active;
    meter.style.setProperty("--weight", `${shot?.weight ?? 0}`);
    meter.setAttribute("aria-valuenow", `${Math.round(1e4 * (shot?.weight ?? 0)) / 100}`);
    byId("weight").textContent = shot ? percent(shot.weight, pull ? 0 : 2) : "Cancel";
    byId("angle").textContent = shot ? radians(shot.angle) : "\u00a0";
    this.onChange();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (!this.active || isTaken(event)) return;
    const arrow = ARROWS[event.key];
    const size = event.shiftKey ? STEP.fine : 1;
    if (arrow) {
      this.#step(arrow, size);
      this.#rink.canvas.focus({ preventScroll: true });
    } else if (event.key === "Escape") this.#cancel();
    else if (event.key !== " " && event.key !== "Enter") return;
    else if (!event.repeat) this.throw();
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const from = this.#rink.pointOf(event);
    if (!this.active || this.#drag || event.button) return;
    if (from.y > this.#rink.sheet.hog_line) {
      byId("hint").textContent = HOW_TO_PULL;
      return;
    }
    this.#drag = { pointer: event.pointerId, from };
    // A pointer that a script or an assistive tool made up cannot be captured.
    if (event.isTrusted) this.#rink.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #pull(event) {
    if (event.pointerId !== this.#drag?.pointer) return;
    const pull = { from: this.#drag.from, to: this.#rink.pointOf(event) };
    byId("hint").textContent = "";
    this.#show(slingshot(this.#rink.sheet, pull.from, pull.to), pull);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (event.pointerId !== this.#drag?.pointer) return;
    const shot = slingshot(this.#rink.sheet, this.#drag.from, this.#rink.pointOf(event));
    this.#cancel();
    if (shot) this.throw(shot);
  }

  #cancel() {
    this.#drag = null;
    if (this.active) this.#show(this.shot);
  }
}
