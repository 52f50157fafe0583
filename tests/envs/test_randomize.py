"""Physics and hands that are drawn for each game."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import curling_env as ce
from curling_env.agents.computer import Computer
from tests.envs.tools import DRAW, GAME, SHOT, actions, make, play, position, rows_of_result, same

ICE = {"deceleration": (170, 210)}
EVERY_NUMBER = {name: sorted((0.96 * value, 1.04 * value)) for name, value in ce.Physics()}


def test_each_game_of_each_row_draws_anew_evenly_and_by_the_seed():
    def draws(count, seed, **others):
        randomize = {**ICE, **others}
        options = {"opponent": "random", "rules": {"stones_per_team": 1, "ends": 1}}
        envs = gym.make_vec(GAME, count, randomize=randomize, **options)
        first = envs.reset(seed=seed)[1]
        last, second = (envs.step(step)[4] for step in actions(2, count))
        same(first["deceleration"], last["deceleration"])
        return first, second

    first, second = draws(2000, 0, restitution=[0.5, 1], hand={"hard": 3, (0.1, 0.2): 1})
    assert stats.kstest(first["deceleration"], "uniform", (170, 40)).pvalue > 0.01
    for other in (second["deceleration"], first["restitution"], first["hand"][:, 0]):
        assert abs(np.corrcoef(first["deceleration"], other)[0, 1]) < 0.08
    assert np.unique(first["hand"], axis=0).tolist() == [[0.004, 0.006], [0.1, 0.2]]
    assert (first["hand"][:, 0] == 0.1).mean() == pytest.approx(0.25, abs=0.03)
    same(draws(3, 7)[0]["deceleration"], first["deceleration"][7:10])


def test_a_stone_slides_as_the_drawn_friction_says_and_the_observation_hides_it():
    envs = gym.make_vec(SHOT, 50, randomize=ICE)
    envs.reset(seed=0)
    observations, *_, info = envs.step(np.tile(DRAW, (50, 1)))
    slid = (120 + 420 * info["delivered_shot"][:, 1]) ** 2 / (2 * info["deceleration"])
    assert observations[:, 2] * 115 == pytest.approx(slid - 420, abs=1e-4)
    weight = (np.sqrt(2 * 190 * slid) - 120) / 420
    assert observations[:, 5] == pytest.approx((weight - 0.625) / 0.375, abs=1e-6)


def test_with_every_number_drawn_the_shots_replay_under_the_values_in_info():
    env = make(opponent=["random", "easy"], randomize=EVERY_NUMBER, hand="easy")
    for game in range(25):
        observation, info = env.reset(seed=game)
        rules = ce.Rules(physics={name: info[name] for name in EVERY_NUMBER})
        state = ce.GameState.new(rules, env.state.first)
        for action in [*4 * actions(8, seed=game) / (1, 2), None]:
            for key in ("delivered_shot", "opponent_shot", "opponent_second_shot"):
                state = state.play(ce.Shot(*info[key])) if key in info else state
            assert env.state == state
            assert observation in env.observation_space
            if action is not None:
                observation, *_, info = env.step(action)
                angle, weight = np.clip(action, -1, 1)
                assert info["intended_shot"] == pytest.approx(
                    [0.65 * angle, 0.625 + 0.375 * weight]
                )
        assert state.is_over


def test_the_drawn_hand_makes_the_errors():
    envs = gym.make_vec(SHOT, 400, hand="hard", randomize={"hand": ["exact", (0.1, 0.0)]})
    hands = envs.reset(seed=0)[1]["hand"]
    info = envs.step(actions(400))[4]
    errors = np.abs(info["delivered_shot"] - info["intended_shot"])
    assert (errors <= hands).all()
    assert errors.max(axis=0) == pytest.approx([0.1, 0], abs=0.005)


def test_an_opponent_knows_the_drawn_physics_in_the_kernel_and_from_python():
    class Asked(Computer):
        def choose_batch(self, games):
            return super().choose_batch(games)

    class OneByOne:
        own_hand = "hard"

        def choose(self, state, rng):
            return ce.Shot(*state.rules.physics.aim_at(0, 0))

    def replies(opponent, **options):
        envs = gym.make_vec(GAME, 5, opponent=opponent, first="opponent", **options)
        infos = [envs.reset(seed=0)[1], *(envs.step(step)[4] for step in actions(3, 5))]
        return [info["opponent_shot"] for info in infos]

    slow = replies("hard", rules={"physics": {"deceleration": 230}})
    same(replies("hard", randomize={"deceleration": 230}), slow)
    same(replies(Asked("hard"), randomize=EVERY_NUMBER), replies("hard", randomize=EVERY_NUMBER))
    weights = replies(OneByOne(), randomize={"deceleration": 230})[0][:, 1]
    assert weights == pytest.approx((np.sqrt(2 * 230 * 420) - 120) / 420, abs=0.006)


@pytest.mark.parametrize("mode", gym.vector.AutoresetMode)
def test_the_batch_draws_what_separate_environments_do(mode):
    options = {"opponent": "random", "opening": "mixed", "randomize": {**ICE, "hand": "hard,easy"}}
    native = gym.make_vec(GAME, 5, autoreset_mode=mode, threads=2, **options)
    separate = gym.make_vec(GAME, 5, "sync", {"autoreset_mode": mode}, **options)
    same(*(rows_of_result(envs.reset(seed=1)) for envs in (native, separate)))
    for step in actions(6 if mode.name == "DISABLED" else 20, 5):
        same(*(rows_of_result(envs.step(step)) for envs in (native, separate)))


def test_a_copy_goes_on_alike_and_a_spec_makes_the_same_environment():
    env = make(opponent="random", randomize={**ICE, "hand": ["hard", "easy"]})
    remade = gym.make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    same(env.reset(seed=0), remade.reset(seed=0))
    same(*(play(each, actions(20)) for each in (copy.deepcopy(env), remade)))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"randomize": {"decelleration": (1, 2)}}, "did you mean 'deceleration'"),
        ({"randomize": ["deceleration"]}, "must be a dict"),
        ({"randomize": {"deceleration": (210, 170)}}, "the least and the greatest"),
        ({"randomize": {"deceleration": (170, 190, 210)}}, "the least and the greatest"),
        ({"randomize": {"deceleration": (170, np.nan)}}, "the least and the greatest"),
        ({"randomize": {"deceleration": True}}, "the least and the greatest"),
        ({"randomize": {"deceleration": 1, "Deceleration": 2}}, "twice"),
        ({"randomize": {"restitution": (0.5, 1.5)}}, "restitution should be less than or equal"),
        ({"randomize": {"hog_line": (-400, -300), "delivery_y": (-450, -350)}}, "in that order"),
        ({"randomize": {"hand": []}}, "list of 1 to 100 hands"),
        ({"randomize": {"hand": (0.01, 0.02)}}, "list of 1 to 100 hands"),
        ({"randomize": {"house_radius": (100, 300)}, "task": "guard"}, "room between"),
        (
            {"randomize": {"sheet_width": (300, 400)}, "positions": [position(("coral", 150, 0))]},
            "randomize can draw.*off the sheet",
        ),
    ],
)
def test_what_cannot_be_drawn_is_refused(options, reason):
    with pytest.raises(ValueError, match=reason):
        gym.make(GAME, **options)
