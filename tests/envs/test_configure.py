"""Changing a live environment: `configure` acts, and every other way is refused."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from pettingzoo.utils import OrderEnforcingWrapper

import curling_env as ce
from tests.envs.tools import AWAY, DRAW, GAME, Drawer, Waster, actions, make, play, play_game, same

BEFORE = {"opponent": "random", "hand": "exact", "opening": "empty"}
AFTER = {"opponent": {"easy": 3, "random": 1}, "hand": "easy", "opening": "random"}


def test_the_game_in_progress_goes_on_and_the_next_is_as_in_a_new_environment():
    env, unchanged, new = make(**BEFORE), make(**BEFORE), make(**AFTER)
    for each in (env, unchanged, new):
        each.reset(seed=0)
    same(env.step(DRAW), unchanged.step(DRAW))
    env.configure(**AFTER)
    same(*([each.step(action) for action in actions(7)] for each in (env, unchanged)))
    same(env.reset(), new.reset())
    same(play(env, actions(30)), play(new, actions(30)))
    remade = gym.make(env.spec)
    same(*(play_game(each, DRAW, seed=1) for each in (remade, new)))


@pytest.mark.parametrize("vectorization", ["vector_entry_point", "sync"])
def test_each_row_changes_at_its_own_next_game_through_wrappers(vectorization):
    class Named(Waster):
        name = "first snapshot"

    envs = gym.make_vec(GAME, 20, vectorization, opponent=Named(), opening="mixed", info="fixed")
    envs = ce.wrappers.Mirror(gym.wrappers.vector.RecordEpisodeStatistics(envs))
    envs.reset(seed=0)
    for opponent in ("easy", Drawer(), "random"):
        envs.configure(opponent=opponent, hand="easy")
    has_finished, mixed = np.zeros(20, bool), False
    for step in actions(10, 20):
        _, _, finished, _, info = envs.step(step)
        same(info["opponent"].tolist(), np.where(has_finished, "random", Named.name).tolist())
        replied = info["opponent_throws"] > 0
        assert (info["opponent_shot"][replied & ~has_finished, 0] > 0.6).all()
        erred = (info["intended_shot"] != info["delivered_shot"]).any(axis=1)
        same(erred, has_finished & info["intended_shot"].any(axis=1))
        has_finished |= finished
        mixed |= 0 < has_finished.sum() < 20
    assert mixed


def test_a_long_league_keeps_only_the_opponents_that_are_playing():
    env = make(opponent=Waster(), rules={"stones_per_team": 1, "ends": 1})
    sizes = []
    for _ in range(30):
        env.configure(opponent=[Waster(), Drawer()])
        play_game(env, AWAY, seed=0)
        sizes.append(len(pickle.dumps(env)))
    assert sizes[-1] == pytest.approx(sizes[2], abs=50)


def test_a_hand_replaces_the_drawn_ones_and_ranges_can_widen():
    envs = gym.make_vec(
        GAME, 30, opponent="random", randomize={"deceleration": 190, "hand": "hard"}
    )
    envs.configure(hand="easy")
    assert envs.reset(seed=0)[1]["hand"].tolist() == [[0.03, 0.045]] * 30
    envs.configure(randomize={"deceleration": (100, 150), "hand": ["exact"]})
    assert (envs.step(actions(30))[4]["deceleration"] == 190).all()
    assert (envs.reset()[1]["deceleration"] < 150).all()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"opponent": "hrad"}, "did you mean 'hard'"),
        ({"opponent": "easy", "first": "coral"}, "first thrower"),
        ({"opponent": "easy", "positions": [{"end": 3}]}, "is over"),
        ({"oponent": "easy"}, "did you mean 'opponent'"),
        ({"rules": {"ends": 3}}, "cannot change 'rules'"),
        ({"reward": "win"}, "cannot change 'reward'"),
        ({"randomize": {"deceleration": (170, 210)}}, "not its keys"),
    ],
)
def test_a_refused_change_changes_nothing(options, reason):
    env = make(**BEFORE)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.raises(ValueError, match=reason):
        env.configure(hand="easy", **options)
    same(play(env, actions(20)), play(twin, actions(20)))


def in_a_wrapper():
    return gym.wrappers.RecordEpisodeStatistics(gym.make(GAME))


FORMS = {
    "single": lambda: gym.make(GAME),
    "vector": lambda: gym.make_vec(GAME, 2),
    "our wrapper": lambda: gym.make("TableCurlingAimed-v0"),
    "our vector wrapper": lambda: gym.make_vec("TableCurlingAimed-v0", 2),
    "Gymnasium's wrapper": in_a_wrapper,
    "Gymnasium's vector": lambda: gym.vector.SyncVectorEnv([in_a_wrapper] * 2),
    "Gymnasium's vector wrapper": lambda: gym.wrappers.vector.NormalizeReward(FORMS["vector"]()),
    "PettingZoo": ce.make_aec_env,
}
SETTINGS = {"opponent": "hard", "hand": "easy", "rules": {"ends": 3}, "deceleration": 150}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_as_a_reset_option_is_refused(form, name):
    env = FORMS[form]()
    env.reset(seed=0, options={"for_a_wrapper": 1})
    with pytest.raises(ValueError, match=f"'{name}' cannot be changed by reset.*configure"):
        env.reset(options={name: SETTINGS[name]})


@pytest.mark.parametrize("form", [form for form in FORMS if form != "Gymnasium's vector wrapper"])
@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_as_an_attribute_is_refused(form, name):
    def assign_and_reset():
        setattr(env, name, SETTINGS[name])
        env.reset()

    env = FORMS[form]()
    with pytest.raises(AttributeError, match=f"'{name}' cannot be changed as an attr.*configure"):
        assign_and_reset()


def test_gymnasiums_own_setters_are_refused():
    setters = [in_a_wrapper().set_wrapper_attr, FORMS["our wrapper"]().set_wrapper_attr]
    setters += [FORMS[form]().set_attr for form in ("vector", "Gymnasium's vector")]
    for setter in setters:
        with pytest.raises(AttributeError, match=r"configure\(opening="):
            setter("opening", "random")
        setter("label", "anything else")
    for name, advice in (("state", "position"), ("render_mode", "new environment")):
        with pytest.raises(AttributeError, match=advice):
            setattr(gym.make(GAME).unwrapped, name, "ansi")


@pytest.mark.parametrize("form", ["single", "vector"])
def test_a_changed_spec_is_refused(form):
    env = FORMS[form]()
    env.unwrapped.spec.kwargs["opponent"] = "hard"
    with pytest.raises(ValueError, match=r"'opponent' cannot be changed in env\.spec\.kwargs"):
        env.reset()


def test_a_setting_on_pettingzoos_wrapper_is_refused():
    env = OrderEnforcingWrapper(ce.make_aec_env())
    env.hand = "easy"
    with pytest.raises(ValueError, match=r"configure\(hand="):
        env.reset()


def test_a_subclass_of_our_wrapper_may_have_any_attribute():
    class Counting(ce.wrappers.Mirror):
        def reset(self, **arguments):
            self.games = getattr(self, "games", 0) + 1
            return super().reset(**arguments)

    env = Counting(gym.make(GAME))
    env.reset()
    assert env.games == 1


def test_a_users_own_wrapper_may_have_any_attribute():
    class League(gym.Wrapper):
        def reset(self, **arguments):
            self.unwrapped.configure(opponent=self.opponent)
            return self.env.reset(**arguments)

    env = League(gym.make(GAME))
    env.opponent = "random"
    assert play_game(env, DRAW)[-1][4]["opponent"] == "random"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_made_before_the_first_reset_play_different_games(form, duplicate):
    def first_game(env, seed):
        if "vector" in form:
            env.unwrapped.call("configure", opening="random")
        else:
            env.unwrapped.configure(opening="random")
        result = env.reset(seed=seed)
        return (env.state() if result is None else result[0]).tolist()

    original = FORMS[form]()
    for seed, alike in ((None, False), (3, True)):
        games = [[first_game(duplicate(original), seed) for _ in range(3)] for _ in range(2)]
        assert (games[0] == games[1]) == alike
        assert alike or games[0][0] != games[0][1] or games[0][0] != games[0][2]
