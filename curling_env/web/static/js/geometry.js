/** Where to draw things. The server gives every path, and this only turns and interpolates them. */

/** @import { FreeThrows, Path, Point, Sheet, Shot } from "./types.js" */

/** The release is this far into the strip that stands for the approach, which leaves room for its stone. */
const RELEASE_DEPTH = 0.68;

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {number} from @param {number} to @param {number} share */
export const mix = (from, to, share) => from + (to - from) * share;

/** @param {Point} from @param {Point} to @param {number} share */
const along = (from, to, share) => ({ x: mix(from.x, to.x, share), y: mix(from.y, to.y, share) });

/** The length by which lines and steps are sized, so that they look the same on any sheet. @param {Sheet} sheet */
export const unitOf = (sheet) => sheet.width / 360;

/** The least y of the picture. @param {Sheet} sheet */
export const bottomOf = (sheet) => sheet.near - sheet.approach;

/** Where a point is drawn: the long approach to the playing end is squeezed into a strip, and narrows to the release. @param {Sheet} sheet @param {Point} point */
export function drawnAt(sheet, { x, y }) {
  if (y >= sheet.near || !sheet.approach) return { x, y };
  const depth = (sheet.near - y) / (sheet.near - sheet.delivery);
  return { x: x * (1 - depth), y: sheet.near - RELEASE_DEPTH * sheet.approach * Math.sqrt(depth) };
}

/** A value's place among ascending ones, as an index with a fraction. @param {number[]} values @param {number} value */
export function rowOf(values, value) {
  let low = 0;
  let high = values.length - 1;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle;
  }
  return low + clamp((value - values[low]) / (values[high] - values[low] || 1), 0, 1);
}

/**
 * A number read between two rows.
 * @template T
 * @param {T[]} rows @param {number} row @param {(item: T) => number} read
 */
export function atRow(rows, row, read = Number) {
  const low = clamp(Math.floor(row), 0, rows.length - 2);
  return mix(read(rows[low]), read(rows[low + 1]), clamp(row - low, 0, 1));
}

/** A shot's weight on the table, or its speed on ice. @param {Sheet} sheet @param {Shot} shot */
export const strengthOf = (sheet, shot) => shot[sheet.shots.strength];

/** The nearest legal shot. @param {Sheet} sheet @param {number} angle @param {number} strength @returns {Shot} */
export function legal({ shots, curls }, angle, strength, turn = 1) {
  const tidy = (/** @type {number} */ value) => Math.round(value * 1e9) / 1e9;
  return {
    angle: clamp(tidy(angle), -shots.max_angle, shots.max_angle),
    [shots.strength]: clamp(tidy(strength), shots.least, shots.most),
    ...(curls && { turn }),
  };
}

/** The nearest point at which a stone is in play. @param {Sheet} sheet @param {Point} point */
export function onSheet(sheet, { x, y }) {
  const { side, top, bottom } = sheet.in_play;
  const margin = unitOf(sheet) / 2;
  return { x: clamp(x, margin - side, side - margin), y: clamp(y, bottom + margin, top - margin) };
}

/** A point of a throw down the centre line, from the release. @param {FreeThrows} free @param {number} row @param {number} index */
const centrePoint = ({ paths }, row, index) => ({
  x: atRow(paths, row, (path) => path[index][0]),
  y: atRow(paths, row, (path) => path[index][1]),
});

/** @param {FreeThrows} free @param {number} strength */
function centrePath(free, strength) {
  const row = rowOf(free.strengths, strength);
  return free.paths[0].map((_, index) => centrePoint(free, row, index));
}

/**
 * A shot's path on an empty sheet, and whether its stone would then be out of play.
 * @param {Sheet} sheet @param {FreeThrows} free @param {Shot} shot
 */
export function freePath(sheet, free, shot) {
  const { side, top, bottom } = sheet.in_play;
  const { angle, turn = 1 } = shot;
  const points = centrePath(free, strengthOf(sheet, shot)).map(({ x, y }) => ({
    x: turn * x * Math.cos(angle) + y * Math.sin(angle),
    y: sheet.delivery + y * Math.cos(angle) - turn * x * Math.sin(angle),
  }));
  const leaves = points.findIndex(({ x, y }) => Math.abs(x) >= side || y >= top);
  if (leaves < 1) return { points, out: points[points.length - 1].y <= bottom };
  const [from, to] = points.slice(leaves - 1);
  const toSide = Math.abs(to.x) < side ? 1 : (Math.sign(to.x) * side - from.x) / (to.x - from.x);
  const toTop = to.y < top ? 1 : (top - from.y) / (to.y - from.y);
  return { points: [...points.slice(0, leaves), along(from, to, Math.min(toSide, toTop))], out: true };
}

/** Where a path crosses a line, or its end if it stops short. @param {Point[]} points @param {number} y */
export function crossing(points, y) {
  const row = rowOf(points.map((point) => point.y), y);
  return { x: atRow(points, row, (point) => point.x), y: atRow(points, row, (point) => point.y) };
}

/** The strength and angle of the throw that stops at a point. @param {Sheet} sheet @param {FreeThrows} free @param {Point} point */
export function drawTo(sheet, free, { x, y }, turn = 1) {
  const row = rowOf(free.reaches, Math.hypot(x, y - sheet.delivery));
  const rest = centrePoint(free, row, free.paths[0].length - 1);
  return {
    angle: Math.atan2(x, y - sheet.delivery) - turn * Math.atan2(rest.x, rest.y),
    strength: atRow(free.strengths, row),
  };
}

/**
 * The angle at which a throw passes through a point, or stops short on the straight line to it.
 * @param {Sheet} sheet @param {FreeThrows} free @param {Point} point @param {number} strength @param {number} turn
 */
export function angleThrough(sheet, free, { x, y }, strength, turn) {
  const path = centrePath(free, strength);
  const row = rowOf(path.map((point) => Math.hypot(point.x, point.y)), Math.hypot(x, y - sheet.delivery));
  const curled = Math.atan2(atRow(path, row, (point) => point.x), atRow(path, row, (point) => point.y));
  return Math.atan2(x, y - sheet.delivery) - turn * curled;
}

/**
 * Where a stone is at a time in a throw. It follows the parabola that leaves one key with that key's
 * velocity and arrives at the next. One that goes out stays where it left play.
 * @param {Path} path @param {number} time
 * @returns {Point}
 */
export function placeAt({ keys, out, out_at }, time) {
  const stops = out === null || !out_at ? keys : [...keys, [out, ...out_at]];
  const next = stops.findIndex((key) => key[0] > time);
  const [start, x, y, vx, vy] = stops[next < 0 ? stops.length - 1 : Math.max(0, next - 1)];
  if (next < 1) return { x, y };
  const [finish, toX, toY] = stops[next];
  const span = finish - start;
  const share = (time - start) / span;
  /** @param {number} from @param {number} velocity @param {number} to */
  const parabola = (from, velocity, to) => from + velocity * span * share + (to - from - velocity * span) * share * share;
  return { x: parabola(x, vx, toX), y: parabola(y, vy, toY) };
}
