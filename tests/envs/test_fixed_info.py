"""`info="fixed"`, and what other libraries need of the environment itself."""

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from tests.envs.tools import GAME, SELF_PLAY, SHOT, actions, make, play, position, same, unbatch

OPTIONS = {"opponent": ["random", "easy"], "opening": "mixed", "hand": "normal"}
CASES = [
    (GAME, OPTIONS),
    (GAME, {**OPTIONS, "randomize": {"restitution": (0.8, 0.9), "hand": ["easy", "hard"]}}),
    (SHOT, {"task": "takeout"}),
    (SELF_PLAY, {"opening": "mixed"}),
]


def layout(info):
    return {key: (type(v), np.shape(v), getattr(v, "dtype", None)) for key, v in info.items()}


def infos_of(env, steps=40):
    return [env.reset(seed=0)[1], *(result[-1] for result in play(env, actions(steps)))]


@pytest.mark.parametrize(("env_id", "options"), CASES)
def test_one_environment_always_gives_the_same_keys_and_no_gaps(env_id, options):
    fixed, sparse = (infos_of(make(env_id, info=kind, **options)) for kind in ("fixed", "sparse"))
    for full, usual in zip(fixed, sparse, strict=True):
        assert layout(full) == layout(fixed[0])
        same({key: full[key] for key in usual}, usual)
        assert all(isinstance(value, str) or np.isfinite(value).all() for value in full.values())
        assert full["end_scored"] == ("end_points" in usual)
        replies = ("opponent_shot" in usual) + ("opponent_second_shot" in usual)
        assert full.get("opponent_throws", 0) == replies
        for key in full.keys() - usual.keys() - {"score", "opponent", "opponent_throws"}:
            assert key == "end_scored" or not np.any(full[key])


def test_the_score_and_the_opponent_are_told_throughout():
    env = make(info="fixed", opponent="easy")
    _, info = env.reset(seed=0, options={"position": position(end=2, score={"mint": 3})})
    assert (info["score"].tolist(), info["opponent"], info["is_success"]) == ([0, 3], "easy", False)


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
@pytest.mark.parametrize(("env_id", "options"), CASES)
def test_a_batch_gives_each_row_what_one_environment_gives(env_id, options, mode):
    options = {**options, "info": "fixed"}
    native = gym.make_vec(env_id, 3, autoreset_mode=mode, **options)
    modes = {"autoreset_mode": native.autoreset_mode}
    separate = gym.make_vec(env_id, 3, "sync", modes, **options)
    first = native.reset(seed=5)[1]
    pairs = [(first, separate.reset(seed=5)[1])]
    pairs += [(native.step(step)[4], separate.step(step)[4]) for step in actions(20, 3)]
    for ours, theirs in pairs:
        own = {key: value for key, value in ours.items() if "final_" not in key}
        assert layout(own) == layout(first)
        for row in range(3):
            mine, other = unbatch(ours, row), unbatch(theirs, row)
            if "rewards" in other.get("final_info", {}):  # The batch keeps them beside the reward.
                other["rewards"] = other["final_info"]["rewards"]
            same(mine, other)


def test_each_seat_always_gets_the_same_keys():
    fixed, sparse = (ce.make_aec_env(info=kind, hand="easy") for kind in ("fixed", "sparse"))
    for env in (fixed, sparse):
        env.reset(seed=0)
    first = layout(fixed.infos["coral_0"])
    for action in actions(16):
        for env in (fixed, sparse):
            env.step(action)
        for seat, usual in sparse.infos.items():
            assert layout(fixed.infos[seat]) == first
            same({key: fixed.infos[seat][key] for key in usual}, usual)
    assert "score" in usual


def test_torchrl_is_told_in_pythons_words_that_there_is_no_frameskip():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gym.make(GAME, frameskip=1)
