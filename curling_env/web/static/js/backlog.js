/** What a room has said that the page has yet to show, in the order that it happened. */

/** How many throws a page may fall behind. A player's clock does not wait, but a watcher has none. */
const MOST_BEHIND = { player: 2, watcher: 30 };

export class Backlog {
  /** @type {any[]} The message being shown, and then those that wait. */
  #messages = [];
  #show;

  /** @param {(message: any, isCurrent: () => boolean) => Promise<void>} show */
  constructor(show) {
    this.#show = show;
  }

  /** Whether anything waits behind the message being shown. */
  get hasMore() {
    return this.#messages.length > 1;
  }

  /** How fast to show throws. A skipped stone takes no time, so it hurries nothing. @param {"player" | "watcher"} role */
  speed(role) {
    const behind = this.#messages.filter((message) => message.throw?.shot).length;
    if (document.hidden || behind > MOST_BEHIND[role]) return Infinity;
    return role === "watcher" ? 1 : Math.max(1, behind ** 2);
  }

  /** @param {any} message */
  async add(message) {
    const messages = this.#messages;
    const isCurrent = () => messages === this.#messages;
    messages.push(message);
    if (messages.length > 1) return;
    while (messages.length && isCurrent()) {
      await this.#show(messages[0], isCurrent);
      messages.shift();
    }
  }

  /** Drop all that waits. */
  clear() {
    this.#messages = [];
  }
}
