/** A game against an agent, or among people at one device. */

import { Coach } from "./coach.js";
import { TRY_AGAIN, trouble } from "./dialogs.js";
import { byId, messageOf, offer, prefersStill, sleep, toast, visible } from "./dom.js";
import { editPosition } from "./editor.js";
import { saveGame, thisTab } from "./files.js";
import { hideResult, showResult } from "./result.js";
import { Refusal, SLOW_SECONDS, request } from "./server.js";
import { noteThrow, realHand } from "./steadiness.js";
import { Table } from "./table.js";
import { TITLE, teamOf, turnText } from "./words.js";

/** @import { LocalGame, Shot, Step } from "./types.js" */

/** An agent's throw waits at least this long, so that the last one can be taken in. */
const AGENT_PAUSE_SECONDS = { moving: 0.5, still: 0.3 };

/**
 * Start a game, and put it in the address so that a reload comes back to it.
 * @param {(string | null)[]} seats Agents' ids, and null for people.
 * @param {object} rules
 * @param {string} hand The people's.
 * @returns {Promise<LocalGame>}
 */
export async function newGame(seats, rules, hand) {
  const started = await request("games", { seats, rules, hand });
  history.replaceState(null, "", `?game=${started.id}`);
  return started;
}

/** Say why a game cannot be opened or go on. @param {unknown} error */
export function giveUp(error) {
  const gone = error instanceof Refusal && error.code === "no_game";
  if (gone) thisTab.set("game", null);
  const mayPass = error instanceof Refusal && !gone && error.code !== "bad_request";
  trouble(messageOf(error), ...(mayPass ? [TRY_AGAIN] : []));
}

/** @param {LocalGame} started */
export async function playLocal(started) {
  const { seats, sheet, hand } = started;
  const agents = seats.map((seat) => seat.agent);
  const opponent = seats.find((seat) => seat.agent);
  const table = new Table(sheet);
  const coach = new Coach(table, "game", (shot) => table.aim.set(shot));
  const nameOf = (/** @type {number} */ seat) => (opponent ? table.names[teamOf(seat)] : seats[seat].name);
  let { id, game } = started;
  /** @type {Shot | null} */
  let thrown = null;
  table.names = opponent ? { coral: "You", mint: opponent.name } : TITLE;

  /** Take a game up as the server has it. @param {LocalGame} found */
  function takeUp(found) {
    ({ id, game } = found);
    table.rink.stop();
    table.showLog(found.log.map((made) => ({ ...made, who: nameOf(made.seat) })));
  }

  /** @returns {Promise<Step>} */
  async function nextThrow() {
    const { turn, seat } = game;
    thrown = null;
    if (seats[seat].agent) {
      table.show(game, `${seats[seat].name} is thinking`);
      await sleep(AGENT_PAUSE_SECONDS[prefersStill() ? "still" : "moving"]);
      await visible();
      const step = await request(`games/${id}/agent`, { turn }, SLOW_SECONDS);
      table.say(`${seats[seat].name} throws`, game.to_throw);
      return step;
    }
    table.show(game, opponent ? "Your turn" : turnText(seats[seat].name));
    coach.consider(game, realHand(sheet, hand));
    /** @type {Shot} */
    const shot = await new Promise((resolve) => table.aim.begin(game.to_throw, resolve));
    thrown = shot;
    noteThrow(sheet, table.aim.way, shot, coach.advised);
    coach.rest("The coach speaks again on your turn.");
    table.awaitThrow();
    return request(`games/${id}/throw`, { turn, shot });
  }

  /** Whether the server's throw at this turn was meant as a shot. @param {Shot} shot */
  async function wasPlayed(shot) {
    const made = (await request(`games/${id}/record`)).throws[game.turn];
    return Object.entries(shot).every(([name, value]) => (made.intended ?? made.shot)?.[name] === value);
  }

  async function advance() {
    try {
      const step = await nextThrow();
      await table.play(step, nameOf(game.seat));
      await visible();
      game = step.game;
    } catch (error) {
      // Another tab threw first, or an answer was lost on the way.
      if (!(error instanceof Refusal) || error.code !== "stale_turn") throw error;
      /** @type {LocalGame} */
      const found = await request(`games/${id}`);
      if (thrown && !(await wasPlayed(thrown))) {
        toast("This game had moved on in another tab, so that throw was not played.");
      }
      takeUp(found);
    }
  }

  /** @param {boolean} going */
  function showControls(going) {
    thisTab.set("game", going ? id : null);
    for (const part of ["pad", "keys", "ask-coach"]) byId(part).hidden = !going;
    offer("to-editor", () => editPosition(game.position), going);
    offer("save", async () => saveGame(await request(`games/${id}/record`)));
  }

  takeUp(started);
  for (;;) {
    showControls(true);
    while (!game.over) await advance();
    table.show(game, "");
    coach.consider(game);
    showControls(false);
    const record = await request(`games/${id}/record`);
    await new Promise((again) => {
      const played = { agents, hand, realHand: realHand(sheet, hand) };
      showResult(game, table.names, { mine: opponent ? "coral" : null, record, played, next: ["Play again", () => again(null)] });
    });
    takeUp(await newGame(agents, game.position.rules, hand));
    hideResult();
  }
}
