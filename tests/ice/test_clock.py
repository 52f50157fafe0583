"""How `curling connect` spends a game's thinking time, in games of made-up durations."""

import math

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.evaluation.digital_curling.clock import MOST_BUDGET, Clock
from curling_env.evaluation.digital_curling.unhurried import UnhurriedSearch

NETWORK = 0.03
TURNS = [
    ce.GameState.from_dict({"rules": {"game": "ice"}, "end": end, "thrown": thrown})
    for end in range(1, 12)
    for thrown in range(0, 16, 2)
]


def play(thinks, seconds=219.0, extra=21.9):
    """The throws of ten ends and an extra one that an agent misses. It must not lose on time."""
    clock = Clock()
    missed = []
    for number, state in enumerate(TURNS):
        seconds = extra if number == 80 else seconds
        limit = clock.limit(state, seconds)
        needed = thinks(number)
        if needed < limit:
            clock.note(needed, None)
        else:
            missed.append(number)
        seconds -= max(min(needed, limit), 0) + NETWORK
        assert seconds > 0
    return missed


@pytest.mark.parametrize("long_throw", [0, 1, 40, 79])
def test_one_throw_may_take_a_minute_and_a_half(long_throw):
    assert play(lambda number: 90 if number == long_throw else 0.5) == []


@pytest.mark.parametrize("usual", [0.01, 1.0, 2.0])
def test_a_hang_costs_one_throw(usual):
    assert play(lambda number: math.inf if number == 5 else usual) == [5]


def test_an_agent_that_always_hangs_does_not_lose_on_time():
    assert len(play(lambda _: math.inf)) == len(play(lambda _: math.inf, 15.0, 3.0)) == 88


def test_an_agent_that_is_too_slow_plays_for_as_long_as_the_clock_allows():
    missed = play(lambda number: 3.0 if number < 80 else 0.0)
    assert 69 <= missed[0] <= 219 / 3 and missed[-1] == 79


def test_a_short_clock_is_enough_for_a_quick_agent():
    assert play(lambda _: 0.01, 10.0, 1.0) == []


@pytest.mark.parametrize("a_simulated_throw", [1e-6, 1e-4, 2e-3])
def test_a_search_spends_much_of_its_clock_unless_it_would_gain_nothing(a_simulated_throw):
    clock = Clock()
    seconds = 219.0
    for state in TURNS[:80]:
        budget = clock.budget(state, seconds)
        needed = a_simulated_throw * budget
        assert needed < clock.limit(state, seconds)
        clock.note(needed, budget)
        seconds -= needed + NETWORK
    assert budget == MOST_BUDGET or 0 < seconds < 219 / 2


def test_with_time_a_last_stone_is_never_worse_than_the_usual_one_and_often_better():
    stones = [{"team": "coral", "x": 0.3, "y": 0.1}, {"team": "coral", "x": 0.5, "y": -2.5}]
    state = ce.GameState.from_dict({"rules": {"game": "ice"}, "thrown": 15, "stones": stones})
    games = ce.GameBatch.of([state] * 6, np.arange(6, dtype=np.uint64))
    search = ce.make_agent("ice-master")
    unhurried = UnhurriedSearch(Player.of("ice-master"), 6000)
    shots = np.stack([search.choose_batch(games), unhurried.choose_batch(games)], axis=1)
    usual, better = (search.forecast(games, shots, 2) * search.payoffs(games)[:, None]).sum(2).T
    assert (better >= usual).all() and (better > usual).any()
