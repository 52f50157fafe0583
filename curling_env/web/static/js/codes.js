/** Room codes as people type them, and the addresses of rooms. */

import { trouble } from "./dialogs.js";
import { byId, typed } from "./dom.js";

export const BLANK_CODE = "Type the room's four-character code.";

/** The code in what was typed, which may be a whole link. @param {string} text */
export const codeIn = (text) => (/[?&]room=([^&#]*)/.exec(text)?.[1] ?? text).normalize("NFKC").replace(/\s/g, "").toUpperCase();

/** @param {object} choices */
export const addressOf = (choices) => `?${new URLSearchParams(Object.entries(choices).map(([name, value]) => [name, `${value}`]))}`;

/** @param {string} code @param {boolean} watch @param {object} choices Such as the `hand`. */
export const roomAddress = (code, watch = false, choices = {}) => `${addressOf({ room: code, ...choices })}${watch ? "&watch" : ""}`;

/**
 * The address for what was typed. A link for watching stays one, and a link's hand goes before the menu's.
 * @param {string} text @param {boolean} watch @param {object} choices
 */
export function addressIn(text, watch, choices = {}) {
  const hand = /[?&]hand=(\w+)/.exec(text)?.[1];
  return roomAddress(codeIn(text), watch || /[?&]watch(?![^=&#\s])/.test(text), hand ? { hand } : choices);
}

/** @param {number} size @param {boolean} watch @param {object} choices The game, its rules and the hand. */
export const hostAddress = (size, watch, choices = {}) => `${addressOf({ host: size, ...choices })}${watch ? "&watch" : ""}`;

/** Say that a code is no good, and let it be corrected. @param {string} text @param {string} code @param {boolean} watch */
export function askForCode(text, code, watch) {
  const field = typed("other-code", HTMLInputElement);
  field.value = code;
  byId("correct").hidden = false;
  byId("correct").onsubmit = (event) => {
    event.preventDefault();
    if (codeIn(field.value)) location.replace(addressIn(field.value, watch));
    else byId("trouble-text").textContent = BLANK_CODE;
  };
  trouble(text);
  field.focus();
}
