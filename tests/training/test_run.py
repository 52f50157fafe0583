import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import curling_env as ce
from curling_env.agents.weights import Weights
from curling_env.training import run
from curling_env.training.config import load_config
from curling_env.training.folder import RunFolder
from curling_env.training.progress import Progress
from curling_env.training.sb3.trainer import SB3Trainer
from tests.training.small import SMALL_FLAGS, small

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def same_weights(one, other):
    first, second = Weights.load(one).arrays, Weights.load(other).arrays
    return all(np.array_equal(first[name], second[name]) for name in first)


def test_a_brief_run_learns_to_beat_easy_and_fills_its_folder(curling, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    (tmp_path / "brief.yaml").write_text(
        "env: {count: 128, opponent: Easy, opening: empty}\n"
        "network: {layers: [64], stone_layers: [32]}\n"
        "ppo: {batch_size: 256, learning_rate: 5e-3}\n"
        "evaluation: {times: 1, games: 50, against: Easy, opening: empty}\n"
    )
    outcome = curling("train", "~/brief.yaml", "--steps", "2e4", "--seed", 3, "--out", "~/run")
    assert outcome.status == 0, outcome.err
    folder = tmp_path / "run"
    before, after = (
        ce.evaluate(agent, "easy", "empty", games=300)[0].score
        for agent in (folder / "checkpoints" / "0.npz", folder)
    )
    assert before < 0.5 and after > 0.65
    assert str(folder / "curve.png") in outcome.out
    assert Image.open(folder / "curve.png").width > 400
    config = load_config(folder / "config.yaml")
    assert (config.steps, config.seed, config.ppo.batch_size) == (20_000, 3, 256)
    (start,) = json.loads((folder / "run.json").read_text())["starts"]
    assert "--steps 20000 --seed 3" in start["command"]
    assert start["versions"]["numpy"] == np.__version__
    logs = EventAccumulator(str(folder / "tensorboard")).Reload()
    assert [event.step for event in logs.Scalars("score/easy, empty")] == [0, 20_480]
    assert len(logs.Scalars("train/value_loss")) == 10


def test_a_seed_fixes_the_run(tmp_path, no_curve):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run.train(small(seed=seed), tmp_path / name)
    a, b, c = (tmp_path / name / "checkpoints" / "256.npz" for name in "abc")
    assert same_weights(a, b) and not same_weights(a, c)


def test_ctrl_c_saves_at_once_and_resume_finishes(curling, tmp_path, monkeypatch, no_curve):
    monkeypatch.chdir(tmp_path)
    advance, starts = SB3Trainer.advance, []

    def interrupted(self, done, total):
        starts.append(done)
        if done == 64:
            signal.raise_signal(signal.SIGINT)
        return advance(self, done, total)

    monkeypatch.setattr(SB3Trainer, "advance", interrupted)
    handler = signal.getsignal(signal.SIGINT)
    stopped = curling("train", *SMALL_FLAGS)
    assert stopped.status == 130 and "--resume" in stopped.err
    assert signal.getsignal(signal.SIGINT) is handler
    assert RunFolder("runs/ppo").progress().steps == 128
    assert curling("train", "--resume", "--json").json["steps"] == 256
    assert starts == [0, 64, 128, 192]
    longer = curling("train", "runs/ppo", "--resume", "--steps", 320, "--json").json
    assert [point["steps"] for point in longer["points"]] == [0, 256, 320]
    assert [path.name for path in Path("runs/ppo/checkpoints").glob("state-*")] == ["state-320"]
    assert curling("train", *SMALL_FLAGS, "--steps", 1, "--json").json["out"].endswith("ppo-2")


def test_a_killed_run_is_locked_until_it_dies_and_then_resumes(curling, tmp_path, no_curve):
    folder = RunFolder(tmp_path / "run")
    long = ["--steps", "64000", "--set", "evaluation.times=500", "--out", folder.path]
    command = [sys.executable, ROOT / "scripts" / "train.py", *SMALL_FLAGS, *long]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not folder.progress().steps:
                time.sleep(0.05)
            assert "Another process" in curling("train", "--resume", folder.path).error
        finally:
            process.kill()
    kept = folder.progress()
    result = curling("train", "--resume", folder.path, "--steps", kept.steps + 64, "--json").json
    assert kept.steps > 0 and result["steps"] == kept.steps + 64
    assert Progress(points=result["points"][:-1]).points == kept.points
    assert same_weights(folder.path / "best.npz", folder.agent_at(result["best"]["steps"]))


@pytest.mark.parametrize("fatal", [1, 2])
def test_a_kill_in_mid_checkpoint_loses_only_that_one(tmp_path, monkeypatch, no_curve, fatal):
    save, calls = SB3Trainer.save, []

    def dying(self, folder):
        calls.append(folder.name)
        if len(calls) == fatal:
            (folder / "model.zip").write_bytes(b"PK")
            raise SystemExit
        save(self, folder)

    monkeypatch.setattr(SB3Trainer, "save", dying)
    with pytest.raises(SystemExit):
        run.train(small(), tmp_path)
    assert [point.steps for point in run.train(small(), tmp_path, resume=True).points] == [0, 256]


def test_an_old_run_still_resumes_and_plays(curling, tmp_path, no_curve):
    folder = shutil.copytree(ROOT / "tests" / "samples" / "run-1", tmp_path / "run")
    result = curling("train", "--resume", folder, "--steps", 320, "--json").json
    assert [point["steps"] for point in result["points"]] == [0, 256, 320]
    best = folder / "checkpoints" / f"{result['best']['steps']}.npz"
    assert (
        ce.evaluate(folder, "easy", games=4).results == ce.evaluate(best, "easy", games=4).results
    )


def test_refusals_leave_a_run_as_it_was(curling, tmp_path, no_curve):
    run.train(small(), tmp_path)
    state = tmp_path / "checkpoints" / "state-256" / "model.zip"
    state.write_bytes(state.read_bytes()[:500])
    before = contents(tmp_path)
    assert "already holds a run" in curling("train", "--out", tmp_path).error
    assert "another seed" in curling("train", "--resume", tmp_path, "--seed", 5).error
    assert "256 steps already" in curling("train", "--resume", tmp_path, "--steps", 9).error
    assert "state-256 is damaged" in curling("train", "--resume", tmp_path).error
    assert "is a file" in curling("train", "--out", tmp_path / "run.json").error
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--set", "env.opponent=hrad"], "did you mean 'hard'"),
        (["--set", "evaluation.against=eazy"], "did you mean 'easy'"),
        (["--set", "ppo.gama=1"], "did you mean 'gamma'"),
        (["--set", "network.start_from=hard"], "anchored"),
        (["--algo", "dqn"], "stable_baselines3:DQN"),
        (["--steps", "0"], "steps"),
        (["--resume"], "no run to resume"),
        (["absent.yaml"], "absent.yaml"),
    ],
)
def test_a_mistake_starts_no_run(curling, tmp_path, arguments, words):
    assert words in curling("train", *SMALL_FLAGS, *arguments, "--out", tmp_path / "run").error
    assert not (tmp_path / "run").exists()


def test_a_users_own_file_is_not_overwritten(curling, tmp_path):
    (tmp_path / "config.yaml").write_text("steps: 5")
    assert "would overwrite" in curling("train", tmp_path / "config.yaml", "--out", tmp_path).error
    assert (tmp_path / "config.yaml").read_text() == "steps: 5"
