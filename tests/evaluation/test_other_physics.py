"""Studies of robustness: policies under physics that they were not trained for."""

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from curling_env.evaluation.results import Evaluation

SLOW = {"physics": {"deceleration": 195}}
ICE = {"deceleration": (170, 210)}


def at_their_best_stone(observation):
    """Uses the bearing and the range, which the physics decides."""
    return np.add(observation[28:30], (0, 0.3)) if observation[24] else [0, 0.108]


@pytest.mark.parametrize("name", ["ppo", "policy"])
def test_a_stored_policy_throws_as_if_nothing_had_changed(name):
    position = {"first": "mint", "stones": [{"team": "mint", "x": 20, "y": -10}]}
    shots = [
        ce.make_agent(name).choose(ce.GameState.from_dict({**position, "rules": rules}), rng)
        for rules in ({}, SLOW, {"physics": {"max_angle": 0.01}})
        for rng in [np.random.default_rng(0)]
    ]
    assert shots[1] == shots[0]
    assert abs(shots[0].angle) > 0.01
    assert (abs(shots[2].angle), shots[2].weight) == (0.01, shots[0].weight)


def test_the_results_record_the_difference():
    results = ce.evaluate("ppo", "hard", "random", games=60, rules=SLOW)
    assert results.trained_physics == {"ppo": {"deceleration": 190}}
    assert "physics.deceleration=195.0, ppo trained with deceleration=190.0" in str(results)
    assert Evaluation.from_dict(results.to_dict()) == results
    drawn = ce.evaluate("ppo", "hard", "random", games=60, randomize={"deceleration": 195})
    np.testing.assert_equal(drawn.margins, results.margins)
    usual = ce.evaluate("ppo", "hard", "random", games=60)
    assert (usual.margins != results.margins).any()
    assert not usual.to_dict().keys() & {"randomize", "trained_physics"}
    with pytest.raises(ValueError, match="drawn physics"):
        ce.compare(drawn, usual)


@pytest.mark.parametrize("rules", [{"stones_per_team": 6}, {"ends": 3}])
def test_other_rules_are_still_refused(rules):
    with pytest.raises(ValueError, match=f"other rules: here {next(iter(rules))} is [^;]*$"):
        ce.evaluate("ppo", games=2, rules={**rules, **SLOW})


def test_a_match_draws_what_the_environment_does(tmp_path):
    randomize = {**ICE, "hand": ["hard", "easy"]}
    agent = ce.agent_from_policy(at_their_best_stone)
    results = ce.evaluate(agent, "easy", "mixed", games=12, randomize=randomize, record=tmp_path)
    assert Evaluation.from_dict(results.to_dict()) == results
    assert (results.agent["hand"], results[0].hand) == ("drawn", "drawn")
    records = {r.about["game"]: r for r in map(ce.GameRecord.load, tmp_path.rglob("*.json"))}
    env = gym.make("TableCurling-v0", opponent="easy", opening="mixed", randomize=randomize)
    for game in range(10):
        env.unwrapped.configure(first=("agent", "opponent")[game % 2])
        (observation, info), over = env.reset(seed=None if game else 0), False
        while not over:
            observation, _, over, _, info = env.step(at_their_best_stone(observation))
        assert results.margins[0, game] == info["score"][0] - info["score"][1]
        assert records[game].states()[-1] == env.unwrapped.state
        hand = "hard" if info["hand"][0] == 0.004 else "easy"
        assert records[game].about["coral"]["hand"] == hand


def test_a_search_knows_each_games_physics():
    arguments = {"against": "easy", "opening": "random", "games": 4, "settings": {"budget": 100}}
    with pytest.warns(UserWarning, match="other rules"):
        told = ce.evaluate("champion", rules={"physics": {"deceleration": 260}}, **arguments)
    drawn = ce.evaluate("champion", randomize={"deceleration": 260}, **arguments)
    np.testing.assert_equal(drawn.margins, told.margins)
    assert told.trained_physics == {}


def test_the_command_takes_ranges_and_hands(curling):
    command = ["evaluate", "--against", "easy", "--opening", "empty", "--games", 4]
    drawn = ["--randomize", "deceleration=170,210", "--randomize", "hand=hard,hard,easy"]
    stored = curling(*command, "ppo", *drawn, "--json").json
    assert stored["randomize"] == {"deceleration": [170, 210], "hand": {"hard": 2, "easy": 1}}
    title = "deceleration drawn from 170 to 210, hand drawn from hard or easy (2:1)"
    assert title in " ".join(curling(*command, "ppo", *drawn).out.split())
    assert "keeps its own hand" in curling(*command, "hard", *drawn).error
    for text, reason in (("friction=1,2", "Unknown key"), ("restitution=0,2", "or equal to 1")):
        assert reason in curling(*command, "ppo", "--randomize", text).error
