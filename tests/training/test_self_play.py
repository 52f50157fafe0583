import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.names.registry import agent_from_weights
from curling_env.agents.search.analysis import judge
from curling_env.game.shots import HANDS
from curling_env.parallel.workers import Workers
from curling_env.training.algorithms import make_trainer
from curling_env.training.config import parse_config
from curling_env.training.league.opponents import League, LeagueTask, stratified_sample
from curling_env.training.run import torch_threads, train

SMALL = {
    "self_play": {"budget": 100, "opponents": ["self", "past", "easy"], "reuse": 20},
    "master": {"budget": 100, "design": "master", "targets": "reply", "optimiser": "soap"},
    "distil": {"opponents": ["self", "easy"], "width": 32, "learning_rate": 0.01},
}


def config(algo, steps, games=32):
    sizes = {"games_per_task": games, "tasks_per_slice": 3, "memory": 20_000, "batch_size": 128}
    evaluation = {"times": 1, "games": 200, "against": "easy", "opening": "random"}
    evaluation["agent"] = {"budget": 100} if algo != "distil" else {}
    own, algo = SMALL[algo] | sizes, "self_play" if algo == "master" else algo
    return parse_config({"algo": algo, "steps": steps, "evaluation": evaluation, algo: own})


@pytest.mark.parametrize("algo", SMALL)
def test_a_short_run_learns_to_beat_easy(tmp_path, algo):
    before, after = (point.cells[0] for point in train(config(algo, 480), tmp_path).points)
    assert after.low > max(before.high, 0.5)
    settings = config(algo, 480).evaluation.agent
    (fresh,) = ce.evaluate(tmp_path, "easy", "random", games=200, seed=9, settings=settings)
    assert fresh.interval[0] > max(before.high, 0.5)  # The folder plays as the trained player.


@pytest.mark.parametrize("algo", SMALL)
def test_a_resumed_run_with_two_workers_learns_the_same(tmp_path, algo):
    recipe = config(algo, 48, games=8)
    with torch_threads(1), Workers(2) as pool:
        straight, resumed = make_trainer(recipe, Workers()), make_trainer(recipe, pool)
        done = straight.advance(0, 48).steps
        straight.save(tmp_path)
        halfway = straight.snapshot().arrays
        resumed.restore(tmp_path, done)
        straight.advance(done, 48)
        resumed.advance(done, 48)
    for name, array in straight.snapshot().arrays.items():
        assert np.array_equal(array, resumed.snapshot().arrays[name])
        assert not np.array_equal(array, halfway[name])


def test_calibration_changes_the_chances_but_no_throw_and_can_be_resumed(tmp_path):
    own = {"budget": 100, "games_per_task": 8, "tasks_per_slice": 2, "other_hands": {}}
    plain, calibrated, resumed = (
        make_trainer(parse_config({"algo": "self_play", "self_play": own | more}), Workers())
        for more in ({}, {"calibration_games": 32}, {"calibration_games": 32})
    )
    with torch_threads(1):
        plain.advance(0, 16)
        for done in (0, 16):
            calibrated.advance(done, 48)
        calibrated.save(tmp_path)
        resumed.restore(tmp_path, 32)
        for trainer in (calibrated, resumed):
            trainer.advance(32, 48)
        before, after, again = (each.snapshot() for each in (plain, calibrated, resumed))
    assert all(np.array_equal(array, again.arrays[name]) for name, array in after.arrays.items())
    players = [agent_from_weights(weights) for weights in (before, after)]
    games = ce.GameBatch.start(4, opening="random")
    assert np.array_equal(*(ce.choose_shots(player, games) for player in players))
    # A network of 16 games gives about a ninth to each score. Nobody has four in a real end.
    told = [judge(ce.GameState.new(), ce.Shot(0, 0.66), player).spread for player in players]
    assert told[1][4] + told[1][-4] < told[0][4] + told[0][-4]


def test_a_runs_cpu_time_includes_its_workers(tmp_path, no_curve):
    class Charging(Workers):
        def map(self, function, tasks):
            self.cpu_seconds += 1000
            return super().map(function, tasks)

    recipe = config("self_play", 48, games=8).replace(steps=None, cpu_minutes=30)
    recipe = recipe.replace(evaluation=recipe.evaluation.replace(games=2))
    progress = train(recipe, tmp_path, workers=Charging())
    assert progress.steps == 48 and 2000 < progress.cpu_seconds < 2100


@pytest.mark.parametrize(
    ("name", "budget"), [("champion", 100), ("champion@budget=1500", 1500), ("past", 100)]
)
def test_an_opponent_keeps_a_budget_that_its_name_gives(name, budget):
    weights, hand = ce.make_agent("points").weights, HANDS["hard"]
    league = League({name: 1}, ce.Rules(), hand)
    league.remember(0, weights)
    (opponent,) = league.sample(1, np.random.default_rng(0))
    assert LeagueTask(None, weights, opponent, hand, 0).make_opponent(100).budget == budget


def test_opponents_get_their_shares():
    drawn = stratified_sample({"a": 6, "b": 3, "c": 1}, 20, np.random.default_rng(0))
    assert [drawn.count(name) for name in "abc"] == [12, 6, 2]


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("self_play.opponents=hrad", "did you mean 'hard'"),
        ("self_play.start_from=hard", "search player"),
        ("self_play={start_from: points, widths: [64, 64]}", "widths to [128, 64]"),
        ("self_play.start_from=master", "design to master"),
        ("self_play.design=mastr", "did you mean 'master'"),
        ("self_play.calibration_games=50000", "needs more steps"),
        ("env.opponent=hard", "self_play does not read env.opponent"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(curling, tmp_path, setting, words):
    out = tmp_path / "run"
    assert words in curling("train", "--algo", "self_play", "--set", setting, "--out", out).error
    assert not out.exists()
