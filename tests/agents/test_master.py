"""What sets `master` apart from the other searches."""

import csv
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.search.analysis import best_options, judge
from curling_env.agents.search.features import INPUTS
from curling_env.agents.search.inputs import inputs_of
from curling_env.agents.search.rounds import STRATIFIED, wide_shots
from curling_env.game.batch import GameBatch
from tests.game.positions import position

RESULTS = Path(__file__).parents[2] / "docs/results"


def copies(state, count):
    return GameBatch.of([state] * count, np.arange(count))


def test_the_scatter_leaves_no_gap_across_a_stone_at_full_weight():
    # A stone on the button is met by angles within asin(26 / 420) of the centre line.
    edge = np.arcsin(26 / 420)
    for shots in wide_shots(copies(position([(0, 0)], thrown=7), 20), 100, STRATIFIED):
        angles = np.sort(shots[shots[:, 1] == 1, 0])
        assert np.diff([-edge, *angles[np.abs(angles) <= edge], edge]).max() < 0.006


@pytest.mark.parametrize(
    ("first", "column", "possible"),
    [
        ((5, -120), 0, True),  # In front, so it can be raised onto the button.
        ((40, 80), 0, False),  # Behind.
        ((70, -40), 2, True),  # Beside it, so a throw can glance off it.
        ((0, -120), 2, False),  # Straight in front, where a glance would have to turn back.
    ],
)
def test_a_combination_is_seen_where_real_throws_make_it(first, column, possible):
    target = (1, 0)
    state, master = position([first, target], thrown=4), ce.make_agent("master")
    seen = inputs_of(GameBatch.of([state]), master.hand, None, master.design.inputs).features
    assert (seen[0, INPUTS + column] > 0.2) == possible

    # Throws at full weight that meet the first stone, if there is no other in the way.
    shots = np.column_stack([np.linspace(-0.3, 0.3, 1200), np.ones(1200)])
    alone, both = ce.simulate_throws([first], shots), ce.simulate_throws([first, target], shots)
    met = ~np.isclose(alone[:, 0], first).all(axis=1)
    met &= np.isclose(ce.simulate_throws([target], shots)[:, 0], target).all(axis=1) | (
        first[1] < 0
    )
    moved = ~(np.linalg.norm(both[:, 1] - target, axis=1) < 60)
    by = 0 if column == 0 else 1  # The stone that the target then turns aside.
    turned = ~np.isclose(alone[:, by], both[:, 2 * by], equal_nan=True).all(axis=1)
    assert (met & moved & turned).any() == possible


def test_its_first_throw_varies_by_more_than_its_hand_does():
    shots = ce.choose_shots(ce.make_agent("master", "exact"), copies(position(), 60))
    shots[:, 0] = np.abs(shots[:, 0])
    cells = {tuple(shot) for shot in np.round(shots / (0.008, 0.012))}
    assert len(cells) >= 8


def test_a_decision_does_not_depend_on_the_batch():
    master, games = ce.make_agent("master"), GameBatch.start(6, opening="random", seed=3)
    while not games.over.all():
        shots = ce.choose_shots(master, games)
        assert np.array_equal(shots[4], ce.choose_shots(master, games.take([4]))[0])
        games = games.play(shots, "hard")


def test_it_leaves_no_easy_double_with_the_second_last_stone():
    """Judged by the last stones that champion really throws."""
    quick, games = ce.make_agent("champion", budget=100), GameBatch.start(60, opening="random")
    while games.throws_left[0] != 2 or games.end[0] != 2:
        games = games.play(ce.choose_shots(quick, games), "hard")
    scores = []
    for budget in (1500, 100):
        shots = ce.choose_shots(ce.make_agent("master", budget=budget), games)
        after = games.play(shots[:, None].repeat(8, axis=1), "hard")
        after = after.play(ce.choose_shots(ce.make_agent("champion"), after), "hard")
        scores.append(np.mean(np.sign(after.lead) * (1 - 2 * games.to_throw.repeat(8))))
    assert scores[0] > scores[1]


@pytest.mark.parametrize("hand", ["exact", "hard", "normal", "easy"])
def test_both_teams_are_told_the_same_from_a_new_game(hand):
    master, state = ce.make_agent("master", hand), ce.GameState.new()
    (coral,) = best_options(state, master, count=1)
    # Coral's chances are an average over where its stone stops, and over what master replies.
    landed = copies(state, 100).play(np.tile(astuple(coral.shot), (100, 1)), hand)
    replies = enumerate(ce.choose_shots(master, landed))
    options = [judge(landed.state(row), ce.Shot(*shot), master) for row, shot in replies]
    win, loss = np.mean([(mint.win, mint.loss) for mint in options], axis=0)
    assert (coral.win, coral.loss) == pytest.approx((loss, win), abs=0.06)
    assert win > loss  # It has the hammer.


def test_its_forecast_of_a_second_last_stone_is_what_its_own_reply_then_does():
    master, games = ce.make_agent("master", "exact"), GameBatch.start(60, opening="random", seed=4)
    while games.throws_left[0] != 2:
        games = games.play(ce.choose_shots(master, games), "exact")
    shots = ce.choose_shots(master, games)
    told = master.forecaster().forecast(games, shots[:, None])[:, 0]
    after = games.play(shots, "exact")
    after = after.play(ce.choose_shots(master, after), "exact")
    points = (after.lead - games.lead) * (1 - 2 * games.to_throw)
    assert told[np.arange(60), points + 8].mean() > 0.85


def test_its_chances_from_a_new_game_are_what_happens():
    (coral,) = best_options(ce.GameState.new(), ce.make_agent("master"), count=1)
    rows = csv.DictReader((RESULTS / "game-value.csv").read_text().splitlines())
    (played,) = (row for row in rows if (row["Players"], row["Hand"]) == ("master", "hard"))
    assert coral.loss == pytest.approx(float(played["First hammer wins"]), abs=0.05)


@pytest.mark.parametrize("hand", ["exact", "easy"])
def test_it_beats_champion_with_other_hands(hand):
    sides = ("master@budget=300", "champion@budget=300", "random")
    (cell,) = ce.evaluate(*sides, games=200, seed=5, hand=hand, opponent_hand=hand)
    assert cell.interval[0] > 0.5
