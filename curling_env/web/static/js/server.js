/** Requests to the server, and saying why they are not getting through. */

import { byId, sleep, visible } from "./dom.js";

const CHECK_SECONDS = 2;
const QUICK_SECONDS = 4;
/** For a request that makes an agent think or carries a file. The server gives up after 60. */
export const SLOW_SECONDS = 70;
/** The server's answer while it compiles a game's code, as on a first run. */
const NOT_READY = 202;
const MAX_BYTES = { file: 1_000_000, log: 16_000_000 };

const FAULTS = {
  offline: "You are offline. Check your Wi-Fi or mobile data.",
  lost: "The connection was lost. Reconnecting…",
  stalled: "No answer: your network may be weak. Reconnecting…",
  refused: "The server has gone away, though you are online. Trying again…",
};

/** @type {Set<AbortController>} */
const underWay = new Set();

/** @type {Set<symbol>} The requests that wait for the computer. */
const held = new Set();

function giveUpOnAll() {
  underWay.forEach((attempt) => attempt.abort());
}

/** The server's answer to a request that it did not carry out. */
export class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Say what is wrong with the connection, or with null that nothing is. @param {keyof FAULTS | null} fault */
export function showFault(fault) {
  const banner = byId("offline");
  const text = fault ? FAULTS[navigator.onLine ? fault : "offline"] : "";
  banner.hidden = !fault;
  if (banner.textContent !== text) banner.textContent = text;
}

/**
 * GET a route, or POST to it. While the server cannot be reached or is not ready, this says so and keeps trying.
 * @param {string} route
 * @param {object} [body] A `Blob` is sent as it is.
 * @param {number} seconds How long an answer may rightly take.
 * @returns {Promise<any>}
 */
export async function request(route, body, seconds = QUICK_SECONDS) {
  const options = {
    headers: { "Content-Type": "application/json", Prefer: "respond-async" },
    ...(body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) }),
  };
  const ticket = Symbol(route);
  for (;;) {
    const attempt = new AbortController();
    underWay.add(attempt);
    // Once one request is overdue the slow ones are lost too, so they all start again.
    const overdue = setTimeout(giveUpOnAll, 1000 * (seconds + (held.size ? SLOW_SECONDS : 0)));
    const response = await fetch(`api/${route}`, { ...options, signal: attempt.signal }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    clearTimeout(overdue);
    underWay.delete(attempt);
    // A proxy answers for a server that is down, but not in JSON.
    const gone = !response || (!answer && (response.ok || response.status > 500));
    if (response?.status === NOT_READY) held.add(ticket);
    else held.delete(ticket);
    byId("getting-ready").hidden = !held.size;
    if (!gone) {
      showFault(null);
      if (held.has(ticket)) continue;
      if (response.ok) return answer;
      throw new Refusal(answer?.code, answer?.message ?? `The server said ${response.status}.`);
    }
    showFault(attempt.signal.aborted ? "stalled" : "refused");
    await sleep(1);
  }
}

/** Send a file as it was saved, whatever its encoding. @param {string} route @param {File} file */
export async function upload(route, file) {
  const limit = MAX_BYTES[/\.dcl2$/i.test(file.name) ? "log" : "file"];
  if (file.size > limit) throw new Error(`${file.name} is larger than the limit of ${limit.toLocaleString("en")} bytes.`);
  const bytes = new Blob([await file.arrayBuffer()]);
  return request(`${route}?name=${encodeURIComponent(file.name)}`, bytes, SLOW_SECONDS);
}

/** Wait until the server can move a game's stones, and say so meanwhile. @param {string} [game] */
export const untilReady = (game) => request(`ready?${new URLSearchParams(game ? { game } : {})}`);

/** Notice a lost server even while nothing is being asked of it. */
export async function keepWatch() {
  for (;;) {
    await sleep(CHECK_SECONDS);
    await visible();
    await request("status").catch(() => null);
  }
}
