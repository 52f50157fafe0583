import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import curling_env as ce
from tests.evaluation.players import DrawsOnce, Wastes

SAMPLES = Path(__file__).parents[1] / "samples"
SHIPPED = Path(ce.__file__).parent / "agents" / "shipped"


def test_each_games_result_is_given_in_the_order_of_the_cells():
    results = ce.evaluate(DrawsOnce(needs_hammer=True), [Wastes(), "hard"], "empty", games=4)
    assert results.margins.shape == (2, 4)
    assert results.margins[0].tolist() == [0, 1, 0, 1]
    assert results.scores.tolist() == [[0.5, 1, 0.5, 1], [0, 0, 0, 0]]


def test_a_known_difference_is_found_whatever_the_order_of_the_cells():
    always = ce.evaluate(DrawsOnce(), [Wastes(), "hard"], "empty", games=40)
    never = ce.evaluate(Wastes(), ["hard", Wastes()], "empty", games=40)
    gain = ce.compare(always, never)
    assert {cell: one.value for cell, one in gain.items()} == {
        ("Wastes", "empty"): 0.5,
        ("hard", "empty"): 0,
    }
    assert 0 < gain.mean.low < gain.mean.value == 0.25 < gain.mean.high
    assert gain["hard", "empty"].low < 0 < gain["hard", "empty"].high  # Forty ties prove no tie.
    assert ce.compare(never, always).mean.value == -0.25
    assert str(gain).splitlines()[-1].split()[:2] == ["Mean", "+0.250"]


def test_the_interval_is_the_paired_one():
    one, other = (
        ce.evaluate("hard", "hard", "random", games=600, settings=settings)
        for settings in ({}, {"closeness_bonus": 2.2})
    )
    paired = stats.ttest_rel(one.scores[0], other.scores[0]).confidence_interval()
    unpaired = stats.ttest_ind(one.scores[0], other.scores[0]).confidence_interval()
    _, low, high = ce.compare(one, other).mean
    assert (low, high) == pytest.approx(paired, abs=0.003)
    assert high - low < 0.7 * (unpaired.high - unpaired.low)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "the seed is 0 in one and 1 in the other"),
        ({"games": 4}, "number of games"),
        ({"against": "easy"}, "list of opponents"),
        ({"opening": "random"}, "list of openings"),
        ({"opponent_hand": "easy"}, "hand of random"),
        ({"rules": {"ends": 1}}, "ends is 2, not 1"),
    ],
)
def test_evaluations_of_other_games_are_refused(change, cause):
    usual = {"against": "random", "opening": "empty", "games": 2}
    with pytest.raises(ce.InputError, match=f"did not share their games.*{cause}"):
        ce.compare(ce.evaluate("random", **usual), ce.evaluate("random", **usual | change))


def test_an_opponent_whose_file_has_changed_is_another_opponent(tmp_path):
    results = []
    for name in ("ppo", "policy"):
        file = shutil.copy(SHIPPED / f"{name}.npz", tmp_path / "rival.npz")
        results.append(ce.evaluate("random", file, "empty", games=2))
    with pytest.raises(ce.InputError, match="SHA-256"):
        ce.compare(*results)


def test_stored_results_compare_as_live_ones_do(curling, tmp_path):
    file = tmp_path / "easy.json"
    file.write_text(curling("evaluate", "easy", "--games", 6, "--json").out, encoding="utf-16")
    easy, hard = ce.evaluate("easy", games=6), ce.evaluate("hard", games=6)
    assert ce.compare(file, hard.to_dict()) == ce.compare(easy, hard)
    assert np.mean([cell.score for cell in easy]) == pytest.approx(easy.scores.mean())


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"margins": ["9 9"]}, "do not add up"), ({"results": 3}, "not what"), ({"format": 9}, "9")],
)
def test_damaged_results_are_refused(change, cause):
    results = ce.evaluate("random", "hard", "empty", games=2)
    with pytest.raises(ce.InputError, match=cause):
        ce.compare(results, results.to_dict() | change)


def test_the_first_releases_results_say_why_they_cannot_be_paired():
    stored = json.loads((SAMPLES / "evaluation-1.json").read_text())
    with pytest.raises(ce.InputError, match="without each game's result"):
        ce.compare(stored, stored)
    with pytest.raises(ce.InputError, match="what evaluate returns"):
        ce.compare("hard", "easy")
