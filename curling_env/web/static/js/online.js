/** A place in an online room. The server decides everything, and this shows what it says. */

import { Backlog } from "./backlog.js";
import { announce, byId, guarded, offer, sleep, toast } from "./dom.js";
import { explainEnding, joinAfresh, remember } from "./endings.js";
import { saveGame } from "./files.js";
import { Leaving } from "./leaving.js";
import { Link } from "./link.js";
import { Lobby } from "./lobby.js";
import { Players, namesOf } from "./players.js";
import { hideResult, showResult } from "./result.js";
import { hasSeveralSeats, seatFor } from "./seats.js";
import { Series, tallyText } from "./series.js";
import { request } from "./server.js";
import { Signals } from "./signals.js";
import { Table } from "./table.js";
import { TITLE, listText, resultText, scoreText, seatLabel, teamOf, turnText } from "./words.js";

/** @import { Choice } from "./dialogs.js" */
/** @import { Wish } from "./link.js" */
/** @import { Call } from "./signals.js" */
/** @import { Logged, Offer, Room, Sheet, Shot } from "./types.js" */

const WARNING_SECONDS = 5;
/** For how long a watcher sees a result before the next game. */
const RESULT_SECONDS = 5;

/** @type {Record<string, string | undefined>} */
const NEWS = { joined: "joined", dropped: "is away", returned: "is back", left: "left" };
/** @type {Record<string, string>} */
const SKIPS = { clock: "ran out of time", left: "has left", failed: "failed to choose a shot" };

const isBeforeGame = (/** @type {Room} */ { phase }) => phase === "lobby" || phase === "countdown";

class Online {
  /** @type {Room | null} The newest state, which the sheet may not have caught up with. */
  room = null;
  /** @type {number | null} Null for a watcher, or a host who does not play. */
  seat = null;
  /** The turn for which the controls are set up, so that news does not reset the aim. */
  #turn = -1;
  #deadline = Infinity;
  #ready = 0;
  #ticking = 0;
  #backlog = new Backlog((message, isCurrent) => this.#showNext(message, isCurrent));
  #series = new Series();
  /** The turn at which the game finished whose result was last held on the screen. */
  #held = -1;
  /** @type {{type: "throw", turn: number, shot: Shot} | null} A throw that the server has not yet confirmed. */
  #unconfirmed = null;
  /** @type {Logged[] | null} The game so far, as a welcome gave it. */
  #missed = null;
  #elsewhere = false;
  /** @type {{note: string, next: Choice} | null} Once the link has ended, with a result to show. */
  #ending = null;
  #sheets;

  /** @param {{sheets: Record<string, Sheet>, share_url: string | null}} setup @param {Offer[]} offers @param {Wish} wish */
  constructor(setup, offers, wish) {
    this.wish = wish;
    this.#sheets = setup.sheets;
    this.table = new Table(this.#sheetFor("rules" in wish ? wish.rules : {}));
    this.table.speed = () => this.#backlog.speed(this.seat === null ? "watcher" : "player");
    this.link = new Link(wish, (message) => this.#receive(message));
    this.lobby = new Lobby(this.link, offers, setup.share_url);
    this.players = new Players(this.link, () => this.#sayIfAway());
    this.signals = new Signals(this.table, this.link);
    this.leaving = new Leaving(this.link);
    document.addEventListener("visibilitychange", () => this.#sayIfAway());
  }

  /** @param {{game?: string}} rules */
  #sheetFor({ game }) {
    return this.#sheets[game ?? ""] ?? Object.values(this.#sheets)[0];
  }

  /** Hold a game's start for a player who is in another tab, or typing a name. */
  #sayIfAway() {
    const { room } = this;
    if (!room || this.seat === null) return;
    const unseen = document.hidden && !hasSeveralSeats(room.code);
    const typing = this.players.isTyping && room.phase === "countdown";
    const away = room.phase !== "playing" && (unseen || typing);
    if (away !== this.#elsewhere && this.link.send({ type: "away", away })) this.#elsewhere = away;
  }

  /** @param {number} seat */
  #name(seat, room = this.room) {
    return room?.seats[seat]?.name ?? seatLabel(seat);
  }

  /** @param {any} message */
  #receive(message) {
    const { type, seat } = message;
    if (type === "room" && NEWS[message.event] && seat !== this.seat) {
      announce(`${message.room.seats[seat]?.name ?? this.#name(seat)} ${NEWS[message.event]}.`);
    }
    if (message.room) this.#take(message.room);
    if (type === "welcome") this.#welcome(message);
    else if (type === "reaction") this.signals.showReaction(seat, this.#name(seat), message.reaction);
    else if (type === "call") this.#hear(message);
    else if (type === "record") saveGame(message.record);
    // A throw that came too late has been explained already, in a player's words.
    else if (type === "error" && message.code !== "stale_turn") toast(message.message);
    else if (type === "ended") this.#hearEnd(message);
    else if (type === "room") this.#backlog.add(message);
    else if (type === "throw") this.#backlog.add({ ...message, late: this.#confirm({ ...message.throw, turn: message.turn }) });
  }

  /** Start again from what the server says, whatever was being shown. @param {any} welcome */
  #welcome({ seat, log, calls, lost, results, rules }) {
    // Whoever joins learns only now what the room plays, and may later be its host.
    if (this.#sheetFor(rules).game !== this.table.sheet.game) guarded(async () => this.lobby.offer(await request("agents", { rules })))();
    this.seat = seat;
    this.#missed = log;
    this.#backlog.clear();
    for (const result of results) this.#series.note(result);
    for (const made of log) this.#confirm(made);
    for (const call of calls) this.#hear(call);
    if (this.#unconfirmed) this.link.send(this.#unconfirmed);
    this.#elsewhere = false;
    if (this.room && seat !== null) this.players.sendName();
    if (!lost) return;
    const game = lost.result?.game;
    if (game) remember({ room: lost.result, seat: lost.seat });
    toast(game ? `${lost.reason} ${resultText(game, TITLE)}: ${scoreText(game)}.` : lost.reason);
  }

  /** Settle the throw that was waiting, if this is its turn. @param {Logged} made @returns {boolean} Whether it came too late. */
  #confirm({ turn, shot }) {
    if (turn !== this.#unconfirmed?.turn) return false;
    this.#unconfirmed = null;
    if (!shot) toast("Your throw did not reach the server in time, so the stone is skipped.");
    return !shot;
  }

  /** @param {Call} call */
  #hear(call) {
    this.signals.hear(call, call.seat === this.seat ? null : this.#name(call.seat));
    this.signals.mark(this.#turn);
  }

  /** @param {Room} room */
  #take(room) {
    const now = performance.now() / 1000;
    this.room = room;
    this.table.useSheet(this.#sheetFor(room.game.position.rules));
    this.#ready = now + room.ready_in;
    this.#deadline = now + (room.seconds ?? Infinity);
    if (room.phase !== "playing") this.#unconfirmed = null;
    if (this.#missed) {
      this.table.rink.stop();
      this.table.showLog(this.#missed.map((made) => ({ ...made, who: this.#name(made.seat) })));
      this.#missed = null;
    }
    remember({ room, seat: this.seat });
    this.#sayIfAway();
    this.players.show(room, this.seat);
    const role = this.seat === null ? "host" : "player";
    this.leaving.guard(room.phase === "playing" && this.link.hasPlace ? role : null);
  }

  /** A room that closes is first shown to its finish. @param {any} error */
  #hearEnd(error) {
    if (error.code !== "room_closed") this.#backlog.clear();
    this.#backlog.add(error);
  }

  /** @param {any} error */
  #end(error) {
    this.#stopControls();
    this.leaving.guard(null);
    const final = explainEnding(error, this.room?.code ?? ("code" in this.wish ? this.wish.code : ""), this.wish.watch);
    if (!final) return;
    this.seat = final.seat;
    this.#ending = final;
    this.table.rink.stop();
    this.#take(final.room);
    this.#show(final.room);
  }

  /** @param {any} message @param {() => boolean} isCurrent False once a welcome has started afresh. */
  async #showNext(message, isCurrent) {
    if (message.type === "ended") return this.#end(message);
    if (message.event === "abandoned") toast("Both teams lost their connections, so nobody won that game.");
    if (message.type === "throw") await this.#playThrow(message);
    if (!isCurrent()) return;
    const { room } = message;
    if (this.#backlog.hasMore && room.phase === "playing" && this.seat !== null) return this.table.show(room.game, this.#turnText(room));
    this.#show(room);
    if (room.phase !== "over" || this.seat !== null || this.#held === room.game.turn) return;
    this.#held = room.game.turn;
    await sleep(RESULT_SECONDS / this.table.speed());
  }

  /** @param {any} made */
  async #playThrow(made) {
    const name = this.#name(made.seat, made.room);
    const { game } = made.room;
    this.#stopControls();
    if (made.skipped && !made.late) toast(`${name} ${SKIPS[made.skipped]}, so the stone is skipped.`);
    if (game.position.end === 1 && game.position.thrown === 1) this.table.showLog([]);
    await this.table.play({ throw: made.throw, game }, name);
  }

  #stopControls() {
    clearInterval(this.#ticking);
    byId("clock").hidden = true;
    this.#turn = -1;
    this.table.aim.end();
    this.signals.stopCalling();
  }

  /** @param {Room} room */
  #turnText(room) {
    const { phase, game, seats, seconds } = room;
    const open = seats.filter((seat) => !seat).length;
    if (phase === "lobby" && open) return `Waiting for ${open} more`;
    if (phase === "lobby") return "Waiting for the others to play again";
    if (phase === "countdown") return seconds === null ? `Waiting for ${listText(namesOf(room, "away"))}` : "Get ready";
    return game.seat === this.seat ? "Your turn" : turnText(this.#name(game.seat, room));
  }

  /** @param {Room} room */
  #teamNames({ seats, record }) {
    const named = (/** @type {number} */ seat) => {
      const team = teamOf(seat);
      // A newcomer may by now hold the seat of someone who played.
      const name = seats.length > 2 ? TITLE[team] : (record?.players[team] ?? seats[seat]?.name ?? seatLabel(seat));
      return !record && this.seat !== null && team === teamOf(this.seat) ? `${name} (you)` : name;
    };
    return { coral: named(0), mint: named(1) };
  }

  /** @param {Room} room */
  #show(room) {
    const { table } = this;
    const { phase, game } = room;
    const inLobby = isBeforeGame(room);
    const starts = !byId("lobby").hidden && !inLobby;
    table.names = this.#teamNames(room);
    table.show(game, this.#turnText(room));
    if (inLobby) {
      byId("count").textContent = "";
      table.showLog([]);
      this.lobby.show(room, this.seat, this.link.hasPlace && room.host === this.seat);
    }
    byId("lobby").hidden = !inLobby;
    if (starts) table.focus();
    if (phase !== "playing") this.#stopControls();
    else if (game.turn !== this.#turn) this.#openTurn(room);
    if (phase === "over") this.#showResult(room);
    else hideResult();
    this.#series.note(room);
    byId("tally").textContent = tallyText(room, table.names);
    this.#showButtons(room);
    this.signals.mark(this.#turn);
    clearInterval(this.#ticking);
    if (room.seconds === null) return;
    this.#ticking = setInterval(() => this.#showClock(room), 200);
    this.#showClock(room);
  }

  /** @param {Room} room */
  #showButtons(room) {
    const playing = room.phase === "playing";
    const vacant = room.seats.some((seat) => !seat || seat.status === "left");
    byId("reactions").hidden = this.seat === null || this.#ending !== null;
    byId("watching").hidden = this.seat !== null || this.#ending !== null;
    if (this.#ending) byId("show-players").hidden = true;
    byId("pad").hidden = byId("keys").hidden = this.seat === null || !playing;
    offer("take-seat", () => joinAfresh(room.code), vacant && !playing && !this.link.hasPlace && !this.#ending);
    if (room.phase !== "over") offer("save", () => this.#ask({ type: "save" }), playing);
  }

  /** @param {object} message */
  #ask(message) {
    if (!this.link.send(message)) toast("That needs the server, and there is no connection just now.");
  }

  /** @param {Room} room */
  #openTurn({ game: { seat, turn, to_throw: team } }) {
    this.#stopControls();
    this.#turn = turn;
    const onThrow = (/** @type {Shot} */ shot) => {
      this.#unconfirmed = { type: "throw", turn, shot };
      this.link.send(this.#unconfirmed);
      this.table.awaitThrow();
    };
    if (seat === this.seat) this.table.aim.begin(team, onThrow);
    else if (this.seat !== null && team === teamOf(this.seat)) this.signals.startCalling();
  }

  /** @param {Room} room */
  #showClock(room) {
    const counting = room.phase === "countdown";
    const now = Math.max(performance.now() / 1000, counting ? 0 : this.#ready);
    const seconds = Math.max(0, Math.ceil(this.#deadline - now - 0.01));
    if (counting) return this.table.say(`Starting in ${Math.max(1, seconds)}`, room.game.to_throw);
    const clock = byId("clock");
    const short = seconds <= WARNING_SECONDS;
    if (short && !clock.className && this.table.aim.active) announce(`${seconds} seconds left.`);
    Object.assign(clock, { hidden: false, textContent: `${seconds} s`, className: short ? "short" : "" });
  }

  /** @param {Room} room */
  #showResult({ game, seats, host, record }) {
    const staying = seats.filter((seat) => seat && !seat.agent && seat.status !== "left");
    const asked = staying.filter((seat) => seat?.rematch).length;
    const decides = this.seat === null ? this.link.hasPlace && host === null && !staying.length : !seats[this.seat]?.rematch;
    /** @type {Choice | null} */
    const rematch = decides ? ["Play again", () => this.#ask({ type: "rematch" })] : null;
    showResult(game, this.table.names, {
      mine: this.seat === null ? null : teamOf(this.seat),
      record: record ?? {},
      next: this.#ending?.next ?? rematch,
      note: this.#ending?.note ?? (asked ? `${asked} of ${staying.length} ready for a rematch` : ""),
      seated: true,
    });
  }
}

/** @param {Wish} wish */
export async function playOnline(wish) {
  const [setup, offers] = await Promise.all([request("setup"), request("agents", "rules" in wish ? { rules: wish.rules } : {})]);
  const seat = "code" in wish && !wish.watch ? await seatFor(wish.code) : null;
  return new Online(setup, offers, seat ? { ...seat, hand: wish.hand } : wish);
}
