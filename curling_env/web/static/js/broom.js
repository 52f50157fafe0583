/**
 * Aiming on ice: the broom marks where the stone should go, and the angle then allows for the curl.
 * A guard or a draw stops at the broom, and any heavier weight passes through it.
 */

import { angleThrough, atRow, crossing, drawTo, freePath, legal, onSheet, rowOf, strengthOf, unitOf } from "./geometry.js";
import { weightOf } from "./words.js";

/** @import { Aim, Style } from "./aim.js" */
/** @import { Rink } from "./rink.js" */
/** @import { FreeThrows, Shot, Weight } from "./types.js" */

/** One key's step: of the broom in drawing units, and of a hit's speed in rows of the free throws. */
const STEP = { across: 3, along: 8, rows: 1 };

/** @implements {Style} */
export class Broom {
  hint = "Put the broom where the stone should go";
  #spot = { x: 0, y: 0 };
  #turn = 1;
  /** @type {number | null} Null while the stone is to stop at the broom. */
  #strength = null;
  #aim;
  #rink;
  #free;

  /** @param {Aim} aim @param {Rink} rink @param {FreeThrows} free */
  constructor(aim, rink, free) {
    this.#aim = aim;
    this.#rink = rink;
    this.#free = free;
  }

  get spot() {
    return this.#spot;
  }

  #shot() {
    const { sheet } = this.#rink;
    const strength = this.#strength ?? drawTo(sheet, this.#free, this.#spot).strength;
    return legal(sheet, angleThrough(sheet, this.#free, this.#spot, strength, this.#turn), strength, this.#turn);
  }

  /** A draw to the button. */
  opening() {
    this.#spot = { x: 0, y: 0 };
    this.#strength = null;
    return this.#shot();
  }

  /** @param {Shot} _ @param {number} right @param {number} up */
  step(_, right, up) {
    const { sheet } = this.#rink;
    const { strengths } = this.#free;
    const x = this.#spot.x + right * STEP.across * unitOf(sheet);
    const y = this.#spot.y + (this.#strength === null ? up * STEP.along * unitOf(sheet) : 0);
    this.#spot = onSheet(sheet, { x, y });
    this.#strength &&= atRow(strengths, rowOf(strengths, this.#strength) + up * STEP.rows);
    return this.#shot();
  }

  /** Take up a shot, with the broom where it stops or else where it first meets a stone. @param {Shot} shot */
  adopt(shot) {
    const { sheet, scene } = this.#rink;
    const { points, out } = freePath(sheet, this.#free, shot);
    const met = scene.stones.filter(({ x, y }) => Math.abs(crossing(points, y).x - x) < sheet.stone_diameter);
    const line = met.length ? Math.min(...met.map(({ y }) => y)) : 0;
    this.#spot = onSheet(sheet, crossing(points, out ? line : Infinity));
    this.#turn = shot.turn;
    this.#strength = out ? strengthOf(sheet, shot) : null;
  }

  otherTurn() {
    this.#turn = -this.#turn;
    return this.#shot();
  }

  /** A guard or a draw brings the broom to its own part of the sheet, unless it is there already. @param {Weight} weight */
  weigh(weight) {
    const { sheet } = this.#rink;
    this.#strength = weight.stops ? null : weight.strength;
    if (weightOf(this.#free, strengthOf(sheet, this.#shot())) !== weight && weight.stops) {
      const reach = atRow(this.#free.reaches, rowOf(this.#free.strengths, weight.strength));
      this.#spot = onSheet(sheet, { x: this.#spot.x, y: sheet.delivery + reach });
    }
    return this.#shot();
  }

  /** @param {PointerEvent} event */
  press(event) {
    // A touch on the waiting stone is not meant for the broom.
    const placed = this.#rink.pointOf(event).y > this.#rink.sheet.near;
    if (placed) this.move(event);
    return placed;
  }

  /** @param {PointerEvent} event */
  move(event) {
    this.#spot = onSheet(this.#rink.sheet, this.#rink.pointOf(event));
    this.#aim.choose(this.#shot());
  }

  /** Letting go never throws. */
  release() {
    return null;
  }
}
