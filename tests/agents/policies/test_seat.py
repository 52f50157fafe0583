"""A seat tells a policy's wrappers what their own environment would have."""

import gymnasium as gym
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import data_equivalence

import curling_env as ce
from curling_env.agents.driver import play_out
from tests.agents.policies.tools import (
    GAME,
    Witness,
    assert_same_game,
    in_a_match,
    policy_for,
    really_stepped,
    witnessed,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::UserWarning:gymnasium")


class Log(gym.Wrapper):
    """Keeps all that it is told, in a list that its copies share."""

    told = []  # noqa: RUF012

    def reset(self, **options):
        Log.told.append(result := super().reset(**options))
        return result

    def step(self, action):
        Log.told.append(result := super().step(action))
        return result


@pytest.mark.parametrize(
    "more",
    [{}, {"reward": "win"}, {"info": "fixed"}, {"randomize": {"deceleration": 190.0}}],
    ids=str,
)
@pytest.mark.parametrize("first", ["agent", "opponent"])
def test_a_seat_gives_the_rewards_and_infos_of_its_environment(first, more):
    rules = ce.Rules(ends=4, stones_per_team=2)
    options = witnessed(rules=rules, **more) | {"first": first}
    env = Log(gym.make(GAME, **options).unwrapped)
    act = policy_for(env)
    Log.told.clear()
    really_stepped(env, act, options["opponent"])
    expected = Log.told[:-1]  # The last step of a game changes no throw.
    Log.told.clear()
    if "randomize" in more:
        rules = rules.replace(physics=rules.physics.replace(deceleration=190.0))
    games = ce.GameBatch.start(1, rules, first="mint" if first == "agent" else "coral")
    play_out(games, (Witness(), ce.agent_from_policy(act, env=env)), ("exact", "exact"))
    assert any("end_points" in result[-1] for result in expected)
    for found, true in zip(Log.told, expected, strict=True):
        assert data_equivalence(found, true), (found, true)


def test_a_policy_from_self_play_sees_both_teams_turns_as_it_did_in_training():
    env = Log(wrappers.FrameStackObservation(gym.make("TableCurlingSelfPlay-v0", first="coral"), 2))
    act, witness = policy_for(env), Witness()
    Log.told.clear()
    observation, info = env.reset(seed=0)
    for _ in range(15):
        action = act(observation)
        if info["team"] == 1:
            shot = witness.choose_batch(ce.GameBatch.of([env.unwrapped.state]))[0]
            action = ce.action_for(ce.Shot(*shot))
        observation, *_, info = env.step(action)
    expected = Log.told[:]
    Log.told.clear()
    found = in_a_match(ce.agent_from_policy(act, env=env))
    assert_same_game({key: found[key] for key in witness.seen}, witness.seen)
    for seat, true in zip(Log.told[1:], expected[1:], strict=False):
        assert (seat[1], seat[-1]["team"]) == (true[1], true[-1]["team"])
        assert seat[-1]["rewards"].tolist() == true[-1]["rewards"].tolist()
