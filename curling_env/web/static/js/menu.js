/** The first screen. Every choice on it is a link to another address of this page. */

import { BLANK_CODE, addressIn, codeIn, hostAddress, roomAddress } from "./codes.js";
import { byId, guarded, make, typed } from "./dom.js";
import { lastGame } from "./endings.js";
import { pickFile, thisTab } from "./files.js";
import { listOffers, refusalOf } from "./offers.js";
import { Rink } from "./rink.js";
import { rulesIn } from "./rules.js";
import { roomToRejoin } from "./seats.js";
import { request, upload } from "./server.js";

/** @import { Offer, Stone } from "./types.js" */

/** @type {Stone[]} */
const HERO_STONES = [
  { team: "coral", x: 9, y: 7 },
  { team: "mint", x: -46, y: 38 },
  { team: "mint", x: 52, y: -44 },
  { team: "coral", x: -28, y: -84 },
];

/** The choices to which the house rules apply. */
async function offerGames() {
  const form = typed("rules", HTMLFormElement);
  const selects = ["watch-coral", "watch-mint"].map((id) => typed(id, HTMLSelectElement));
  const rules = () => rulesIn(new FormData(form));
  const address = (/** @type {Record<string, string>} */ choice) => `?${new URLSearchParams({ ...choice, ...rules() })}`;
  const wrongField = () => [...form.querySelectorAll("input")].find((field) => !field.validity.valid);
  /** @type {Offer[]} */
  let offers = [];
  let listings = 0;

  /** Stop a game from starting under rules other than those typed. @param {Event} event */
  function checkRules(event) {
    const wrong = wrongField();
    if (!wrong) return;
    event.preventDefault();
    typed("house-rules", HTMLDetailsElement).open = true;
    wrong.focus();
  }

  /** @param {Record<string, string>} choice @param {Record<string, string>} attributes @param {(Node | string)[]} text */
  const link = (choice, attributes, ...text) =>
    Object.assign(make("a", { class: "button", href: address(choice), ...attributes }, ...text), { onclick: checkRules });

  function show() {
    const opponent = (/** @type {Offer} */ { id, name, kind, doubtful }) => {
      const doubt = doubtful ? make("small", { title: "It was trained under other rules." }, "(other rules)") : "";
      return link({ opponent: id }, kind === "level" ? { class: "button primary" } : {}, name, doubt);
    };
    byId("levels").replaceChildren(...offers.filter(({ kind }) => kind === "level").map(opponent));
    byId("agents").replaceChildren(...offers.filter(({ kind }) => kind !== "level").map(opponent));
    const people = ["2", "3", "4", "5", "6"].map((players) => link({ players }, { "aria-label": `${players} players` }, players));
    byId("people").replaceChildren(...people);
    const wrong = wrongField();
    const note = Object.keys(rules()).length ? "changed" : "the original game";
    byId("rules-note").textContent = wrong ? "not valid" : note;
    byId("rules-fault").textContent = wrong ? `${wrong.labels?.[0].textContent?.trim()} must be a whole number from ${wrong.min} to ${wrong.max}.` : "";
    byId("watch-fault").textContent = selects.map(refusalOf).find(Boolean) ?? "";
  }

  async function list() {
    const listing = ++listings;
    show();
    if (wrongField()) return;
    const answer = await request("agents", { rules: rules() });
    if (listing !== listings) return;
    offers = answer;
    selects.forEach((select, side) => listOffers(select, offers, side ? "hard" : "master"));
    show();
  }

  form.oninput = guarded(list);
  byId("pairing").onchange = show;
  byId("pairing").onsubmit = (event) => {
    checkRules(event);
    const allowed = !event.defaultPrevented && !selects.some(refusalOf);
    event.preventDefault();
    if (allowed) location.assign(address({ watch: selects.map((select) => select.value).join() }));
  };
  await guarded(list)();
}

function offerRooms() {
  const watching = typed("only-watch", HTMLInputElement);
  const showHosts = () => {
    const hosts = [1, 2, 3].map((size) => make("a", { class: "button", href: hostAddress(size, watching.checked) }, `Host ${size}:${size}`));
    byId("hosts").replaceChildren(...hosts);
  };
  watching.onchange = showHosts;
  showHosts();
  byId("join").onsubmit = (event) => {
    event.preventDefault();
    const text = typed("join-code", HTMLInputElement).value;
    byId("join-fault").textContent = codeIn(text) ? "" : BLANK_CODE;
    if (codeIn(text)) location.assign(addressIn(text, watching.checked));
  };
}

/** Ways back to a game that is still going. */
async function offerReturns() {
  const add = (/** @type {string} */ href, /** @type {string} */ text) => byId("returns").append(make("a", { class: "button primary", href }, text));
  const code = await roomToRejoin();
  const game = thisTab.get("game");
  if (code) add(roomAddress(code), `Rejoin room ${code}`);
  if (game) add(`?game=${game}`, "Back to your game");
}

export async function showMenu() {
  offerRooms();
  byId("open-record").onclick = guarded(async () => {
    const { record } = await upload("records/replay", await pickFile());
    thisTab.set("replay", { record });
    location.assign("?replay");
  });
  for (const [, save] of lastGame()) Object.assign(byId("save-online"), { hidden: false, onclick: save });
  const [{ sheet }] = await Promise.all([request("setup"), offerGames(), guarded(offerReturns)()]);
  byId("menu").hidden = false;
  new Rink(typed("hero", HTMLCanvasElement), sheet, 250).set({ stones: HERO_STONES, scoring: [0] });
}
