/** The first screen. Every choice on it is a link to another address of this page. */

import { Choices } from "./choices.js";
import { BLANK_CODE, addressIn, addressOf, codeIn, hostAddress, roomAddress } from "./codes.js";
import { byId, guarded, make, typed } from "./dom.js";
import { lastGame } from "./endings.js";
import { keepReplay, pickFile, thisTab } from "./files.js";
import { listOffers, refusalOf } from "./offers.js";
import { Rink } from "./rink.js";
import { roomToRejoin } from "./seats.js";
import { request, untilReady, upload } from "./server.js";

/** @import { Offer, Sheet, Stone } from "./types.js" */

/** @type {Stone[]} In radii of the house. */
const HERO_STONES = [
  { team: "coral", x: 0.09, y: 0.07 },
  { team: "mint", x: -0.45, y: 0.37 },
  { team: "mint", x: 0.51, y: -0.43 },
  { team: "coral", x: -0.27, y: -0.82 },
];
const HERO_SPAN = 2.45;

/** The choices to which the house rules apply. @param {Choices} choices @returns {() => Promise<void>} Lists them afresh. */
function offerGames(choices) {
  const selects = ["watch-coral", "watch-mint"].map((id) => typed(id, HTMLSelectElement));
  const address = (/** @type {Record<string, string>} */ choice) => addressOf({ ...choices.game, ...choice, ...choices.changes });
  /** @type {Offer[]} */
  let offers = [];
  let listings = 0;
  let listed = choices.sheet;

  /** @param {Record<string, string>} choice @param {Record<string, string>} attributes @param {(Node | string)[]} text */
  function link(choice, attributes, ...text) {
    const button = make("a", { class: "button", href: address({ ...choice, ...choices.hand }), ...attributes }, ...text);
    button.onclick = (event) => choices.check(event);
    return button;
  }

  function show() {
    const opponent = (/** @type {Offer} */ { id, name, kind, doubtful }) => {
      const doubt = doubtful ? make("small", { title: "It was trained under other rules." }, "(other rules)") : "";
      return link({ opponent: id }, kind === "level" ? { class: "button primary" } : {}, name, doubt);
    };
    byId("levels").replaceChildren(...offers.filter(({ kind }) => kind === "level").map(opponent));
    byId("agents").replaceChildren(...offers.filter(({ kind }) => kind !== "level").map(opponent));
    const people = ["2", "3", "4", "5", "6"].map((players) => link({ players }, { "aria-label": `${players} players` }, players));
    byId("people").replaceChildren(...people);
    byId("watch-fault").textContent = selects.map(refusalOf).find(Boolean) ?? "";
    byId("open-editor").setAttribute("href", `?editor&game=${choices.sheet.game}`);
    choices.show();
  }

  byId("pairing").onchange = show;
  byId("pairing").onsubmit = (event) => {
    choices.check(event);
    const allowed = !event.defaultPrevented && !selects.some(refusalOf);
    event.preventDefault();
    if (allowed) location.assign(address({ watch: selects.map((select) => select.value).join() }));
  };
  return async () => {
    const listing = ++listings;
    show();
    if (choices.mistake) return;
    const answer = await request("agents", { rules: { ...choices.game, ...choices.changes } });
    if (listing !== listings) return;
    offers = answer;
    // One game's agents are not those of the other.
    if (listed !== choices.sheet) for (const select of selects) select.replaceChildren();
    listed = choices.sheet;
    const strongest = offers.find(({ id }) => id.endsWith("master"))?.id ?? "hard";
    selects.forEach((select, side) => listOffers(select, offers, choices.pair[side] || (side ? "hard" : strongest)));
    choices.pair = [];
    show();
  };
}

/** @param {Rink} hero @param {Sheet} sheet */
function showHero(hero, sheet) {
  const radius = sheet.house_radius;
  hero.useSheet(sheet);
  hero.set({ stones: HERO_STONES.map(({ team, x, y }) => ({ team, x: x * radius, y: y * radius })), scoring: [0] });
}

/** @param {Choices} choices @returns {() => void} Lists the rooms to open afresh. */
function offerRooms(choices) {
  const watching = typed("only-watch", HTMLInputElement);
  const showHosts = () => {
    const rules = choices.game.game ? { ...choices.game, ...choices.changes } : {};
    const hosts = [1, 2, 3].map((size) => make("a", { class: "button", href: hostAddress(size, watching.checked, { ...rules, ...choices.hand }) }, `Host ${size}:${size}`));
    if (choices.game.game) for (const host of hosts) host.onclick = (event) => choices.check(event);
    byId("hosts").replaceChildren(...hosts);
  };
  watching.onchange = showHosts;
  byId("join").onsubmit = (event) => {
    event.preventDefault();
    const text = typed("join-code", HTMLInputElement).value;
    byId("join-fault").textContent = codeIn(text) ? "" : BLANK_CODE;
    if (codeIn(text)) location.assign(addressIn(text, watching.checked, choices.hand));
  };
  return showHosts;
}

/** Ways back to a game that is still going. */
async function offerReturns() {
  const add = (/** @type {string} */ href, /** @type {string} */ text) => byId("returns").append(make("a", { class: "button primary", href }, text));
  const code = await roomToRejoin();
  const game = thisTab.get("game");
  if (code) add(roomAddress(code), `Rejoin room ${code}`);
  if (game) add(`?game=${game}`, "Back to your game");
}

/** @param {Record<string, Sheet>} sheets @param {string | null} game The one that the address names. */
export async function showMenu(sheets, game) {
  const refresh = guarded(() => {
    showHero(hero, choices.sheet);
    guarded(untilReady)(choices.sheet.game);
    listRooms();
    return listGames();
  });
  const choices = new Choices(sheets, game, refresh);
  const hero = new Rink(typed("hero", HTMLCanvasElement), choices.sheet, HERO_SPAN);
  const listGames = offerGames(choices);
  const listRooms = offerRooms(choices);
  byId("open-record").onclick = guarded(async () => {
    const { record } = await upload("records/replay", await pickFile());
    keepReplay({ record });
    location.assign("?replay");
  });
  for (const [, save] of lastGame()) Object.assign(byId("save-online"), { hidden: false, onclick: save });
  await Promise.all([refresh(), guarded(offerReturns)()]);
  byId("menu").hidden = false;
}
