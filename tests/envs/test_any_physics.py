"""Every option and task under any physics, and the batch's short cuts against the plain engine."""

import collections
import math

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from tests.envs.tools import GAME, SELF_PLAY, position, same

EXTREMES = {
    "sheet_width": (100, 2000),
    "sheet_length": (200, 5000),
    "top_edge": (5, 1000),
    "stone_diameter": (5, 60),
    "delivery_y": (-1500, -5),
    "hog_line": (-600, -1),
    "house_radius": (10, 1000),
    "base_speed": (1, 2000),
    "speed_per_weight": (1, 2000),
    "min_weight": (1e-3, 0.99),
    "max_angle": (0.01, 1.5),
    "deceleration": (10, 2000),
    "restitution": (1e-3, 1),
    "least_parting_speed": (0.01, 2),
}


def any_physics(rng):
    """About half of the numbers anywhere within their limits."""
    while True:
        numbers = {
            name: math.copysign(np.exp(rng.uniform(*sorted(np.log(np.abs(ends))))), ends[0])
            for name, ends in EXTREMES.items()
            if rng.random() < 0.5
        }
        try:
            return ce.Physics(**numbers)
        except ce.InputError:
            continue


def any_options(rng):
    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    rules = {"stones_per_team": one_of(1, 2, 4, 8), "ends": 1, "physics": any_physics(rng)}
    rules |= {"hog_rule": one_of(False, True), "free_guard_zone": one_of(0, 4)}
    return {
        "rules": rules,
        "task": one_of(None, None, "draw", "guard", "takeout", "raise", "hammer"),
        "opponent": one_of("random", "random", "random", "easy"),
        "opening": one_of("empty", "random", "mixed"),
        "hand": one_of("exact", "easy", (1, 1)),
        "randomize": one_of(None, {"stone_diameter": (5, 60), "house_radius": (50, 150)}),
    }


def test_options_and_physics_are_refused_or_give_legal_games():
    rng, played = np.random.default_rng(0), collections.Counter()
    for seed in range(250):
        options = any_options(rng)
        try:
            envs = gym.make_vec(GAME, 4, autoreset_mode="same_step", **options)
        except ce.InputError:
            played["refused"] += 1
            continue
        task = options["task"]
        played[task] += 1
        observations, _ = envs.reset(seed=seed)
        for _ in range(3):
            assert observations in envs.observation_space, options
            for state in envs.states:
                assert ce.GameState.from_dict(state.to_dict()) == state, options
                assert state.to_throw == "coral"
                if task in ("guard", "takeout", "raise"):
                    (stone,), physics = state.stones, state.rules.physics
                    assert (stone.distance > physics.counting_radius) == (task == "raise"), options
                    away = math.hypot(stone.x, stone.y - physics.delivery_y)
                    assert away >= physics.stone_diameter, options
            observations, rewards, *_ = envs.step(rng.uniform(-1, 1, (4, 2)))
            assert np.isfinite(rewards).all(), options
    assert len(played) == 7
    assert min(played.values()) >= 5


@pytest.mark.parametrize(
    ("task", "physics", "need"),
    [
        ("draw", {"deceleration": 600}, "stop in the house"),
        ("guard", {"hog_line": -100}, "room between the hog line and the house"),
        ("takeout", {"delivery_y": -110, "hog_line": -50}, "clear of the delivery point"),
        ("raise", {"sheet_width": 100}, "room for its stone"),
    ],
)
def test_a_task_says_what_the_physics_lacks(task, physics, need):
    with pytest.raises(ValueError, match=need):
        gym.make(GAME, task=task, rules={"physics": physics})


def plain_observation(state):
    """The manual's description, in Python's own arithmetic."""
    sheet, me, each = state.rules.physics, state.to_throw, state.rules.stones_per_team
    radius, half, numbers = sheet.counting_radius, 0.5 * (1 - sheet.min_weight), []
    for team in (me, me.other):
        own = sorted((x * x + y * y, x, y) for colour, x, y in state.stones if colour == team)
        for square, x, y in own:
            angle, weight = sheet.aim_at(x, y)
            action = np.clip([angle / sheet.max_angle, (weight - (1 - half)) / half], -1, 1)
            numbers += [1, x / radius, y / radius, math.sqrt(square) / radius, *action]
        numbers += [0] * 6 * (each - len(own))
    count = sum(1 if stone.team == me else -1 for stone in state.scoring)
    left = [state.stones_left(team) / each for team in (me, me.other)]
    end = min(state.end, state.rules.ends) / state.rules.ends
    return np.float32([*numbers, *left, state.hammer == me, end, state.score.lead(me), count])


@pytest.mark.parametrize("seed", range(7))
def test_crowded_houses_are_played_and_seen_as_one_throw_at_a_time_gives(seed):
    rng = np.random.default_rng(seed)
    physics = any_physics(rng) if seed >= 4 else ce.Physics(restitution=(0.88, 0, 1, 0.88)[seed])
    rules = {"stones_per_team": 8, "ends": 1, "physics": physics}
    rules |= {"hog_rule": seed % 2 == 1, "free_guard_zone": 8 * (seed % 3 == 1)}
    envs = gym.make_vec(SELF_PLAY, 67, rules=rules)
    envs.reset(seed=seed)
    states, moved = envs.states, 0
    draw = ce.action_for(ce.Shot(*physics.shot_space.clamp(physics.aim_at(0, 0))), physics)
    for _ in range(16):
        observations, *_, info = envs.step(draw + rng.normal(0, (0.12, 0.25), (67, 2)))
        before = states
        states = tuple(
            s.play(ce.Shot(*shot)) for s, shot in zip(states, info["delivered_shot"], strict=True)
        )
        assert envs.states == states
        same(observations, [plain_observation(state) for state in states])
        moved += sum(
            a.stones != b.stones[: len(a.stones)] for a, b in zip(before, states, strict=True)
        )
    assert moved > (300 if seed < 4 else 0)


def test_ties_and_stones_behind_the_delivery_point_are_seen_as_described():
    stones = [("coral", 30, 40), ("mint", -30, 40), ("coral", -30, -40), ("mint", 0, -480)]
    state = ce.GameState.from_dict(position(*stones, ("coral", -100, -420), ("mint", 0.0, -90)))
    same(ce.observe(state), plain_observation(state))
    assert ce.observe(state)[-1] == 0
