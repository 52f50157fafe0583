/** Where to draw things. The server plays every throw; this only previews and interpolates. */

/** @import { Path, Point, Sheet, Shot } from "./types.js" */

const FULL_PULL = 150;
const CANCEL_PULL = 8;

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** The nearest legal shot. @param {Sheet} sheet @param {Shot} shot @returns {Shot} */
export function legal(sheet, { angle, weight }) {
  const tidy = (/** @type {number} */ value) => Math.round(value * 1e9) / 1e9;
  return {
    angle: clamp(tidy(angle), -sheet.max_angle, sheet.max_angle),
    weight: clamp(tidy(weight), sheet.min_weight, 1),
  };
}

/**
 * The shot of a slingshot drag, or null if letting go would cancel it.
 * @param {Sheet} sheet @param {Point} pressed @param {Point} pointer
 */
export function slingshot(sheet, pressed, pointer) {
  const pull = distance(pressed, pointer);
  if (pull < CANCEL_PULL || pointer.y > pressed.y) return null;
  const angle = Math.atan2(pressed.x - pointer.x, pressed.y - pointer.y);
  return legal(sheet, { angle, weight: pull / FULL_PULL });
}

/** The nearest point at which a stone is clear of the bumpers. @param {Sheet} sheet @param {Point} point */
export function onSheet(sheet, { x, y }) {
  const margin = sheet.stone_diameter / 2 + 0.5;
  const side = sheet.sheet_width / 2 - margin;
  const bottom = sheet.top_edge - sheet.sheet_length + margin;
  return { x: clamp(x, -side, side), y: clamp(y, bottom, sheet.top_edge - margin) };
}

/** Where a shot stops on ice with no stones and no edges. @param {Sheet} sheet @param {Shot} shot */
function freeRest(sheet, { angle, weight }) {
  const length = (sheet.base_speed + sheet.speed_per_weight * weight) ** 2 / sheet.deceleration / 2;
  return { x: length * Math.sin(angle), y: sheet.delivery_y + length * Math.cos(angle) };
}

/** The shot, legal or not, that would stop at a point on empty ice. @param {Sheet} sheet @param {Point} point */
export function shotTo(sheet, { x, y }) {
  const ahead = y - sheet.delivery_y;
  const speed = Math.sqrt(2 * sheet.deceleration * Math.hypot(x, ahead));
  return { angle: Math.atan2(x, ahead), weight: (speed - sheet.base_speed) / sheet.speed_per_weight };
}

/** Where a shot ends on an empty sheet, and whether at a bumper. @param {Sheet} sheet @param {Shot} shot */
export function freePath(sheet, shot) {
  const rest = freeRest(sheet, shot);
  const radius = sheet.stone_diameter / 2;
  const ahead = rest.y - sheet.delivery_y;
  const toSide = (sheet.sheet_width / 2 - radius) / Math.abs(rest.x);
  const share = Math.min(1, toSide, (sheet.top_edge - radius - sheet.delivery_y) / ahead);
  return { x: rest.x * share, y: sheet.delivery_y + ahead * share, out: share < 1 };
}

/**
 * Where a stone is at a time in a throw. One that goes out stays at its bumper.
 * @param {Sheet} sheet @param {Path} path @param {number} time
 * @returns {Point}
 */
export function placeAt(sheet, path, time) {
  const now = Math.min(time, path.out ?? Infinity);
  const [start, x, y, vx, vy] = path.keys.filter((key) => key[0] <= now).at(-1) ?? path.keys[0];
  const speed = Math.hypot(vx, vy);
  if (!speed) return { x, y };
  const elapsed = Math.min(now - start, speed / sheet.deceleration);
  const share = elapsed * (1 - (sheet.deceleration * elapsed) / (2 * speed));
  return { x: x + vx * share, y: y + vy * share };
}
