/** The connection to a room. It notices when it has died, and takes its seat back. */

import { roomAddress } from "./codes.js";
import { thisBrowser } from "./files.js";
import { forgetSeat, hasMoved, keepSeat } from "./seats.js";
import { showFault } from "./server.js";

/** @typedef {({size: number, rules: Record<string, string>} | {code: string, token?: string}) & {watch: boolean, hand?: string}} Wish A room to open or to join. */

const PROTOCOL = 2;
const RETRY_MILLISECONDS = 700;
const CONNECTING_SECONDS = 5;
const FINAL_ERRORS = ["room_closed", "replaced", "seat_lost"];

export class Link {
  /** @type {WebSocket | null} */
  #socket = null;
  #welcomed = false;
  #hasSettled = false;
  #ended = false;
  #silence = CONNECTING_SECONDS;
  /** Either the wait for the next sign of life, or the pause before connecting again. */
  #timer = 0;
  /** @type {{type: string, watch: boolean, hand?: string, code?: string, size?: number, token?: string | null}} */
  #hello;
  #onMessage;

  /** @param {Wish} wish @param {(message: any) => void} onMessage An error that ends the link has the type "ended". */
  constructor(wish, onMessage) {
    this.#hello = { type: "code" in wish ? "join" : "host", ...wish };
    this.#onMessage = onMessage;
    addEventListener("pagehide", () => this.#end());
    addEventListener("offline", () => this.#lose("lost"));
    addEventListener("online", () => {
      if (!this.#welcomed) this.#lose("lost");
    });
    this.#connect();
  }

  /** Whether the server keeps a place for this page: a seat, or the host's. */
  get hasPlace() {
    return Boolean(this.#hello.token) && !this.#ended;
  }

  /** @param {object} message @returns {boolean} Whether it could be sent. */
  send(message) {
    const open = this.#welcomed && this.#socket?.readyState === WebSocket.OPEN;
    if (open) this.#socket?.send(JSON.stringify(message));
    return open;
  }

  leave() {
    this.send({ type: "leave" });
    if (this.#hello.token) forgetSeat(`${this.#hello.code}`);
    this.#end();
  }

  #connect() {
    const socket = new WebSocket(new URL("rooms", location.href.replace(/^http/, "ws")));
    this.#socket = socket;
    const name = thisBrowser.get("name") ?? "";
    socket.onopen = () => socket.send(JSON.stringify({ ...this.#hello, protocol: PROTOCOL, name, results: true }));
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = () => this.#lose(this.#welcomed ? "lost" : "refused");
    this.#expectNews(CONNECTING_SECONDS);
  }

  /** A connection can die without a word, so overdue news counts as a drop. @param {number} seconds */
  #expectNews(seconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose("stalled"), 1000 * seconds);
  }

  #hangUp() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
    this.#welcomed = false;
  }

  #end() {
    this.#ended = true;
    this.#hangUp();
  }

  /** @param {"lost" | "stalled" | "refused"} fault */
  #lose(fault) {
    if (this.#ended) return;
    this.#hangUp();
    showFault(fault);
    this.#timer = setTimeout(() => this.#reconnect(), RETRY_MILLISECONDS);
  }

  /** A tab that wakes up leaves the seat to the one in which the player has gone on. */
  #reconnect() {
    if (!this.#hasSettled || !hasMoved(this.#hello.token ?? "")) return this.#connect();
    this.#receive({ type: "error", code: "replaced", message: "Your seat is in use in another tab." });
  }

  /** @param {{code: string, token: string | null, silence: number}} welcome */
  #settle({ code, token, silence }) {
    const { watch, hand } = this.#hello;
    this.#hello = { type: "join", code, token, watch, hand };
    this.#welcomed = true;
    this.#hasSettled = true;
    this.#silence = silence;
    if (token) keepSeat({ code, token, watch });
    history.replaceState(history.state, "", roomAddress(code, !token));
    this.send({ type: "heartbeat" });
  }

  /** @param {any} message */
  #receive(message) {
    showFault(null);
    if (message.type === "welcome") this.#settle(message);
    this.#expectNews(this.#silence);
    if (message.type === "heartbeat") this.send(message);
    else if (message.type === "error" && message.code === "room_full") {
      this.#hello = { ...this.#hello, token: null, watch: true };
      this.#hangUp();
      this.#connect();
      this.#onMessage({ ...message, message: `${message.message} You are watching.` });
    } else if (message.type === "error" && (!this.#welcomed || FINAL_ERRORS.includes(message.code))) {
      this.#end();
      this.#onMessage({ ...message, type: "ended" });
    } else this.#onMessage(message);
  }
}
