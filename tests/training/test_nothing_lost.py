"""Stops, full disks and second copies of a command, and the advice that it prints."""

import errno
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from tensorboard.summary.writer.record_writer import RecordWriter

import curling_env as ce
from curling_env.training.api import TrainingPlan
from curling_env.training.folder import RunFolder
from curling_env.training.runs import Run
from curling_env.training.sb3.trainer import SB3Trainer
from tests.training.small import SMALL, SMALL_FLAGS, small

pytestmark = pytest.mark.usefixtures("no_curve")
CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to handle")
def test_sigterm_saves_every_seed_and_a_second_copy_is_refused(curling):
    flags = [*SMALL_FLAGS, "--steps", "1e9", "--seeds", "2", "--workers", "2", "--out", "group"]
    folders = [RunFolder(f"group/seed-{seed}") for seed in (0, 1)]

    def has_trained(folder):
        return any(b"train/" in log.read_bytes() for log in folder.tensorboard.glob("*"))

    command = [sys.executable, "-m", "curling_env", "train", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and not all(map(has_trained, folders)):
                time.sleep(0.05)
            assert "Another process" in curling("train", "--resume", "group").error
            process.send_signal(signal.SIGTERM)
            said = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == 130 and "--resume" in said
    assert all(folder.progress().steps > 0 for folder in folders)
    assert not list(Path("group").rglob(".*"))


@pytest.mark.parametrize("where", ["checkpoint", "log"])
def test_a_full_disk_is_one_sentence_and_the_run_resumes(curling, monkeypatch, where):
    def no_room(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def save_half(_, folder):
        (folder / "model.zip").write_bytes(b"PK")
        try:
            no_room()
        finally:
            raise RuntimeError("unexpected pos")  # As torch reports it.

    ce.train(out="run", set=SMALL)
    with monkeypatch.context() as disk:
        if where == "checkpoint":
            disk.setattr(SB3Trainer, "save", save_half)
        else:
            disk.setattr(RecordWriter, "write", no_room)
        assert "No space left" in curling("train", "--resume", "run", "--steps", 320).error
    assert [path.name for path in Path("run/checkpoints").glob("state-*")] == ["state-256"]
    assert curling("train", "--resume", "run", "--json").json["steps"] == 320


def test_commands_that_start_together_get_a_folder_each():
    first, second = (TrainingPlan.of(None, [], None, None, False) for _ in range(2))
    assert (first.out, second.out) == (Path("runs/ppo"), Path("runs/ppo-2"))


@pytest.mark.parametrize(
    "flags",
    [
        [CONFIGS / "default.yaml", "--game", "ice", "--set", "rules.physics.curl=0.004"],
        ["--set", "rules={stones_per_team: 1, hog_rule: true}", "--set", "env.opening=empty"],
        ["--set", "hand=0.01,0.02", "--set", "evaluation.against=[easy, random]"],
        [
            *("--set", "env.options.randomize={deceleration: [150, 230], hand: [hard, easy]}"),
            *("--set", "evaluation.hidden=true"),
        ],
    ],
)
def test_the_advice_repeats_the_runs_own_evaluation(curling, flags):
    outcome = curling("train", *SMALL_FLAGS, "--set", "evaluation.games=20", *flags, "--out", "a b")
    advice = shlex.split(outcome.out.rpartition("For fresh ones: curling ")[2])
    results = curling(*advice, "--games", 20, "--seed", 1, "--json").json
    run = Run.read("a b")
    assert ce.Rules.parse(results["rules"]) == run.config.rules
    assert [cell["score"] for cell in results["results"]] == [c.score for c in run.best.cells]
    assert results.get("hidden", False) == run.config.evaluation.hidden


def test_a_caption_names_no_hand_where_hands_are_drawn():
    caption = small(evaluation__randomize={"hand": ["easy", "normal"]}).evaluation_conditions()
    assert "hand drawn" in caption and "hard hand" not in caption


def test_the_advice_after_several_seeds_works(curling):
    flags = ["--set", "rules.stones_per_team=1", "--set", "env.opening=empty", "--seeds", 2]
    table, _, advice = curling("train", *SMALL_FLAGS, *flags).out.partition("fresh ones: curling ")
    assert "Against random, empty" in table and "Mean" not in table
    assert curling(*shlex.split(advice), "--games", 2).status == 0
