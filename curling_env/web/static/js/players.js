/** Who is in a room: the list of players, who is away, and one's own name. */

import { dialog, openDialog } from "./dialogs.js";
import { byId, make, offer, stoneIcon, typed } from "./dom.js";
import { thisBrowser } from "./files.js";
import { seatLabel, teamOf } from "./words.js";

/** @import { Link } from "./link.js" */
/** @import { Room } from "./types.js" */

const TYPING_MILLISECONDS = 400;
/** For how long after a key a player counts as still typing. */
const THINKING_MILLISECONDS = 1500;

/**
 * One line for each seat. Between games, the host can free that of a player who is away.
 * @param {Room} room @param {number | null} mine @param {Link} link
 */
export function seatRows(room, mine, link) {
  const mayFree = link.hasPlace && room.host === mine && room.phase !== "playing";
  return room.seats.map((seat, index) => {
    const label = seatLabel(index);
    const notes = [index === mine && "you", seat?.status !== "here" && seat?.status];
    const name = make("bdi", {}, seat?.name ?? label);
    const hand = seat && !seat.agent && seat.hand !== "exact" && `${seat.hand} hand`;
    const role = make("small", { class: "role" }, [seat && seat.name !== label && label, hand].filter(Boolean).join(" · "));
    const note = make("small", {}, seat ? notes.filter(Boolean).join(" · ") : "open");
    const free = make("button", { type: "button", "aria-label": `Free the seat of ${seat?.name}, who is away` }, "Free seat");
    free.onclick = () => link.send({ type: "free", seat: index });
    const last = mayFree && index !== mine && seat?.status === "away" ? free : note;
    return make("li", { class: seat?.status ?? "open" }, stoneIcon(teamOf(index)), name, role, last);
  });
}

/** @param {Room} room @param {"away" | "left"} status */
export const namesOf = (room, status) => room.seats.flatMap((seat) => (seat?.status === status ? [seat.name] : []));

export class Players {
  /** There is one field, which the dialog borrows from the lobby. */
  #field = typed("name", HTMLInputElement);
  #link;
  /** Whether a name is being typed, so that a game should not start under the player's fingers. */
  isTyping = false;

  /** @param {Link} link @param {() => void} onTyping Called as typing starts and stops. */
  constructor(link, onTyping) {
    const field = this.#field;
    let typing = 0;
    let thinking = 0;
    const setTyping = (/** @type {boolean} */ isTyping) => {
      this.isTyping = isTyping;
      onTyping();
    };
    this.#link = link;
    field.value = thisBrowser.get("name") ?? "";
    field.oninput = () => {
      thisBrowser.set("name", field.value);
      clearTimeout(typing);
      typing = setTimeout(() => this.sendName(), TYPING_MILLISECONDS);
      clearTimeout(thinking);
      thinking = setTimeout(() => setTyping(false), THINKING_MILLISECONDS);
      setTyping(true);
    };
    field.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      dialog("players").close();
      field.blur();
    };
    dialog("players").onclose = () => byId("lobby-name").append(field);
    offer("show-players", () => this.open(), false);
  }

  sendName() {
    this.#link.send({ type: "rename", name: this.#field.value });
  }

  open() {
    byId("players-name").append(this.#field);
    openDialog("players");
    if (!this.#field.value) this.#field.focus();
  }

  /** @param {Room} room @param {number | null} mine */
  show(room, mine) {
    for (const id of ["roll", "players"]) {
      byId(id).querySelector("h2")?.replaceChildren(`Room ${room.code}`);
      byId(id).querySelector("ul")?.replaceChildren(...seatRows(room, mine, this.#link));
    }
    const inLobby = ["lobby", "countdown"].includes(room.phase);
    byId("roll").hidden = byId("show-players").hidden = inLobby;
    this.#field.hidden = mine === null;
    byId("show-players").textContent = mine !== null && !this.#field.value ? "Your name" : "Players";
    const away = namesOf(room, "away");
    const left = namesOf(room, "left");
    const notes = [
      away.length > 1 ? `Away: ${away.join(", ")}` : away.map((name) => `${name} is away`).join(),
      left.length > 1 ? `${left.length} have left` : left.map((name) => `${name} left`).join(),
    ];
    byId("away").textContent = inLobby ? "" : notes.filter(Boolean).join(". ");
  }
}
