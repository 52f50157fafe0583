"""The recorded games that hold version 0 in place.

Until v0 is released, `python -m tests.envs.golden` records them anew. After that, a change that
they catch belongs in a new version.
"""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np

from tests.envs.tools import BENCHMARK, GAME, SHOT, actions

PATH = Path(__file__).parents[1] / "samples" / "golden-v0.jsonl"
_BEYOND = {"stones_per_team": 2, "extra_ends": True, "hog_rule": True, "free_guard_zone": 2}
CASES = [
    *((GAME, {"opponent": level}) for level in ("easy", "normal", "hard", "random")),
    (GAME, {"opponent": "hard", "opening": "random", "hand": "easy", "reward": "win"}),
    (GAME, {"opponent": "easy", "rules": _BEYOND}),
    *[(BENCHMARK, {})] * 3,
    *((SHOT, {"task": task}) for task in ("draw", "guard", "takeout", "raise", "hammer")),
]


def _plain(value):
    return value if isinstance(value, str) else np.round(np.array(value, float), 6).tolist()


def replay(env_id, options, seed, throws):
    """The first observation and info, and then those of each step with its reward."""
    env = gym.make(env_id, **options)
    observation, info = env.reset(seed=seed)
    steps, terminated = [{"observation": observation, **info}], False
    for action in throws:
        observation, reward, terminated, _, info = env.step(action)
        steps.append({"observation": observation, "reward": reward, **info})
        if terminated:
            break
    assert terminated
    return [{key: _plain(value) for key, value in step.items()} for step in steps]


def record(path, cases, actions):
    """Play each case with `actions(count, seed=...)`, and write the games."""
    lines = []
    for seed, (env_id, options) in enumerate(cases):
        throws = actions(40, seed=seed).astype(float).round(3).tolist()
        steps = replay(env_id, options, seed, throws)
        game = {"format": 1, "id": env_id, "options": options, "seed": seed}
        game |= {"actions": throws[: len(steps) - 1], "steps": steps}
        lines.append(json.dumps(game, separators=(",", ":")).replace(".0,", ",") + "\n")
    path.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    record(PATH, CASES, actions)
