"""Make the files in `stored/`. Only release 0.2.0 should run this: see ../README.md."""

import contextlib
import importlib
import json
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import gymnasium as gym
import numpy as np
from gymnasium import wrappers as theirs
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import curling_env as ce
from curling_env import wrappers as ours
from tests.released.second.tools import SOURCES, STORED
from tests.released.tools import STORED as FIRST_STORED
from tests.released.tools import curling

GAME, AIMED = "TableCurling-v0", "TableCurlingAimed-v0"
_ONCE = {"times": 1, "games": 4, "against": "random", "opening": "empty"}
_TINY = {"steps": 128, "evaluation": _ONCE, "env.count": 8, "env.opponent": "random"}
_NETWORK = {"network.layers": [4], "network.stone_layers": [4]}
_STOCK = {"policy_kwargs": {"net_arch": [2]}, "n_steps": 8, "batch_size": 16, "seed": 1}

with mock.patch.object(sys, "path", [str(SOURCES), *sys.path]):
    mine = importlib.import_module("mine")


def _trained(env, algorithm=PPO):
    return algorithm("MlpPolicy", env, **_STOCK).learn(32)


def _games(env_id=GAME, **options):
    return ce.make_sb3_env(2, env_id, opponent="random", **options)


def _functions():
    policy, one = ce.agent_from_policy, gym.make(GAME)
    normalised = theirs.NormalizeObservation(gym.make(GAME))
    for seed in range(20):
        normalised.reset(seed=seed)
        normalised.step([0.0, 0.1])
    rescaled = theirs.RescaleAction(normalised, np.float32(-2), np.float32(2))
    grid = ours.DiscreteActions(ours.DictObservation(one), angles=9, weights=5)
    slow = gym.make(GAME, rules={"physics": {"deceleration": 200}})
    return {
        "function": policy(mine.hit_or_draw, name="Hitter"),
        "batched": policy(mine.hit_or_draw_many, batched=True),
        "other-physics": policy(mine.hit_or_draw, env=slow),
        "masked": policy(mine.last_allowed, env=gym.make(AIMED, flat=True)),
        "grid": policy(lambda seen: 22 + int(seen["other_stones"][0, 0]), env=grid),
        "image": policy(lambda seen: [0, seen.mean() / 99], env=ours.ImageObservation(one, 24)),
        "gymnasium": policy(lambda seen: [seen[28] / 9, 0.3], env=rescaled),
        "own-vector-wrapper": policy(
            mine.hit_or_draw_many, env=mine.Halved(gym.make_vec(GAME, 2)), batched=True
        ),
        "ice-function": policy(mine.curl_in, env=gym.make("IceCurlingBenchmark-v0")),
    }


def _models():
    shaped = ours.CountShaping(ours.Mirror(_games(), "best"))
    flattened = theirs.FlattenObservation(ours.DictObservation(gym.make(GAME)))
    small = {"policy_kwargs": {"net_arch": [2]}, "buffer_size": 16, "seed": 1}
    return {
        "model": _trained(_games()),
        "our-wrappers": _trained(ours.StoneFeatures(ours.AimedActions(shaped))),
        "maskable": _trained(_games(AIMED), MaskablePPO),
        "dqn": DQN("MlpPolicy", ours.DiscreteActions(_games(), 5, 3), **small),
        "normalised": _trained(VecNormalize(VecMonitor(ours.Mirror(_games(), "left")))),
        "gymnasium-model": _trained(theirs.TransformObservation(flattened, np.tanh, None)),
        "own-wrapper": _trained(mine.wrapped(gym.make(GAME))),
        "own-step": _trained(mine.Bonus(_games())),
        "ice-model": _trained(_games("IceCurlingAimed-v0")),
    }


def agents():
    levels = (ce.make_agent(name) for name in ("hard@angles=11", "random", "easy"))
    policy = ce.agent_from_policy(mine.hit_or_draw, env=ours.Mirror(gym.make(GAME), "always"))
    others = {
        "class": mine.Drawer(-15),
        "public-values": mine.Keeper(),
        "holds-agents": mine.Delegate(*levels, policy),
        "source": "entry.py:Entry@x=30",
        "weights": str(FIRST_STORED / "sac" / "best.npz"),
        "shipped": "champion@budget=100",
        "level": ce.make_agent("normal", angles=11),
        "ice-shipped": "ice-champion@budget=100",
    }
    folder = STORED / "agents"
    folder.mkdir(exist_ok=True)
    for name, agent in (_functions() | _models() | others).items():
        ce.save_agent(agent, folder / f"{name}.agent")
    model = _trained(VecNormalize(_games()))
    model.save("stock.zip")
    model.get_env().save("stock_vecnormalize.pkl")
    ce.save_agent("stock.zip", folder / "zip.agent")
    for name in ("stock.zip", "stock_vecnormalize.pkl"):
        shutil.copy(name, folder)


def runs():
    outside = {
        "network.layers": [2],
        "arguments": {"n_steps": 4, "learning_rate": 0.01},
        "env.wrappers": ["Mirror", "my_a2c.py:Doubled", {"VecNormalize": {"norm_reward": False}}],
    }
    replay = {"learning_starts": 32, "gradient_steps": 1, "batch_size": 16, "buffer_size": 64}
    ce.train(out="default", set=_TINY | _NETWORK | {"ppo.n_steps": 4, "ppo.batch_size": 32})
    ce.train(out="outside", algo="my_a2c.py:MyA2C", set=_TINY | outside)
    ce.train(out="ice", game="ice", set=_TINY | {"network.layers": [2], "ppo.n_steps": 4})
    ce.train(out="td3", algo="td3", set=_TINY | {"network.layers": [2], "td3": replay})
    with ce.Recorder("recorded", steps=10, name="my loop", evaluation=_ONCE) as recorder:
        recorder.record(0, mine.Drawer(-200))
        recorder.record(10, mine.Drawer(0), {"loss": 0.5})
    unwanted = shutil.ignore_patterns("tensorboard", "curve.png", ".lock")
    for name in ("default", "outside", "ice", "td3", "recorded"):
        shutil.copytree(name, STORED / "runs" / name, ignore=unwanted)


def results():
    folder = STORED / "results"
    folder.mkdir(exist_ok=True)
    drawn = {"deceleration": (180, 200), "hand": ["hard", "easy"]}
    ce.collect("easy", 3, seed=2, randomize=drawn).save(folder / "table.npz")
    ce.collect("random", 1, game="ice", opponent="random").save(folder / "ice.npz")
    cell = ("--against", "random", "--opening", "empty", "--games", 4)
    curling("compare", f"Old={shutil.copytree(STORED / 'runs/default', 'a')}", *cell, "--out", "r")
    shutil.copy("r/curves.json", folder)
    on_ice = ("--game", "ice", "--rules", "ends=1", "--record", "games", "--record-games", 1)
    for name, flags in {
        "ladder": ("easy", "--ladder", "--games", 4),
        "evaluation": ("easy", *cell, "--randomize", "deceleration=180,200"),
        "ice-evaluation": ("easy", *cell, *on_ice),
    }.items():
        result = json.loads(curling("evaluate", *flags, "--json"))
        (folder / f"{name}.json").write_text(json.dumps(result) + "\n", "utf-8")
    (file,) = Path("games").iterdir()
    shutil.copy(file, folder / "ice-record.json")
    ce.GameRecord.load(file).states()[6].save(folder / "ice-position.json")


def _without_folders(file):
    """Blank the folders that stored code names, keeping each length, so that pickles stay whole."""

    def blank(found):
        return b"." + b"/" * (len(found[0]) - 1)

    tops = {Path(folder).parts[1] for folder in (sys.prefix, __file__, Path.cwd())}
    folders = re.compile(rf"/({'|'.join(tops)})(/[\w.-]+)*/[\w-]+(?![\w.-]*\.py)".encode())
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, folders.sub(blank, data))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(shutil.copytree(SOURCES, scratch, dirs_exist_ok=True)),
        mock.patch("platform.platform", return_value="Linux"),
        mock.patch("platform.version", return_value=""),
        mock.patch.object(sys, "argv", ["train.py", *sys.argv[1:]]),
    ):
        {"agents": agents, "runs": runs, "results": results}[sys.argv[1]]()
        for saved in STORED.rglob("*.agent"):
            _without_folders(saved)
