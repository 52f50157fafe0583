"""`ce.train`, several seeds, a budget of CPU time, and `ce.Recorder`."""

import itertools
import shutil
import time
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import event
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import curling_env as ce
from curling_env.agents.weights import Weights
from curling_env.parallel.workers import Workers
from curling_env.support import clock
from curling_env.training.runs import read_runs
from curling_env.training.seeds import train_runs
from tests.training.small import SMALL, SMALL_FLAGS, small

pytestmark = pytest.mark.usefixtures("no_curve")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arrays(run):
    return Weights.load(run.last_agent).arrays


def logged(run, name):
    events = EventAccumulator(str(run.path / "tensorboard")).Reload().Scalars(name)
    return {event.step: event.value for event in events}


def test_each_seed_on_the_workers_is_the_run_that_it_would_be_alone(curling):
    outcome = curling("train", *SMALL_FLAGS, "--seed", 3, "--seeds", 2, "--workers", 2, "--json")
    assert [Path(run["out"]).name for run in outcome.json["runs"]] == ["seed-3", "seed-4"]
    three, four = read_runs("runs/ppo")
    np.testing.assert_equal(arrays(ce.train(seed=4, set=SMALL)), arrays(four))
    assert not np.array_equal(arrays(three)["head.0.weight"], arrays(four)["head.0.weight"])


def test_resuming_several_seeds_starts_those_that_never_began(curling):
    first, second = ce.train(seeds=2, set=SMALL, out="group")
    shutil.rmtree(second)
    written = (first.path / "run.json").read_bytes()
    assert "already holds runs" in curling("train", "--out", "group").error
    assert "name its own folder" in curling("train", "--resume", "group", "--seed", 1).error
    assert "a single run" in curling("train", "--resume", first.path, "--seeds", 2).error
    assert "curling compare" in curling("train", "--resume", "group").out
    assert [run.points[-1].steps for run in read_runs("group")] == [256, 256]
    assert (first.path / "run.json").read_bytes() == written


def test_a_run_travels_to_and_from_a_worker_that_has_another_disk():
    workers = Workers()
    workers.remote = True
    train_runs([(small(), "run")], workers)
    (run,) = train_runs([(small(steps=320), "run")], workers)
    assert [point.steps for point in run.points] == [0, 256, 320]
    assert [path.name for path in run.path.glob("checkpoints/state-*")] == ["state-320"]


def test_rates_and_evaluations_follow_a_budget_of_cpu_time(monkeypatch):
    # Each iteration is timed by two readings, and so takes 15 seconds.
    monkeypatch.setattr("curling_env.training.run.cpu_seconds", itertools.count(0, 15).__next__)
    keys = {**SMALL, "evaluation.times": 2, "ppo.learning_rate": 0.01, "ppo.final_share": 0.2}
    del keys["steps"]
    run = ce.train({"steps": 5}, cpu_minutes=1, set=keys)
    assert [(point.steps, point.cpu_seconds) for point in run.points] == [
        (0, 0),
        (128, 30),
        (256, 60),
    ]
    rates = list(logged(run, "train/learning_rate").values())
    assert rates == pytest.approx([0.01, 0.008, 0.006, 0.004], rel=0.01)
    assert ce.train(run, resume=True, cpu_minutes=1.5).points[-1].steps == 384
    with pytest.raises(ce.InputError, match="either steps or cpu_minutes"):
        ce.train(steps=5, cpu_minutes=1)


def test_compiling_is_not_counted_as_training(monkeypatch):
    spent = [0]
    monkeypatch.setattr(time, "process_time", lambda: spent[0])
    monkeypatch.setattr(time, "thread_time", lambda: spent[0])
    began, data = clock.cpu_seconds(), {"dispatcher": numba.njit(lambda: 0)}
    with event.trigger_event("numba:compile", data):
        spent[0] += 20
        with event.trigger_event("numba:compile", data):
            spent[0] += 10
    spent[0] += 3
    assert clock.cpu_seconds() - began == pytest.approx(3)


def test_a_recorder_keeps_the_best_agent_of_any_loop(curling):
    def thrower(weight):
        return ce.agent_from_policy(lambda _: ce.action_for(ce.Shot(0, weight)))

    plan = {"times": 3, "games": 40, "against": "random", "opening": "empty"}
    points = []
    with ce.Recorder("run", 30, name="mine", settings={"rate": 0.1}, evaluation=plan) as recorder:
        for steps, weight in ((0, 0.25), (5, 0.25), (10, 0.66), (20, 1.0), (25, 0.25)):
            points.append(recorder.record(steps, thrower(weight), {"loss": -steps}))
        with pytest.raises(ce.InputError, match="must grow"):
            recorder.record(5, thrower(1))
    run = recorder.run
    assert [point and point.steps for point in points] == [0, None, 10, 20, None]
    assert [point.steps for point in run.points] == [0, 10, 20, 25]
    assert run.best.steps == 10 and run.best.worst > 0.8 > run.points[-1].worst
    assert ce.evaluate(run, "random", "empty", games=40, seed=1)[0].score == run.best.worst
    assert logged(run, "loss") == {steps: -steps for steps in (0, 5, 10, 20, 25)}
    assert (run.config.name, run.config.recorded.settings) == ("mine", {"rate": 0.1})
    assert "its own loop" in curling("train", "--resume", "run").error
    with pytest.raises(ce.InputError, match="already holds a run"):
        ce.Recorder("run", 30)
