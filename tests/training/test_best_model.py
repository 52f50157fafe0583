"""A run plays by its last model, unless an earlier one is measurably better at the run's goal."""

import json
import shutil
from pathlib import Path

import pytest

import curling_env as ce
from curling_env.agents.weights import Weights
from curling_env.parallel.workers import Workers
from curling_env.training.algorithms import make_trainer
from curling_env.training.config import parse_config
from curling_env.training.play_off import wins_play_off
from curling_env.training.progress import CellScore, Point, Progress
from curling_env.training.runs import Run

pytestmark = pytest.mark.usefixtures("no_curve")


def thrower(weight):
    return ce.agent_from_policy(lambda _: ce.action_for(ce.Shot(0, weight)))


def point(steps, *scores):
    cell = {"opponent": "", "opening": "", "games": 2, "low": 0, "high": 1}
    return Point(steps=steps, cpu_seconds=0, cells=[CellScore(score=s, **cell) for s in scores])


def test_the_challenger_is_the_earlier_model_with_the_highest_worst_cell():
    points = [point(0, 1.0, 0.1), point(1, 0.5, 0.4), point(2, 0.4, 0.4), point(3, 0.9, 0.3)]
    assert Progress(points=points).challenger.steps == 1
    assert Progress(points=points[:2]).challenger is None


def test_a_lucky_evaluation_does_not_keep_an_earlier_model(tmp_path):
    # Both draw to the button. In these ten games, the first happens to score more.
    plan = {"times": 1, "games": 10, "against": "easy", "opening": "random", "seed": 1}
    first, last = sorted(
        (thrower(0.655), thrower(0.665)),
        key=lambda agent: -ce.evaluate(agent, "easy", "random", games=10, seed=1)[0].score,
    )
    with ce.Recorder(tmp_path, 10, evaluation=plan) as recorder:
        recorder.record(0, first)
        recorder.record(10, last)
    run = recorder.run
    assert run.points[0].worst > run.points[1].worst and run.best.steps == 10
    assert (tmp_path / "best.agent").read_bytes() == run.last_agent.read_bytes()


def test_self_play_is_judged_against_itself_and_not_the_computer(tmp_path):
    plan = {"games": 40, "against": "random", "agent": {"budget": 100}}
    config = parse_config({"algo": "self_play", "evaluation": plan})
    strong, weak = tmp_path / "strong.npz", tmp_path / "weak.npz"
    ce.make_agent("champion").weights.save(strong)
    untrained = make_trainer(config, Workers()).snapshot()
    heads = Weights.load(strong).arrays["heads"][..., ::-1]  # It takes a loss for a win.
    Weights(untrained.header, {**Weights.load(strong).arrays, "heads": heads}).save(weak)
    assert wins_play_off(strong, weak, config, Workers())
    assert not wins_play_off(weak, strong, config, Workers())
    assert not wins_play_off(strong, strong, config, Workers())


def test_a_goal_is_the_training_games_and_their_reward():
    env = {"opponent": {"ppo": 3, "hard": 1}, "opening": "empty", "reward": "points"}
    goal = parse_config({"env": env}).goal()
    assert (goal.opponents, goal.openings) == ({"ppo": 3, "hard": 1}, {"empty": 1})
    assert (goal.points, goal.win) == (1, 0)
    own = {"objective": "points", "opponents": {"self": 5, "past": 1, "easy": 2}}
    goal = parse_config({"algo": "self_play", "self_play": own}).goal()
    assert sorted(goal.opponents.values()) == [2, 6] and (goal.points, goal.win) == (1, 0)


def test_a_stored_run_keeps_the_best_model_that_it_had(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "samples" / "run-1", tmp_path / "run")
    stored = json.loads((folder / "progress.json").read_text())
    for each, score in zip(stored["points"], (0.6, 0.5), strict=True):
        each["cells"] = [{**cell, "score": score} for cell in each["cells"]]
    (folder / "progress.json").write_text(json.dumps(stored))
    assert stored["format"] == 1 and Run.read(folder).best.steps == 0


def test_a_sample_of_todays_format_names_its_best_model():
    run = Run.read(Path(__file__).parents[1] / "samples" / "run-2")
    assert (run.best.steps, run.points[-1].steps, run.config.ppo.optimizer) == (128, 256, "soap")
