/** Watching a saved game, or one that two agents are playing. */

import { Coach } from "./coach.js";
import { announce, byId, guarded, isTaken, offer, prefersStill, sleep, toast, typed, visible } from "./dom.js";
import { editPosition } from "./editor.js";
import { saveGame, thisTab } from "./files.js";
import { newGame } from "./local.js";
import { showReview } from "./review.js";
import { Refusal, SLOW_SECONDS, request } from "./server.js";
import { END_PAUSE_SECONDS, Table } from "./table.js";
import { TITLE, removalText, resultText, scoreText, teamOf, turnText } from "./words.js";

/** @import { Game, LocalGame, Sheet, Step, Team } from "./types.js" */
/** @typedef {{sheet: Sheet, names: Record<Team, string>, hands: string[], server_hands: (string | null)[], game: Game, steps: Step[], record: object}} Replay */
/** @typedef {{agents: (string | null)[], hand: string, realHand: string}} Played How a game on this page was set up, and how its people threw. */
/** @typedef {{record: object, review?: Team | "both", played?: Played}} KeptReplay */

const BETWEEN_THROWS_SECONDS = { moving: 0.45, still: 1.2 };

/** @type {import("./table.js").Keys} */
const KEYS = [[["Space"], "Play or pause"], [["←", "→"], "One throw back or on"]];

class Player {
  /** How many throws have been shown. */
  #at = 0;
  /** After an end's last throw its stones stay, until play goes on. */
  #cleared = false;
  #playing = false;
  #inThrow = false;
  /** Counts the times that playing was cut short, so that a wait knows when it is stale. */
  #run = 0;
  #slider = typed("slider", HTMLInputElement);
  #placeKey;
  /** @type {{at: number, cleared: boolean, playing: boolean} | null} Where an earlier visit left off. */
  #left;

  /** @param {Replay} replay Its steps may still grow. @param {string} name Under which the place in it is kept. */
  constructor(replay, name) {
    this.#placeKey = `place-in-${name}`;
    this.#left = thisTab.get(this.#placeKey);
    this.replay = replay;
    this.table = new Table(replay.sheet, KEYS);
    this.table.names = replay.hands.length > 2 ? TITLE : replay.names;
    this.table.speed = () => Number(this.#playing);
    this.coach = new Coach(this.table, "replay");
    // The coach speaks of stones at rest, so a throw that is paused goes back to its start.
    this.coach.onSwitch = () => {
      if (this.#inThrow && !this.#playing) this.seek(this.#at, true);
    };
    this.growing = false;
    byId("player").hidden = false;
    offer("play", () => this.toggle());
    offer("back", () => this.seek(this.#at - 1));
    offer("next", () => {
      if (this.coach.wanted && this.#house && !this.#game.over) this.seek(this.#at, true);
      else this.seek(this.#at + 1);
    });
    offer("to-editor", () => editPosition(this.#gameAt(this.#at - (this.#house ? 1 : 0)).position));
    this.#slider.oninput = () => this.seek(this.#slider.valueAsNumber);
    document.addEventListener("keydown", (event) => {
      const id = { " ": "play", ArrowLeft: "back", ArrowRight: "next" }[event.key];
      if (!id || isTaken(event)) return;
      event.preventDefault();
      byId(id).click();
    });
    this.#show();
  }

  /** @param {number} at */
  #gameAt(at) {
    return this.replay.steps[at - 1]?.game ?? this.replay.game;
  }

  get #game() {
    return this.#gameAt(this.#at);
  }

  /** Who throws after so many throws. A record has a team's players in one name. @param {number} at */
  #thrower(at) {
    const { names, hands } = this.replay;
    const { seat } = this.#gameAt(at);
    const players = names[teamOf(seat)].split(", ");
    return players.length === Math.ceil((hands.length - (seat % 2)) / 2) ? players[Math.floor(seat / 2)] : TITLE[teamOf(seat)];
  }

  /** The finished end that is on the sheet, if one is. */
  get #house() {
    return this.#cleared ? null : this.#game.house;
  }

  /** Pause after so many throws. @param {number} at @param {boolean} cleared Whether to show the next end, if one has just finished. */
  seek(at, cleared = false) {
    this.#run++;
    this.#playing = this.#inThrow = false;
    this.#at = Math.min(Math.max(at, 0), this.replay.steps.length);
    this.#cleared = cleared;
    const shown = this.replay.steps.slice(0, this.#at).map((step, i) => ({ ...step.throw, who: this.#thrower(i) }));
    this.table.rink.stop();
    const last = shown.at(-1);
    if (last) this.table.rink.showTracks(last);
    if (last?.rule_broken) toast(removalText(last));
    this.table.showLog(shown);
    this.#show();
  }

  /** Go back to where an earlier visit left off. @returns {boolean} Whether there was one. */
  resume() {
    if (this.#left) this.seek(this.#left.at, this.#left.cleared);
    if (this.#left?.playing) this.toggle();
    return this.#left !== null;
  }

  toggle() {
    if (!this.#playing && this.#at === this.replay.steps.length && !this.growing) this.seek(0);
    this.#playing = !this.#playing;
    if (this.#inThrow && !this.#playing && this.coach.wanted) return this.seek(this.#at, true);
    if (this.#inThrow) return this.refresh();
    this.#show();
    this.#run++;
    if (this.#playing) this.#play(this.#run);
  }

  /** Bring the controls up to date. */
  refresh() {
    const progress = `${this.#at} / ${this.replay.steps.length}`;
    this.#slider.max = `${this.replay.steps.length}`;
    this.#slider.value = `${this.#at}`;
    this.#slider.setAttribute("aria-valuetext", `${progress.replace("/", "of")} throws shown`);
    thisTab.set(this.#placeKey, { at: this.#at, cleared: this.#cleared, playing: this.#playing });
    byId("progress").textContent = progress;
    byId("play").textContent = this.#playing ? "Pause" : "Play";
  }

  /** @param {Team | "both"} team */
  review(team) {
    const { record, hands, server_hands } = this.replay;
    return showReview(record, server_hands.some(Boolean) ? [] : hands, team, (index) => {
      this.seek(index, true);
      if (!this.coach.wanted) this.coach.want(true);
      this.table.rink.set({ aim: this.replay.steps[index].throw.shot });
    });
  }

  #show() {
    const game = this.#game;
    const house = this.#house;
    const { table, coach } = this;
    table.rink.set({ aim: null });
    if (house && !game.over) table.showEnd(game, house);
    else table.show(game, turnText(this.#thrower(this.#at)));
    if (game.over) {
      table.banner(resultText(game, table.names), game.winner ?? "");
      announce(`${resultText(game, table.names)}. ${scoreText(game)}.`);
    } else if (this.#at === this.replay.steps.length && !this.growing) table.banner("Saved before the end");
    if (this.#playing) coach.rest("Pause, and the coach will speak.");
    else if (house && !game.over) coach.rest("This end is over. Step on to the next.");
    else coach.consider(game, this.replay.server_hands[this.#at] ?? this.replay.hands[game.seat]);
    this.refresh();
  }

  /** @param {number} run */
  async #play(run) {
    while (this.#playing) {
      await sleep(this.#house ? END_PAUSE_SECONDS : BETWEEN_THROWS_SECONDS[prefersStill() ? "still" : "moving"]);
      await visible();
      if (run !== this.#run) return;
      const step = this.replay.steps[this.#at];
      if (step) {
        this.#inThrow = this.#cleared = true;
        this.#show();
        if (!(await this.table.slide(step, this.#thrower(this.#at)))) return;
        this.#inThrow = this.#cleared = false;
        this.#at++;
      }
      this.#playing &&= this.growing || this.#at < this.replay.steps.length;
      this.#show();
    }
  }
}

/** @param {Player} player @param {Team | "both"} team */
function offerReview(player, team) {
  offer("review", () => {
    if (byId("costly").hidden) return player.review(team);
    byId("costly").hidden = true;
  });
}

/** @param {Player} player @param {(string | null)[]} agents @param {string} hand */
function offerAnother(player, agents, hand) {
  offer("watch-again", async () => {
    await newGame(agents, player.replay.game.position.rules, hand);
    location.reload();
  });
}

/** @param {KeptReplay} kept */
export async function watchRecord({ record, review, played }) {
  /** @type {Replay} */
  const replay = { ...(await request("records/replay", record, SLOW_SECONDS)), record };
  if (played) replay.hands = replay.hands.map((hand, seat) => (played.agents[seat] ? hand : played.realHand));
  const player = new Player(replay, "replay");
  const resumed = player.resume();
  offerReview(player, review ?? "both");
  if (played) offerAnother(player, played.agents, played.hand);
  if (!review) return resumed || player.toggle();
  offer("save", () => saveGame(record));
  if (!resumed) player.seek(Infinity);
  await guarded(() => player.review(review))();
}

/** Let two agents play, ahead of what is being shown. @param {LocalGame} started */
export async function watchAgents({ id, seats, hand }) {
  const fetchRecord = () => request(`games/${id}/record`);
  const fetchReplay = async () => request("records/replay", await fetchRecord(), SLOW_SECONDS);
  const player = new Player(await fetchReplay(), id);
  const { replay } = player;
  offer("save", async () => saveGame(await fetchRecord()));
  player.growing = true;
  if (!player.resume()) player.toggle();
  for (;;) {
    const last = replay.steps.at(-1)?.game ?? replay.game;
    if (last.over) break;
    await visible();
    try {
      replay.steps.push(await request(`games/${id}/agent`, { turn: last.turn }, SLOW_SECONDS));
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "stale_turn") throw error;
      replay.steps = (await fetchReplay()).steps;
    }
    player.refresh();
  }
  player.growing = false;
  replay.record = await fetchRecord();
  offerReview(player, "both");
  offerAnother(player, seats.map((seat) => seat.agent), hand);
}
