/** The art. Every function draws in sheet units, on a context whose y points up the sheet. */

import { bottomOf, drawnAt, freePath, placeAt, unitOf } from "./geometry.js";

/** @import { Path, Point, Sheet, Shot, Stone, Team } from "./types.js" */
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

/** A line from one side of the sheet to the other. @param {Pen} pen @param {Sheet} sheet @param {number} y */
const across = (pen, sheet, y) => trace(pen, { x: -sheet.width / 2, y }, { x: sheet.width / 2, y });

/** The squeezed ice before the playing end. @param {Pen} pen @param {Sheet} sheet */
function paintApproach(pen, sheet) {
  const shade = pen.createLinearGradient(0, sheet.near, 0, bottomOf(sheet));
  shade.addColorStop(0, "#6aa9dd00");
  shade.addColorStop(1, "#6aa9dd4d");
  pen.fillStyle = shade;
  pen.fillRect(-sheet.width / 2, bottomOf(sheet), sheet.width, sheet.approach);
}

/** @param {Pen} pen @param {Sheet} sheet */
export function paintIce(pen, sheet) {
  const { width, top, house_radius: house } = sheet;
  const unit = unitOf(sheet);
  const side = width / 2;
  const bottom = bottomOf(sheet);
  const length = top - bottom;
  const button = { x: 0, y: 0 };
  const ice = pen.createLinearGradient(0, top, 0, bottom);
  ice.addColorStop(0, "#e6f2fb");
  ice.addColorStop(0.35, "#f8fcff");
  ice.addColorStop(1, "#e3f0fa");
  pen.fillStyle = ice;
  pen.fillRect(-side, bottom, width, length);
  pen.fillStyle = "#6aa9dd1f";
  pen.fillRect(-side, bottom, width, sheet.hog_line - bottom);
  for (const y of sheet.lines) pen.fillRect(-side, y, width, top - y);
  if (sheet.approach) paintApproach(pen, sheet);
  disc(pen, button, house, "#7db4e6");
  disc(pen, button, (house * 2) / 3, "#f8fcff");
  disc(pen, button, house / 3, "#3d6fae");
  disc(pen, button, house / 9, "#f8fcff");
  // The pebble, from a low-discrepancy sequence so that it is the same at every size.
  for (let i = 0; i < 900; i++) {
    const at = { x: ((i * 0.754878) % 1) * width - side, y: ((i * i * 0.56984) % 1) * length + bottom };
    disc(pen, at, (0.5 + (i % 3) * 0.2) * unit, i % 2 ? "#ffffff55" : "#5b88b618");
  }
  trace(pen, { x: 0, y: bottom }, { x: 0, y: top });
  stroke(pen, "#14293f30", 0.8 * unit);
  across(pen, sheet, 0);
  stroke(pen, "#14293f30", 0.8 * unit);
  for (const y of sheet.lines) {
    across(pen, sheet, y);
    stroke(pen, "#14293f70", 1.2 * unit);
  }
  across(pen, sheet, sheet.hog_line);
  stroke(pen, "#d9534fcc", 3 * unit);
  circle(pen, drawnAt(sheet, { x: 0, y: sheet.delivery }), sheet.stone_diameter * 0.75);
  stroke(pen, "#14293f30", unit);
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
  const { x, y } = drawnAt(sheet, stone);
  /** @param {string} light @param {string} dark */
  const lit = (light, dark) => {
    const gradient = pen.createLinearGradient(-0.6, 0.8, 0.6, -0.8);
    gradient.addColorStop(0, light);
    gradient.addColorStop(1, dark);
    return gradient;
  };
  pen.save();
  pen.globalAlpha = opacity;
  pen.translate(x, y);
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
  trace(pen, ...[...passed, placeAt(path, time)].map((point) => drawnAt(sheet, point)));
  stroke(pen, `${TEAM[path.team].dark}22`, sheet.stone_diameter * 0.3);
}

/** @param {Pen} pen @param {Sheet} sheet @param {Point} at @param {string} colour */
function cross(pen, sheet, at, colour) {
  const arm = 0.225 * sheet.stone_diameter;
  for (const slope of [-arm, arm]) {
    trace(pen, { x: at.x - arm, y: at.y - slope }, { x: at.x + arm, y: at.y + slope });
    stroke(pen, colour, 2.4 * unitOf(sheet));
  }
}

/** Where a house rule took a stone from. @param {Pen} pen @param {Sheet} sheet @param {Stone} stone */
export function paintRemoved(pen, sheet, stone) {
  paintStone(pen, sheet, stone, 0.35);
  cross(pen, sheet, drawnAt(sheet, stone), "#b3261e");
}

/** A shot's free path and resting place. @param {Pen} pen @param {Sheet} sheet @param {Shot} shot @param {Team | null} team Null for the coach. */
export function paintAim(pen, sheet, shot, team) {
  if (!sheet.free) return;
  const { points, out } = freePath(sheet, sheet.free, shot);
  const end = drawnAt(sheet, points[points.length - 1]);
  const unit = unitOf(sheet);
  const colour = team ? TEAM[team].line : "#4a1aa0";
  trace(pen, ...points.map((point) => drawnAt(sheet, point)));
  stroke(pen, colour, 1.8 * unit, team ? [7 * unit, 7 * unit] : []);
  disc(pen, end, sheet.stone_diameter / 2, "#ffffff70");
  stroke(pen, colour, 2 * unit, team ? [4.5 * unit, 4.5 * unit] : []);
  if (out) cross(pen, sheet, end, colour);
}

/** The skip's broom, with its head just behind a spot. @param {Pen} pen @param {Sheet} sheet @param {Point} at @param {Team} team */
export function paintBroom(pen, sheet, at, team) {
  const unit = unitOf(sheet);
  const head = at.y + sheet.stone_diameter / 2 + 7 * unit;
  const lean = at.x > 0 ? -1 : 1;
  for (const [colour, width] of /** @type {const} */ ([["#fff", 6], [INK, 3]])) {
    trace(pen, { x: at.x, y: head }, { x: at.x + lean * 24 * unit, y: head + 42 * unit });
    stroke(pen, colour, width * unit);
  }
  for (const [colour, width] of /** @type {const} */ ([["#fff", 13], [INK, 10], [TEAM[team].light, 6]])) {
    trace(pen, { x: at.x - 10 * unit, y: head }, { x: at.x + 10 * unit, y: head });
    stroke(pen, colour, width * unit);
  }
  disc(pen, at, 2.5 * unit, INK);
  stroke(pen, "#fff", unit);
}

/** @param {Pen} pen @param {Sheet} sheet @param {{from: Point, to: Point}} pull */
export function paintPull(pen, sheet, { from, to }) {
  const unit = unitOf(sheet);
  trace(pen, from, to);
  stroke(pen, "#14293f70", 3 * unit);
  circle(pen, from, 8 * unit);
  stroke(pen, "#14293f90", 1.5 * unit);
  disc(pen, to, 6 * unit, INK);
}

/** A spot that a teammate called, or with no team the keyboard's cursor. @param {Pen} pen @param {Sheet} sheet @param {Point & {team?: Team}} at */
export function paintSpot(pen, sheet, at) {
  const unit = unitOf(sheet);
  for (const [colour, width] of /** @type {const} */ ([["#fff", 5], [at.team ? TEAM[at.team].line : INK, 2]])) {
    circle(pen, at, 15 * unit);
    for (const [dx, dy] of [[unit, 0], [0, unit], [-unit, 0], [0, -unit]]) {
      pen.moveTo(at.x + 8 * dx, at.y + 8 * dy);
      pen.lineTo(at.x + 22 * dx, at.y + 22 * dy);
    }
    stroke(pen, colour, width * unit);
  }
}
