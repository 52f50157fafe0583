/** The seats that this browser holds. A tab can be suspended or killed without a word, so each is noted at once. */

import { thisBrowser, thisTab } from "./files.js";
import { request } from "./server.js";

/** @typedef {{code: string, token: string, watch: boolean}} KeptSeat */
/** @typedef {KeptSeat & {page: number}} BrowserSeat With the page that took it last. */

const MOST_KEPT = 12;
const THIS_PAGE = Math.random();

/** The newest first. @returns {BrowserSeat[]} */
const browserSeats = () => thisBrowser.get("seats") ?? [];

/** @param {string | null | undefined} token */
const seatsBut = (token) => browserSeats().filter((seat) => seat.token !== token);

/** @param {KeptSeat} seat */
export function keepSeat(seat) {
  forgetSeat(seat.code);
  thisTab.set("seat", seat);
  thisBrowser.set("seats", [{ ...seat, page: THIS_PAGE }, ...seatsBut(seat.token)].slice(0, MOST_KEPT));
}

/** Forget this tab's seat in a room. @param {string} code */
export function forgetSeat(code) {
  const seat = thisTab.get("seat");
  if (seat?.code !== code) return;
  thisTab.set("seat", null);
  thisBrowser.set("seats", seatsBut(seat.token));
}

/** Whether another page has taken a seat since this one did. @param {string} token */
export const hasMoved = (token) => browserSeats().some((seat) => seat.token === token && seat.page !== THIS_PAGE);

/** Whether this browser has several seats in a room, as when one person tries it in two tabs. @param {string} code */
export const hasSeveralSeats = (code) => browserSeats().filter((seat) => seat.code === code && !seat.watch).length > 1;

/** @param {KeptSeat} seat @returns {Promise<{held: boolean, connected: boolean, full: boolean}>} */
const askAbout = ({ code, token }) => request("rooms/seat", { code, token });

/**
 * The seat to ask for on opening a room's link. Another tab's is left to it while that tab is connected and there is room for both.
 * @param {string} code
 * @returns {Promise<KeptSeat | null>}
 */
export async function seatFor(code) {
  if (thisTab.get("seat")?.code === code) return thisTab.get("seat");
  const seats = browserSeats().filter((seat) => seat.code === code);
  const answers = await Promise.all(seats.map(askAbout));
  const found =
    seats.find((_, index) => answers[index].held && !answers[index].connected) ??
    seats.find((seat, index) => answers[index].held && answers[index].full && !seat.watch) ??
    seats.find((_, index) => !answers[index].held);
  if (!found) return null;
  const seat = { code, token: found.token, watch: found.watch };
  thisTab.set("seat", seat);
  return seat;
}

/** The room in which this tab or browser last had a seat, if it still does. @returns {Promise<string | null>} */
export async function roomToRejoin() {
  const seat = thisTab.get("seat") ?? browserSeats()[0];
  return seat && (await askAbout(seat)).held ? seat.code : null;
}
