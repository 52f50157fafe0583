/** The coach's map of values: as a picture beside the sheet, and as a tint on the ice. */

import { atRow, drawTo, legal, mix, rowOf, strengthOf } from "./geometry.js";
import { COACH_RGB } from "./paint.js";
import { fitPixels, penOf } from "./rink.js";

/** @import { Advice, FreeThrows, Sheet, Shot, ValueMap } from "./types.js" */

const RAMP = [[11, 26, 44], COACH_RGB, [255, 203, 77]];
const TINT_PIXELS = { width: 240, height: 440 };

/**
 * Each value as a share of the way from the worst to the best. It goes by the log of the odds, so
 * that throws are still told apart in a game that is nearly won or lost.
 * @param {ValueMap} map
 */
function shades(map) {
  const values = map.values.map((row) => row.map((value) => Math.log((value + 0.001) / (1.001 - value))));
  const low = Math.min(...values.map((row) => Math.min(...row)));
  const high = Math.max(...values.map((row) => Math.max(...row)));
  return values.map((row) => row.map((value) => (value - low) / (high - low || 1)));
}

/** @param {number} shade From 0 to 1. */
function colourOf(shade) {
  const [low, high, share] = shade < 0.6 ? [0, 1, shade / 0.6] : [1, 2, (shade - 0.6) / 0.4];
  return [...RAMP[low].map((part, i) => mix(part, RAMP[high][i], share)), 255];
}

/** @param {number} width @param {number} height @param {(column: number, row: number) => number[]} colourAt */
function pictureOf(width, height, colourAt) {
  const image = new ImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) image.data.set(colourAt(pixel % width, Math.floor(pixel / width)), 4 * pixel);
  const picture = Object.assign(document.createElement("canvas"), { width, height });
  penOf(picture).putImageData(image, 0, 0);
  return picture;
}

/** The first and last angle of a row. @param {ValueMap} map @param {number} row */
const anglesOf = (map, row) => [0, 1].map((end) => atRow(map.angles, row, (pair) => pair[end]));

/** A throw's column and row in a map, with fractions. @param {ValueMap} map @param {number} angle @param {number} strength */
function cellOf(map, angle, strength) {
  const row = rowOf(map.strengths, strength);
  const [first, last] = anglesOf(map, row);
  return { row, column: ((map.values[0].length - 1) * (angle - first)) / (last - first) };
}

/**
 * A picture of the playing end, from its near edge, tinted where the better throws would come to rest.
 * @param {Sheet} sheet @param {FreeThrows} free @param {Advice} advice
 */
export function tintOf(sheet, free, { map, best }) {
  const { width, height } = TINT_PIXELS;
  const shade = shades(map);
  const sorted = Float32Array.from(shade.flat()).sort();
  const middling = sorted[sorted.length >> 1];
  return pictureOf(width, height, (across, up) => {
    const point = { x: sheet.width * ((across + 0.5) / width - 0.5), y: mix(sheet.near, sheet.top, (up + 0.5) / height) };
    const { angle, strength } = drawTo(sheet, free, point, best.turn);
    const { row, column } = cellOf(map, angle, strength);
    const value = strength > map.strengths[0] ? atRow(shade, row, (values) => values[Math.round(column)] ?? 0) : 0;
    return [...COACH_RGB, 170 * Math.max(0, (value - middling) / (1 - middling || 1)) ** 2];
  });
}

/** The picture beside the sheet, with the aim across and the weight up. */
export class MapPicture {
  /** @type {{advice: Advice, picture: HTMLCanvasElement} | null} */
  #shown = null;
  #canvas;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** @param {Advice | null} advice */
  show(advice) {
    const rows = advice ? shades(advice.map).reverse() : [];
    this.#shown = advice && { advice, picture: pictureOf(rows[0].length, rows.length, (column, row) => colourOf(rows[row][column])) };
  }

  /** The shot under a click. @param {Sheet} sheet @param {MouseEvent} event */
  shotAt(sheet, { offsetX, offsetY }) {
    if (!this.#shown) return null;
    const { advice: { map, best }, picture } = this.#shown;
    const column = (picture.width * offsetX) / this.#canvas.clientWidth - 0.5;
    const row = picture.height * (1 - offsetY / this.#canvas.clientHeight) - 0.5;
    const [first, last] = anglesOf(map, row);
    return legal(sheet, mix(first, last, column / (picture.width - 1)), atRow(map.strengths, row), best.turn);
  }

  /** Draw the map, with rings on the best shot and the present aim. @param {Sheet} sheet @param {Shot | null} aim */
  draw(sheet, aim) {
    fitPixels(this.#canvas);
    const pen = penOf(this.#canvas);
    const { width, height } = this.#canvas;
    pen.clearRect(0, 0, width, height);
    if (!this.#shown) return;
    const { advice: { map, best }, picture } = this.#shown;
    pen.drawImage(picture, 0, 0, width, height);
    /** @param {Shot} shot @param {number} radius @param {number[]} dashes */
    const ring = (shot, radius, dashes) => {
      const { row, column } = cellOf(map, shot.angle, strengthOf(sheet, shot));
      pen.beginPath();
      pen.arc((width * (column + 0.5)) / picture.width, height * (1 - (row + 0.5) / picture.height), radius * devicePixelRatio, 0, 2 * Math.PI);
      pen.setLineDash(dashes.map((dash) => dash * devicePixelRatio));
      Object.assign(pen, { strokeStyle: "#fff", lineWidth: 1.5 * devicePixelRatio });
      pen.stroke();
    };
    ring(best, 4, []);
    if (aim && aim.turn === best.turn) ring(aim, 7, [3, 3]);
  }
}
