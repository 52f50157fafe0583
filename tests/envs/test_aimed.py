"""The aimed environment: where its shots go, what it shows, and that its forms agree."""

import itertools
import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import curling_env as ce
from curling_env.features.anchors import find_targets
from curling_env.game.batch import GameBatch
from curling_env.wrappers import AimedActions, DiscreteActions, Mirror, StoneFeatures
from tests.envs.tools import (
    BENCHMARK,
    GAME,
    Waster,
    check_and_remake,
    make,
    position,
    rows_of_result,
    same,
)

AIMED = "TableCurlingAimed-v0"
HOUSE, OWN_BEST, OTHER_BEST, OTHER_SECOND = 0, 1, 5, 6
FULL, CLEAR, DRIVE, GLANCE = 5, 11, 12, 13
HEAVIEST = 4
QUICK = {"opponent": "random"}


def throw(action, *stones):
    """The shot of an action with an exact hand, and each stone's (x, y) after it."""
    env = AimedActions(make(opponent=Waster()))
    env.reset(seed=0, options={"position": position(*stones, thrown=4)})
    shot = env.step(action)[4]["intended_shot"]
    return shot, [(stone.x, stone.y) for stone in env.unwrapped.state.stones]


def test_a_draw_stops_where_its_offset_and_weight_say():
    xs, ys = (-85, -55, -32, -18, -8, 0, 8, 18, 32, 55, 85), (-165, -95, -60, -28, 0)
    for (offset, x), (weight, y) in itertools.product(enumerate(xs), enumerate(ys)):
        assert throw([HOUSE, offset, weight])[1] == [pytest.approx((x, y), abs=1e-3)]


@pytest.mark.parametrize(("offset", "aside"), [(0, -0.8), (3, -0.27), (FULL, 0), (7, 0.27)])
def test_a_hit_passes_its_offset_from_the_centre_and_the_lightest_just_arrives(offset, aside):
    (angle, _), (stone, shooter) = throw([OTHER_BEST, offset, 0], ("mint", -50.0, 20.0))
    assert 440 * math.sin(angle) + 50 * math.cos(angle) == pytest.approx(26 * aside, abs=0.01)
    assert stone == pytest.approx((-50, 20), abs=0.6)
    assert math.dist(stone, shooter) == pytest.approx(26, abs=0.6)


def test_the_targets_are_each_teams_stones_from_the_button_outwards():
    stones = [("mint", 90.0, 0.0), ("coral", -40.0, 0.0), ("mint", 30.0, 0.0)]
    for target, x in [(OWN_BEST, -40), (OTHER_BEST, 30), (OTHER_SECOND, 90), (2, 0), (8, 0)]:
        assert throw([target, FULL, HEAVIEST], *stones)[0][0] == pytest.approx(math.atan(x / 420))
    same(throw([8, 2, 1], *stones), throw([HOUSE, 2, 1], *stones))


def test_the_clear_line_takes_out_a_stone_that_is_half_covered():
    guard, stone = ("coral", 12.0, -160.0), ("mint", -10.0, 0.0)
    assert guard[1:] not in throw([OTHER_BEST, FULL, HEAVIEST], guard, stone)[1]
    left = throw([OTHER_BEST, CLEAR, HEAVIEST], guard, stone)[1]
    assert guard[1:] in left and stone[1:] not in left


def test_clear_lines_to_the_house_pass_a_wall_of_guards_on_either_side():
    guards = [("coral", -5.0, -150.0), ("mint", 35.0, -150.0)]
    stops = [throw([HOUSE, offset, HEAVIEST], *guards)[1] for offset in (CLEAR, DRIVE, GLANCE)]
    assert all(after[:2] == [(-5, -150), (35, -150)] for after in stops)
    nearest, left, right = (after[2] for after in stops)
    assert nearest == left
    # A tangent to a circle of 28 round each guard, followed to the point nearest the button.
    assert (left[0], right[0]) == pytest.approx((-51, 94), abs=0.3)


@pytest.mark.parametrize(
    ("offset", "partner"), [(DRIVE, (55.0, 65.0)), (GLANCE, (-70.0, 35.0)), (GLANCE, (95.0, 20.0))]
)
def test_the_drive_and_the_glance_hit_the_other_stone_too(offset, partner):
    stones = ("mint", 10.0, -10.0), ("mint", *partner)
    assert partner in throw([OTHER_BEST, FULL, HEAVIEST], *stones)[1]
    assert partner not in throw([OTHER_BEST, offset, HEAVIEST], *stones)[1]


def test_the_fixed_offsets_are_the_distilled_policys_hits():
    start = position(("mint", 40.0, -30.0), thrown=4)
    games = GameBatch.of([ce.GameState.from_dict(start)])
    hits = ce.make_agent("policy").consider(games)[1][0, 4 * 55 : 5 * 55]
    choices = itertools.product([OTHER_BEST], range(11), range(5))
    shots = [throw(choice, ("mint", 40.0, -30.0))[0] for choice in choices]
    np.testing.assert_allclose(shots, hits, atol=1e-6)


def test_the_features_give_cover_and_backing():
    stones = ("mint", 0.0, 0.0), ("coral", 13.0, -115.0), ("mint", -39.0, 57.5)
    observation, _ = StoneFeatures(make()).reset(options={"position": position(*stones, thrown=4)})
    best = observation[80:100]
    assert best[7:11] == pytest.approx([1.5, 0.5, 1, 1])
    assert best[11:15] == pytest.approx([0.5, -0.5, -1, 0.5])


def test_a_position_and_its_image_look_the_same_and_get_mirrored_throws():
    start = position(("coral", 70.0, 30.0), ("mint", -20.0, -10.0), thrown=4)
    env, state = gym.make(AIMED), ce.GameState.from_dict(start)
    seen, shots = [], []
    for each in (state, state.mirrored()):
        seen.append(env.reset(options={"position": each})[0])
        shots.append(env.step([OTHER_BEST, 9, 3])[4]["intended_shot"])
    same(*seen)
    assert seen[0][82] == pytest.approx(2 * 20 / 115)
    same(shots[0], shots[1] * (-1, 1))


@pytest.mark.parametrize(
    "rules",
    [{}, {"stones_per_team": 8, "ends": 1}, {"physics": {"house_radius": 20, "delivery_y": -290}}],
)
def test_it_plays_the_benchmarks_games_and_shows_the_anchored_policys_inputs(rules):
    aimed = gym.make_vec(AIMED, 64, rules=rules, **QUICK)
    plain = gym.make_vec(BENCHMARK, 64, rules=rules, **QUICK)
    aimed.action_space.seed(0)
    shown, seen = aimed.reset(seed=0)[0], plain.reset(seed=0)[0]
    for _ in range(16):
        assert shown in aimed.observation_space
        assert (shown == find_targets(plain.rules, seen).inputs).all()
        shown, rewards, *_, info = aimed.step(aimed.action_space.sample())
        # A row that restarts throws nothing, so any legal shot will do.
        shots = np.maximum(info.get("intended_shot", np.zeros((64, 2))), (-1, 0.25))
        seen, expected, *_ = plain.step([ce.action_for(ce.Shot(*shot)) for shot in shots])
        same(rewards, expected)


@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped")
@pytest.mark.parametrize("flat", [False, True])
def test_it_passes_the_checker_and_is_remade_from_its_spec(flat):
    env = gym.make(AIMED, flat=flat)
    twin = check_and_remake(env)
    same(*(each.get_wrapper_attr("action_masks")() for each in (env, twin)))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_batch_is_a_batch_of_single_environments(mode):
    native = gym.make_vec(AIMED, 4, autoreset_mode=mode, **QUICK)
    separate = gym.make_vec(AIMED, 4, "sync", {"autoreset_mode": mode}, **QUICK)
    same(native.reset(seed=5)[0], separate.reset(seed=5)[0])
    native.action_space.seed(0)
    for _ in range(20):
        same(native.action_masks(), np.array(separate.call("action_masks")))
        actions = native.action_space.sample()
        same(rows_of_result(native.step(actions)), rows_of_result(separate.step(actions)))


def test_the_flat_action_counts_through_targets_offsets_and_weights():
    start = {"position": position(("mint", 30.0, 0.0), ("coral", 0.0, -150.0), thrown=4)}
    flat, factored = gym.make(AIMED, flat=True), gym.make(AIMED)
    assert flat.action_space == gym.spaces.Discrete(630)
    same(flat.reset(seed=0, options=start), factored.reset(seed=0, options=start))
    there = [1, 1, 0, 0, 0, 1, 0, 0, 0]
    same(flat.get_wrapper_attr("action_masks")(), np.repeat(there, 70))
    same(factored.get_wrapper_attr("action_masks")(), there + [1] * 19)
    same(flat.step((5 * 14 + 7) * 5 + 3), factored.step([5, 7, 3]))


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(("flat", "action"), [(False, [5, 7, 3]), (True, 388)])
def test_an_agent_throws_what_the_environment_would(flat, action, batched):
    env = gym.make(AIMED, flat=flat)
    state = ce.GameState.from_dict(position(("mint", -30.0, 0.0), thrown=4))
    agent = ce.agent_from_policy(
        lambda _: [action] if batched else action, env=env, batched=batched
    )
    shot = agent.choose(state, np.random.default_rng(0))
    env.reset(options={"position": state})
    assert env.step(action)[4]["intended_shot"].tolist() == [shot.angle, shot.weight]


@pytest.mark.parametrize(
    "bad", [[9, 0, 0], [0, 14, 0], [0, 0, -1], [0.5, 0, 0], [0, np.nan, 0], [0, 0], 3, "hit", None]
)
def test_a_bad_action_is_refused_and_nothing_moves(bad):
    env, envs = AimedActions(make()), gym.make_vec(AIMED, 2)
    env.reset(seed=0)
    envs.reset(seed=0)
    before = env.unwrapped.state, envs.unwrapped.states
    for step, action in [(env.step, bad), (envs.step, [[0, 0, 0], bad])]:
        with pytest.raises(ValueError, match="whole numbers"):
            step(action)
    assert (env.unwrapped.state, envs.unwrapped.states) == before


@pytest.mark.parametrize(
    ("wrap", "reason"),
    [
        (lambda env: AimedActions(StoneFeatures(env)), "AimedActions must go inside"),
        (lambda env: AimedActions(DiscreteActions(env)), "changes the action"),
        (lambda env: Mirror(AimedActions(env)), "changes the action"),
        (lambda env: AimedActions(env, flat="no"), "True or False"),
    ],
)
def test_wrappers_in_the_wrong_order_say_so(wrap, reason):
    with pytest.raises(ValueError, match=reason):
        wrap(gym.make(GAME))
