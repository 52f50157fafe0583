"""The parts of the program that hold the rest of what the second release's manual shows."""

import inspect
import json
import operator
import re
from pathlib import Path

import numpy as np
import yaml

import curling_env as ce
from tests.released.forms import at_least, digest, near, numbers_in
from tests.released.second.files import DATA_SET
from tests.released.second.tools import STORED
from tests.released.tools import POSITION, curling, curling_json

CALLS = """
    make_sb3_env make_aec_env observe action_for render simulate_throws trace_throw
    wrappers.AimedActions wrappers.CountShaping wrappers.DictObservation wrappers.DiscreteActions
    wrappers.ImageObservation wrappers.Mirror wrappers.RecordVideo wrappers.StoneFeatures
    GameState.new GameState.play GameState.follow GameState.stones_left GameState.load
    GameState.save GameState.from_dict GameBatch.start GameBatch.of GameBatch.play GameBatch.take
    GameBatch.state GameBatch.rng GameRecord.load GameRecord.save GameRecord.from_dict
    Shot IceShot Physics.aim_at IcePhysics.aim_at make_agent agent_from_policy save_agent
    choose_shots evaluate evaluate_ladder compare train Recorder Recorder.record collect
    Dataset.save Dataset.load Dataset.to_minari
"""
COMMANDS = (
    *("train", "evaluate", "compare", "tournament", "collect", "experiment", "guards"),
    *("replay", "analyze", "connect", "play"),
)
_ONCE = {"times": 1, "games": 2, "against": "random", "opening": "empty"}
_CELL = ("--against", "random", "--opening", "empty", "--games", 6)


def _signature(function):
    """A call may give any parameter by name, leave it out, or give the leading ones in order."""
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if "*" not in str(p) and p.name != "self"]
    return {
        "in order": dict(enumerate(p.name for p in named if p.kind is not p.KEYWORD_ONLY)),
        "by name": {p.name: True for p in named},
        "optional": {p.name: True for p in named if p.default is not p.empty},
    }


def signatures():
    return {name: _signature(operator.attrgetter(name)(ce)) for name in CALLS.split()}


def flags():
    helps = {command: curling(command, "--help") for command in COMMANDS}
    first_on_a_line = re.compile(r"^\W{0,5}(--[a-z][a-z-]+)", re.MULTILINE)
    return {name: at_least(sorted(first_on_a_line.findall(text))) for name, text in helps.items()}


def _read(value, names):
    return {name: getattr(value, name) for name in names.split()}


def defaults():
    """Of the rules, and of a config that leaves its keys out."""
    results = {
        "table": ce.GameState.new().to_dict(),
        "ice": ce.GameState.new(ce.Rules.ice()).to_dict(),
        "ice physics": _read(
            ce.IcePhysics(),
            "sheet_width stone_diameter delivery_y hog_line back_line house_radius max_angle "
            "min_speed max_speed friction slow_friction slow_speed curl curl_power spin spin_loss "
            "restitution stone_friction least_parting_speed",
        ),
    }
    for algo in ("ppo", "sac", "td3"):
        config = {"format": 1, "algo": algo, "evaluation": _ONCE, "env": {"count": 2}}
        ce.train(config, algo, steps=2)
        written = yaml.safe_load(Path(algo, "config.yaml").read_text("utf-8"))
        results[algo] = {key: written[key] for key in ("hand", "env", "network", algo)}
    return results


def measuring():
    drawn = {"deceleration": (180, 200)}
    first, second = (
        ce.evaluate(name, ["easy", "random"], games=6, seed=3, randomize=drawn)
        for name in ("normal@angles=11", "random")
    )
    gain, ladder = ce.compare(first, second.to_dict()), ce.evaluate_ladder("random", games=4)
    value, low, high = first.worst
    return {
        "evaluation": _read(first, "scores margins seed opponent_files trained_physics randomize"),
        "json": near({k: v for k, v in first.to_dict().items() if k != "version"}, 1e-9),
        "worst": near([value, low, high, first.worst_cell.opponent, f"{first.worst:.1%}"], 1e-9),
        "gain": near([list(gain.mean), list(gain["easy", "random"]), len(gain.cells)], 1e-9),
        "printed": numbers_in(str(gain)),
        "rating": near(list(ladder.rating), 1e-3),
        "rungs": [list(ladder.rungs), list(ladder.skipped), len(ladder.departures)],
    }


def training():
    tiny = {"evaluation": _ONCE, "env.count": 4, "ppo.n_steps": 4, "ppo.batch_size": 16}
    runs = ce.train(out="runs", steps=16, seed=3, seeds=2, set=tiny | {"env.opponent": "random"})
    run = runs[1]
    files = (run, run.path, run.best_agent, run.last_agent.parent, run.agent_at(0))
    point = run.points[-1]
    result = curling_json("compare", "Mine=runs", "easy", *_CELL, "--out", "report")
    return {
        "paths": [Path(file).resolve().relative_to(Path.cwd()).as_posix() for file in files],
        "files": at_least(sorted(file.name for file in Path(run).iterdir() if file.name[0] != ".")),
        "point": [point.steps, len(point.cells), point.worst <= point.mean, point.cpu_seconds > 0],
        "best": run.best in run.points,
        "repeated": ce.train(run.config, "again").points[-1].worst == point.worst,
        "comparison": at_least(sorted(result)),
        "report": at_least(sorted(file.name for file in Path("report").iterdir())),
    }


def comparing():
    names = ("normal@angles=11", "Weak=easy")
    return {
        "json": near(curling_json("compare", *names, *_CELL, "--seed", 2)["tables"], 1e-9),
        "csv": numbers_in(curling("compare", *names, *_CELL, "--format", "csv")),
    }


def collecting():
    cases = {
        "level": ("hard@angles=11", {"opponent": "normal", "reward": "win"}),
        "drawn": ("random", {"randomize": {"restitution": (0.8, 0.9), "hand": ["hard", "easy"]}}),
        "self-play": ("easy", {"env_id": "TableCurlingSelfPlay-v0", "hand": "normal"}),
        "ice": ("random", {"game": "ice", "opponent": "random"}),
    }
    results = {}
    for name, (agent, options) in cases.items():
        data = ce.collect(agent, 4, seed=1, **options)
        results[name] = digest([*(getattr(data, array) for array in DATA_SET), data.conditions])
    curling("collect", "easy", "--games", 3, "--option", "reward=win", "--out", "easy.npz")
    with np.load("easy.npz") as arrays:
        header = json.loads(str(arrays["header"]))
        results["file"] = {name: digest(arrays[name]) for name in arrays if name != "header"}
    return {**results, "header": {key: header[key] for key in ("env_id", "seed", "options")}}


def analysing():
    ce.GameState.from_dict(POSITION).save("position.json")
    record, small = STORED / "results" / "ice-record.json", ("--set", "budget=300")
    on_ice = curling_json("analyze", record, "--throw", 9, "--agent", "ice-champion", *small)
    return {
        "master": near(curling_json("analyze", "position.json", *small), 1e-4),
        "ice": near(on_ice, 1e-4),
    }
