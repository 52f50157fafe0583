/** A sheet on a canvas. It draws only when something has changed. */

import { placeAt } from "./geometry.js";
import * as paint from "./paint.js";

/** @import { Path, Point, Sheet, Shot, Stone, Team, Throw } from "./types.js" */

const FADE_SECONDS = 0.35;

/**
 * @typedef {object} Scene
 * @property {Stone[]} stones
 * @property {number[]} scoring
 * @property {Team | null} waiting Whose stone is at the delivery point.
 * @property {Path[]} paths Of the throw in progress, or the last one.
 * @property {number} time In that throw, and Infinity once it is over.
 * @property {Shot | null} aim
 * @property {{from: Point, to: Point} | null} pull
 * @property {Point | null} broom
 * @property {Stone | null} removed By a house rule, at the last throw.
 * @property {Shot | null} advised
 * @property {Stone[]} calls
 * @property {Point | null} cursor
 */

/** @param {HTMLCanvasElement} canvas */
export const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** Give a canvas one pixel for each of the screen's. @param {HTMLCanvasElement} canvas */
export function fitPixels(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  const [wide, high] = [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  if (canvas.width === wide && canvas.height === high) return;
  canvas.width = wide;
  canvas.height = high;
}

export class Rink {
  /** @type {Scene} */
  scene = {
    stones: [], scoring: [], waiting: null, paths: [], time: Infinity,
    aim: null, pull: null, broom: null, removed: null, advised: null, calls: [], cursor: null,
  };
  /** @type {HTMLCanvasElement | null} */
  #tint = null;
  #ice = document.createElement("canvas");
  #iceIsStale = true;
  #queued = false;
  #slides = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Sheet} sheet
   * @param {number} [span] Show only a square around the button, whose side is this many of the house's radii.
   */
  constructor(canvas, sheet, span) {
    this.canvas = canvas;
    this.sheet = sheet;
    this.span = span;
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  /** @param {Sheet} sheet */
  useSheet(sheet) {
    this.#iceIsStale ||= sheet !== this.sheet;
    this.sheet = sheet;
    this.set({});
  }

  /** @param {HTMLCanvasElement | null} picture To lay over the playing end. */
  tint(picture) {
    this.#iceIsStale ||= picture !== this.#tint;
    this.#tint = picture;
    this.set({});
  }

  /** @param {Partial<Scene>} changes */
  set(changes) {
    Object.assign(this.scene, changes);
    if (this.#queued) return;
    this.#queued = true;
    requestAnimationFrame(() => {
      this.#queued = false;
      this.#draw();
    });
  }

  /** A pointer's place on the sheet. @param {MouseEvent} event @returns {Point} */
  pointOf(event) {
    const box = this.canvas.getBoundingClientRect();
    const scale = this.sheet.width / box.width;
    return {
      x: (event.clientX - box.left - box.width / 2) * scale,
      y: this.sheet.top - (event.clientY - box.top) * scale,
    };
  }

  /**
   * Animate a throw. Time stands still while the tab is hidden.
   * @param {Throw} made
   * @param {() => number} speed Asked at every frame: 0 pauses, and Infinity goes to the finish.
   */
  async slide(made, speed) {
    const slide = ++this.#slides;
    const finish = Math.max(made.duration, ...made.paths.map((path) => (path.out ?? 0) + FADE_SECONDS));
    Object.assign(this.scene, { paths: made.paths, time: 0, waiting: null, removed: null, calls: [] });
    let last = performance.now();
    while (made.shot && this.scene.time < finish && speed() < Infinity) {
      await nextFrame();
      if (slide !== this.#slides) return;
      const now = performance.now();
      const elapsed = document.hidden ? 0 : Math.min((now - last) / 1000, 0.1);
      last = now;
      if (!elapsed || !speed()) continue;
      this.scene.time += elapsed * speed();
      this.#draw();
    }
    this.set({ time: Infinity, stones: made.stones, scoring: made.scoring });
    this.showTracks(made);
  }

  /** Show the trails of a throw that is over, and its stone if a house rule removed that. @param {Throw} made */
  showTracks({ paths, rule_broken, team }) {
    const thrown = paths.at(-1);
    this.set({ paths, removed: rule_broken && thrown ? { team, ...placeAt(thrown, Infinity) } : null });
  }

  /** Abandon the throw being animated, and wipe its trails. */
  stop() {
    this.#slides++;
    this.set({ paths: [], time: Infinity, removed: null });
  }

  /** @param {HTMLCanvasElement} canvas */
  #penInSheetUnits(canvas) {
    const pen = penOf(canvas);
    const width = this.span ? this.span * this.sheet.house_radius : this.sheet.width;
    const scale = canvas.width / width;
    const top = this.span ? width / 2 : this.sheet.top;
    pen.setTransform(scale, 0, 0, -scale, canvas.width / 2, top * scale);
    return pen;
  }

  #drawIce() {
    const ice = this.#ice;
    const canvas = this.canvas;
    if (this.#iceIsStale || ice.width !== canvas.width || ice.height !== canvas.height) {
      ice.width = canvas.width;
      ice.height = canvas.height;
      this.#iceIsStale = false;
      const pen = this.#penInSheetUnits(ice);
      const { width, near, top } = this.sheet;
      paint.paintIce(pen, this.sheet);
      if (this.#tint) pen.drawImage(this.#tint, -width / 2, near, width, top - near);
    }
    penOf(canvas).resetTransform();
    penOf(canvas).drawImage(ice, 0, 0);
  }

  #draw() {
    fitPixels(this.canvas);
    this.#drawIce();
    const { sheet, scene } = this;
    const pen = this.#penInSheetUnits(this.canvas);
    const paths = scene.paths.filter((path) => path.keys.length);
    for (const path of paths) paint.paintTrail(pen, sheet, path, scene.time);
    if (scene.time < Infinity) {
      for (const path of paths) {
        const faded = Math.max(0, scene.time - (path.out ?? Infinity)) / FADE_SECONDS;
        const stone = { team: path.team, ...placeAt(path, scene.time) };
        if (faded < 1) paint.paintStone(pen, sheet, stone, 1 - faded);
      }
      return;
    }
    if (scene.removed) paint.paintRemoved(pen, sheet, scene.removed);
    for (const index of scene.scoring) paint.paintGlow(pen, sheet, scene.stones[index]);
    if (scene.broom && scene.waiting) paint.paintBroom(pen, sheet, scene.broom, scene.waiting);
    for (const stone of scene.stones) paint.paintStone(pen, sheet, stone);
    if (scene.advised) paint.paintAim(pen, sheet, scene.advised, null);
    if (scene.aim && scene.waiting) paint.paintAim(pen, sheet, scene.aim, scene.waiting);
    if (scene.waiting) paint.paintStone(pen, sheet, { team: scene.waiting, x: 0, y: sheet.delivery });
    if (scene.pull) paint.paintPull(pen, sheet, scene.pull);
    for (const spot of scene.calls) paint.paintSpot(pen, sheet, spot);
    if (scene.cursor) paint.paintSpot(pen, sheet, scene.cursor);
  }
}

/** The next animation frame, or a moment later in a hidden tab, which gets none. */
function nextFrame() {
  return new Promise((resolve) => {
    const frame = requestAnimationFrame(resolve);
    setTimeout(() => resolve(cancelAnimationFrame(frame)), 250);
  });
}
