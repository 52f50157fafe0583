/**
 * How closely a person throws what they mean to, so that the coach can allow for it. It begins as
 * a guess from the way that they throw, and then goes by how near they come to the coach's shots.
 */

import { thisBrowser } from "./files.js";
import { strengthOf } from "./geometry.js";

/** @import { Sheet, Shot } from "./types.js" */
/** @typedef {"finger" | "mouse" | "set"} Way A drag, or an aim that is set first and then thrown. */
/** @typedef {{way: Way, misses: number[][]}} Habit The latest misses, each of angle and strength. */

const FIRST_GUESS = { finger: "easy", mouse: "normal", set: "hard" };
const MISSES_KEPT = 6;
/** A throw within so many of the easy hand's deviations of the coach's shot is taken for a copy. */
const COPY_WITHIN = { even: 4, normal: 1.5 };
/** Each hand errs nearly three times as much as the one before, so this is about halfway. */
const LIKE = 1.6;

/** A named hand's standard deviations. @param {Sheet} sheet @param {string} hand */
const deviations = (sheet, hand) => sheet.hands[hand].map((error) => error / (sheet.normal_errors ? 1 : Math.sqrt(3)));

/** @param {Sheet} sheet @param {Way} way @returns {Habit} */
const guess = (sheet, way) => ({ way, misses: [deviations(sheet, FIRST_GUESS[way])] });

/** @param {Sheet} sheet @returns {Habit} */
function habit(sheet) {
  const drag = matchMedia("(pointer: coarse)").matches ? "finger" : "mouse";
  return thisBrowser.get(`habit-${sheet.game}`) ?? guess(sheet, sheet.curls ? "set" : drag);
}

/** @param {Sheet} sheet @param {Way} way @param {Shot} shot @param {Shot | null} advised What the coach was showing. */
export function noteThrow(sheet, way, shot, advised) {
  const { misses } = habit(sheet).way === way ? habit(sheet) : guess(sheet, way);
  if (advised && advised.turn === shot.turn) {
    const miss = [shot.angle - advised.angle, strengthOf(sheet, shot) - strengthOf(sheet, advised)];
    const within = COPY_WITHIN[sheet.normal_errors ? "normal" : "even"];
    if (deviations(sheet, "easy").every((deviation, i) => Math.abs(miss[i]) <= within * deviation)) misses.push(miss);
  }
  thisBrowser.set(`habit-${sheet.game}`, { way, misses: misses.slice(-MISSES_KEPT) });
}

/**
 * The named hand that is most like this person's throws.
 * @param {Sheet} sheet
 * @param {string} given The hand whose error the server adds. It counts if it is the shakier.
 */
export function realHand(sheet, given) {
  const { misses } = habit(sheet);
  const names = Object.keys(sheet.hands);
  /** @param {string} hand */
  const covers = (hand) => {
    const squares = misses.flatMap((miss) => deviations(sheet, hand).map((deviation, i) => (miss[i] / (deviation || 1e-6)) ** 2));
    return Math.sqrt(squares.reduce((sum, square) => sum + square) / squares.length) <= LIKE;
  };
  if (!names.includes(given)) return given;
  return names.slice(names.indexOf(given)).find(covers) ?? names[names.length - 1];
}
