/** Watching a saved game, or one that two agents are playing. */

import { Coach, showReview } from "./coach.js";
import { announce, byId, guarded, isTaken, messageOf, offer, prefersStill, sleep, trouble, typed, visible } from "./dom.js";
import { editPosition } from "./editor.js";
import { download } from "./files.js";
import { newGame } from "./local.js";
import { Refusal, request } from "./server.js";
import { Table } from "./table.js";
import { scoreText } from "./words.js";

/** @import { Game, LocalGame, Seat, Sheet, Step, Team } from "./types.js" */
/** @typedef {{sheet: Sheet, seats: Seat[], game: Game, steps: Step[], record: object}} Replay */

const BETWEEN_THROWS_SECONDS = { moving: 0.45, still: 1.2 };

/** @type {[string[], string][]} */
const KEYS = [[["Space"], "Play or pause"], [["←", "→"], "One throw back or on"]];

class Player {
  /** How many throws have been shown. */
  #at = 0;
  #playing = false;
  #inThrow = false;
  /** Counts the times that playing was cut short, so that a wait knows when it is stale. */
  #run = 0;
  #slider = typed("slider", HTMLInputElement);

  /** @param {Replay} replay Its steps may still grow. */
  constructor(replay) {
    this.replay = replay;
    this.table = new Table(replay.sheet, KEYS);
    this.table.names = { coral: replay.seats[0].name, mint: replay.seats[1].name };
    this.table.speed = () => Number(this.#playing);
    this.coach = new Coach(this.table);
    this.growing = false;
    byId("player").hidden = false;
    offer("play", () => this.toggle());
    offer("back", () => this.seek(this.#at - 1));
    offer("next", () => this.seek(this.#at + 1));
    offer("to-editor", () => editPosition((this.#game.over ? this.#gameAt(this.#at - 1) : this.#game).position));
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

  /** Pause at the position after so many throws. @param {number} at */
  seek(at) {
    this.#run++;
    this.#playing = this.#inThrow = false;
    this.#at = Math.min(Math.max(at, 0), this.replay.steps.length);
    const last = this.replay.steps[this.#at - 1]?.throw;
    this.table.rink.stop();
    this.table.rink.set({ paths: last?.paths ?? [] });
    if (last) this.table.lay(last.stones, last.scoring);
    byId("log").replaceChildren();
    this.#show();
  }

  toggle() {
    if (!this.#playing && this.#at === this.replay.steps.length && !this.growing) this.seek(0);
    this.#playing = !this.#playing;
    this.refresh();
    if (this.#inThrow) return;
    this.coach.consider(this.#playing ? null : this.#game);
    this.#run++;
    if (this.#playing) this.#play(this.#run);
  }

  /** Bring the controls up to date. */
  refresh() {
    const progress = `${this.#at} / ${this.replay.steps.length}`;
    this.#slider.max = `${this.replay.steps.length}`;
    this.#slider.value = `${this.#at}`;
    this.#slider.setAttribute("aria-valuetext", `After throw ${progress.replace("/", "of")}`);
    byId("progress").textContent = progress;
    byId("play").textContent = this.#playing ? "Pause" : "Play";
  }

  /** @param {Team | "both"} team */
  review(team) {
    return showReview(this.replay.record, team, (index) => {
      this.seek(index);
      this.coach.want(true);
      this.table.rink.set({ aim: this.replay.steps[index].throw.shot });
    });
  }

  #show() {
    const [game, { names }] = [this.#game, this.table];
    this.table.rink.set({ aim: null });
    this.table.show(game, `${names[game.to_throw]} to throw`);
    if (game.over) {
      const result = game.winner ? `${names[game.winner]} wins` : "A draw";
      this.table.banner(result, game.winner ?? "");
      announce(`${result}. ${scoreText(game)}.`);
    }
    this.coach.consider(this.#playing ? null : game);
    this.refresh();
  }

  /** @param {number} run */
  async #play(run) {
    while (this.#playing) {
      await sleep(BETWEEN_THROWS_SECONDS[prefersStill() ? "still" : "moving"]);
      await visible();
      if (run !== this.#run) return;
      const step = this.replay.steps[this.#at];
      if (step) {
        this.#inThrow = true;
        if (!(await this.table.play(step, this.table.names[step.throw.team]))) return;
        this.#inThrow = false;
        this.#at++;
      }
      this.#playing &&= this.growing || this.#at < this.replay.steps.length;
      this.#show();
    }
  }
}

/** Let a whole game be saved and reviewed. @param {Player} player */
function offerRecord(player) {
  offer("save-watched", () => download("curling-game", player.replay.record));
  offer("review-watched", () => {
    if (byId("costly").hidden) return player.review("both");
    byId("costly").hidden = true;
  });
}

/** @param {{record: object, review?: Team | "both"}} kept */
export async function watchRecord({ record, review }) {
  const player = new Player({ ...(await request("records/replay", record)), record });
  offerRecord(player);
  // An opened file comes without its `about`, so a saved copy would be the poorer.
  byId("save-watched").hidden = !review;
  if (!review) return player.toggle();
  player.seek(Infinity);
  await guarded(() => player.review(review))();
}

/** Let two agents play, ahead of what is being shown. @param {LocalGame} started */
export async function watchAgents({ id, seats, game }) {
  const fetchRecord = () => request(`games/${id}/record`);
  const fetchReplay = async () => request("records/replay", await fetchRecord());
  const player = new Player(await fetchReplay());
  const { replay } = player;
  player.growing = true;
  player.toggle();
  try {
    for (let last; !(last = replay.steps.at(-1)?.game ?? replay.game).over; player.refresh()) {
      await visible();
      try {
        replay.steps.push(await request(`games/${id}/agent`, { turn: last.turn }));
      } catch (error) {
        if (!(error instanceof Refusal) || error.code !== "stale_turn") throw error;
        replay.steps = (await fetchReplay()).steps;
      }
    }
    replay.record = await fetchRecord();
    offerRecord(player);
    offer("watch-again", async () => {
      await newGame(seats.map((seat) => seat.agent), game.position.rules);
      location.reload();
    });
  } catch (error) {
    trouble(messageOf(error), true);
  }
  player.growing = false;
}
