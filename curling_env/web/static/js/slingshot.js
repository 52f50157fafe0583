/** Aiming on the table: pull back and let go, or step the angle and the weight. */

import { distance, legal, unitOf } from "./geometry.js";

/** @import { Aim, Style } from "./aim.js" */
/** @import { Rink } from "./rink.js" */
/** @import { Point, Shot } from "./types.js" */

const OPENING_WEIGHT = 0.66;
const STEP = { angle: 0.008, weight: 0.01 };
const FULL_PULL = 150;
/** In pixels, since a finger slips as far on a small sheet as on a large one. */
const LEAST_PULL = { mouse: 8, finger: 20 };

/** @implements {Style} */
export class Slingshot {
  hint = "Pull back and let go";
  /** @type {{from: Point, pulled: boolean} | null} */
  #drag = null;
  #aim;
  #rink;

  /** @param {Aim} aim @param {Rink} rink */
  constructor(aim, rink) {
    this.#aim = aim;
    this.#rink = rink;
  }

  opening() {
    return legal(this.#rink.sheet, 0, OPENING_WEIGHT);
  }

  /** @param {Shot} shot @param {number} right @param {number} up */
  step({ angle, weight }, right, up) {
    return legal(this.#rink.sheet, angle + right * STEP.angle, weight + up * STEP.weight);
  }

  /** @param {PointerEvent} event */
  press(event) {
    const from = this.#rink.pointOf(event);
    this.#drag = from.y > this.#rink.sheet.hog_line ? null : { from, pulled: false };
    return this.#drag !== null;
  }

  /** @param {PointerEvent} event */
  move(event) {
    if (!this.#drag) return;
    const shot = this.#shotOf(this.#drag.from, event);
    // A touch that only slips leaves the aim as it was.
    this.#drag.pulled ||= shot !== null;
    if (this.#drag.pulled) this.#aim.preview(shot, { from: this.#drag.from, to: this.#rink.pointOf(event) });
  }

  /** @param {PointerEvent} event */
  release(event) {
    return this.#drag && this.#shotOf(this.#drag.from, event);
  }

  /** The shot of a pull, or null if letting go would cancel it. @param {Point} from @param {PointerEvent} event */
  #shotOf(from, event) {
    const { sheet, canvas } = this.#rink;
    const to = this.#rink.pointOf(event);
    const pull = distance(from, to);
    const pixels = (pull * canvas.clientWidth) / sheet.width;
    if (pixels < LEAST_PULL[event.pointerType === "mouse" ? "mouse" : "finger"] || to.y > from.y) return null;
    return legal(sheet, Math.atan2(from.x - to.x, from.y - to.y), pull / (FULL_PULL * unitOf(sheet)));
  }
}
