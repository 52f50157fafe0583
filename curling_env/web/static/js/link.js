/** The connection to a room, which takes its seat back after a reload or a drop. */

import { trouble } from "./dom.js";
import { thisBrowser, thisTab } from "./files.js";
import { showOffline } from "./server.js";

const PROTOCOL = 1;
const RETRY_MILLISECONDS = 1000;
const OVERDUE_SECONDS = 8;
const FINAL_ERRORS = ["room_closed", "replaced"];

export class Link {
  /** @type {WebSocket | null} */
  #socket = null;
  #seated = false;
  #ended = false;
  #watchdog = 0;
  #hello;
  #onMessage;

  /**
   * @param {{size: number | string} | {code: string}} wish A room to open or to join.
   * @param {(message: any) => void} onMessage
   */
  constructor(wish, onMessage) {
    /** @type {{type: string, code?: string, size?: number | string, token?: string | null}} */
    const hello = "code" in wish ? { type: "join", ...wish, token: keptToken(wish.code) } : { type: "host", ...wish };
    this.#hello = hello;
    this.#onMessage = onMessage;
    // A tab's own storage dies with it, so a closing tab leaves its seat for the next to find.
    addEventListener("pagehide", () => {
      const { code, token } = this.#hello;
      if (token && !this.#ended) thisBrowser.set("seat", { code, token });
      this.#ended = true;
      this.#socket?.close();
    });
    this.#connect();
  }

  /** @param {object} message @returns {boolean} Whether it could be sent. */
  send(message) {
    const open = this.#seated && this.#socket?.readyState === WebSocket.OPEN;
    if (open) this.#socket?.send(JSON.stringify(message));
    return open;
  }

  leave() {
    this.send({ type: "leave" });
    this.#ended = true;
    thisTab.set("seat", null);
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(new URL("rooms", location.href.replace(/^http/, "ws"))));
    const name = thisBrowser.get("name") ?? "";
    socket.onopen = () => socket.send(JSON.stringify({ ...this.#hello, protocol: PROTOCOL, name }));
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = () => this.#lose();
    this.expectNews(0);
  }

  /** A connection can die without a word, so overdue news counts as a drop. @param {number | null} seconds Null if none is due. */
  expectNews(seconds) {
    clearTimeout(this.#watchdog);
    if (seconds !== null) this.#watchdog = setTimeout(() => this.#lose(), 1000 * (seconds + OVERDUE_SECONDS));
  }

  #lose() {
    this.#seated = false;
    this.expectNews(null);
    if (this.#ended || !this.#socket) return;
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    showOffline(true);
    setTimeout(() => this.#connect(), RETRY_MILLISECONDS);
  }

  /** @param {any} message */
  #receive(message) {
    showOffline(false);
    if (message.room) this.expectNews(message.room.seconds);
    if (message.type === "welcome") {
      const { code, token } = message;
      [this.#hello, this.#seated] = [{ type: "join", code, token }, true];
      thisTab.set("seat", { code, token });
      if (thisBrowser.get("seat")?.code === code) thisBrowser.set("seat", null);
      history.replaceState(null, "", `?room=${code}`);
    }
    if (message.type === "error" && (!this.#seated || FINAL_ERRORS.includes(message.code))) {
      this.#ended = true;
      trouble(message.message, ["replaced", "too_many", "too_fast"].includes(message.code));
    }
    this.#onMessage(this.#ended ? { type: "ended" } : message);
  }
}

/** @param {string} code */
function keptToken(code) {
  const wanted = code.replace(/\s/g, "").toUpperCase();
  return [thisTab.get("seat"), thisBrowser.get("seat")].find((seat) => seat?.code === wanted)?.token ?? null;
}
