/** What players say without throwing: reactions, and a teammate's call. */

import { announce, byId, make, offer, toast } from "./dom.js";
import { placeText, teamOf } from "./words.js";

/** @import { Link } from "./link.js" */
/** @import { Table } from "./table.js" */
/** @import { Point } from "./types.js" */
/** @typedef {Point & {seat: number, turn: number}} Call */

const REACTIONS = ["Hi", "Nice", "Wow", "Oops", "GG"];
const BUBBLE_MILLISECONDS = 3000;
const LEAST_MILLISECONDS_APART = 200;

export class Signals {
  /** @type {Map<number, Call>} By the caller's seat. */
  #calls = new Map();
  #lastSent = -Infinity;
  #table;
  #link;

  /** @param {Table} table @param {Link} link */
  constructor(table, link) {
    this.#table = table;
    this.#link = link;
    for (const reaction of REACTIONS) {
      const button = make("button", { type: "button" }, reaction);
      button.onclick = (event) => {
        this.#send({ type: "react", reaction });
        if (event.detail) table.focus();
      };
      byId("reactions").append(button);
    }
  }

  /** @param {object} message */
  #send(message) {
    if (performance.now() - this.#lastSent < LEAST_MILLISECONDS_APART) return;
    this.#lastSent = performance.now();
    if (!this.#link.send(message)) toast("That was not sent, as there is no connection.");
  }

  /** Let the player mark a spot while a teammate throws. */
  startCalling() {
    const { spot } = this.#table;
    const pick = (/** @type {Point} */ _, /** @type {Point} */ at) => {
      byId("hint").textContent = "";
      this.#send({ type: "call", ...at });
    };
    spot.use({ pick });
    offer("call", () => {
      byId("hint").textContent = "Tap the spot to aim for";
      spot.steer(0, 0);
      this.#table.focus();
    });
  }

  stopCalling() {
    byId("call").hidden = true;
    this.#table.spot.use(null);
  }

  /** @param {Call} call @param {string | null} caller Null for one's own. */
  hear(call, caller) {
    this.#calls.set(call.seat, call);
    if (caller) announce(`${caller} calls ${placeText(this.#table.sheet, call)}.`);
  }

  /** Mark the calls of a turn on the sheet. @param {number} turn */
  mark(turn) {
    const calls = [...this.#calls.values()].filter((call) => call.turn === turn);
    this.#table.rink.set({ calls: calls.map(({ seat, x, y }) => ({ team: teamOf(seat), x, y })) });
  }

  /** @param {number} seat @param {string} name @param {string} reaction */
  showReaction(seat, name, reaction) {
    const id = `bubble-${seat}`;
    const bubble = make("p", { id, class: teamOf(seat) }, make("bdi", {}, name), ": ", make("b", {}, reaction));
    document.getElementById(id)?.remove();
    byId("bubbles").append(bubble);
    setTimeout(() => bubble.remove(), BUBBLE_MILLISECONDS);
    announce(`${name}: ${reaction}`);
  }
}
