"""The example agents in the top-level agents/ folder."""

import math
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce

FOLDER = Path(__file__).parents[2] / "agents"
TEMPLATE, GUARD = f"{FOLDER / 'template.py'}:Template", f"{FOLDER / 'guard.py'}:Guard"
SEARCH = f"{FOLDER / 'search.py'}:Search"
ADAPTIVE = FOLDER / "adaptive.py"


def after(name, stones, thrown, **settings):
    """The stones after Coral's throw."""
    stones = [{"team": team, "x": x, "y": y} for team, x, y in stones]
    first = "mint" if thrown % 2 else "coral"
    state = ce.GameState.from_dict({"first": first, "thrown": thrown, "stones": stones})
    return state.follow(
        ce.make_agent(name, **settings).choose(state, np.random.default_rng(0))
    ).stones


@pytest.mark.parametrize("name", [TEMPLATE, GUARD, SEARCH])
def test_each_beats_easy(curling, name):
    report = curling("evaluate", name, "--against", "easy", "--games", 40, "--json").json
    assert report["worst"]["interval"][0] > 0.5


@pytest.mark.parametrize("name", [TEMPLATE, GUARD])
def test_each_takes_out_an_open_stone(name):
    (stone,) = after(name, [("mint", 30, 0)], 1)
    assert stone.team == "coral" and stone.distance < 60


def test_the_search_clears_an_open_stone_from_the_house():
    stones = after(SEARCH, [("mint", 30, 0)], 1)
    assert [stone.team for stone in stones if stone.distance <= 115] == ["coral"]


def test_the_guard_covers_a_counting_stone():
    counting, guard = after(GUARD, [("coral", 40, 10)], 2)
    assert counting[1:] == (40, 10) and guard.y < -100
    bearings = [math.atan2(stone.x, stone.y + 420) for stone in (counting, guard)]
    assert bearings[0] == pytest.approx(bearings[1])


@pytest.mark.parametrize(("thrown", "guards"), [(7, True), (2, False)])
def test_with_the_last_stone_or_without_guards_it_draws_a_second(thrown, guards):
    stones = after(GUARD, [("coral", 0, 0)], thrown, guards=guards)
    assert [stone.distance < 60 for stone in stones] == [True, True]


@pytest.mark.parametrize("name", [TEMPLATE, GUARD])
def test_each_plays_other_rules(name):
    rules = {"stones_per_team": 8, "ends": 1, "hog_rule": True, "free_guard_zone": 4}
    assert ce.evaluate(name, "random", "random", games=10, rules=rules).worst.value > 0.7


@pytest.mark.parametrize("name", [SEARCH, FOLDER / "planner.py"])
def test_the_searches_play_on_ice(name):
    results = ce.evaluate(name, "random", "random", games=4, game="ice", rules={"ends": 1})
    assert results.worst.value == 1


@pytest.mark.parametrize("name", [TEMPLATE, GUARD, ADAPTIVE])
def test_the_others_refuse_the_ice_in_one_sentence(name):
    with pytest.raises(ce.InputError, match="plays only Table Curling"):
        ce.evaluate(name, "random", games=2, game="ice")


@pytest.mark.parametrize("deceleration", [160, 230])
def test_the_adaptive_agent_draws_true_once_it_has_seen_a_throw(deceleration):
    sheet = ce.Physics(deceleration=deceleration)
    position = {"first": "mint", "thrown": 6, "stones": []}
    before = ce.GameState.from_dict(position)
    shot = ce.Shot(*sheet.aim_at(120, -200))
    ((x, y),) = ce.simulate_throws([], [[shot.angle, shot.weight]], sheet)[0]
    stones = [{"team": "mint", "x": x, "y": y}]
    state = ce.GameState.from_dict(position | {"thrown": 7, "stones": stones})

    def rest(learns, physics):
        player = ce.make_agent(ADAPTIVE, player=TEMPLATE, learns=learns).new_game()
        player.inform(before, shot, state)
        chosen = player.choose(state, np.random.default_rng(0))
        return ce.simulate_throws([], [[chosen.angle, chosen.weight]], physics)[0, 0]

    meant = rest(False, ce.Physics())
    assert rest(True, sheet) == pytest.approx(meant, abs=1e-6)
    assert abs(rest(False, sheet)[1] - meant[1]) > 50
