/** The position editor. The server checks every change, so what is shown can always occur. */

import { Coach } from "./coach.js";
import { announce, byId, guarded, offer, toast, typed } from "./dom.js";
import { download, pickFile, thisTab } from "./files.js";
import { distance } from "./geometry.js";
import { listOffers } from "./offers.js";
import { RULE_NAMES, houseRulesText } from "./rules.js";
import { SLOW_SECONDS, request, upload } from "./server.js";
import { THROWING_KEYS, Table } from "./table.js";
import { TITLE, placeText, resultText, shotText, turnText } from "./words.js";

/** @import { Line } from "./table.js" */
/** @import { Game, Point, Position, Sheet, Shot, Step, Stone } from "./types.js" */
/** @typedef {{sheet: Sheet, game: Game, log?: Line[]}} Shown */

const FINISHED = "The game is over, so these stones are no position to save or change. Undo the last one, or Clear.";
const TAP_DISTANCE = 3;
const UNDOS_KEPT = 50;

/** @type {[string[], string][]} */
const PLACING_KEYS = [
  [["←", "→", "↑", "↓"], "Move the cursor"],
  [["Shift"], "Finer steps"],
  [["Space"], "Place a stone, or click. Drag one to move it"],
  [["Delete"], "Remove a stone"],
];

/** Go to the editor with a position. @param {Position} position */
export function editPosition(position) {
  thisTab.set("editor", { position });
  location.assign("?editor");
}

export async function runEditor() {
  const kept = thisTab.get("editor");
  /** @type {Shown} */
  let shown = kept?.shown ?? (await request("positions/edit", { position: kept?.position ?? {} }));
  /** @type {Shown[]} */
  const earlier = kept?.earlier ?? [];
  const table = new Table(shown.sheet);
  const coach = new Coach(table, "editor", aimAt);
  const fields = typed("fields", HTMLFormElement);
  const agents = typed("ask-agent", HTMLSelectElement);
  const tools = [...byId("tool").querySelectorAll("input")];
  const tool = () => tools.find((input) => input.checked)?.value;
  const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (fields.elements.namedItem(name));
  let listedRules = "";
  let pending = Promise.resolve();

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

  /** A finished game's stones are on the sheet, but not in its position. */
  function refuseFinished() {
    if (shown.game.over && shown.game.house) throw new Error(FINISHED);
  }

  /** @param {(position: Position) => object} changes @param {boolean} fit Whether the throws made may rise to fit the stones. */
  function edit(changes, fit = false) {
    change(async () => {
      refuseFinished();
      const { position } = shown.game;
      table.rink.stop();
      return { ...(await request("positions/edit", { position: { ...position, ...changes(position) }, fit })), log: shown.log };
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
    edit(({ stones }) => ({ stones: stoneAt(stones, from) ? moved(stones, from, to) : [...stones, { team, ...tidy(to) }] }), true);
    announce(placeText(to));
  }

  /** @param {Point} from @param {Point} to */
  function drag(from, to) {
    const { position, scoring } = shown.game;
    if (tool() !== "erase" && !shown.game.over) table.rink.set({ stones: moved(position.stones, from, to), scoring });
  }

  /** @param {Shot} shot */
  function throwStone(shot) {
    change(async () => {
      coach.rest("");
      table.awaitThrow();
      /** @type {Step} */
      const step = await request("positions/throw", { position: shown.game.position, ...shot });
      await table.play(step, TITLE[step.throw.team]);
      return { sheet: shown.sheet, game: step.game, log: table.log };
    });
  }

  /** @param {Shot} shot */
  function aimAt(shot) {
    for (const input of tools) input.checked = input.value === "aim";
    takeUpTool();
    table.aim.set(shot);
  }

  function takeUpTool() {
    const throwing = tool() === "aim";
    table.listKeys(throwing ? THROWING_KEYS : PLACING_KEYS);
    table.spot.use(throwing ? null : { pick, drag, erase });
    if (throwing && !shown.game.over) table.aim.begin(shown.game.to_throw, throwStone);
    else table.aim.end();
  }

  async function listAgents() {
    const { rules } = shown.game.position;
    if (listedRules === JSON.stringify(rules)) return;
    listedRules = JSON.stringify(rules);
    listOffers(agents, await request("agents", { rules }), "hard");
  }

  function show() {
    const { game, sheet } = shown;
    const { end, thrown, first, score, rules } = game.position;
    const { ends, stones_per_team, free_guard_zone = 0, extra_ends = false, hog_rule = false } = rules;
    const values = { end, thrown, first, ...score, ends, stones_per_team, free_guard_zone };
    for (const [name, value] of Object.entries(values)) field(name).value = `${value}`;
    for (const [name, value] of Object.entries({ extra_ends, hog_rule })) field(name).checked = value;
    byId("rules-in-force").textContent = houseRulesText(rules);
    byId("original-rules").hidden = !houseRulesText(rules);
    thisTab.set("editor", { shown, earlier: earlier.slice(-UNDOS_KEPT) });
    table.rink.useSheet(sheet);
    table.show(game, turnText(TITLE[game.to_throw]));
    table.showLog(shown.log ?? []);
    if (game.over) table.banner(resultText(game, TITLE), game.winner ?? "");
    byId("undo").setAttribute("aria-disabled", `${!earlier.length}`);
    coach.consider(game);
    takeUpTool();
    guarded(listAgents)();
  }

  fields.onchange = (event) => {
    const input = /** @type {HTMLInputElement} */ (event.target);
    const name = input.name;
    const value = input.type === "checkbox" ? input.checked : input.value;
    edit(({ score, rules }) => {
      if (name in score) return { score: { ...score, [name]: value } };
      return RULE_NAMES.includes(name) ? { rules: { ...rules, [name]: value } } : { [name]: value };
    });
  };
  byId("tool").onchange = takeUpTool;
  // A pointer's click hands the keys back to the sheet; arrowing through the tools does not.
  byId("tool").onpointerup = () => setTimeout(() => table.focus());
  offer("undo", () => change(async () => {
    table.rink.stop();
    shown = earlier.pop() ?? shown;
  }));
  offer("clear", () => change(() => {
    const { position, over } = shown.game;
    table.rink.stop();
    return request("positions/edit", { position: { ...position, stones: [], thrown: 0, ...(over && { end: 1, score: {} }) } });
  }));
  offer("original-rules", () => edit(({ rules: { ends, stones_per_team } }) => ({ rules: { ends, stones_per_team } })));
  offer("ask", async () => {
    const { game } = shown;
    const name = agents.selectedOptions[0].text;
    const shot = await request("positions/ask", { position: game.position, agent: agents.value }, SLOW_SECONDS);
    if (game !== shown.game) return;
    aimAt(shot);
    toast(`${name} would throw ${shotText(shot)}.`);
    table.focus();
  });
  offer("save-position", async () => {
    await pending;
    refuseFinished();
    download("curling-position", shown.game.position);
  });
  offer("open-position", async () => {
    const file = await pickFile();
    table.rink.stop();
    change(async () => {
      const { note, ...opened } = await upload("positions/open", file);
      if (note) toast(note);
      return opened;
    });
  });
  byId("editor").hidden = byId("pad").hidden = false;
  typed("situation", HTMLDetailsElement).open = innerWidth > innerHeight && innerHeight > 700 && !coach.wanted;
  show();
}

/** A tenth of a unit is finer than a pointer, and keeps saved files readable. @param {Point} point */
const tidy = ({ x, y }) => ({ x: Math.round(10 * x) / 10, y: Math.round(10 * y) / 10 });
