"""An opponent with `new_game` and `inform`, in every form of the environment."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from tests.agents.witness import Witness, games_in

DRAW = ce.action_for(ce.Shot(0.02, 0.66))
DRAWN = {"deceleration": (150, 230), "hand": ["easy", "hard"]}


@pytest.fixture
def diary(tmp_path):
    return tmp_path / "diary"


def lead_of(score):
    return int(score[0] - score[1])


def finish(env, action=DRAW):
    """Coral's lead at the finish."""
    finished = False
    while not finished:
        _, _, finished, _, info = env.step(action)
    return lead_of(info["score"])


@pytest.mark.parametrize("env_id", ["TableCurling-v0", "IceCurling-v0"])
def test_a_single_environments_opponent_is_the_given_object_and_hears_each_game(diary, env_id):
    witness = Witness(diary)
    env = gym.make(env_id, opponent=witness, opening="random", hand="easy").unwrapped
    env.reset(seed=0)
    leads = []
    for _ in range(3):
        env.reset()
        leads.append(finish(env, np.zeros(env.action_space.shape, np.float32)))
        assert witness.state == env.state
    throws = 2 * env.rules.ends * env.rules.stones_per_team
    games = games_in(diary)
    assert [game["lead"] for game in games] == leads
    assert {(g["team"], g["told"], g["as_delivered"]) for g in games} == {("mint", throws, True)}


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_a_batch_keeps_a_memory_for_each_row_beside_compiled_opponents(diary, mode):
    options = {"opponent": [Witness(diary), "easy"], "opening": "mixed", "randomize": DRAWN}
    envs = gym.make_vec("TableCurling-v0", 8, autoreset_mode=mode, **options)
    envs.reset(seed=1)
    leads = []
    for _ in range(20):
        _, _, finished, _, info = envs.step(np.tile(DRAW, (8, 1)))
        info = info.get("final_info", info)
        rows = [row for row in np.flatnonzero(finished) if info["opponent"][row] == "Witness"]
        leads += [lead_of(info["score"][row]) for row in rows]
    games = games_in(diary)
    assert len(leads) > 5 and sorted(game["lead"] for game in games) == sorted(leads)
    assert {(game["told"], game["as_delivered"]) for game in games} == {(16, True)}


def test_stable_baselines_rows_finish_their_games_with_the_opponent_that_began_them(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    venv = ce.make_sb3_env(3, opponent=Witness(first), seed=0)
    venv.reset()
    for step in range(16):
        if step == 3:
            venv.env_method("configure", opponent=Witness(second))
        venv.step(np.tile(DRAW, (3, 1)))
    assert [game["told"] for game in games_in(first) + games_in(second)] == [16] * 6


def test_environments_that_are_given_one_object_do_not_share_its_memory(diary):
    witness = Witness(diary)
    envs = gym.make_vec("TableCurling-v0", 3, vectorization_mode="sync", opponent=witness)
    envs.reset(seed=0)
    for _ in range(8):
        envs.step(np.tile(DRAW, (3, 1)))
    assert [game["told"] for game in games_in(diary)] == [16] * 3


@pytest.mark.parametrize(("thrown", "told"), [(0, 16), (3, 13)])
def test_a_set_position_is_a_game_that_starts_there(diary, thrown, told):
    position = {"first": "mint", "thrown": thrown}
    env = gym.make(
        "TableCurling-v0", opponent=Witness(diary), opening="random", positions=[position]
    )
    env.reset(seed=0)
    lead = finish(env)
    (game,) = games_in(diary)
    assert (game["start"], game["told"], game["lead"]) == ([1, thrown], told, lead)


def test_an_opponent_that_sets_up_the_hammer_task_has_a_memory_for_each_team(diary):
    options = {"task": "hammer", "rules": {"ends": 1}, "opening": "empty"}
    envs = gym.make_vec("TableCurlingShot-v0", 2, opponent=Witness(diary), **options)
    envs.reset(seed=0)
    envs.step(np.tile(DRAW, (2, 1)))
    heard = sorted((game["team"], game["asked"], game["told"]) for game in games_in(diary))
    assert heard == [("coral", 3, 8)] * 2 + [("mint", 4, 8)] * 2


def test_a_copy_in_mid_game_takes_the_memory_with_it(diary):
    env = gym.make("TableCurling-v0", opponent=Witness(diary)).unwrapped
    env.reset(seed=0)
    env.step(DRAW)
    envs = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    assert len({finish(each) for each in envs}) == 1
    assert [game["told"] for game in games_in(diary)] == [16] * 3


def test_after_the_opponent_fails_its_game_starts_where_it_stands(diary):
    class Stumbling(Witness):
        failed = False

        def choose(self, state, rng):
            if state.thrown == 3 and not self.failed:
                self.failed = True
                raise RuntimeError("once")
            return super().choose(state, rng)

    env = gym.make("TableCurling-v0", opponent=Stumbling(diary), first="agent")
    env.reset(seed=0)
    env.step(DRAW)
    with pytest.raises(RuntimeError, match="once"):
        env.step(DRAW)
    finish(env)
    assert [(game["start"], game["told"]) for game in games_in(diary)] == [([1, 2], 14)]


def test_closing_frees_the_opponent_for_another_game(diary):
    witness = Witness(diary)
    closed = gym.make("TableCurling-v0", opponent=witness)
    closed.reset(seed=0)
    closed.close()
    ce.evaluate(witness, "easy", "empty", games=1)
    assert witness.state.is_over
