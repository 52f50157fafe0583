/** A game's review: the throws that cost most. */

import { caveat } from "./coach.js";
import { announce, byId, make, stoneIcon } from "./dom.js";
import { SLOW_SECONDS, request } from "./server.js";
import { TITLE, chanceText } from "./words.js";

/** @import { Fault, Forecaster, Team } from "./types.js" */

const FAULTS_SHOWN = 3;

/** The two chances are those that the coach shows before the throw and after it. @param {Fault} fault */
function costText({ cost, for_points, before, after }) {
  return for_points ? `−${cost.toFixed(1)}\u00a0pt` : `${chanceText(before)}\u00a0→\u00a0${chanceText(after)}`;
}

/** @param {Fault} fault @param {(index: number) => void} onPick */
function faultButton(fault, onPick) {
  const whose = make("span", { class: "unseen" }, `${TITLE[fault.team]}: `);
  const label = make("span", {}, fault.label.replace(/ (?=\d)/g, "\u00a0"));
  const better = make("small", {}, `Better: ${fault.better}`);
  const button = make("button", { type: "button" }, stoneIcon(fault.team), whose, label, make("b", {}, costText(fault)), better);
  button.onclick = (event) => {
    onPick(fault.index);
    if (event.detail) byId("sheet").focus({ preventScroll: true });
  };
  return button;
}

/**
 * @param {object} record
 * @param {string[]} hands By seat, or none for the record's own.
 * @param {Team | "both"} team
 * @param {(index: number) => void} onPick
 */
export async function showReview(record, hands, team, onPick) {
  const [panel, list, note] = ["costly", "costly-list", "costly-note"].map(byId);
  panel.hidden = false;
  note.textContent = "Thinking…";
  const query = new URLSearchParams(hands.map((hand) => ["hand", hand]));
  /** @type {Forecaster & {throws: Fault[]}} */
  const review = await request(`records/review?${query}`, record, SLOW_SECONDS).catch((error) => {
    panel.hidden = true;
    throw error;
  });
  const faults = review.throws.filter((fault) => team === "both" || fault.team === team).slice(0, FAULTS_SHOWN);
  const buttons = faults.map((fault) => faultButton(fault, onPick));
  list.replaceChildren(...buttons);
  const units = [
    faults.some((fault) => !fault.for_points) && `The thrower's chance before the throw and after it, with a level game as half a win. ${caveat(review)}`,
    faults.some((fault) => fault.for_points) && "Where the game was all but lost already, the cost is in that end's points (pt).",
  ];
  note.textContent = units.filter(Boolean).join(" ") || "The coach finds no costly throw.";
  announce(buttons.map((button) => button.textContent).join(". ") || note.textContent);
}
