/** The first screen. Every choice on it is a link to another address of this page. */

import { byId, guarded, make, typed } from "./dom.js";
import { pickFile, thisTab } from "./files.js";
import { Rink } from "./rink.js";
import { rulesIn } from "./rules.js";
import { request, upload } from "./server.js";

/** @import { Offer, Stone } from "./types.js" */

/** @type {Stone[]} */
const HERO_STONES = [
  { team: "coral", x: 9, y: 7 },
  { team: "mint", x: -46, y: 38 },
  { team: "mint", x: 52, y: -44 },
  { team: "coral", x: -28, y: -84 },
];

export async function showMenu() {
  const form = typed("rules", HTMLFormElement);
  const selects = ["watch-coral", "watch-mint"].map((id) => typed(id, HTMLSelectElement));
  const rules = () => rulesIn(new FormData(form));
  const address = (/** @type {Record<string, string>} */ choice) => `?${new URLSearchParams({ ...choice, ...rules() })}`;
  let listings = 0;

  async function list() {
    const listing = ++listings;
    /** @type {Offer[]} */
    const offers = await request("agents", { rules: rules() });
    if (listing !== listings) return;
    const link = (/** @type {Offer} */ { id, name, kind, doubtful }) =>
      make(
        "a",
        { class: kind === "level" ? "button primary" : "button", href: address({ opponent: id }) },
        name,
        doubtful ? make("small", { title: "It was trained under other rules." }, "(other rules)") : "",
      );
    byId("levels").replaceChildren(...offers.filter(({ kind }) => kind === "level").map(link));
    byId("agents").replaceChildren(...offers.filter(({ kind }) => kind !== "level").map(link));
    const people = ["2", "3", "4", "5", "6"].map((players) =>
      make("a", { class: "button", href: address({ players }), "aria-label": `${players} players` }, players),
    );
    byId("people").replaceChildren(...people);
    selects.forEach((select, side) => {
      const wanted = [select.value, side ? "" : "champion", "hard"];
      select.replaceChildren(...offers.map(({ id, name }) => make("option", { value: id }, name)));
      select.value = wanted.find((id) => offers.some((agent) => agent.id === id)) ?? "";
    });
    byId("rules-note").textContent = Object.keys(rules()).length ? "changed" : "the original game";
  }

  form.oninput = guarded(() => form.checkValidity() && list());
  form.onchange = () => form.reportValidity();
  byId("join").onsubmit = (event) => {
    event.preventDefault();
    const typedCode = typed("join-code", HTMLInputElement).value;
    const code = /[?&]room=([^&#]*)/.exec(typedCode)?.[1] ?? typedCode;
    location.assign(`?${new URLSearchParams({ room: code.trim() })}`);
  };
  byId("pairing").onsubmit = (event) => {
    event.preventDefault();
    location.assign(address({ watch: selects.map((select) => select.value).join() }));
  };
  byId("open-record").onclick = guarded(async () => {
    const { record } = await upload("records/replay", await pickFile());
    thisTab.set("replay", { record });
    location.assign("?replay");
  });

  const [{ sheet }] = await Promise.all([request("setup"), guarded(list)()]);
  byId("menu").hidden = false;
  new Rink(typed("hero", HTMLCanvasElement), sheet, 250).set({ stones: HERO_STONES, scoring: [0] });
}
