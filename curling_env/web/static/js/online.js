/** A seat in an online room. The server decides everything, and this shows what it says. */

import { announce, byId, guarded, make, toast, typed } from "./dom.js";
import { Link } from "./link.js";
import { Lobby, seatRows } from "./lobby.js";
import { request } from "./server.js";
import { Table } from "./table.js";
import { TITLE, placeText, seatLabel, teamOf } from "./words.js";

/** @import { Point, Room, Sheet, Shot, Stone } from "./types.js" */

const REACTIONS = ["Hi", "Nice", "Wow", "Oops", "GG"];
const BUBBLE_MILLISECONDS = 3000;
const LEAST_MILLISECONDS_APART = 200;
const WARNING_SECONDS = 5;

/** @type {Record<string, string | undefined>} */
const NEWS = { joined: "joined", dropped: "lost their connection", returned: "is back", left: "left" };
/** @type {Record<string, string>} */
const SKIPS = { clock: "ran out of time", left: "has left", failed: "failed to choose a shot" };

class Online {
  /** @type {Room | null} The newest state, which the sheet may not have caught up with. */
  room = null;
  seat = -1;
  /** The turn for which the controls are set up, so that news does not reset the aim. */
  #turn = -1;
  #deadline = Infinity;
  #ready = 0;
  #ticking = 0;
  #lastSent = -Infinity;
  /** @type {Map<number, Stone & {turn: number}>} By the caller's seat. */
  #calls = new Map();
  /** @type {any[]} Throws waiting to be shown, the one in progress first. */
  #throws = [];
  /** @type {Lobby | null} */
  #lobby = null;

  /** @param {{sheet: Sheet, share_url: string | null}} setup @param {{size: string} | {code: string}} wish */
  constructor(setup, wish) {
    this.shareUrl = setup.share_url;
    this.table = new Table(setup.sheet);
    // A page that is behind hurries, since the clock does not wait for it.
    this.table.speed = () => (document.hidden || this.#throws.length > 2 ? Infinity : this.#throws.length ** 2);
    this.link = new Link(wish, (message) => this.#receive(message));
    byId("reactions").hidden = false;
    for (const reaction of REACTIONS) {
      const button = make("button", { type: "button" }, reaction);
      button.onclick = (event) => {
        this.#sendCalmly({ type: "react", reaction });
        if (event.detail) this.table.focus();
      };
      byId("reactions").append(button);
    }
    byId("home").onclick = (event) => {
      if (this.room?.phase !== "playing") return this.link.leave();
      event.preventDefault();
      typed("leaving", HTMLDialogElement).showModal();
    };
    byId("leave").onclick = () => {
      this.link.leave();
      location.assign("./");
    };
  }

  /** @param {number} seat */
  #name(seat) {
    return this.room?.seats[seat]?.name ?? seatLabel(seat);
  }

  /** @param {object} message */
  #sendCalmly(message) {
    if (performance.now() - this.#lastSent < LEAST_MILLISECONDS_APART) return;
    this.#lastSent = performance.now();
    this.link.send(message);
  }

  /** @param {any} message */
  #receive(message) {
    const { type, seat } = message;
    if (type === "room" && NEWS[message.event] && seat !== this.seat) {
      const tell = byId("lobby").hidden ? toast : announce;
      tell(`${message.room.seats[seat]?.name ?? this.#name(seat)} ${NEWS[message.event]}.`);
    }
    if (message.room) this.#take(message.room);
    if (type === "welcome") [this.seat, this.#turn] = [seat, -1];
    else if (type === "reaction") this.#showReaction(seat, message.reaction);
    else if (type === "call") this.#showCall(message);
    else if (type === "error") toast(message.message);
    else if (type === "ended") this.#stopControls();
    else if (type === "throw" && this.#throws.push(message) === 1) this.#playThrows();
    else if (type === "room" && !this.#throws.length) this.#show(message.room);
  }

  /** @param {Room} room */
  #take(room) {
    const now = performance.now() / 1000;
    if (!this.room) guarded(() => this.#openLobby(room))();
    this.room = room;
    [this.#ready, this.#deadline] = [now + room.ready_in, now + (room.seconds ?? Infinity)];
    const roll = byId("roll");
    roll.hidden = false;
    roll.children[0].textContent = `Room ${room.code}`;
    roll.children[1].replaceChildren(...seatRows(room, this.seat));
  }

  /** @param {Room} room */
  async #openLobby(room) {
    const offers = await request("agents", { rules: room.game.position.rules });
    this.#lobby = new Lobby(this.link, offers, this.shareUrl);
    if (this.room && !this.#throws.length) this.#show(this.room);
  }

  async #playThrows() {
    this.#stopControls();
    for (let made; (made = this.#throws[0]); this.#throws.shift()) {
      const name = this.#name(made.seat);
      if (made.skipped) toast(`${name} ${SKIPS[made.skipped]}, so the stone is skipped.`);
      await this.table.play({ throw: made.throw, game: made.room.game }, name);
      if (this.#throws.length > 1) this.table.show(made.room.game, this.#turnText(made.room));
    }
    if (this.room) this.#show(this.room);
  }

  #stopControls() {
    clearInterval(this.#ticking);
    byId("clock").hidden = true;
    this.#turn = -1;
    this.table.aim.end();
    this.table.spot.use(null);
  }

  /** @param {Room} room */
  #turnText({ phase, game, seats }) {
    if (phase === "lobby") return `Waiting for ${seats.filter((seat) => !seat).length} more`;
    if (phase === "countdown") return "Get ready";
    if (game.seat === this.seat) return "Your throw";
    const calling = teamOf(game.seat) === teamOf(this.seat);
    return `${this.#name(game.seat)} ${calling ? "throws: tap to call" : "to throw"}`;
  }

  /** @param {Room} room */
  #show(room) {
    const [{ table }, { phase, game }] = [this, room];
    const named = (/** @type {number} */ seat) => {
      const name = room.seats.length === 2 ? this.#name(seat) : TITLE[teamOf(seat)];
      return teamOf(seat) === teamOf(this.seat) && phase !== "over" ? `${name} (you)` : name;
    };
    const leftLobby = !byId("lobby").hidden && phase !== "lobby";
    const leftResult = !byId("result").hidden && phase !== "over";
    table.names = { coral: named(0), mint: named(1) };
    table.show(game, this.#turnText(room));
    if (phase !== "playing") byId("count").textContent = "";
    byId("lobby").hidden = phase !== "lobby" || !this.#lobby;
    if (phase === "lobby") this.#lobby?.show(room, this.seat);
    if (phase !== "over") byId("result").hidden = true;
    if (leftLobby || leftResult) table.focus();
    if (leftResult) byId("log").replaceChildren();
    if (phase !== "playing") this.#stopControls();
    else if (game.turn !== this.#turn) this.#openTurn(room);
    if (phase === "over") this.#showResult(room);
    this.#markCalls();
    clearInterval(this.#ticking);
    if (room.seconds === null) return;
    this.#ticking = setInterval(() => this.#showClock(room), 200);
    this.#showClock(room);
  }

  /** @param {Room} room */
  #openTurn({ game: { seat, turn, to_throw: team } }) {
    this.#stopControls();
    this.#turn = turn;
    const onThrow = (/** @type {Shot} */ shot) => {
      if (this.link.send({ type: "throw", turn, ...shot })) this.link.expectNews(0);
    };
    const pick = (/** @type {Point} */ _, /** @type {Point} */ at) => this.#sendCalmly({ type: "call", ...at });
    if (seat === this.seat) this.table.aim.begin(team, onThrow);
    else if (team === teamOf(this.seat)) this.table.spot.use({ pick });
  }

  /** @param {Room} room */
  #showClock(room) {
    const counting = room.phase === "countdown";
    const now = Math.max(performance.now() / 1000, counting ? 0 : this.#ready);
    const seconds = Math.max(0, Math.ceil(this.#deadline - now - 0.01));
    if (counting) return this.table.banner(`Starting in ${Math.max(1, seconds)}`);
    const clock = byId("clock");
    const short = seconds <= WARNING_SECONDS;
    if (short && !clock.className && this.table.aim.active) announce(`${seconds} seconds left.`);
    Object.assign(clock, { hidden: false, textContent: `${seconds} s`, className: short ? "short" : "" });
  }

  /** @param {Room} room */
  #showResult({ game, seats, forfeit, record }) {
    const how = forfeit ? `${TITLE[forfeit]} left` : undefined;
    const again = () => seats[this.seat]?.rematch || this.link.send({ type: "rematch" });
    this.table.finish(game, { mine: teamOf(this.seat), record: record ?? {}, again, how, seated: true });
    const staying = seats.filter((seat) => seat && seat.status !== "left");
    const asked = staying.filter((seat) => seat?.rematch).length;
    byId("again").setAttribute("aria-disabled", `${seats[this.seat]?.rematch}`);
    byId("again-note").textContent = asked ? `${asked} of ${staying.length} ready for a rematch` : "";
    if (asked) announce(`${byId("again-note").textContent}.`);
  }

  /** @param {number} seat @param {string} reaction */
  #showReaction(seat, reaction) {
    const id = `bubble-${seat}`;
    const bubble = make("p", { id, class: teamOf(seat) }, make("bdi", {}, this.#name(seat)), ": ", make("b", {}, reaction));
    document.getElementById(id)?.remove();
    byId("bubbles").append(bubble);
    setTimeout(() => bubble.remove(), BUBBLE_MILLISECONDS);
    announce(`${this.#name(seat)}: ${reaction}`);
  }

  /** @param {Point & {seat: number, turn: number}} call */
  #showCall({ seat, turn, x, y }) {
    this.#calls.set(seat, { team: teamOf(seat), turn, x, y });
    this.#markCalls();
    if (seat !== this.seat) announce(`${this.#name(seat)} calls ${placeText({ x, y })}.`);
  }

  #markCalls() {
    this.table.rink.set({ calls: [...this.#calls.values()].filter((call) => call.turn === this.#turn) });
  }
}

/** @param {{size: string} | {code: string}} wish A room to open or to join. */
export async function playOnline(wish) {
  return new Online(await request("setup"), wish);
}
