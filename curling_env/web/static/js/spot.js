/** Pointing at a place on the sheet, by pointer, keys or gamepad: to call a shot or place a stone. */

import { ARROWS } from "./aim.js";
import { byId, isTaken } from "./dom.js";
import { onSheet, unitOf } from "./geometry.js";
import { placeText } from "./words.js";

/** @import { Rink } from "./rink.js" */
/** @import { Point } from "./types.js" */

const STEP = { usual: 10, fine: 1 };
const STICK_PER_SECOND = 220;

/**
 * @typedef {object} Pointing
 * @property {(from: Point, to: Point) => void} pick A tap or key press has both at one place.
 * @property {(from: Point, to: Point) => void} [drag] While the pointer moves.
 * @property {(at: Point) => void} [erase] The Delete key.
 */

export class Spot {
  /** @type {Pointing | null} */
  #pointing = null;
  /** @type {Point | null} */
  #from = null;
  #cursor = { x: 0, y: 0 };
  #rink;

  /** @param {Rink} rink */
  constructor(rink) {
    this.#rink = rink;
    const { canvas } = rink;
    const place = (/** @type {PointerEvent} */ event) => onSheet(rink.sheet, rink.pointOf(event));
    canvas.addEventListener("pointerdown", (event) => {
      if (!this.#pointing || event.button || !event.isPrimary) return;
      this.#from = place(event);
      rink.set({ cursor: null });
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.#from && event.isPrimary) this.#pointing?.drag?.(this.#from, place(event));
    });
    canvas.addEventListener("pointerup", (event) => {
      if (!this.#from || !event.isPrimary) return;
      this.#pointing?.pick(this.#from, place(event));
      this.#from = null;
    });
    canvas.addEventListener("pointercancel", () => {
      if (this.#from) this.#pointing?.drag?.(this.#from, this.#from);
      this.#from = null;
    });
    document.addEventListener("keydown", (event) => this.#key(event));
  }

  /** Start pointing, or with null stop. @param {Pointing | null} pointing */
  use(pointing) {
    this.#pointing = pointing;
    this.#rink.canvas.classList.toggle("pointing", pointing !== null);
    if (pointing) return;
    this.#from = null;
    this.#rink.set({ cursor: null });
  }

  /** Move the cursor by a stick's tilt times the seconds held. @param {number} right @param {number} up */
  steer(right, up) {
    this.#move(right * STICK_PER_SECOND, up * STICK_PER_SECOND);
  }

  pick() {
    this.#pointing?.pick(this.#cursor, this.#cursor);
  }

  /** @param {number} right @param {number} up */
  #move(right, up) {
    if (!this.#pointing) return;
    const { sheet } = this.#rink;
    this.#cursor = onSheet(sheet, { x: this.#cursor.x + right * unitOf(sheet), y: this.#cursor.y + up * unitOf(sheet) });
    this.#rink.set({ cursor: this.#cursor });
    byId("aim-voice").textContent = placeText(sheet, this.#cursor);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (!this.#pointing || event.defaultPrevented || isTaken(event)) return;
    const arrow = ARROWS[event.key];
    const size = event.shiftKey ? STEP.fine : STEP.usual;
    if (arrow) {
      this.#move(arrow[0] * size, arrow[1] * size);
      this.#rink.canvas.focus({ preventScroll: true });
    } else if (event.key === "Delete" || event.key === "Backspace") this.#pointing.erase?.(this.#cursor);
    else if (event.key !== " " && event.key !== "Enter") return;
    else if (!event.repeat) this.pick();
    event.preventDefault();
  }
}
