/** Leaving a room by the Menu button or the browser's Back, neither of which may end a game by mistake. */

import { dialog, openDialog } from "./dialogs.js";
import { byId } from "./dom.js";

/** @import { Link } from "./link.js" */

const WARNINGS = {
  player: "Your stones will be skipped, and a team with nobody left loses.",
  host: "Another player becomes the host. With none, the room closes.",
  back: "Your place is kept for a short while, and the menu offers to rejoin. The clock runs on.",
};

export class Leaving {
  /** @type {"player" | "host" | null} */
  #atStake = null;

  /** @param {Link} link */
  constructor(link) {
    /** @param {keyof WARNINGS} warning */
    const ask = (warning) => {
      byId("leaving-text").textContent = WARNINGS[warning];
      byId("leave").onclick = () => {
        if (warning !== "back") link.leave();
        location.replace("./");
      };
      openDialog("leaving");
    };
    byId("home").onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return; // This page stays.
      if (!this.#atStake) return link.leave();
      event.preventDefault();
      ask(this.#atStake);
    };
    addEventListener("popstate", () => {
      if (history.state?.inGame) return;
      if (!this.#atStake) return history.back();
      this.guard(this.#atStake);
      ask("back");
    });
  }

  /** Say whose game is going on, if any. Back then lands on a second entry for this page. @param {"player" | "host" | null} atStake */
  guard(atStake) {
    this.#atStake = atStake;
    if (atStake && !history.state?.inGame) history.pushState({ inGame: true }, "");
    if (!atStake) dialog("leaving").close();
  }
}
