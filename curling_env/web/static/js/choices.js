/** What has been chosen on the menu: the game, its rules and the hand. The tab keeps these, so Back finds them. */

import { byId, make, typed } from "./dom.js";
import { dressFor, explainRules } from "./dress.js";
import { fieldOf, fill, mistakeIn, valueOf } from "./fields.js";
import { thisTab } from "./files.js";
import { RULE_NAMES } from "./rules.js";

/** @import { Sheet } from "./types.js" */

/** @typedef {{game: string, fields: Record<string, unknown>, open: boolean, watching: boolean, pair: string[]}} Kept */

export class Choices {
  #form = typed("rules", HTMLFormElement);
  #card = typed("house-rules", HTMLDetailsElement);
  #sheets;

  /** @param {Record<string, Sheet>} sheets @param {string | null} game The one that the address names. @param {() => void} onChange */
  constructor(sheets, game, onChange) {
    /** @type {Kept | null} */
    const kept = thisTab.get("menu");
    const [usual] = Object.keys(sheets);
    this.#sheets = sheets;
    this.sheet = this.#dress(sheets[game ?? kept?.game ?? usual]);
    /** The agents that were last chosen to be watched in this game. @type {string[]} */
    this.pair = [];
    if (kept?.game === this.sheet.game) {
      fill(this.#form, kept.fields);
      this.pair = kept.pair;
    }
    this.#card.open = kept?.open ?? false;
    typed("only-watch", HTMLInputElement).checked = kept?.watching ?? false;
    byId("game-choice").append(...Object.values(sheets).map((sheet) => this.#button(sheet)));
    byId("game-choice").onchange = (event) => {
      this.sheet = this.#dress(sheets[/** @type {HTMLInputElement} */ (event.target).value]);
      history.replaceState(null, "", "./");
      onChange();
    };
    this.#form.oninput = onChange;
    addEventListener("pagehide", () => this.#keep());
  }

  /** @param {Sheet} sheet */
  #button({ game, title }) {
    const radio = Object.assign(make("input", { type: "radio", name: "game", value: game }), { checked: game === this.sheet.game });
    return make("label", {}, radio, make("span", {}, title.split(" ")[0]));
  }

  /** Show a game with its usual rules. @param {Sheet} sheet */
  #dress(sheet) {
    dressFor(sheet);
    for (const [name, value] of Object.entries(sheet.usual_rules)) {
      const field = fieldOf(this.#form, name);
      if (typeof value === "boolean") field.checked = value;
      else Object.assign(field, { value: "", placeholder: name === "stones_per_team" && !sheet.curls ? "usual" : `${value}` });
    }
    return sheet;
  }

  #keep() {
    const fields = Object.fromEntries([...RULE_NAMES, "hand"].map((name) => [name, valueOf(fieldOf(this.#form, name))]));
    const pair = [...byId("pairing").querySelectorAll("select")].map((select) => select.value);
    thisTab.set("menu", { game: this.sheet.game, fields, pair, open: this.#card.open, watching: typed("only-watch", HTMLInputElement).checked });
  }

  /** The game, unless it is the usual one, as an address gives it. @returns {Record<string, string>} */
  get game() {
    return this.sheet === Object.values(this.#sheets)[0] ? {} : { game: this.sheet.game };
  }

  /** The rules that have been changed. */
  get changes() {
    const values = RULE_NAMES.map((name) => /** @type {const} */ ([name, valueOf(fieldOf(this.#form, name))]));
    return Object.fromEntries(values.filter(([name, value]) => value !== "" && value !== Reflect.get(this.sheet.usual_rules, name)));
  }

  /** The person's hand, unless they throw exactly. @returns {Record<string, string>} */
  get hand() {
    const { value } = fieldOf(this.#form, "hand");
    return value === "exact" ? {} : { hand: value };
  }

  get mistake() {
    return mistakeIn(this.#form);
  }

  /** Sum the choices up on the card and in the help. */
  show() {
    const { changes, hand, mistake, sheet } = this;
    const rules = Object.keys(changes).length ? "changed" : "the usual game";
    byId("rules-note").textContent = mistake ? "not valid" : [rules, hand.hand && `${hand.hand} hand`].filter(Boolean).join(", ");
    byId("rules-fault").textContent = mistake?.text ?? "";
    if (!mistake) explainRules(sheet, Object.fromEntries(Object.entries(changes).map(([name, value]) => [name, Number(value)])));
  }

  /** Stop a game from starting under rules other than those typed. @param {Event} event */
  check(event) {
    const { mistake } = this;
    if (!mistake) return;
    event.preventDefault();
    this.#card.open = true;
    mistake.field.focus();
  }
}
