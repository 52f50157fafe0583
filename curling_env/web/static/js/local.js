/** A game against an agent, or among people at one device. */

import { Coach } from "./coach.js";
import { byId, messageOf, offer, prefersStill, sleep, trouble, visible } from "./dom.js";
import { editPosition } from "./editor.js";
import { Refusal, request } from "./server.js";
import { Table } from "./table.js";
import { TITLE } from "./words.js";

/** @import { Game, LocalGame, Shot, Step } from "./types.js" */

/** An agent's throw waits at least this long, so that the last one can be taken in. */
const AGENT_PAUSE_SECONDS = { moving: 0.5, still: 0.3 };

/**
 * Start a game, and put it in the address so that a reload comes back to it.
 * @param {(string | null)[]} seats Agents' ids, and null for people.
 * @param {object} rules
 * @returns {Promise<LocalGame>}
 */
export async function newGame(seats, rules) {
  const started = await request("games", { seats, rules });
  history.replaceState(null, "", `?game=${started.id}`);
  return started;
}

/** @param {LocalGame} started */
export async function playLocal(started) {
  const { seats } = started;
  const opponent = seats.find((seat) => seat.agent);
  const table = new Table(started.sheet);
  const coach = new Coach(table, (shot) => table.aim.set(shot));
  let { id, game } = started;
  table.names = opponent ? { coral: "You", mint: opponent.name } : TITLE;
  offer("to-editor", () => editPosition(game.position));

  /** @returns {Promise<Step>} */
  async function nextThrow() {
    const { turn, seat } = game;
    if (seats[seat].agent) {
      table.show(game, `${seats[seat].name} is thinking`);
      await sleep(AGENT_PAUSE_SECONDS[prefersStill() ? "still" : "moving"]);
      await visible();
      const step = await request(`games/${id}/agent`, { turn });
      table.say(`${seats[seat].name} throws`, game.to_throw);
      return step;
    }
    table.show(game, opponent ? "Your throw" : `${seats[seat].name} to throw`);
    coach.consider(game);
    /** @type {Shot} */
    const shot = await new Promise((resolve) => table.aim.begin(game.to_throw, resolve));
    coach.consider(null);
    return request(`games/${id}/throw`, { turn, ...shot });
  }

  /** @returns {Promise<Game>} */
  async function advance() {
    try {
      const step = await nextThrow();
      await visible();
      await table.play(step, opponent ? table.names[game.to_throw] : seats[game.seat].name);
      await visible();
      return step.game;
    } catch (error) {
      // Another tab threw first, or an answer was lost on the way.
      if (!(error instanceof Refusal) || error.code !== "stale_turn") throw error;
      return (await request(`games/${id}`)).game;
    }
  }

  try {
    for (;;) {
      while (!game.over) game = await advance();
      table.show(game, "");
      coach.consider(game);
      byId("ask-coach").hidden = byId("to-editor").hidden = true;
      const record = await request(`games/${id}/record`);
      await new Promise((again) => {
        table.finish(game, { mine: opponent ? "coral" : null, record, again: () => again(null) });
      });
      ({ id, game } = await newGame(seats.map((seat) => seat.agent), game.position.rules));
      byId("ask-coach").hidden = byId("to-editor").hidden = false;
      byId("result").hidden = true;
      byId("log").replaceChildren();
      table.focus();
    }
  } catch (error) {
    trouble(messageOf(error), !(error instanceof Refusal && error.code === "no_game"));
  }
}
