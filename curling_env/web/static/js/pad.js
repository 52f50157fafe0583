/** The buttons that aim and throw, and the meter that shows the aim. */

import { byId, make } from "./dom.js";
import { strengthOf } from "./geometry.js";
import { curlText, percent, radians, weightOf } from "./words.js";

/** @import { Sheet, Shot, Weight } from "./types.js" */

const HOLD_MILLISECONDS = { first: 400, then: 70 };

const buttons = () => [...byId("pad").querySelectorAll("button")];

/** @typedef {(key: string, fine: boolean) => void} OnKey */

/** A button does what its key does, and an arrow repeats while held. @param {HTMLButtonElement} button @param {OnKey} onKey */
function connect(button, onKey) {
  const key = button.dataset.key ?? "";
  const isArrow = key.startsWith("Arrow");
  let holding = 0;
  let pressed = false;
  /** @param {boolean} fine @param {number} wait */
  const repeat = (fine, wait) => {
    if (button.disabled) return;
    onKey(key, fine);
    holding = setTimeout(() => repeat(fine, HOLD_MILLISECONDS.then), wait);
  };
  // An arrow acts as it is pressed, since a browser may drop the click of a tap that follows a flick.
  button.onpointerdown = (event) => {
    clearTimeout(holding);
    pressed = isArrow && !event.button;
    if (pressed) repeat(event.shiftKey, HOLD_MILLISECONDS.first);
  };
  button.onpointerup = button.onpointercancel = button.onpointerleave = () => clearTimeout(holding);
  button.oncontextmenu = (event) => event.preventDefault();
  button.onclick = (event) => {
    if (event.detail || button.id === "throw") byId("sheet").focus({ preventScroll: true });
    if (!(event.detail && pressed)) onKey(key, event.shiftKey);
    pressed = false;
  };
}

/** Set the pad up, with a button for each named weight. Their keys are the digits. @param {Weight[]} weights @param {OnKey} onKey */
export function setUpPad(weights, onKey) {
  const named = weights.map(({ name }, index) => make("button", { type: "button", "data-key": `${index + 1}` }, name));
  byId("weights").replaceChildren(...named);
  for (const button of buttons()) connect(button, onKey);
}

/**
 * @param {Sheet} sheet
 * @param {boolean} active Whether it is this page's throw.
 * @param {Shot | null} shot Null for a pull that would be cancelled.
 * @param {boolean} pulling
 */
export function showAim(sheet, active, shot, pulling) {
  const meter = byId("meter");
  const strength = shot ? strengthOf(sheet, shot) : 0;
  const weight = shot && sheet.free && weightOf(sheet.free, strength);
  meter.hidden = !active;
  for (const button of buttons()) button.disabled = !active;
  for (const button of byId("weights").children) button.setAttribute("aria-pressed", `${button.textContent === weight?.name}`);
  meter.style.setProperty("--weight", `${strength / sheet.shots.most}`);
  meter.setAttribute("aria-valuenow", `${Math.round((1e4 * strength) / sheet.shots.most) / 100}`);
  if (shot && weight) {
    byId("weight").textContent = weight.name;
    byId("angle").textContent = `${strength.toFixed(3)} ${sheet.unit}/s`;
    byId("curl").textContent = curlText(shot);
    byId("other-turn").classList.toggle("left", shot.turn < 0);
  } else {
    byId("weight").textContent = shot ? percent(strength, pulling ? 0 : 2) : "Cancel";
    byId("angle").textContent = shot ? radians(shot.angle) : "\u00a0";
  }
}
