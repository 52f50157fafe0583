"""Our wrappers, each against the game itself, and alike in every form."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import curling_env as ce
from curling_env.wrappers import (
    CountShaping,
    DictObservation,
    DiscreteActions,
    ImageObservation,
    Mirror,
)
from tests.envs.tools import (
    DRAW,
    GAME,
    STACKS,
    VARIED,
    Waster,
    actions,
    check_and_remake,
    make,
    play_game,
    position,
    rows_of_result,
    same,
)

START = position(("coral", -60.0, 30.0), ("mint", 20.0, -160.0), end=2, score={"mint": 2})


@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped")
@pytest.mark.parametrize("stack", STACKS)
def test_a_wrapped_environment_passes_the_checker_and_is_remade_from_its_spec(stack):
    env = STACKS[stack](gym.make(GAME, **VARIED))
    check_and_remake(env)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("stack", STACKS)
def test_a_wrapped_batch_is_a_batch_of_wrapped_environments(stack, mode):
    wrap, modes = STACKS[stack], {"autoreset_mode": mode}
    separate = gym.make_vec(GAME, 4, "sync", modes, [wrap], **VARIED)
    others = [wrap(gym.make_vec(GAME, 4, **modes, **VARIED))]
    others += [wrap(gym.make_vec(GAME, 4, "sync", modes, **VARIED))]

    def history(envs):
        assert envs.single_observation_space == separate.single_observation_space
        assert envs.action_space == separate.action_space
        envs.action_space.seed(0)
        results = [envs.reset(seed=5)]
        for _ in range(20):
            results.append(envs.step(envs.action_space.sample() if "grid" in stack else actions(4)))
            if mode is AutoresetMode.DISABLED and results[-1][2].any():
                results.append(envs.reset(options={"reset_mask": results[-1][2]}))
        assert results[-1][0] in envs.observation_space
        return [rows_of_result(result) for result in results]

    expected = history(separate)
    for envs in others:
        same(history(envs), expected)


def test_the_grid_runs_by_angle_and_then_weight():
    env = DiscreteActions(make())
    assert env.action_space == gym.spaces.Discrete(31 * 12)
    env.reset(seed=0)
    for action, shot in [(0, (-0.3, 0.46)), (15 * 12 + 5, (0, 0.66)), (np.array(371), (0.3, 0.9))]:
        assert env.step(action)[4]["intended_shot"] == pytest.approx(shot, abs=1e-6)
    state = env.unwrapped.state
    for bad in (-1, 372, 1.5, np.nan, [1], "3", None):
        with pytest.raises(ValueError, match="whole number"):
            env.step(bad)
    assert env.unwrapped.state == state


def test_the_dict_names_each_part():
    observation, _ = DictObservation(make()).reset(options={"position": START})
    assert observation.pop("own_stones")[0, :3] == pytest.approx([1, -60 / 115, 30 / 115])
    assert observation.pop("other_stones")[:2, 2] == pytest.approx([-160 / 115, 0])
    expected = {"own_left": 0.75, "other_left": 0.75, "hammer": 0, "end": 1, "lead": -2, "count": 1}
    assert {key: value.item() for key, value in observation.items()} == expected


def test_the_image_puts_each_stone_where_it_lies():
    image, _ = ImageObservation(make()).reset(options={"position": START})
    assert (image.shape, image.dtype) == ((94, 48, 3), np.uint8)
    rows, columns = np.mgrid[:94, :48] + 0.5
    for channel, (x, y) in enumerate([(-60, 30), (20, -160)]):
        ink = image[..., channel] / 255
        centre = (
            7.5 * np.average(columns, weights=ink) - 180,
            160 - 7.5 * np.average(rows, weights=ink),
        )
        assert centre == pytest.approx((x, y), abs=0.5)
        assert ink.sum() * 7.5**2 == pytest.approx(np.pi * 13**2, rel=0.08)
    bars = image[-6:, :, 2].mean(axis=1) / 255
    assert bars == pytest.approx([0.75, 0.75, 0, 1, 6 / 16, 5 / 8], abs=0.01)


TIED = position(("coral", -40.0, 30.0), ("mint", 0.0, -160.0), ("coral", 30.0, -40.0), thrown=4)


@pytest.mark.parametrize("start", [START, TIED])
def test_the_mirror_shows_the_mirrored_position_and_turns_throws_back(start):
    env, state = Mirror(make(), "always"), ce.GameState.from_dict(start)
    observation, _ = env.reset(options={"position": state})
    assert observation.tobytes() == ce.observe(state.mirrored()).tobytes()
    action = np.array([0.5, 0.0], np.float32)
    assert env.step(action)[4]["intended_shot"] == pytest.approx([-0.325, 0.625])
    assert action[0] == 0.5


def test_under_left_a_position_and_its_image_look_the_same():
    env, state = Mirror(make(), "left"), ce.GameState.from_dict(START)
    angles = []
    for start in (state, state.mirrored()):
        same(env.reset(options={"position": start})[0], ce.observe(state.mirrored()))
        angles.append(env.step([0.2, 0])[4]["intended_shot"][0])
    assert angles == pytest.approx([-0.13, 0.13])


def test_the_random_mirror_keeps_one_side_for_a_whole_game():
    envs = Mirror(gym.make_vec(GAME, 300, opponent="random", autoreset_mode="same_step"))
    envs.reset(seed=0)
    infos = [envs.step(np.full((300, 2), 0.1))[4] for _ in range(9)]
    first, later, following = (infos[step]["intended_shot"][:, 0] < 0 for step in (0, 6, 8))
    same(first, later)
    assert (first.mean(), (first == following).mean()) == pytest.approx((0.5, 0.5), abs=0.1)


def test_shaping_pays_for_the_count_at_once_and_takes_it_back_later():
    env = CountShaping(make(opponent=Waster(), first="agent"), gamma=0.9, scale=2)
    env.reset(seed=0)
    assert env.step(DRAW)[1] == pytest.approx(1.8)
    assert env.step([1, 1])[1] == pytest.approx(1.8 - 2)


@pytest.mark.parametrize("gamma", [1.0, 0.9])
def test_shaping_changes_a_return_only_by_the_first_potential(gamma):
    def discounted(env):
        steps = play_game(env, DRAW, seed=2, options={"position": {**START, "end": 1, "score": {}}})
        return sum(step[1] * gamma**t for t, step in enumerate(steps))

    shaped = discounted(CountShaping(make(opponent="easy"), gamma, 0.5))
    assert shaped == pytest.approx(discounted(make(opponent="easy")) - 0.5)


@pytest.mark.parametrize(
    ("wrap", "reason"),
    [
        (
            lambda env: Mirror(DictObservation(env)),
            "inside any wrapper that changes the observation",
        ),
        (lambda env: CountShaping(ImageObservation(env)), "CountShaping must go inside"),
        (lambda env: Mirror(DiscreteActions(env)), "changes the action"),
        (lambda env: Mirror(env, "sometimes"), "random, left, always"),
        (lambda env: DiscreteActions(env, angles=0), "angles must be"),
        (lambda env: DiscreteActions(env, max_weight=90), "max_weight must be"),
        (lambda env: CountShaping(env, gamma=99), "gamma must be"),
        (lambda env: ImageObservation(env, width=10**6), "width must be"),
        (lambda env: Mirror(gym.make("CartPole-v1")), "curling environment"),
        (lambda env: Mirror(gym.make_vec("CartPole-v1")), "curling environment"),
        (lambda env: Mirror(gym.make_vec("CartPole-v1", 1, "sync")), "curling environment"),
    ],
)
def test_a_wrapper_that_does_not_fit_says_why(wrap, reason):
    for env in (make(), gym.make_vec(GAME, 2)):
        with pytest.raises(ValueError, match=reason):
            wrap(env)
