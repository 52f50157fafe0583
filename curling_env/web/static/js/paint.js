/** The art. Every function draws in sheet units, on a context whose y points up the sheet. */

import { freePath, placeAt, shotTo } from "./geometry.js";

/** @import { Path, Point, Sheet, Shot, Stone, Team, ValueMap } from "./types.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

const TEAM = {
  coral: { light: "#ff9480", dark: "#e0442f", line: "#d03a26", mark: "#ffffff" },
  mint: { light: "#74ecc6", dark: "#17ae81", line: "#0b8561", mark: "#07382b" },
};
const INK = "#14293f";
export const COACH_RGB = [114, 54, 214];

/** @param {Pen} pen @param {Point} at @param {number} radius */
function circle(pen, { x, y }, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @param {Pen} pen @param {Point} at @param {number} radius @param {string | CanvasGradient} fill */
function disc(pen, at, radius, fill) {
  circle(pen, at, radius);
  pen.fillStyle = fill;
  pen.fill();
}

/** @param {Pen} pen @param {string} colour @param {number} width @param {number[]} dashes */
function stroke(pen, colour, width, dashes = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.lineCap = pen.lineJoin = "round";
  pen.setLineDash(dashes);
  pen.stroke();
}

/** @param {Pen} pen @param {Point[]} points */
function trace(pen, ...points) {
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
}

/** @param {Pen} pen @param {Sheet} sheet */
export function paintIce(pen, sheet) {
  const { sheet_width: width, sheet_length: length, top_edge: top, house_radius: house } = sheet;
  const side = width / 2;
  const bottom = top - length;
  const button = { x: 0, y: 0 };
  const ice = pen.createLinearGradient(0, top, 0, bottom);
  ice.addColorStop(0, "#e6f2fb");
  ice.addColorStop(0.35, "#f8fcff");
  ice.addColorStop(1, "#e3f0fa");
  pen.fillStyle = ice;
  pen.fillRect(-side, bottom, width, length);
  pen.fillStyle = "#6aa9dd1f";
  pen.fillRect(-side, bottom, width, sheet.hog_line - bottom);
  disc(pen, button, house, "#7db4e6");
  disc(pen, button, (house * 2) / 3, "#f8fcff");
  disc(pen, button, house / 3, "#3d6fae");
  disc(pen, button, house / 9, "#f8fcff");
  // The pebble, from a low-discrepancy sequence so that it is the same at every size.
  for (let i = 0; i < 900; i++) {
    const at = { x: ((i * 0.754878) % 1) * width - side, y: ((i * i * 0.56984) % 1) * length + bottom };
    disc(pen, at, 0.5 + (i % 3) * 0.2, i % 2 ? "#ffffff55" : "#5b88b618");
  }
  trace(pen, { x: 0, y: bottom }, { x: 0, y: top });
  stroke(pen, "#14293f30", 0.8);
  trace(pen, { x: -side, y: 0 }, { x: side, y: 0 });
  stroke(pen, "#14293f30", 0.8);
  trace(pen, { x: -side, y: sheet.hog_line }, { x: side, y: sheet.hog_line });
  stroke(pen, "#d9534fcc", 3);
  circle(pen, { x: 0, y: sheet.delivery_y }, sheet.stone_diameter * 0.75);
  stroke(pen, "#14293f30", 1);
}

/** @param {Pen} pen @param {Sheet} sheet @param {Point} at */
export function paintGlow(pen, sheet, at) {
  const radius = sheet.stone_diameter / 2;
  const glow = pen.createRadialGradient(at.x, at.y, radius, at.x, at.y, radius * 1.9);
  glow.addColorStop(0, "#ffd84dff");
  glow.addColorStop(1, "#ffd45c00");
  disc(pen, at, radius * 1.9, glow);
  circle(pen, at, radius * 1.1);
  stroke(pen, "#ffbe0a", radius * 0.26);
}

/** @param {Pen} pen @param {Sheet} sheet @param {Stone} stone @param {number} opacity */
export function paintStone(pen, sheet, stone, opacity = 1) {
  const colours = TEAM[stone.team];
  const centre = { x: 0, y: 0 };
  /** @param {string} light @param {string} dark */
  const lit = (light, dark) => {
    const gradient = pen.createLinearGradient(-0.6, 0.8, 0.6, -0.8);
    gradient.addColorStop(0, light);
    gradient.addColorStop(1, dark);
    return gradient;
  };
  pen.save();
  pen.globalAlpha = opacity;
  pen.translate(stone.x, stone.y);
  pen.scale(sheet.stone_diameter / 2, sheet.stone_diameter / 2);
  disc(pen, { x: 0.07, y: -0.13 }, 1.02, "#14293f33");
  disc(pen, centre, 0.97, lit("#d9e0e7", "#76838f"));
  stroke(pen, "#45525f", 0.06);
  disc(pen, centre, 0.72, lit(colours.light, colours.dark));
  if (stone.team === "coral") disc(pen, centre, 0.3, colours.mark);
  else {
    trace(pen, { x: 0.42, y: 0 }, { x: 0, y: 0.42 }, { x: -0.42, y: 0 }, { x: 0, y: -0.42 });
    pen.fillStyle = colours.mark;
    pen.fill();
  }
  pen.restore();
}

/** The way that a stone has come. @param {Pen} pen @param {Sheet} sheet @param {Path} path @param {number} time */
export function paintTrail(pen, sheet, path, time) {
  const passed = path.keys.filter((key) => key[0] <= time).map(([, x, y]) => ({ x, y }));
  trace(pen, ...passed, placeAt(sheet, path, time));
  stroke(pen, `${TEAM[path.team].dark}22`, sheet.stone_diameter * 0.3);
}

/** A shot's free path and resting place. @param {Pen} pen @param {Sheet} sheet @param {Shot} shot @param {Team | null} team Null for the coach. */
export function paintAim(pen, sheet, shot, team) {
  const end = freePath(sheet, shot);
  const radius = sheet.stone_diameter / 2;
  const colour = team ? TEAM[team].line : "#4a1aa0";
  trace(pen, { x: 0, y: sheet.delivery_y }, end);
  stroke(pen, colour, 1.8, team ? [7, 7] : []);
  disc(pen, end, radius, "#ffffff70");
  stroke(pen, colour, 2, team ? [4.5, 4.5] : []);
  if (!end.out) return;
  for (const slope of [-0.45 * radius, 0.45 * radius]) {
    const arm = 0.45 * radius;
    trace(pen, { x: end.x - arm, y: end.y - slope }, { x: end.x + arm, y: end.y + slope });
    stroke(pen, colour, 2.4);
  }
}

/** @param {Pen} pen @param {{from: Point, to: Point}} pull */
export function paintPull(pen, { from, to }) {
  trace(pen, from, to);
  stroke(pen, "#14293f70", 3);
  circle(pen, from, 8);
  stroke(pen, "#14293f90", 1.5);
  disc(pen, to, 6, INK);
}

/** A spot that a teammate called, or with no team the keyboard's cursor. @param {Pen} pen @param {Point & {team?: Team}} at */
export function paintSpot(pen, at) {
  for (const [colour, width] of /** @type {const} */ ([["#fff", 5], [at.team ? TEAM[at.team].line : INK, 2]])) {
    circle(pen, at, 15);
    for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) {
      pen.moveTo(at.x + 8 * dx, at.y + 8 * dy);
      pen.lineTo(at.x + 22 * dx, at.y + 22 * dy);
    }
    stroke(pen, colour, width);
  }
}

/**
 * Each value of a map as a share of the way from its worst to its best. It goes by the log of the
 * odds, so that throws are still told apart in a game that is nearly won or lost.
 * @param {ValueMap} map
 */
export function shades(map) {
  const values = map.values.map((column) => column.map((value) => Math.log((value + 0.001) / (1.001 - value))));
  const low = Math.min(...values.map((column) => Math.min(...column)));
  const high = Math.max(...values.map((column) => Math.max(...column)));
  return values.map((column) => column.map((value) => (value - low) / (high - low || 1)));
}

/** Tint the ice where the better throws would come to rest. @param {Pen} pen @param {Sheet} sheet @param {ValueMap} map */
export function paintValues(pen, sheet, map) {
  const width = 240;
  const height = 440;
  const left = -sheet.sheet_width / 2;
  const bottom = sheet.top_edge - sheet.sheet_length;
  const image = new ImageData(width, height);
  const shade = shades(map);
  /** @param {number[]} axis @param {number} value */
  const cell = (axis, value) => Math.round((value - axis[0]) / (axis[1] - axis[0]));
  for (let pixel = 0; pixel < width * height; pixel++) {
    const x = left + (sheet.sheet_width * ((pixel % width) + 0.5)) / width;
    const y = bottom + (sheet.sheet_length * (Math.floor(pixel / width) + 0.5)) / height;
    const { angle, weight } = shotTo(sheet, { x, y });
    const value = shade[cell(map.angles, angle)]?.[cell(map.weights, weight)] ?? 0;
    image.data.set([...COACH_RGB, 170 * value ** 3], 4 * pixel);
  }
  const picture = Object.assign(document.createElement("canvas"), { width, height });
  picture.getContext("2d")?.putImageData(image, 0, 0);
  pen.drawImage(picture, left, bottom, sheet.sheet_width, sheet.sheet_length);
}
