"""The files of their own that the manual supposes its readers to have."""

import contextlib
import re
import shutil
from pathlib import Path

import curling_env as ce
from curling_env.cli.main import run
from tests.agents.files.test_onnx import linear
from tests.documented.lines import ROOT
from tests.documented.sizes import smaller

SAMPLES = ROOT / "tests" / "samples"
MY_PPO = """
import os, signal
from stable_baselines3 import PPO

class MyPPO(PPO):
    def train(self):
        super().train()
        if os.path.exists("stop"):  # As if Ctrl-C were pressed.
            os.remove("stop")
            signal.raise_signal(signal.SIGINT)
"""


def copy_clone(folder):
    """The parts of a clone that commands name."""
    for part in ("agents", "configs", "docs/results"):
        shutil.copytree(ROOT / part, folder / part)
    return folder


def make_files(folder):
    """Make them all in one folder, from which `supply` copies."""
    drawer = re.search(
        r"```python\n(.*?)```", (ROOT / "docs/how-to/agents.md").read_text("utf-8"), re.DOTALL
    )[1]
    with contextlib.chdir(folder):
        assert run(smaller(("train", "--out", "runs/mine"))) == 0
        shutil.copytree("runs/mine", "runs/quickstart")
        for name in ("mine.agent", "runs/mine.agent", "runs/self-play.agent"):
            ce.save_agent("runs/mine", name)
        Path("drawer.py").write_text(drawer, "utf-8")
        Path("my_ppo.py").write_text(MY_PPO, "utf-8")
        linear("aimed.onnx", 184, 9 + 14 + 5)
        shutil.copy(SAMPLES / "ice-game.dcl2", "game.dcl2")
        ce.evaluate("easy", "normal", "random", games=2, record="games")
        shutil.copytree("runs/mine", "entries/team2")
        shutil.copy(ROOT / "agents" / "template.py", "entries/team1.py")
    return folder


def supply(words, own_files):
    """Put in the working folder each file that the words name and that no earlier line has made."""
    for word in words:
        name = re.split("[:@]", word.rpartition("=")[2])[0]
        if name and (own_files / name).exists() and not Path(name).exists():
            Path(name).parent.mkdir(exist_ok=True)
            copy = shutil.copytree if (own_files / name).is_dir() else shutil.copy
            copy(own_files / name, name)
