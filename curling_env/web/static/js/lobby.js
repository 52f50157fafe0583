/** A room before its game: the code, the link, and who sits where. */

import { roomAddress } from "./codes.js";
import { byId, make, offer, toast, typed } from "./dom.js";
import { listOffers } from "./offers.js";
import { seatRows } from "./players.js";
import { seatLabel } from "./words.js";

/** @import { Link } from "./link.js" */
/** @import { Offer, Room } from "./types.js" */

/** Copy a field. Browsers keep their clipboard API for HTTPS, so the old command backs it up. @param {HTMLInputElement} field */
async function copy(field) {
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    field.focus();
    field.setSelectionRange(0, field.value.length);
    if (!document.execCommand("copy")) return toast("The link is selected: copy it from there.");
  }
  toast("Link copied.");
}

export class Lobby {
  #field = typed("room-link", HTMLInputElement);
  #agents = typed("seat-agent", HTMLSelectElement);
  #code = "";
  #hand = "exact";
  #link;
  #page;

  /** @param {Link} link @param {Offer[]} offers @param {string | null} shareUrl How other machines reach the server. */
  constructor(link, offers, shareUrl) {
    this.#link = link;
    this.offer(offers);
    const local = /^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/.test(location.hostname);
    this.#page = (local && shareUrl) || location.origin + location.pathname;
    byId("lobby-note").textContent =
      local && !shareUrl ? "This link works only on this computer. To let others in, start the server with --host 0.0.0.0." : "";
    offer("copy", () => copy(this.#showLink(false)));
    offer("copy-watch", () => copy(this.#showLink(true)));
    offer("share", () => {
      const field = this.#showLink(false);
      return navigator.share ? navigator.share({ title: document.title, url: field.value }).catch(() => null) : copy(field);
    });
  }

  /** @param {Offer[]} offers The agents that the host can seat. */
  offer(offers) {
    listOffers(this.#agents, offers, "normal");
  }

  /** Those who follow the link throw with the same hand as its sender. @param {boolean} watch */
  #showLink(watch) {
    this.#field.value = this.#page + roomAddress(this.#code, watch, watch || this.#hand === "exact" ? {} : { hand: this.#hand });
    return this.#field;
  }

  /** @param {Room} room @param {number | null} mine @param {boolean} hosting */
  show(room, mine, hosting) {
    if (room.code !== this.#code) {
      byId("room-code").textContent = this.#code = room.code;
      this.#hand = room.seats[mine ?? -1]?.hand ?? "exact";
      this.#showLink(false);
    }
    const focused = document.activeElement?.closest("#seats button")?.id;
    const rows = seatRows(room, mine, this.#link);
    byId("agent-choice").hidden = !hosting || room.seats.every((seat) => seat && !seat.agent);
    room.seats.forEach((seat, index) => {
      if (!hosting || (seat && !seat.agent)) return;
      // Choosing in the list seats nobody: an arrow key there would start the game.
      const [text, label] = seat ? ["Remove", `Remove ${seat.name} from`] : ["Add", "Add the agent as"];
      const button = make("button", { type: "button", id: `seat-${index}`, "aria-label": `${label} ${seatLabel(index)}` }, text);
      button.onclick = () => this.#link.send({ type: "fill", seat: index, agent: seat ? null : this.#agents.value });
      rows[index].lastElementChild?.replaceWith(button);
    });
    byId("seats").replaceChildren(...rows);
    if (focused) document.getElementById(focused)?.focus();
  }
}
