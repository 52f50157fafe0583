"""Train the tiny runs in `stored/`. Only the first release should run this: see README.md."""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from tests.released.tools import STORED, curling

_EVALUATION = {"times": 1, "games": 4, "against": "random", "opening": "empty"}
_ENV = {"count": 8, "opponent": ["random", "random", "easy"]}
_SB3 = {"steps": 256, "env": _ENV, "network": {"layers": [4], "stone_layers": [4]}}
_REPLAY = {"learning_starts": 32, "gradient_steps": 1, "batch_size": 16, "buffer_size": 64}
_GAMES = {"games_per_task": 2, "tasks_per_slice": 1, "batch_size": 16, "budget": 100, "reuse": 2}
CONFIGS = {
    "ppo": {**_SB3, "ppo": {"n_steps": 4}},
    "sac": {**_SB3, "sac": _REPLAY},
    "td3": {**_SB3, "td3": _REPLAY},
    "self_play": {"steps": 2, "self_play": {**_GAMES, "widths": [64, 64]}},
    "distil": {"steps": 2, "distil": {**_GAMES, "width": 8}},
}

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        mock.patch("platform.platform", return_value="Linux"),
        mock.patch("platform.version", return_value=""),
    ):
        for algo, keys in CONFIGS.items():
            Path("tiny.yaml").write_text(
                json.dumps({"algo": algo, "evaluation": _EVALUATION, **keys})
            )
            curling("train", "tiny.yaml", "--out", algo)
            unwanted = shutil.ignore_patterns("tensorboard", "curve.png", ".lock")
            shutil.copytree(algo, STORED / algo, ignore=unwanted)
