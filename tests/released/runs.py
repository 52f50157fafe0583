"""The parts of the program that open, play and resume the runs in `stored/`."""

import shutil
import warnings
import zipfile
from pathlib import Path

import numpy as np

import curling_env as ce
from tests.released.forms import near
from tests.released.tools import STORED, curling_json, positions, shots_of

_MATCH = ("--against", "random", "--opening", "random", "--games", 4)


def _weights(file):
    with np.load(file) as arrays:
        names = sorted(set(arrays) - {"header"})
        return np.concatenate([arrays[name].ravel() for name in names], dtype=float)


def _checkpoint(run):
    (state,) = Path(run, "checkpoints").glob("state-*")
    return state, int(state.name.removeprefix("state-"))


def _played(name):
    (cell,) = curling_json("evaluate", name, *_MATCH)["results"]
    return near({"shots": shots_of(ce.make_agent(name), positions()[::4]), "match": cell})


def _open_and_resume(algo, more):
    run = shutil.copytree(STORED / algo, f"runs/{algo}")
    played, (_, steps) = _played(run), _checkpoint(run)
    progress = curling_json("train", "--resume", "--out", run, "--steps", steps + more)
    files = (f"{run}/checkpoints/{done}.npz" for done in (0, steps, progress["steps"]))
    untrained, before, after = map(_weights, files)
    moved = np.linalg.norm(after - before) / np.linalg.norm(before - untrained)
    return {
        "played": played,
        "steps": [point["steps"] for point in progress["points"]],
        "earlier points": near(progress["points"][:2]),
        # Had the weights or the optimiser been lost, the run would have moved another distance.
        "log of the distance moved": near(np.log(moved), 0.05),
    }


def _load(algo, file):
    """Stable-Baselines3 is told where the classes of release 0.1.0 now are."""
    import stable_baselines3

    from curling_env.migrations.renames import moved_attributes

    with zipfile.ZipFile(file) as archive:
        moved = moved_attributes(archive.read("data"))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Could not deserialize")
        warnings.filterwarnings("ignore", "`n_steps=3` is ignored")  # Of any SAC or TD3 it loads.
        algorithm = getattr(stable_baselines3, algo.upper())
        return algorithm.load(file, device="cpu", custom_objects=moved)


def _sb3_run(algo):
    results = _open_and_resume(algo, 32)
    state, _ = _checkpoint(f"runs/{algo}")
    model = _load(algo, state / "model.zip")
    optimizer = (model.policy if algo == "ppo" else model.critic).optimizer
    return {**results, "updates": max(int(part["step"]) for part in optimizer.state.values())}


def run_ppo():
    return _sb3_run("ppo")


def run_sac():
    return _sb3_run("sac")


def run_td3():
    return _sb3_run("td3")


def run_self_play():
    return _open_and_resume("self_play", 2)


def run_distil():
    return _open_and_resume("distil", 2)


def zips():
    """A `.zip` names the modules of its policy and of TD3's noise, which have since moved."""
    seen, results = np.array([ce.observe(state) for state in positions()[::4]]), {}
    for algo in ("ppo", "sac", "td3"):
        state, _ = _checkpoint(STORED / algo)
        file = str(shutil.copy(state / "model.zip", f"{algo}.zip"))
        model = _load(algo, file)
        actions, _ = model.predict(seen, deterministic=True)
        results[algo] = {"played": _played(file), "actions": near(actions)}
    return {**results, "noise": (model.action_noise._count, *model.action_space.shape)}
