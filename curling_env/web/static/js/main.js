/** The page's address says which screen it is. */

import { BLANK_CODE, askForCode, codeIn } from "./codes.js";
import { setUpDialogs } from "./dialogs.js";
import { runEditor } from "./editor.js";
import { thisTab } from "./files.js";
import { giveUp, newGame, playLocal } from "./local.js";
import { showMenu } from "./menu.js";
import { playOnline } from "./online.js";
import { rulesIn } from "./rules.js";
import { keepWatch, request, untilReady } from "./server.js";
import { watchAgents, watchRecord } from "./watch.js";

/** The seats of the new game that an address asks for, if it does. @param {URLSearchParams} query */
function seatsIn(query) {
  const [opponent, players, watch] = ["opponent", "players", "watch"].map((name) => query.get(name));
  if (opponent !== null) return [null, opponent];
  if (players !== null) {
    if (!/^[2-6]$/.test(players.trim())) throw new Error("One device is shared by two to six players.");
    return Array(Number(players)).fill(null);
  }
  if (watch !== null && watch.split(",").length !== 2) {
    throw new Error("Watching takes two agents, as in ?watch=hard,normal.");
  }
  return watch?.split(",");
}

/** @param {URLSearchParams} query */
async function open(query) {
  const [code, size, id] = ["room", "host", "game"].map((name) => query.get(name));
  const watch = query.has("watch");
  const hand = query.get("hand") ?? "exact";
  if (code !== null || size !== null) await untilReady();
  if (code !== null) return codeIn(code) ? playOnline({ code: codeIn(code), watch, hand }) : askForCode(BLANK_CODE, "", watch);
  if (size !== null) {
    if (!/^[1-3]?$/.test(size.trim())) throw new Error("A room has one, two or three players a team.");
    if (id) await untilReady(id);
    return playOnline({ size: Number(size) || 1, rules: rulesIn(query), watch, hand });
  }
  keepWatch();
  if (query.has("editor")) return runEditor(id);
  if (query.has("replay") && thisTab.get("replay")) return watchRecord(thisTab.get("replay"));
  const seats = seatsIn(query);
  // By itself, `game` names either a kind of game for the menu, or one that is being played.
  const { sheets } = seats ? { sheets: {} } : await request("setup");
  if (!seats && (!id || Object.hasOwn(sheets, id))) return showMenu(sheets, id);
  /** @type {import("./types.js").LocalGame} */
  const started = await (seats ? newGame(seats, rulesIn(query), hand) : request(`games/${encodeURIComponent(`${id}`)}`));
  return started.seats.every((seat) => seat.agent) ? watchAgents(started) : playLocal(started);
}

setUpDialogs();
// A page brought back from the browser's history would show a game as it no longer is.
addEventListener("pageshow", (event) => event.persisted && location.reload());
open(new URLSearchParams(location.search)).catch(giveUp);
