/** The position editor. The server checks every change, so what is shown can always occur. */

import { Coach } from "./coach.js";
import { announce, byId, guarded, make, offer, toast, typed } from "./dom.js";
import { download, pickFile, thisTab } from "./files.js";
import { distance } from "./geometry.js";
import { request, upload } from "./server.js";
import { THROWING_KEYS, Table } from "./table.js";
import { TITLE, placeText, shotText } from "./words.js";

/** @import { Game, Offer, Point, Position, Sheet, Shot, Step, Stone } from "./types.js" */
/** @typedef {{sheet: Sheet, game: Game}} Shown */

const TAP_DISTANCE = 3;

/** @type {[string[], string][]} */
const PLACING_KEYS = [
  [["←", "→", "↑", "↓"], "Move the cursor"],
  [["Shift"], "Finer steps"],
  [["Space"], "Place a stone, or click. Drag one to move it"],
  [["Delete"], "Remove a stone"],
];

/** Go to the editor with a position. @param {Position} position */
export function editPosition(position) {
  thisTab.set("position", position);
  location.assign("?editor");
}

export async function runEditor() {
  const kept = { position: thisTab.get("position") ?? {} };
  /** @type {Shown} */
  let shown = await request("positions/edit", kept).catch(() => request("positions/edit", { position: {} }));
  /** @type {Shown[]} */
  const earlier = [];
  const table = new Table(shown.sheet);
  const coach = new Coach(table, aimAt);
  const [fields, agents] = [typed("fields", HTMLFormElement), typed("ask-agent", HTMLSelectElement)];
  const tools = [...byId("tool").querySelectorAll("input")];
  const tool = () => tools.find((input) => input.checked)?.value;
  const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (fields.elements.namedItem(name));
  let [listedRules, pending] = ["", Promise.resolve()];

  /** Changes are made one at a time, each to the result of the last. @param {() => Promise<Shown | void>} makeNext */
  function change(makeNext) {
    pending = pending.then(guarded(async () => {
      try {
        const next = await makeNext();
        if (next) earlier.push(shown);
        shown = next ?? shown;
      } finally {
        show();
      }
    }));
  }

  /** @param {(position: Position) => object} changes @param {boolean} fit */
  function edit(changes, fit = true) {
    change(() => {
      const { position } = shown.game;
      table.rink.stop();
      return request("positions/edit", { position: { ...position, ...changes(position) }, fit });
    });
  }

  /** @param {Stone[]} stones @param {Point} point */
  const stoneAt = (stones, point) => stones.find((stone) => distance(stone, point) <= shown.sheet.stone_diameter * 0.7);

  /** @param {Stone[]} stones @param {Point} from @param {Point} to */
  function moved(stones, from, to) {
    const held = stoneAt(stones, from);
    const shift = (/** @type {Stone} */ stone) => ({ ...stone, ...tidy({ x: stone.x + to.x - from.x, y: stone.y + to.y - from.y }) });
    return stones.map((stone) => (stone === held && distance(from, to) > TAP_DISTANCE ? shift(stone) : stone));
  }

  /** @param {Point} point */
  function erase(point) {
    edit(({ stones }) => ({ stones: stones.filter((stone) => stone !== stoneAt(stones, point)) }));
  }

  /** @param {Point} from @param {Point} to */
  function pick(from, to) {
    const team = tool();
    if (team === "erase") return erase(to);
    edit(({ stones }) => ({ stones: stoneAt(stones, from) ? moved(stones, from, to) : [...stones, { team, ...tidy(to) }] }));
    announce(placeText(to));
  }

  /** @param {Point} from @param {Point} to */
  function drag(from, to) {
    const { position, scoring } = shown.game;
    if (tool() !== "erase") table.rink.set({ stones: moved(position.stones, from, to), scoring });
  }

  /** @param {Shot} shot */
  function throwStone(shot) {
    change(async () => {
      coach.consider(null);
      /** @type {Step} */
      const step = await request("positions/throw", { position: shown.game.position, ...shot });
      await table.play(step, TITLE[step.throw.team]);
      return { sheet: shown.sheet, game: step.game };
    });
  }

  /** @param {Shot} shot */
  function aimAt(shot) {
    for (const input of tools) input.checked = input.value === "throw";
    takeUpTool();
    table.aim.set(shot);
  }

  function takeUpTool() {
    const throwing = tool() === "throw";
    table.listKeys(throwing ? THROWING_KEYS : PLACING_KEYS);
    table.spot.use(throwing ? null : { pick, drag, erase });
    if (throwing && !shown.game.over) table.aim.begin(shown.game.to_throw, throwStone);
    else table.aim.end();
  }

  async function listAgents() {
    const { rules } = shown.game.position;
    if (listedRules === JSON.stringify(rules)) return;
    listedRules = JSON.stringify(rules);
    /** @type {Offer[]} */
    const offers = await request("agents", { rules });
    const chosen = offers.find((agent) => agent.id === (agents.value || "hard"));
    agents.replaceChildren(...offers.map((agent) => make("option", { value: agent.id }, agent.name)));
    if (chosen) agents.value = chosen.id;
  }

  function show() {
    const { game, sheet } = shown;
    const { end, thrown, first, score, rules } = game.position;
    const values = { end, thrown, first, ...score, ends: rules.ends, stones_per_team: rules.stones_per_team };
    for (const [name, value] of Object.entries(values)) field(name).value = `${value}`;
    thisTab.set("position", game.position);
    table.rink.useSheet(sheet);
    table.show(game, `${TITLE[game.to_throw]} to throw`);
    byId("undo").setAttribute("aria-disabled", `${!earlier.length}`);
    coach.consider(game);
    takeUpTool();
    guarded(listAgents)();
  }

  fields.onchange = (event) => {
    const { name, value } = /** @type {HTMLInputElement} */ (event.target);
    edit(({ score, rules }) => {
      if (name in score) return { score: { ...score, [name]: value } };
      return name in rules ? { rules: { ...rules, [name]: value } } : { [name]: value };
    }, name !== "thrown");
  };
  byId("tool").onchange = takeUpTool;
  // A pointer's click hands the keys back to the sheet; arrowing through the tools does not.
  byId("tool").onpointerup = () => setTimeout(() => table.focus());
  offer("undo", () => change(async () => {
    table.rink.stop();
    shown = earlier.pop() ?? shown;
  }));
  offer("clear", () => edit(() => ({ stones: [], thrown: 0, ...(shown.game.over && { end: 1, score: {} }) })));
  offer("ask", async () => {
    const [{ game }, name] = [shown, agents.selectedOptions[0].text];
    const shot = await request("positions/ask", { position: game.position, agent: agents.value });
    if (game !== shown.game) return;
    aimAt(shot);
    toast(`${name} would throw ${shotText(shot)}.`);
    table.focus();
  });
  offer("save-position", () => pending.then(() => download("curling-position", shown.game.position)));
  offer("open-position", async () => {
    const file = await pickFile();
    table.rink.stop();
    change(() => upload("positions/open", file));
  });
  byId("editor").hidden = false;
  typed("situation", HTMLDetailsElement).open = innerWidth > innerHeight;
  show();
}

/** A tenth of a unit is finer than a pointer, and keeps saved files readable. @param {Point} point */
const tidy = ({ x, y }) => ({ x: Math.round(10 * x) / 10, y: Math.round(10 * y) / 10 });
