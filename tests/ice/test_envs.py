"""Every form of the environment on ice, its wrappers, `randomize`, `collect` and its pictures."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

import curling_env as ce
from curling_env import wrappers
from tests.envs.tools import check_and_remake, play_game, position, same

GAME, BENCHMARK = "IceCurling-v0", "IceCurlingBenchmark-v0"
AIMED, SELF_PLAY = "IceCurlingAimed-v0", "IceCurlingSelfPlay-v0"
DRAW = ce.action_for(ce.IceShot(-0.05484, 2.4033, 1))


def actions(*shape):
    return (DRAW + np.random.default_rng(0).normal(0, (0.1, 0.1, 2), (*shape, 3))).astype("f4")


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize("env_id", [GAME, BENCHMARK, AIMED, SELF_PLAY])
def test_each_passes_gymnasiums_checker_and_is_remade_from_its_spec(env_id):
    env = gym.make(env_id)
    rules = env.unwrapped.rules
    assert (rules.game, rules.ends, rules.extra_ends) in [("ice", 10, True), ("ice", 2, False)]
    assert rules.extra_ends == (env_id == GAME)
    check_and_remake(env if env_id == AIMED else env.unwrapped)


def test_rules_change_those_of_the_name_and_cannot_be_the_tables():
    rules = gym.make(BENCHMARK, rules={"physics": {"curl": 0}}).unwrapped.rules
    assert rules == ce.Rules.ice(ends=2, extra_ends=False, physics={"curl": 0})
    for options, words in [
        ({"rules": ce.Rules()}, "for the table game"),
        ({"task": "draw"}, "tasks are the table's"),
        ({"randomize": {"deceleration": (170, 210)}}, "in the ice game"),
    ]:
        with pytest.raises(ce.InputError, match=words):
            gym.make(GAME, **options)


def test_the_competitions_game_has_ten_ends_a_winner_and_its_hand():
    env = gym.make(GAME, opponent="random")
    steps = play_game(env, DRAW, seed=0)
    assert len(steps) == 80 and steps[-1][4]["is_success"]
    errors = np.array([step[4]["delivered_shot"] - step[4]["intended_shot"] for step in steps])
    np.testing.assert_allclose(errors.std(axis=0), (0.0018, 0.0076, 0), rtol=0.25)


class Asked:
    """Normal, as an opponent that is asked from Python."""

    own_hand = "normal"

    def choose_batch(self, games):
        return ce.choose_shots("normal", games)

    def choose(self, state, rng):
        raise AssertionError


def test_a_row_plays_as_one_environment_does_under_its_own_drawn_ice():
    drawn = {"curl": (0.004, 0.012), "friction": (0.006, 0.007), "hand": ["hard", "easy"]}
    envs = gym.make_vec(BENCHMARK, 3, opponent=Asked(), randomize=drawn)
    env = gym.make(BENCHMARK, opponent="normal", randomize=drawn)
    observations, info = envs.reset(seed=4)
    same(observations[2], env.reset(seed=6)[0])
    assert len(set(info["curl"])) == 3 and {*info["hand"][:, 0]} <= {0.0018, 0.0126}
    envs = pickle.loads(pickle.dumps(envs))
    for action in actions(6, 3):
        state = env.unwrapped.state
        observation, _, _, _, one = env.step(action[2])
        same(envs.step(action)[0][2], observation)
        for key in ("delivered_shot", "opponent_shot"):
            state = state.play(ce.IceShot(*one[key]))
        assert state == env.unwrapped.state and state.rules.physics.curl == info["curl"][2]


def test_pettingzoo_plays_both_seats():
    from pettingzoo.test import api_test

    api_test(ce.make_aec_env(rules=ce.Rules.ice(ends=1)), num_cycles=40)


@pytest.mark.parametrize("turn", [0, 1])
@pytest.mark.parametrize("x", [0.6, -0.6])
def test_aimed_actions_draw_to_the_button_freeze_and_take_out(x, turn):
    env = gym.make(AIMED, self_play=True, opponent="normal", hand="exact")
    start = {"position": position(("mint", x, 0.5), first="mint")}

    def after(*action):
        env.reset(options=start)
        env.step([*action, turn])
        return env.unwrapped.state.stones

    assert after(0, 5, 4)[1].distance < 1e-3
    lying, frozen = after(9, 5, 0)
    assert np.hypot(lying.x - frozen.x, lying.y - frozen.y) == pytest.approx(0.29, abs=0.003)
    (shooter,) = after(9, 5, 4)
    assert shooter.team == "coral" and np.hypot(shooter.x - x, shooter.y - 0.5) < 0.5


def test_a_mirror_shows_the_mirrored_game():
    options = {"hand": "exact"}
    plain, mirror = gym.make(SELF_PLAY, **options), gym.make(SELF_PLAY, **options)
    mirror = wrappers.Mirror(mirror, "always")
    plain.reset(seed=0), mirror.reset(seed=0)
    for action in [*actions(8), DRAW * (1, 1, 0)]:
        same(plain.step(action)[0], mirror.step(action)[0])
    assert mirror.unwrapped.state == plain.unwrapped.state.mirrored()


def test_discrete_actions_curl_onto_their_line():
    env = wrappers.DiscreteActions(gym.make(SELF_PLAY, hand="exact"))
    assert env.action_space.n == 31 * 12 * 2
    for turn in (0, 1):
        env.reset(seed=0)
        assert env.step((15 * 12 + 3) * 2 + turn)[4]["intended_shot"][2] == 2 * turn - 1
        assert env.unwrapped.state.stones[0].distance < 0.3
    with pytest.raises(ce.InputError, match="ice game has no min_weight"):
        wrappers.DiscreteActions(gym.make(SELF_PLAY), min_weight=0.5)


@pytest.mark.parametrize(
    "name", ["CountShaping", "DictObservation", "ImageObservation", "StoneFeatures"]
)
def test_the_other_wrappers_keep_within_their_spaces(name):
    envs = getattr(wrappers, name)(gym.make_vec(SELF_PLAY, 8))
    envs.reset(seed=0)
    assert all(envs.step(action)[0] in envs.observation_space for action in actions(34, 8))


def test_collected_actions_play_the_same_games_again(curling, tmp_path):
    flags = ("--game", "ice", "--rules", "ends=1", "--games", 3, "--out", tmp_path / "data.npz")
    assert curling("collect", "normal", *flags).status == 0
    data = ce.Dataset.load(tmp_path / "data.npz")
    env = gym.make(data.header.env_id, **data.header.options)
    assert env.unwrapped.rules == ce.Rules.ice(ends=1, extra_ends=False)
    env.reset(seed=int(data.seeds[1]))
    seen = [env.step(action)[0] for action in data.actions[data.games == 1]]
    same(seen, data.next_observations[data.games == 1])
    same(ce.collect("normal", 3, game="ice", rules={"ends": 1}).actions, data.actions)
    with pytest.raises(ce.InputError, match="not an environment of the table game"):
        ce.collect("normal", env_id=BENCHMARK, game="table")


def test_frames_show_the_playing_end_and_a_curved_path():
    env = gym.make(SELF_PLAY, hand="exact", first="coral", render_mode="rgb_array")
    env.reset(seed=0)
    env.step(DRAW)
    ice = env.render()[:, :360].astype(int)
    coral = (ice[..., 0] > 200) & (ice[..., 0] - ice[..., 2] > 120)
    # The stone lies on the centre line, and came in from 1.0 m to the left at the hog line.
    rows, columns = np.nonzero(coral)
    pixels_a_metre = 588 / ce.IcePhysics().sheet_length
    assert columns[rows < rows.min() + 12].mean() == pytest.approx(180, abs=1.5)
    path = ce.trace_throw([], -0.05484, 2.4033, ce.IcePhysics(), turn=1).at(np.arange(29))[:, 0]
    entry = 180 + pixels_a_metre * np.interp(-6.7, path[:, 1], path[:, 0])
    assert columns[rows > rows.max() - 3].mean() == pytest.approx(entry, abs=3)


def test_text_gives_places_to_the_millimetre():
    env = gym.make(SELF_PLAY, render_mode="ansi")
    env.reset(options={"position": position(("coral", 0.123, -6.2))})
    assert "0.123  -6.200" in env.render()


def test_a_game_becomes_a_gif(curling, tmp_path):
    rules = ce.Rules.ice(ends=1, stones_per_team=2, extra_ends=False)
    ce.evaluate("hard", "random", "empty", rules=rules, games=1, record=tmp_path)
    (record,) = tmp_path.iterdir()
    assert curling("replay", record, "--scale", 0.3, "--speed", 8).status == 0
    assert Image.open(record.with_suffix(".gif")).n_frames > 10
