/** Requests to the server, and saying so when it has gone away. */

import { byId, sleep, visible } from "./dom.js";

const HEARTBEAT_SECONDS = 4;
const MAX_FILE_BYTES = 1_000_000;

/** The server's answer to a request that it did not carry out. */
export class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {boolean} offline */
export function showOffline(offline) {
  const banner = byId("offline");
  if (banner.hidden !== offline) return;
  banner.hidden = !offline;
  banner.textContent = offline ? "The server has gone away. Trying to reconnect…" : "";
}

/**
 * GET a route, or POST to it. While the server cannot be reached, this says so and keeps trying.
 * @param {string} route
 * @param {object} [body] A `Blob` is sent as it is.
 * @returns {Promise<any>}
 */
export async function request(route, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: body instanceof Blob ? body : JSON.stringify(body),
  };
  for (;;) {
    // Only a POST can rightly take long, as when an agent thinks.
    const signal = body ? null : AbortSignal.timeout(8000);
    const response = await fetch(`api/${route}`, { ...options, signal }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    // A proxy answers for a server that is down, but not in JSON.
    const gone = !response || (!answer && (response.ok || response.status > 500));
    showOffline(gone);
    if (!gone && response.ok) return answer;
    if (!gone) {
      throw new Refusal(answer?.code, answer?.message ?? `The server said ${response.status}.`);
    }
    await sleep(1.5);
  }
}

/** Send a file as it was saved, whatever its encoding. @param {string} route @param {File} file */
export async function upload(route, file) {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(`${file.name} is larger than the limit of 1,000,000 bytes.`);
  }
  const bytes = new Blob([await file.arrayBuffer()]);
  return request(`${route}?name=${encodeURIComponent(file.name)}`, bytes);
}

/** Notice a lost server even while nothing is being asked of it. */
export async function keepWatch() {
  for (;;) {
    await sleep(HEARTBEAT_SECONDS);
    await visible();
    await request("status").catch(() => null);
  }
}
