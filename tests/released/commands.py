"""The parts of the program that measure agents, and that list the names and flags."""

import csv
import dataclasses
import inspect
import json
import re
from pathlib import Path

import gymnasium as gym
import pydantic
from PIL import Image

import curling_env as ce
from curling_env import dice as dice_curling
from tests.released.forms import at_least, digest, near, numbers_in
from tests.released.tools import POSITION, curling, curling_json, positions, shots_of

SHIPPED = ("champion", "points", "policy", "ppo")
COMMANDS = (
    *("train", "evaluate", "tournament", "experiment", "replay", "analyze", "play"),
    *("dice odds", "dice play", "dice simulate", "dice sheet"),
)
OWN_AGENT = """
import numpy as np
import curling_env as ce

class Mine:
    def __init__(self, weight=0.66, hand="exact"):
        self.weight = weight if str(hand) == "hard" else 0.9

    def check_rules(self, rules):
        if rules.ends > 2:
            raise ce.InputError("Too long.")

    def choose(self, state, rng):
        return ce.Shot(rng.uniform(-0.1, 0.1), self.weight)

    def choose_batch(self, games):
        counts = games.observations()[:, -1] / games.rules.stones_per_team
        shots = [self.choose(games.state(i), games.rng(i)) for i in range(len(games))]
        return np.array([(s.angle, s.weight - 0.1 * c) for s, c in zip(shots, counts)])
"""


def _parameters(function):
    """The names that a call may use. Catch-alls are held by the parts that pass options."""
    named = [p for p in inspect.signature(function).parameters.values() if "*" not in str(p)[0]]
    return {
        "in order": at_least(p.name for p in named if p.kind is not p.KEYWORD_ONLY),
        "by name": at_least(sorted(p.name for p in named)),
    }


def _members(kind):
    theirs = {*dir(pydantic.BaseModel), *dir(str), *dir(tuple), *dir(Exception)}
    return at_least(sorted(name for name in set(dir(kind)) - theirs if name[0] != "_"))


def names():
    results = {}
    for module in (ce, ce.wrappers, dice_curling):
        results[module.__name__] = at_least(sorted(module.__all__))
        for name in module.__all__:
            value = getattr(module, name)
            if callable(value) and value not in (ce.Agent, ce.InputError, ce.Team):
                results[f"{name}()"] = _parameters(value)
            if inspect.isclass(value) and module is not ce.wrappers:
                results[f"{name}."] = _members(value)
    for command in COMMANDS:
        flags = re.findall(r"--[a-z][a-z-]+", curling(*command.split(), "--help"))
        results[f"curling {command}"] = at_least(sorted(set(flags)))
    return results


def players():
    states = positions()
    levels = ("random", "easy", "normal", "hard", "hard@angles=41@guard_bonus=0")
    results = {name: digest(shots_of(ce.make_agent(name), states)) for name in levels}
    for name in SHIPPED:
        (cell,) = ce.evaluate(name, against="hard", opening="random", games=12, seed=5)
        results[name] = {
            "shots": near(shots_of(ce.make_agent(name), states)),
            "match": near([cell.wins, cell.draws, cell.margin, cell.points_with_hammer]),
        }
    agent = ce.make_agent("champion", hand="easy", budget=300)
    return {**results, "with settings": near(shots_of(agent, states[::3]))}


def evaluate():
    Path("mine.py").write_bytes(OWN_AGENT.encode())
    small = ("--against", "easy,random", "--opening", "mixed", "--games", 10, "--seed", 4)
    hands = ("--hand", "0.01,0.02", "--opponent-hand", "easy", "--rules", "stones_per_team=3")
    wrapped = ce.wrappers.DiscreteActions(ce.wrappers.Mirror(gym.make("TableCurling-v0"), "left"))
    results = ce.evaluate(ce.agent_from_policy(lambda _: 197, env=wrapped), games=10)
    batched = ce.agent_from_policy(lambda seen: seen[:, 28:30], batched=True)
    curling("evaluate", "mine.py", "--rules", "ends=3", status=2)
    return {
        "a level": near(curling_json("evaluate", "normal", "--games", 8), 1e-9),
        "a file": near(curling_json("evaluate", "mine.py:Mine", *small, "--set", "weight=0.65")),
        "options": near(curling_json("evaluate", "easy", *small, *hands), 1e-9),
        "table": numbers_in(curling("evaluate", "easy", *small)),
        "wrapped": numbers_in(str(results)),
        "worst": near([results.worst.value, results.worst.low, results.worst.high], 1e-9),
        "cell": near(dataclasses.asdict(results["hard", "random"]), 1e-9),
        "batched": near(ce.evaluate(batched, against=["easy"], games=10).to_dict()["results"]),
    }


def tournament():
    Path("entries").mkdir()
    Path("entries/team1.py").write_bytes(OWN_AGENT.encode())
    files = ("--csv", "board.csv", "--html", "board.html", "--title", "Week <5>")
    result = curling_json("tournament", "entries", "easy", "--games", 6, "--time-limit", 60, *files)
    with Path("board.csv").open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    return {
        "json": near(result, 1e-3),
        "csv": [at_least(header), *map(at_least, rows)],
        "title": "Week &lt;5&gt;" in Path("board.html").read_text("utf-8"),
        "table": numbers_in(curling("tournament", "easy", "random", "--games", 6, "--seed", 2)),
    }


def analyze():
    ce.GameState.from_dict(POSITION).save("position.json")
    # The first release asked champion unless told otherwise. Its answers must stay to be had.
    other = ("--agent", "hard", "--judge", "champion", "--hand", "normal", "--seed", 1)
    return {
        "champion": near(curling_json("analyze", "position.json", "--agent", "champion"), 1e-4),
        "another agent": near(curling_json("analyze", "position.json", *other), 1e-4),
    }


def records():
    cell = ("--against", "normal", "--opening", "random", "--rules", "ends=1")
    curling("evaluate", "easy", *cell, "--games", 4, "--record", "games", "--record-games", 2)
    files = sorted(Path("games").iterdir())
    record = ce.GameRecord.load(files[0])
    record.save("copy.json")
    curling("replay", "copy.json", "--out", "game.gif", "--speed", 8, "--scale", 0.5)
    with Image.open("game.gif") as film:
        animated = film.is_animated
    return {
        "files": [file.name for file in files],
        "record": ce.GameRecord.load("copy.json").to_dict(),
        "states": digest([ce.observe(state) for state in record.states()[:-1]]),
        "points": [throw.points for throw in record.replay()],
        "animated": animated,
    }


def experiment():
    question = {
        "title": "Hit or draw?",
        "position": POSITION,
        "arms": {"hit": {"shot": {"angle": 0.01, "weight": 0.9}}, "draw": {"kind": "draw"}},
        "player": "points@budget=100",
        "opponent": "easy",
        "hands": ["normal"],
        "games": 8,
        "play_outs": 2,
    }
    Path("question.yaml").write_text(json.dumps(question))
    result = curling_json("experiment", "question.yaml", "--out", "answer")
    return {
        "tables": near(result["tables"], 1e-6),
        "verdicts": [verdict["outcome"] for verdict in result["verdicts"]],
        "files": at_least(sorted(file.name for file in Path("answer").glob("*.*"))),
    }


def dice():
    rules = dice_curling.DiceRules(ends=2, guard=True)
    game = dice_curling.DiceGame(rules, hammer=0).roll(9).roll(7).roll(4)
    curling("dice", "sheet", "--out", "sheet.pdf", "--paper", "letter")
    return {
        "game": [game.stones, game.thrower, game.over],
        "chances": [str(chance) for chance in dice_curling.win_chances(game)],
        "blank": str(dice_curling.exact_odds(rules).end[0]),
        "sample": sorted(dice_curling.simulate(rules, games=200, seed=1).end.items()),
        "odds": near(curling_json("dice", "odds", "--ends", 2), 1e-12),
        "simulate": near(curling_json("dice", "simulate", "--ends", 2, "--games", 500), 1e-9),
        "table": numbers_in(curling("dice", "odds", "--ends", 2)),
        "play": numbers_in(curling("dice", "play", "--auto", "--seed", 3, "--ends", 2)),
        "sheet": Path("sheet.pdf").read_bytes()[:4].decode(),
    }
