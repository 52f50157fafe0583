/** The position editor. The server checks every change, so what is shown can always occur. */

import { Coach } from "./coach.js";
import { announce, byId, guarded, offer, toast, typed } from "./dom.js";
import { fieldOf, fill, mistakeIn, valueOf } from "./fields.js";
import { download, pickFile, thisTab } from "./files.js";
import { distance, unitOf } from "./geometry.js";
import { listOffers } from "./offers.js";
import { RULE_NAMES, allRules } from "./rules.js";
import { SLOW_SECONDS, request, upload } from "./server.js";
import { Table } from "./table.js";
import { TITLE, placeText, resultText, shotText, turnText } from "./words.js";

/** @import { Line } from "./table.js" */
/** @import { Game, Point, Position, Sheet, Shot, Step, Stone } from "./types.js" */
/** @typedef {{sheet: Sheet, game: Game, log?: Line[]}} Shown */

const FINISHED = "The game is over, so these stones are no position to save or change. Undo the last one, or Clear.";
const TAP_DISTANCE = 3;
const UNDOS_KEPT = 50;

/** @type {import("./table.js").Keys} */
const PLACING_KEYS = [
  [["←", "→", "↑", "↓"], "Move the cursor"],
  [["Shift"], "Finer steps"],
  [["Space"], "Place a stone, or click. Drag one to move it"],
  [["Delete"], "Remove a stone"],
];

/** Go to the editor with a position. The one that it held is an Undo away. @param {Position} position */
export function editPosition(position) {
  thisTab.set("to-edit", position);
  location.assign("?editor");
}

/** What the editor last held, with any position that has been brought to it on top. @param {string | null} game */
async function opening(game) {
  /** @type {{shown?: Shown, earlier: Shown[]}} */
  const { shown: kept, earlier } = thisTab.get("positions") ?? { earlier: [] };
  const brought = thisTab.get("to-edit");
  if (kept && !brought && (game ?? kept.sheet.game) === kept.sheet.game) return { shown: kept, earlier };
  /** @type {Shown} */
  const shown = await request("positions/edit", { position: brought ?? { rules: game ? { game } : {} } });
  thisTab.set("to-edit", null);
  const differs = kept && JSON.stringify(kept.game.position) !== JSON.stringify(shown.game.position);
  if (differs && kept.game.position.stones.length) toast("Undo brings back the position that was here.");
  return { shown, earlier: differs ? [...earlier, kept] : earlier };
}

/** @param {string | null} gameName The game that the address asks for. */
export async function runEditor(gameName) {
  const opened = await opening(gameName);
  const { earlier } = opened;
  let { shown } = opened;
  history.replaceState(null, "", "?editor");
  const table = new Table(shown.sheet);
  const coach = new Coach(table, "editor", aimAt);
  const fields = typed("fields", HTMLFormElement);
  const agents = typed("ask-agent", HTMLSelectElement);
  const tools = [...byId("tool").querySelectorAll("input")];
  const tool = () => tools.find((input) => input.checked)?.value;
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
    const shift = (/** @type {Stone} */ stone) => ({ ...stone, ...tidy(shown.sheet, { x: stone.x + to.x - from.x, y: stone.y + to.y - from.y }) });
    return stones.map((stone) => (stone === held && distance(from, to) > TAP_DISTANCE * unitOf(shown.sheet) ? shift(stone) : stone));
  }

  /** @param {Point} point */
  function erase(point) {
    edit(({ stones }) => ({ stones: stones.filter((stone) => stone !== stoneAt(stones, point)) }));
  }

  /** @param {Point} from @param {Point} to */
  function pick(from, to) {
    const team = tool();
    if (team === "erase") return erase(to);
    edit(({ stones }) => ({ stones: stoneAt(stones, from) ? moved(stones, from, to) : [...stones, { team, ...tidy(shown.sheet, to) }] }), true);
    announce(placeText(shown.sheet, to));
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
      const step = await request("positions/throw", { position: shown.game.position, shot });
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
    table.listKeys(throwing ? null : PLACING_KEYS);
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
    fill(fields, { end, thrown, first, ...score, ...allRules(sheet, rules) });
    fieldOf(fields, "thrown").max = `${2 * rules.stones_per_team - 1}`;
    const usual = RULE_NAMES.slice(2).every((name) => Reflect.get(allRules(sheet, rules), name) === Reflect.get(sheet.usual_rules, name));
    byId("original-rules").hidden = usual && !rules.physics;
    thisTab.set("positions", { shown, earlier: earlier.slice(-UNDOS_KEPT) });
    table.useSheet(sheet);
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
    const value = valueOf(input);
    const mistake = mistakeIn(fields);
    edit(({ score, rules }) => {
      if (mistake) throw new Error(mistake.text);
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
  offer("original-rules", () => edit(({ rules: { game, ends, stones_per_team } }) => ({ rules: { game, ends, stones_per_team } })));
  offer("ask", async () => {
    const { game } = shown;
    const name = agents.selectedOptions[0].text;
    const shot = await request("positions/ask", { position: game.position, agent: agents.value }, SLOW_SECONDS);
    if (game !== shown.game) return;
    aimAt(shot);
    toast(`${name} would throw ${shotText(table.sheet, shot)}.`);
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
      const { note, ...read } = await upload("positions/open", file);
      if (note) toast(note);
      return read;
    });
  });
  byId("editor").hidden = byId("pad").hidden = false;
  typed("situation", HTMLDetailsElement).open = innerWidth > innerHeight && innerHeight > 700 && !coach.wanted;
  show();
}

/** The game's decimals are finer than a pointer, and keep saved files readable. @param {Sheet} sheet @param {Point} point */
const tidy = ({ decimals }, { x, y }) => ({ x: Number(x.toFixed(decimals)), y: Number(y.toFixed(decimals)) });
