/** A room's finished games: the tally, and a list from which each can be saved. */

import { openDialog } from "./dialogs.js";
import { byId, make, offer } from "./dom.js";
import { saveGame } from "./files.js";
import { resultText, scoreText } from "./words.js";

/** @import { Room, Team } from "./types.js" */

/** How the games between the same players stand, once there are two. @param {Room} room @param {Record<Team, string>} names */
export function tallyText({ series: { coral, mint, draws } }, names) {
  const games = coral + mint + draws;
  if (games < 2) return "";
  const lead = coral === mint ? "Level at" : `${coral > mint ? names.coral : names.mint} leads`;
  const drawn = draws ? `, with ${draws} drawn` : "";
  return `${lead} ${Math.max(coral, mint)}–${Math.min(coral, mint)} after ${games} games${drawn}`;
}

export class Series {
  /** @type {Map<number, Room>} Each finished game's room, by the turn at which it finished. */
  #results = new Map();

  /** Add a room to the list, if its game is over. @param {Room} room */
  note(room) {
    if (room.record) this.#results.set(room.game.turn, room);
    offer("show-games", () => this.#open(), this.#results.size > (room.record ? 1 : 0));
  }

  #open() {
    const rows = [...this.#results.values()].map(({ game, record }) => {
      if (!record) return "";
      const save = make("button", { type: "button", "aria-label": `Save game: ${scoreText(game)}` }, "Save");
      save.onclick = () => saveGame(record);
      return make("li", {}, make("div", {}, make("bdi", {}, resultText(game, record.players)), make("small", {}, scoreText(game)), save));
    });
    byId("games-list").replaceChildren(...rows);
    openDialog("games");
  }
}
