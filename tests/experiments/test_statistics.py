import math

import numpy as np
import pytest
from scipy import stats

from curling_env.experiments.blocks import Section
from curling_env.experiments.method.statistics import mean_of, share_that_gain
from curling_env.experiments.method.verdicts import Weighed, reaches, verdict_on, weigh, weighed
from curling_env.game.shots import HANDS
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.answers import Gain, advice, amounts, is_right
from curling_env.studies.guards.design import PLAYS, StudyCell
from curling_env.studies.guards.sensitivity import flag

HARD, NORMAL, EASY = (HANDS[name] for name in ("hard", "normal", "easy"))


def width(measured):
    return measured.high - measured.low


@pytest.mark.parametrize("comparisons", [1, 20])
def test_an_interval_is_students_at_bonferronis_level(comparisons):
    values = np.random.default_rng(1).normal(size=400)
    low, high = stats.t.interval(1 - 0.05 / comparisons, 399, values.mean(), stats.sem(values))
    assert width(mean_of(values, comparisons)) == pytest.approx(high - low, rel=0.08)


def test_copies_within_a_game_add_no_certainty():
    values = np.random.default_rng(2).normal(size=200)
    copies, games = np.repeat(values, 9), np.repeat(np.arange(200), 9)
    assert width(mean_of(copies, 1, games=games)) == pytest.approx(width(mean_of(values, 1)))
    assert width(mean_of(copies, 1)) < 0.4 * width(mean_of(values, 1))


def test_intervals_cover_the_truth_with_games_of_unequal_size():
    rng, covered = np.random.default_rng(3), 0
    for _ in range(200):
        games = np.repeat(np.arange(60), rng.integers(1, 6, 60))
        found = mean_of(rng.normal(size=60)[games] + rng.normal(size=len(games)), 1, games=games)
        covered += found.low <= 0 <= found.high
    assert 180 <= covered <= 198


def test_few_results_settle_nothing():
    assert weigh(mean_of(np.zeros(10), 1), 0.1) is None
    assert weigh(mean_of(np.zeros(1000), 1), 0.1) is False
    assert weigh(mean_of(np.ones(1), 1), 0.1) is None
    assert weigh(nothing := mean_of(np.zeros(0), 1), 0.1) is None
    assert str(nothing) == "no data"


@pytest.mark.parametrize(
    ("true_gains", "share", "often"),
    [
        (np.zeros(600), 0, False),  # Counted as they fall, a third of these would pass.
        (np.full(600, -0.1), 0, False),
        (np.full(600, 0.3), 1, True),
        (np.repeat([1.0, -1.0], [240, 360]), 0.4, True),
        (stats.norm.ppf(np.linspace(0.001, 0.999, 600), -0.3, 0.3), 0.091, False),
    ],
)
def test_a_planted_share_is_found_through_the_luck(true_gains, share, often):
    gains = np.random.default_rng(4).normal(true_gains[:, None], 1, (600, 16))
    found = share_that_gain(gains, 0.1, np.arange(600), 1)
    assert found.low <= share <= found.high
    assert found.value == pytest.approx(share, abs=0.1)
    assert reaches(found, 0.25) is often


@pytest.mark.parametrize(
    ("gain", "finding"),
    [
        ((0.2, 0.05, 0.35), True),
        ((0.2, -0.05, 0.45), None),
        ((0.08, 0.03, 0.13), None),
        ((0.05, 0.02, 0.08), False),  # Real, but too small to matter.
        ((-0.3, -0.4, -0.2), False),
        ((math.nan,) * 3, None),
    ],
)
def test_a_gain_is_weighed_against_what_matters(gain, finding):
    assert weigh(Estimate(*gain), 0.1) is finding


@pytest.mark.parametrize(
    ("findings", "words"),
    [
        ((True, True, True), "holds"),
        ((False, False, False), "does not hold"),
        ((None, None, None), "not settled"),
        ((False, True, True), "holds only in some cases: yes in 2 of 3 cases, no in 1"),
        ((True, None, None), "not settled: yes in 1 of 3 cases, unclear in 2"),
        ((False, False, None), "not settled: no in 2 of 3 cases, unclear in 1"),
    ],
)
def test_a_verdict_counts_its_cases(findings, words):
    hands = zip((HARD, NORMAL, EASY), findings, strict=True)
    cells = {(hand, ""): Weighed(found, Estimate.exact(0)) for hand, found in hands}
    assert str(verdict_on("", "", cells)) == words


def test_a_verdicts_conditions_are_a_grid_of_hands_by_cases():
    found = {(HARD, "A"): (True, 0.5), (EASY, "A"): (None, 0.1)}
    found |= {(HARD, "B"): (False, -0.25), (EASY, "B"): (True, 1)}
    cells = {key: Weighed(one, Estimate.exact(size)) for key, (one, size) in found.items()}
    assert verdict_on("", "Play", cells).grid().cells() == [
        ["Play", "Steady hand (Hard's)", "Shaky hand (Easy's)"],
        ["A", "yes, +0.50", "unclear, +0.10"],
        ["B", "no, -0.25", "yes, +1.00"],
    ]


def test_a_quick_run_shows_only_what_is_settled_and_with_its_interval():
    sizes = {"A": Estimate(0.5, 0.2, 0.8, "signed"), "B": Estimate(0.3, -0.2, 0.8, "signed")}
    verdict = verdict_on("", "Play", {(HARD, key): weighed(s, 0.1) for key, s in sizes.items()})
    section = Section("", [], [verdict])
    (table,) = section.grids(quick=True)
    assert table.cells()[1:] == [["A", "Steady", "yes", "+0.50 [+0.20, +0.80]"]]
    assert "settle 1 of 2 cases" in section.left_open()


@pytest.mark.parametrize(
    ("early", "late", "words"),
    [
        ((0.5, 0), (0.5, 0.5), "Guard."),
        ((-0.5, 0), (0, 0), "Early, draw; late, either shot will do."),
        ((0.5, -0.5), (0.5, -0.5), "Guard, unless the table says otherwise."),
        ((0.5, 0), (0.09, 0), "Early, guard; late, this run cannot tell."),
    ],
)
def test_the_advice_follows_the_sign_of_the_gains(early, late, words):
    gains = [
        Gain(StudyCell(play, hand), when, Estimate(size, size - 0.05, size + 0.05))
        for play in PLAYS
        for when, sizes in (("early", early), ("late", late))
        for hand, size in zip((HARD, EASY), sizes, strict=True)
    ]
    assert advice(gains, 0.1, "guard", "draw") == words


@pytest.mark.parametrize(
    ("sizes", "right", "amount"),
    [
        ((0, 0, 0.5, 0.6), "Only with a shaky hand (Easy's).", "gains 0.50 to 0.60 points in 2 of"),
        (
            (-0.5, 0.3, 0, 0.6),
            "Yes in 2 of 4 cases, no in 2.",
            "gains 0.30 to 0.60 points in 2 of 4 cases but loses 0.50 points in 1 of 4 cases.",
        ),
        ((0.01, 0.02, -0.04, 0), "No.", "shows no clear gain or loss."),
        ((-0.2, -0.3, -0.4, -0.5), "No.", "loses 0.20 to 0.50"),
    ],
)
def test_a_short_answer_names_the_hand_or_counts_the_cases(sizes, right, amount):
    cases = list(zip((HARD, HARD, EASY, EASY), "abab", sizes, strict=True))
    findings = {
        (StudyCell(play, hand), case): weighed(Estimate(size, size - 0.05, size + 0.05), 0.1)
        for play in PLAYS
        for hand, case, size in cases
    }
    assert is_right(findings) == right
    gains = [Gain(cell, "", found.size) for (cell, _), found in findings.items()]
    assert amounts(gains, "it", "points").startswith(f"It {amount}")


def test_only_a_settled_reversal_is_a_flip():
    assert flag("holds", "does not hold") == flag("does not hold", "holds") == "flips"
    assert flag("holds", "not settled") == "certainty changes"
    assert not flag("holds", "holds")
