/** A room before its game: the code, the link, and who sits where. */

import { byId, make, offer, stoneIcon, toast, typed } from "./dom.js";
import { thisBrowser } from "./files.js";
import { seatLabel, teamOf } from "./words.js";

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

/** One line for each seat. @param {Room} room @param {number} mine */
export function seatRows(room, mine) {
  return room.seats.map((seat, index) => {
    const label = seatLabel(index);
    const notes = [seat && seat.name !== label && label, index === mine && "you", seat?.status !== "here" && seat?.status];
    const name = make("bdi", {}, seat?.name ?? label);
    const note = make("small", {}, seat ? notes.filter(Boolean).join(" · ") : "open");
    return make("li", { class: seat ? "" : "open" }, stoneIcon(teamOf(index)), name, note);
  });
}

export class Lobby {
  #field = typed("room-link", HTMLInputElement);
  #link;
  #offers;
  #page;

  /** @param {Link} link @param {Offer[]} offers @param {string | null} shareUrl How other machines reach the server. */
  constructor(link, offers, shareUrl) {
    this.#link = link;
    this.#offers = offers;
    const local = /^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/.test(location.hostname);
    this.#page = (local && shareUrl) || location.origin + location.pathname;
    byId("lobby-note").textContent =
      local && !shareUrl ? "This link works only on this computer. Start the server with --host 0.0.0.0 to let others in." : "";
    offer("copy", () => copy(this.#field));
    offer("share", () => {
      if (!navigator.share) return copy(this.#field);
      return navigator.share({ title: "Table Curling", url: this.#field.value }).catch(() => null);
    });
    const name = typed("name", HTMLInputElement);
    name.value = thisBrowser.get("name") ?? "";
    name.onchange = () => {
      thisBrowser.set("name", name.value);
      link.send({ type: "rename", name: name.value });
    };
  }

  /** @param {Room} room @param {number} mine */
  show(room, mine) {
    byId("room-code").textContent = room.code;
    this.#field.value = `${this.#page}?room=${room.code}`;
    const focused = document.activeElement?.closest("#seats select")?.id;
    const rows = seatRows(room, mine);
    room.seats.forEach((seat, index) => {
      if (mine !== room.host || (seat && !seat.agent)) return;
      const options = [{ id: "", name: "Open seat" }, ...this.#offers].map(({ id, name }) => make("option", { value: id }, name));
      const select = make("select", { id: `seat-${index}`, "aria-label": `Who plays ${seatLabel(index)}` }, ...options);
      select.value = seat?.agent ?? "";
      select.onchange = () => this.#link.send({ type: "fill", seat: index, agent: select.value || null });
      rows[index].replaceChildren(stoneIcon(teamOf(index)), make("bdi", {}, seatLabel(index)), select);
    });
    byId("seats").replaceChildren(...rows);
    if (focused) document.getElementById(focused)?.focus();
  }
}
