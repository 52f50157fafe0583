"""That the benchmark counts the right things. No test here depends on a speed."""

import json
import shutil

import gymnasium as gym
import numpy as np
import pytest

import benchmark
from benchmarking import pymunk_sheet, revisions, timing, workloads


def test_a_quick_run_writes_its_tables_plot_and_data(tmp_path):
    benchmark.main(["--quick", "--out", str(tmp_path)])
    assert "| One `CartPole-v1`, steps |" in (tmp_path / "performance.md").read_text("utf-8")
    assert (tmp_path / "figures" / "performance.png").stat().st_size < 100_000

    results = json.loads((tmp_path / "results" / "performance.json").read_text())
    assert 300 < results["memory"]["bytes_an_environment"] < 2000
    results["ratios"]["throws"] = {"median": 2512, "low": 49.9, "high": 3000}
    assert "| 2,510 × pymunk (49.9–3,000) |" in benchmark.tables(results)


def test_each_commit_is_timed_with_its_own_package(tmp_path):
    """The stand-in commits replace the work with one that reports a count of its own."""
    for name, count in (("slow", 1), ("fast", 10**12)):
        (package := tmp_path / name / "benchmarking").mkdir(parents=True)
        for module in (revisions, timing):
            shutil.copy(module.__file__, package)
        (package / "__init__.py").touch()
        (package / "workloads.py").write_text(
            f"def __getattr__(name): return lambda *a, **k: lambda: {count}"
        )
    slow, fast = revisions.rates_in_turns([tmp_path / "slow", tmp_path / "fast"], 2, 0.0)
    assert [len(rates) for rates in slow.values()] == [2] * 9
    assert max(slow["hard"]) < 10**9 < min(fast["hard"])


def test_an_unknown_commit_is_refused_before_anything_is_timed():
    with pytest.raises(SystemExit, match="'no-such-commit' is not one"):
        benchmark.main(["--quick", "--against", "no-such-commit"])


def test_a_ratio_pairs_the_repeats_of_one_turn():
    assert timing.ratio([10, 40, 90], [1, 2, 3]) == {"median": 20, "low": 10, "high": 30}


@pytest.mark.parametrize("stones", [1, 4])
def test_only_the_learners_throws_are_counted(monkeypatch, stones):
    finished, make_vec = [], gym.make_vec

    class Watched(gym.vector.VectorWrapper):
        def step(self, actions):
            result = self.env.step(actions)
            finished.append(result[2].sum())
            return result

    monkeypatch.setattr(gym, "make_vec", lambda *a, **k: Watched(make_vec(*a, **k)))
    work = workloads.batched(5, "random", stones=stones)
    assert work() + work() == 10 * 2 * stones
    assert finished == [*[0] * (2 * stones - 1), 5, 0] * 2


def test_self_play_counts_throws_and_not_resets():
    work = workloads.self_play(3)
    assert [work(), work()] == [3 * 17 - 3, 3 * 17 - 3]  # Sixteen throws a game, and then a reset.


def test_pymunk_plays_the_same_game_and_nears_it_as_its_step_shrinks():
    stones, shots = np.array([(0.0, 0.0), (60.0, -100.0)]), np.array([(0, 0.8), (0, 0.95)])
    rest = pymunk_sheet.PymunkSheet(1 / 1200).throws(stones, shots)
    expected = [[135.37, -100, -25.45], [np.nan, -100, -24.87]]
    np.testing.assert_allclose(rest[..., 1], expected, atol=0.5)
    some = workloads.shots(20)
    coarse, fine = (pymunk_sheet.error([stones], some, 1 / n)["median"] for n in (120, 1200))
    assert 5 < coarse / fine < 20
