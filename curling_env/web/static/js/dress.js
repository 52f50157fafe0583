/** Dressing the page for a game: its name, the parts that belong to it, and the rules in its help. */

import { byId, make } from "./dom.js";
import { bottomOf } from "./geometry.js";
import { ruleSentences } from "./rules.js";

/** @import { Rules, Sheet } from "./types.js" */

/** @param {Sheet} sheet */
export function dressFor(sheet) {
  const [place, ...sport] = sheet.title.split(" ");
  document.title = sheet.title;
  for (const heading of document.querySelectorAll("h1")) heading.replaceChildren(`${place} `, make("span", {}, sport.join(" ")));
  document.body.classList.toggle("curls", sheet.curls);
  document.body.style.setProperty("--shape", `${sheet.width / (sheet.top - bottomOf(sheet))}`);
  for (const rule of document.querySelectorAll("label[data-rule]")) {
    rule.toggleAttribute("hidden", sheet.fixed_rules.includes(`${rule.getAttribute("data-rule")}`));
  }
}

/** @param {Sheet} sheet @param {Partial<Rules>} rules */
export function explainRules(sheet, rules) {
  byId("help-rules").replaceChildren(...ruleSentences(sheet, rules).map((sentence) => make("li", {}, sentence)));
}
