"""What results say that an agent spent: its simulated throws, and its CPU time."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.search import player as search
from curling_env.evaluation.classroom.marking import mark_class
from curling_env.evaluation.results import Evaluation
from curling_env.evaluation.tournament.round_robin import run_tournament

DRAW = (0.0, 0.665)
ENTRY = """
import time
import curling_env as ce

class Entry:
    def choose(self, state, rng):
        ce.simulate_throws([], [(0, 0.6)] * (40 if state.thrown > 5 else 4))
        began = time.process_time()
        while time.process_time() < began + 0.004:
            pass
        return ce.Shot(0, 0.665)
"""


def spent(agent, games=6, **options):
    return ce.evaluate(agent, "easy", "empty", games=games, **options)


class EveryWay:
    """Simulates 1 + 1 + 1 + 6 + 11 throws, and 100 more for an end's last stone of its own."""

    def choose(self, state, rng):
        state.play(DRAW)
        state.follow(DRAW)
        state.skip()
        ce.trace_throw([], *DRAW)
        ce.forecast(ce.GameBatch.of([state, state]).play([[DRAW] * 3] * 2))
        ce.simulate_throws([], [DRAW] * (111 if state.thrown > 5 else 11))
        return DRAW


class ByBatch:
    """Tries 5 shots in every game, and a second round of 5 * 8 where its team threw first."""

    def choose(self, state, rng):
        raise NotImplementedError

    def choose_batch(self, games):
        after = games.play(np.tile(DRAW, (len(games), 5, 1)))
        deeper = after.take((games.thrown == 0).repeat(5))
        deeper.play(np.tile(DRAW, (len(deeper), 8, 1)))
        return np.tile(DRAW, (len(games), 1))


class OnThreads:
    def choose(self, state, rng):
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda _: ce.simulate_throws([], [DRAW] * 10), range(3)))
        return DRAW


class Ponders:
    """Simulates two throws whenever it is told of one, and none as it chooses."""

    def inform(self, before, shot, after):
        ce.simulate_throws([], [DRAW] * 2)

    def choose(self, state, rng):
        return DRAW


class Works:
    """Works for 3 ms of CPU time at a decision, and waits for 10 ms more."""

    def choose(self, state, rng):
        began = time.thread_time()
        while time.thread_time() < began + 0.003:
            pass
        time.sleep(0.01)
        return DRAW


def test_every_way_of_simulating_counts_once_and_the_opponents_throws_do_not():
    (cell,) = results = spent(EveryWay())
    assert (cell.decisions, cell.throws_mean, cell.throws_max) == (6 * 8, 20 + 100 / 4, 120)
    assert results.throws == (45, 120)
    assert "Simulated throws a decision: mean 45, most 120" in str(results)


def test_in_a_batch_a_throw_counts_for_the_decision_that_it_serves():
    results = spent(ByBatch(), rules={"ends": 1})
    assert results.throws == (5 + 40 / 8, 45)


def test_an_agents_own_threads_count():
    assert spent(OnThreads(), 2).throws == (30, 30)


def test_matches_on_threads_are_counted_apart():
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(spent, [EveryWay(), Works()], [6, 2])
    assert (one.throws, other.throws) == ((45, 120), (0, 0))


def test_what_is_simulated_between_decisions_counts():
    """It hears of 8 throws for its 4 decisions, and of at most 2 between two of them."""
    assert spent(Ponders(), rules={"ends": 1}).throws == (4, 4)


def test_the_levels_count_their_grids_and_a_policy_nothing():
    assert spent("hard").throws == (31 * 23, 31 * 23)
    assert spent("hard@aims=5", 2, game="ice").throws.max == 2 * 5 * (14 + 6)
    assert spent("random").throws == spent("ppo").throws == (0, 0)


def test_a_searchs_count_is_what_its_kernel_was_given_with_the_replies(monkeypatch):
    given = []

    def watched(game, rules, records, shots, *others):
        given.append((~np.isnan(shots[..., 0])).sum())
        real(game, rules, records, shots, *others)

    real = search.value_throws
    monkeypatch.setattr(search, "value_throws", watched)
    (champion,) = spent("champion@budget=500")
    assert champion.throws_mean * champion.decisions == pytest.approx(sum(given))
    assert 400 < champion.throws_mean <= champion.throws_max <= 500
    given.clear()
    (master,) = ce.evaluate("master", "hard", "random", games=8)
    assert master.throws_mean * master.decisions == pytest.approx(sum(given), rel=0.01)
    assert master.throws_max > 15 * 1500


def test_the_time_is_cpu_time_and_stays_out_of_what_repeats():
    one, other = spent(Works(), 2), spent(Works(), 2)
    assert 0.003 <= one.cpu_seconds.mean < 0.01
    assert one.cpu_seconds.max >= one.cpu_seconds.mean
    assert one.cpu_seconds != other.cpu_seconds
    assert (one, str(one), one.to_dict()) == (other, str(other), other.to_dict())
    stored = Evaluation.from_dict(json.loads(json.dumps(one.to_dict(times=True))))
    assert (stored.cpu_seconds, stored.throws) == (one.cpu_seconds, one.throws)


def test_workers_count_the_same():
    options = {"games": 201, "rules": {"ends": 1}}
    here, there = spent(ByBatch(), **options), spent(ByBatch(), workers=2, **options)
    assert here.to_dict() == there.to_dict()
    assert there.throws.max == 45
    assert there.cpu_seconds.mean > 0


def test_results_from_before_throws_were_counted_say_so():
    sample = Path(__file__).parents[1] / "samples/evaluation-1.json"
    results = Evaluation.from_dict(json.loads(sample.read_text()))
    assert (results.throws, results.cpu_seconds, results[0].decisions) == (None, None, None)
    assert "Simulated" not in str(results)


def test_an_entry_is_counted_in_its_own_process(tmp_path):
    (tmp_path / "entry.py").write_text(ENTRY)
    report = run_tournament([tmp_path], games=2, opening="empty", time_limit=60).to_dict(times=True)
    throws = {one["name"]: (one["throws_mean"], one["throws_max"]) for one in report["entries"]}
    assert throws == {"normal": (713, 713), "entry": (13, 40)}
    assert report["times"]["entry"]["cpu_seconds_mean"] >= 0.004
    marks = mark_class(tmp_path, "easy", "empty", games=2, time_limit=60).to_dict(times=True)
    assert (marks["entries"][0]["throws_mean"], marks["entries"][0]["throws_max"]) == (13, 40)
    assert marks["times"]["entry"]["cpu_seconds_mean"] >= 0.004


def test_compare_shows_both(curling):
    cell = ("--against", "easy", "--opening", "random", "--games", 4)
    report = curling("compare", "hard", "random", *cell, "--json").json
    hard, random = report["tables"]["comparison-costs"]
    assert (hard["Throws, mean"], hard["Throws, most"], random["Throws, most"]) == (713, 713, 0)
    assert hard["CPU ms, most"] >= hard["CPU ms, mean"] > 0
