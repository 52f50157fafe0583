"""The parts of the program that open, play and resume the files in `stored/`."""

import contextlib
import json
import shutil
import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np

import curling_env as ce
from tests.released.forms import digest, near
from tests.released.second.tools import SOURCES, STORED, ice_positions, numbers_of, throws_of
from tests.released.tools import curling, curling_json, positions

AGENTS = sorted(file.name for file in (STORED / "agents").iterdir() if file.suffix != ".pkl")
RUNS = ("default", "outside", "ice", "td3")
DATA_SET = ("observations", "actions", "rewards", "terminations", "games", "teams", "seeds")
_CELL = ("--against", "random", "--opening", "empty", "--games", 4)


def _played(name, game):
    states = ice_positions() if game == "ice" else positions()
    (cell,) = ce.evaluate(name, "random", "random", games=4, game=game)
    return near(
        {
            "shots": throws_of(ce.make_agent(name), states[::3]),
            "match": [cell.wins, cell.draws, cell.margin, cell.points_with_hammer],
        }
    )


def agent(name):
    """A saved agent plays as it did, and so does a copy that is saved from it."""
    file, game = str(STORED / "agents" / name), "ice" if name.startswith("ice") else "table"
    ce.save_agent(file, "copy.agent")
    return {"played": _played(file, game), "copy": _played("copy.agent", game)}


def _model(folder):
    import stable_baselines3

    (file,) = Path(folder).glob("checkpoints/state-*/model.zip")
    algorithm = {"outside": "A2C", "td3": "TD3"}.get(Path(folder).name, "PPO")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Could not deserialize")
        warnings.filterwarnings("ignore", "`n_steps=3` is ignored")  # Of any TD3 that it loads.
        return getattr(stable_baselines3, algorithm).load(file, device="cpu")


def run(name):
    """A run plays, its `.zip` opens in Stable-Baselines3 itself, and it resumes."""
    shutil.copytree(SOURCES, ".", dirs_exist_ok=True)
    folder = shutil.copytree(STORED / "runs" / name, f"runs/{name}")
    played, before = _played(folder, "ice" if name == "ice" else "table"), _model(folder)
    seen = np.linspace(0, 1, before.observation_space.shape[0], dtype=np.float32)
    resumed = ce.train(out=folder, resume=True, steps=160)
    after = _model(folder)
    weights = [model.policy.parameters_to_vector() for model in (before, after)]
    return {
        "played": played,
        "zip": near(before.predict(seen, deterministic=True)[0]),
        "points": near([[point.steps, point.worst, point.mean] for point in resumed.points[:2]]),
        "steps": [resumed.points[-1].steps, after.num_timesteps],
        "own attribute": [getattr(model, "updates", None) for model in (before, after)],
        # Had the weights or the optimiser been lost, the run would have moved another distance.
        "log of the distance moved": near(np.log(np.linalg.norm(weights[1] - weights[0])), 0.05),
    }


def recorded_run():
    folder = str(shutil.copytree(STORED / "runs" / "recorded", "runs/recorded"))
    curling("compare", folder, "easy", *_CELL, "--last", "--out", "report")
    (learner,) = json.loads(Path("report/curves.json").read_text("utf-8"))["learners"]
    return {"played": _played(folder, "table"), "curve": near(learner["seeds"])}


def _data_set(name):
    data = ce.Dataset.load(STORED / "results" / name)
    env = gym.make(data.header.env_id, **data.header.options)
    env.reset(seed=int(data.seeds[0]))
    replayed = np.array([env.step(action)[0] for action in data.actions[data.games == 0]])
    return {
        **{array: digest(getattr(data, array)) for array in DATA_SET},
        "derived": digest([data.final_observations, data.next_observations, data.returns]),
        "conditions": digest(data.conditions),
        "replays": np.allclose(replayed, data.next_observations[data.games == 0], atol=1e-5),
    }


def data_sets():
    return {name: _data_set(name) for name in ("table.npz", "ice.npz")}


def curves():
    curling("compare", "easy", STORED / "results" / "curves.json", *_CELL, "--out", "report")
    return {"curves": near(json.loads(Path("report/curves.json").read_text("utf-8"))["learners"])}


def evaluations():
    """Stored results can be paired with those of today."""
    drawn = ("--randomize", "deceleration=180,200")
    fresh = {
        "ladder": curling_json("evaluate", "easy", "--ladder", "--games", 4),
        "evaluation": curling_json("evaluate", "random", *_CELL, *drawn),
        "ice-evaluation": curling_json(
            "evaluate", "random", *_CELL, "--game", "ice", "--rules", "ends=1"
        ),
    }
    with contextlib.chdir(STORED / "results"):
        gains = {name: ce.compare(f"{name}.json", result) for name, result in fresh.items()}
    return {name: near(list(gain.mean), 1e-9) for name, gain in gains.items()}


def ice_record():
    file, position = STORED / "results/ice-record.json", STORED / "results/ice-position.json"
    record = ce.GameRecord.load(file)
    record.save("copy.json")
    return {
        "players": [record.coral, record.mint, record.about],
        "shots": digest([numbers_of(throw.shot) for throw in record.throws]),
        "states": digest([ce.observe(state) for state in record.states()[:-1]]),
        "score": [record.states()[-1].score.coral, record.states()[-1].score.mint],
        "copy": ce.GameRecord.load("copy.json").states() == record.states(),
        "position": ce.GameState.load(position) == record.states()[6],
    }
