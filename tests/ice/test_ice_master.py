"""`ice-master`: what it sees, its table of chances, its play to the scoreboard and its training."""

import warnings

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.driver import play_throw
from curling_env.agents.search import every_stone
from curling_env.agents.search.analysis import best_options
from curling_env.agents.search.inputs import inputs_of
from curling_env.agents.search.luck import luck_in
from curling_env.agents.search.situation import situation, stakes
from curling_env.agents.search.valuing import POINTS
from curling_env.agents.search.win_table import MAX_LEAD, WinTable
from curling_env.game.shots import HANDS
from tests.ice.test_game import ICE, position

TEN = ce.Rules.ice()
GUARD_RULES = [{"free_guard_zone": zone} for zone in (0, 4, 5)] + [{"no_tick": True}]


@pytest.fixture(scope="module")
def master():
    return ce.make_agent("ice-master", budget=300)


def seen(master, state):
    return inputs_of(ce.GameBatch.of([state]), master.hand, None, master.design.inputs).features[0]


def last_end(coral, mint, **fields):
    return position(rules=TEN, end=10, score={"coral": coral, "mint": mint}, **fields)


def test_it_sees_a_teams_seventh_stone_and_not_the_order_or_the_side(master):
    near = [(0.1 + 0.3 * i, 0.2) for i in range(6)]

    def inputs(stones):
        return seen(master, position(stones, thrown=14))

    house = inputs([*near, (-1.5, -4)])
    moved = inputs([*near, (-1.5, -5)])
    assert np.abs(house - moved)[every_stone.MAP_INPUTS :].max() > 0.5
    mirrored = inputs([(1.5, -4), *((-x, y) for x, y in near[::-1])])
    np.testing.assert_allclose(house, mirrored, atol=1e-6)


@pytest.mark.parametrize("time", [20, 21.5, 23])
def test_a_stone_on_a_draws_real_path_blocks_that_turn_alone(master, time):
    draw = position().follow(ce.IceShot(*ICE.aim_at(0, 0, 1))).trajectory
    guard = tuple(draw.at(time)[0])
    cover = seen(master, position([(0, 0)], [guard], thrown=2))[every_stone.COVER_INPUTS :]
    better, worse = cover[2:4]
    assert better < 0.3
    assert worse > 0.95


def test_a_rule_is_told_only_while_it_can_still_matter():
    def told(thrown, **rule):
        worth = np.linspace(0, 1, len(POINTS))[None]
        return situation(ce.Rules.ice(**rule), worth, np.array([thrown]), np.array([False]))

    assert len({told(3, **rule).tobytes() for rule in GUARD_RULES}) == 4
    assert len({told(5, **rule).tobytes() for rule in GUARD_RULES}) == 1


def test_a_slim_chance_is_seen_as_clearly_as_a_fair_one():
    needs_three = (POINTS >= 3)[None].astype(float)
    np.testing.assert_allclose(stakes(0.01 * needs_three), stakes(needs_three), atol=0.01)


def test_the_table_of_chances_is_that_of_a_game_worked_out_by_hand():
    """The hammer scores two in half of the ends. A quarter are blank, and a quarter stolen."""
    spread = 0.5 * (POINTS == 2) + 0.25 * (POINTS == 0) + 0.25 * (POINTS == -1)

    def table(**rules):
        chances = WinTable(ce.Rules.ice(**rules), lambda _, w: np.tile(spread, (len(w), 1))).chances
        return lambda left, lead, hammer=1: chances[left, hammer, MAX_LEAD + lead]

    ties, decided = table(ends=2, extra_ends=False), table(ends=2)
    assert ties(1, -2) == pytest.approx([0, 0.5, 0.5])
    # It is two up without the hammer, level with it, or one down with it.
    assert ties(2, 0)[0] == pytest.approx(0.5 * 0.5 + 0.25 * 0.5 + 0.25 * 0.5)
    assert ties(2, 0, hammer=0)[2] == ties(2, 0)[0]
    assert decided(1, 0) == pytest.approx([2 / 3, 0, 1 / 3], abs=1e-3)
    assert decided(1, -2)[0] == pytest.approx(0.5 / 3, abs=1e-3)


def test_its_own_chances_rise_with_the_lead_and_the_hammer(master):
    wins = master.forecaster().win_table(TEN).chances[1:, :, MAX_LEAD - 4 : MAX_LEAD + 5, 0]
    assert (np.diff(wins, axis=2) > 0).all()
    assert (wins[:, 1] > wins[:, 0]).all()


@pytest.mark.parametrize("rule", [*GUARD_RULES, {"ends": 1}, {"ends": 20, "extra_ends": False}])
def test_it_plays_any_length_and_guard_rule_without_a_warning(master, rule):
    with warnings.catch_warnings(action="error"):
        master.choose(ce.GameState.new(ce.Rules.ice(**rule)), np.random.default_rng(0))


def test_it_warns_of_what_it_never_learned(master):
    with pytest.warns(UserWarning, match=r"\(stones_per_team is 4, not 8\)"):
        master.check_rules(ce.Rules.ice(ends=3, stones_per_team=4))


def test_three_down_in_the_last_end_it_keeps_its_first_stone_in_play(master):
    games = ce.GameBatch.of([last_end(2, 5)] * 20)
    after = games.play(ce.choose_shots(master, games))
    assert (after.teams[:, 0] == 0).all()
    assert best_options(last_end(2, 5), master, count=1)[0].win < 0.02


def test_it_blanks_or_scores_as_the_scoreboard_asks(master):
    """Its last stone meets an empty house. One point wins a level last end, but wastes a ninth."""
    for end, points in ((9, 0), (10, -1)):
        games = ce.GameBatch.of([position(rules=TEN, end=end, thrown=15)] * 4)
        assert (games.play(ce.choose_shots(master, games)).lead == points).all()


def test_a_choice_does_not_depend_on_the_batch():
    player = ce.make_agent("ice-master", budget=900)  # Enough to search the replies.
    stones = {"coral": [(0.3, -3)], "mint": [(0.2, 0.4)]}
    games = ce.GameBatch.of([position(**stones, rules=TEN, thrown=n) for n in (2, 15, 11, 14)])
    alone = [player.choose_batch(games.take([row]))[0] for row in range(len(games))]
    assert np.array_equal(player.choose_batch(games), alone)


@pytest.mark.parametrize(
    ("name", "state", "shot"),
    [
        ("ice-master", position([(0.2, 0)], thrown=15), ICE.aim_at(0, 0, 1)),
        ("master", ce.GameState.from_dict({"thrown": 7}), (0.0, 0.52)),
    ],
)
def test_luck_averages_to_nothing_and_explains_a_last_stone(name, state, shot):
    player, games = ce.make_agent(name, hand="easy"), ce.GameBatch.of([state] * 3000)
    ply = play_throw(games, np.arange(3000), np.tile(shot, (3000, 1)), HANDS["easy"])
    luck = luck_in(ply, player, np.random.default_rng(0)) @ POINTS
    points = -games.lead
    assert points.std() > 0.2
    assert abs(luck.mean()) < 3 * points.std() / 3000**0.5
    assert (points - luck).std() < 0.3 * points.std()


def test_a_run_starts_as_the_smaller_network_and_then_learns_and_calibrates(tmp_path):
    own = {"design": "ice-master", "start_from": "ice-champion", "widths": [192, 128]}
    own |= {"games_per_task": 4, "tasks_per_slice": 1, "budget": 100, "calibration_games": 4}
    evaluation = {"times": 1, "games": 2, "against": "random", "agent": {"budget": 100}}
    config = {"algo": "self_play", "game": "ice", "steps": 8, "evaluation": evaluation}
    run = ce.train(config | {"self_play": own}, tmp_path / "run")
    games = ce.GameBatch.start(4, TEN, opening="random")
    shots = np.tile(ICE.aim_at(0, 0, 1), (4, 1, 1))
    champion, first, last = map(ce.make_agent, ("ice-champion", run.agent_at(0), run.last_agent))
    before = champion.spreads(games, shots)
    np.testing.assert_allclose(first.spreads(games, shots), before, atol=1e-6)
    assert np.abs(last.spreads(games, shots) - before).max() > 1e-3
    assert last.forecaster() is not last


@pytest.mark.parametrize(
    "key", [{"opponents": "hard"}, {"objective": "points"}, {"targets": "own"}]
)
def test_what_single_ends_cannot_do_is_refused(tmp_path, key):
    config = {"algo": "self_play", "game": "ice", "self_play": {"design": "ice-master", **key}}
    with pytest.raises(ce.InputError, match="the design ice-master"):
        ce.train(config, tmp_path / "run")
