import numpy as np
import pytest

from curling_env.game.batch import GameBatch
from curling_env.game.cover import hidden_by, is_guard
from curling_env.game.ice import IceShot
from curling_env.game.shot_kinds import shot_name, survey
from curling_env.game.state import GameState
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.physics.throws import simulate_throws

ICE = IcePhysics()


def coral_to_throw(*stones, thrown=8):
    listed = [dict(zip(("team", "x", "y"), stone, strict=True)) for stone in stones]
    return GameState.from_dict({"rules": {"game": "ice"}, "thrown": thrown, "stones": listed})


def blocked(stone, guards, past, turn):
    """Of the real throws that would move a lone stone, the share that meet one of the guards."""
    angle, speed, _ = ICE.aim_at(*stone, turn, ICE.aim_at(0, past)[1])
    shots = [(angle + aside, speed, turn) for aside in np.linspace(-0.01, 0.01, 801)]

    def moves(place):
        return (simulate_throws([place], shots, ICE)[:, 0] != place).any(axis=1)

    return np.any([moves(guard) for guard in guards], axis=0)[moves(stone)].mean()


@pytest.mark.parametrize("past", [2, 15])
@pytest.mark.parametrize(
    ("stone", "guards"),
    [
        ((0, 0), [(0, -2.5)]),
        ((0, 0), [(0, -6)]),
        ((0.2, 0.5), [(0, -3)]),
        ((-1, -0.5), [(-0.8, -3)]),
        ((0, 0), [(-0.3, -3), (0.35, -4)]),
    ],
)
def test_cover_is_what_real_throws_find_with_the_better_turn(stone, guards, past):
    least = min(blocked(stone, guards, past, turn) for turn in (1, -1))
    assert hidden_by(ICE, stone, guards, past) == pytest.approx(least, abs=0.03)


def test_curl_uncovers_a_stone_and_a_position_has_that_cover():
    assert hidden_by(IcePhysics(curl=0), (0, 0), [(0, -4)]) == 1
    games = GameBatch.of([coral_to_throw(("coral", 0, 0), ("mint", 0, -4), ("mint", 0, 1))])
    cover = survey(games)["best"]["cover"][0]
    assert cover == pytest.approx(blocked((0, 0), [(0, -4)], 15, 1), abs=0.03)
    assert 0.5 < cover < 0.9


def test_a_guard_is_a_stone_in_the_free_guard_zone():
    places = [(0, -3), (2.1, -1), (0, -1.9), (2.1, 0.5), (np.nan, np.nan)]
    assert [is_guard(ICE, *place) for place in places] == [True, True, False, False, False]


GUARD, SHOT_STONE = ("mint", 0, -3), ("mint", 0, 0)


@pytest.mark.parametrize(
    ("stones", "aim", "name"),
    [
        ([], (0, -3, 1), "in-turn centre guard"),
        ([], (-1.2, -3, -1), "out-turn corner guard"),
        ([], (0, 0, 1), "in-turn draw"),
        ([GUARD], (0, 0, -1), "out-turn come-around"),
        ([SHOT_STONE], (0, -0.31, 1), "in-turn freeze"),
        ([SHOT_STONE], (0, 0, 1, 2.43), "in-turn tap"),
        ([("coral", 0, -1)], (0, -1, 1, 2.4), "in-turn tap"),
        ([("coral", 0, -3)], (0, -3, 1, 2.4), "in-turn raise"),
        ([SHOT_STONE], (0, 0, 1, 3), "in-turn take-out"),
        ([SHOT_STONE], (0.1, 0, 1, 2.9), "in-turn hit and roll"),
        ([GUARD], (0.15, -3, 1, 3.8), "in-turn peel"),
        ([GUARD], (0.24, -3, 1, 2.4), "in-turn tick"),
        ([GUARD, SHOT_STONE], (0, -3, 1, 3.8), "in-turn run-back"),
        ([("coral", 0, -3), SHOT_STONE], (0, -3, 1, 3.8), "in-turn run-back"),
        # The thrown stone glances on to the second, though that lies almost straight behind.
        ([GUARD, ("mint", 1.05, -1.5)], (0.26, -3, 1, 4), "in-turn double take-out"),
        ([], (0, 0, 1, 3), "in-turn throw-away"),
    ],
)
def test_a_shot_has_the_name_that_curlers_give_it(stones, aim, name):
    assert shot_name(coral_to_throw(*stones), IceShot(*ICE.aim_at(*aim))) == name


def test_a_peel_that_the_free_guard_zone_forbids_only_wastes_the_stone():
    state = coral_to_throw(GUARD, thrown=2)
    assert shot_name(state, IceShot(*ICE.aim_at(0.15, -3, 1, 3.8))) == "in-turn throw-away"
