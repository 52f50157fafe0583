/** What outlasts a room: its finished game, and a way on for a page that has lost its place. */

import { askForCode, hostAddress, roomAddress } from "./codes.js";
import { TRY_AGAIN, trouble } from "./dialogs.js";
import { saveGame, thisBrowser, thisTab } from "./files.js";
import { forgetSeat } from "./seats.js";

/** @import { Choice } from "./dialogs.js" */
/** @import { Room } from "./types.js" */
/** @typedef {{room: Room, seat: number | null}} Visit */

/** Remember how a room stands, for when it can no longer be asked. @param {Visit} visit */
export function remember(visit) {
  const { code, record } = visit.room;
  thisTab.set("visit", visit);
  if (record) thisBrowser.set("last-game", { code, record });
}

/** Saving the last online game that this browser saw finish. @param {string} [code] Only if it was in this room. @returns {Choice[]} */
export function lastGame(code) {
  const last = thisBrowser.get("last-game");
  return last && (!code || last.code === code) ? [["Save last game", () => saveGame(last.record)]] : [];
}

/** Enter a room as a newcomer. @param {string} code */
export function joinAfresh(code) {
  forgetSeat(code);
  location.replace(roomAddress(code));
}

/**
 * Explain an error that ended the link to a room.
 * @param {{code: string, message: string, reason?: string, result?: Room, last_game?: Room, seat?: number | null}} error
 * @param {string} code
 * @param {boolean} watch
 * @returns {(Visit & {note: string, next: Choice}) | void} A finished game to show, in place of a dialog.
 */
export function explainEnding(error, code, watch) {
  /** @type {Visit | null} */
  const last = thisTab.get("visit")?.room.code === code ? thisTab.get("visit") : null;
  const lostSeat = error.code === "seat_lost";
  if (error.code === "replaced") return trouble(error.message, ["Play here", TRY_AGAIN[1]], ...lastGame(code));
  if (!lostSeat && !["no_room", "room_closed"].includes(error.code)) return trouble(error.message, TRY_AGAIN);
  const unknown = error.code === "no_room" && !error.reason;
  if (unknown && !last) return askForCode(error.message, code, watch);

  const note = unknown ? `Room ${code} has gone: it closed, or the server restarted.` : (error.reason ?? error.message);
  const rules = last?.room.game.position.rules;
  const newRoom = hostAddress((last?.room.seats.length ?? 2) / 2, last?.seat === null, rules?.game ? rules : {});
  /** @type {Choice} */
  const next = lostSeat ? ["Join again", () => joinAfresh(code)] : ["New room", () => location.replace(newRoom)];
  const result = error.result ?? (last?.room.phase === "over" ? null : error.last_game);
  const final = result ? { room: result, seat: error.seat ?? null } : last;
  if (final?.room.phase === "over") return { ...final, note, next };
  /** @type {Choice} */
  const look = ["Watch", () => location.replace(roomAddress(code, true))];
  if (lostSeat) trouble(`${note} The room has gone on without you.`, next, look, ...lastGame(code));
  else trouble(note, next, ...lastGame(code));
}
