"""One id is the same environment in every form."""

import copy
import functools
import pickle

import gymnasium as gym
import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from pettingzoo.utils import wrappers as zoo_wrappers
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import (
    VecNormalize,
    sync_envs_normalization,
    unwrap_vec_normalize,
)

import curling_env as ce
from curling_env.wrappers import AimedActions, CountShaping, DiscreteActions, Mirror
from tests.agents.policies.tools import in_a_match, policy_for
from tests.envs.tools import same

AIMED = "TableCurlingAimed-v0"
SELF_PLAY = "TableCurlingSelfPlay-v0"


@pytest.mark.parametrize("trains_on_the_batch", [True, False])
def test_eval_callback_can_pass_statistics_between_the_batch_and_make_vec_env(trains_on_the_batch):
    pair = [VecNormalize(ce.make_sb3_env(2, AIMED)), VecNormalize(make_vec_env(AIMED))]
    training, held_out = pair if trains_on_the_batch else pair[::-1]
    training.reset()
    sync_envs_normalization(training, held_out)
    assert training.obs_rms.mean.any()
    same(held_out.obs_rms.mean, training.obs_rms.mean)


def test_stable_baselines3_finds_a_normaliser_inside_our_wrappers():
    normaliser = VecNormalize(ce.make_sb3_env(2))
    assert unwrap_vec_normalize(DiscreteActions(normaliser)) is normaliser


PAIRS = {
    "aimed id": (
        functools.partial(ce.make_aec_env, env_id=AIMED),
        lambda: gym.make(AIMED, self_play=True, opponent="normal"),
    ),
    "flat, on ice": (
        functools.partial(ce.make_aec_env, env_id="IceCurlingAimed-v0", flat=True),
        lambda: gym.make("IceCurlingAimed-v0", self_play=True, opponent="normal", flat=True),
    ),
    "grid": (
        lambda: DiscreteActions(CountShaping(Mirror(ce.make_aec_env()))),
        lambda: DiscreteActions(CountShaping(Mirror(gym.make(SELF_PLAY)))),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_pettingzoo_under_our_wrappers_is_gymnasiums_self_play(name):
    seats, env = (make() for make in PAIRS[name])
    seats.reset(seed=1)
    observation, info = env.reset(seed=1)
    env.action_space.seed(0)
    over = False
    while not over:
        seat = seats.agent_selection
        assert seat == seats.possible_agents[info["team"]]
        assert seats.action_space(seat) == env.action_space
        for each in seats.agents:  # Looking at the other seat must change nothing.
            assert seats.observe(each) in seats.observation_space(each)
        same(seats.observe(seat), observation)
        action = env.action_space.sample(seats.infos[seat].get("action_mask"))
        seats = pickle.loads(pickle.dumps(copy.deepcopy(seats)))
        seats.step(action)
        observation, _, over, _, info = env.step(action)
        assert list(seats.rewards.values()) == info["rewards"].tolist()
    assert seats.game_state == env.unwrapped.state


@pytest.mark.parametrize("flat", [True, False])
def test_pettingzoos_own_tests_pass_on_the_aimed_id(flat):
    make = functools.partial(ce.make_aec_env, env_id=AIMED, flat=flat)
    api_test(make(), num_cycles=20)
    seed_test(make, num_cycles=20)


def test_the_mask_of_the_seat_to_throw_leaves_only_the_house_on_an_empty_sheet():
    env = AimedActions(ce.make_aec_env(), flat=True)
    env.reset(seed=0)
    mask = env.last()[-1]["action_mask"]
    assert np.flatnonzero(mask).tolist() == list(range(14 * 5))


def test_a_policy_for_one_seat_is_scored_under_the_seats_wrappers():
    single = gym.make(AIMED)
    act = policy_for(single)
    seats = zoo_wrappers.OrderEnforcingWrapper(ce.make_aec_env(env_id=AIMED))
    agents = [ce.agent_from_policy(act, env=env) for env in (single, seats)]
    assert in_a_match(agents[0]) == in_a_match(agents[1])
    with pytest.raises(ce.InputError, match=r"ClipOutOfBoundsWrapper .* cannot be stepped"):
        ce.agent_from_policy(act, env=zoo_wrappers.ClipOutOfBoundsWrapper(ce.make_aec_env()))


def test_what_has_no_pettingzoo_form_is_refused():
    with pytest.raises(ce.InputError, match="one throw by one player"):
        ce.make_aec_env(env_id="TableCurlingShot-v0")
    with pytest.raises(ce.InputError, match="inside any of PettingZoo's wrappers"):
        AimedActions(zoo_wrappers.OrderEnforcingWrapper(ce.make_aec_env()))
