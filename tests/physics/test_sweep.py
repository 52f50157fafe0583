"""The vector path gives the bits of the general loop."""

import numba
import numpy as np
import pytest

import curling_env as ce
from curling_env.compiling.parts import link
from curling_env.game import engine
from curling_env.game.rules import pack_rules
from curling_env.game.state import Score, Stone, to_records
from curling_env.physics.games import SWEEP_PARTS
from curling_env.physics.table.motion import new_slide
from curling_env.physics.table.sweep import add_throws, begin_sweep, new_sweep
from tests.physics import houses

ANGLES, WEIGHTS = np.linspace(-0.3, 0.3, 31), np.linspace(0.25, 1.0, 24)
GRID = np.array([(angle, weight) for angle in ANGLES for weight in WEIGHTS])


@numba.njit(error_model="numpy")
def _sweep(rules, games, angles, weights, out):
    slide, sweep = new_slide(), new_sweep()
    engine.set_out(rules[0], games[0], slide, engine.new_house())
    begin_sweep(rules[0].sheet, sweep)
    for angle in angles:
        add_throws(rules[0].sheet, slide, sweep, angle, weights, len(weights))
    engine.try_sweep(rules[0], games[0], slide, sweep)
    for k in range(len(out)):
        for i in range(out.shape[1]):
            out[k, i, 0], out[k, i, 1] = sweep.x[i, k], sweep.y[i, k]


def state_of(stones, rules):
    lying = tuple(Stone(ce.Team.MINT, x, y) for x, y in stones.tolist())
    return ce.GameState(ce.Rules.parse(rules), 1, ce.Team.CORAL, 2, Score(), lying)


def swept(state):
    out = np.empty((len(GRID), len(state.stones) + 1, 2))
    link("table", *SWEEP_PARTS)
    _sweep(pack_rules(state.rules), to_records([state]), ANGLES, WEIGHTS, out)
    return out


@pytest.mark.parametrize(
    "physics",
    [
        {},
        {"restitution": 1},
        {"restitution": 0, "least_parting_speed": 2},
        {"restitution": 0.3, "deceleration": 120},
        {"deceleration": 20, "sheet_width": 200, "stone_diameter": 12},
        {"deceleration": 260, "sheet_width": 900, "sheet_length": 1500, "top_edge": 700},
    ],
    ids=str,
)
def test_a_sweep_rests_where_single_throws_do(physics):
    rng = np.random.default_rng(0)
    sheets = [houses.crowded(rng, count) for count in (1, 2, 3, 5, 8, 11, 15) for _ in range(3)]
    sheets += [np.empty((0, 2)), houses.square_pack(), np.array([(3.0, -415.0), (0.0, -300.0)])]
    for stones in sheets:
        expected = ce.simulate_throws(stones, GRID, physics)
        assert np.array_equal(swept(state_of(stones, {"physics": physics})), expected, True)


def test_a_sweep_keeps_the_house_rules():
    stones = np.array([(0.0, -150.0), (60.0, -170.0), (10.0, 20.0)])
    state = state_of(stones, {"hog_rule": True, "free_guard_zone": 4})
    throws = [state.follow(ce.Shot(*shot)) for shot in GRID]
    assert {throw.rule_broken for throw in throws} == {None, "hog_rule", "free_guard_zone"}
    for rest, throw in zip(swept(state), throws, strict=True):
        assert rest[~np.isnan(rest[:, 0])].tolist() == [[x, y] for _, x, y in throw.stones]
