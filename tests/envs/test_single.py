"""The game as one Gymnasium environment: its options, rewards and infos."""

import collections
import json

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import curling_env as ce
from curling_env.agents.computer import Computer
from curling_env.agents.driver import play_out
from curling_env.game.batch import GameBatch
from tests.envs.tools import (
    AWAY,
    BENCHMARK,
    DRAW,
    GAME,
    SHOT,
    VARIED,
    Drawer,
    Waster,
    actions,
    make,
    play,
    play_game,
    position,
    same,
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("env_id", [GAME, BENCHMARK, SHOT])
def test_gymnasiums_checker_has_no_complaint(env_id):
    check_env(make(env_id), skip_render_check=True)
    assert json.loads(gym.spec(env_id).to_json())["id"] == env_id


def test_the_benchmark_is_the_game_with_other_defaults():
    listed = make(opponent=["easy", "normal", "hard"], opening="mixed", hand="hard")
    preset = make(f"curling_env:{BENCHMARK}")
    same(preset.reset(seed=4), listed.reset(seed=4))
    same(play(preset, actions(60)), play(listed, actions(60)))


@pytest.mark.parametrize(
    ("action", "shot"),
    [
        ((0, 0), (0, 0.625)),
        ((1, -1), (0.65, 0.25)),
        ((-0.5, 1), (-0.325, 1)),
        ((-7, 1e300), (-0.65, 1)),
    ],
)
def test_an_action_is_scaled_and_clamped(action, shot):
    env = make()
    env.reset(seed=0)
    info = env.step(action)[4]
    assert info["intended_shot"] == pytest.approx(shot)
    assert info["delivered_shot"] == pytest.approx(shot)


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"stones_per_team": 1, "ends": 3, "extra_ends": True},
        {"stones_per_team": 8, "hog_rule": True, "free_guard_zone": 4},
    ],
)
def test_the_shots_in_info_replay_the_game(rules):
    env = make(opponent=["easy", "random", Drawer()], hand="easy", rules=rules)
    observation, info = env.reset(seed=1)
    state = ce.GameState.new(rules, env.state.first)
    for action in actions(150):
        before = state.score.lead("coral")
        for key in ("delivered_shot", "opponent_shot", "opponent_second_shot"):
            state = state.play(ce.Shot(*info[key])) if key in info else state
        assert env.state == state
        assert observation in env.observation_space
        assert info.get("end_points", 0) == state.score.lead("coral") - before
        if state.is_over:
            same(info["score"], [state.score.coral, state.score.mint])
            assert info["is_success"] is (state.winner == "coral")
            observation, info = env.reset()
            state = ce.GameState.new(rules, env.state.first)
            continue
        assert state.to_throw == "coral"
        same(observation, ce.observe(state))
        observation, reward, terminated, truncated, info = env.step(action)
        assert (reward, terminated, truncated) == (
            info.get("end_points", 0),
            "score" in info,
            False,
        )


@pytest.mark.parametrize("opponent", ["hard", Drawer()])
def test_a_seed_gives_the_games_that_a_match_would_play(opponent):
    class Same:
        def choose(self, state, rng):
            return ce.Shot(0.0, 0.625)

    env = make(
        opponent=opponent, hand="easy", opponent_hand="normal", opening="mixed", first="agent"
    )
    scores = [play_game(env, (0, 0), seed=None if n else 9)[-1][4]["score"] for n in range(12)]
    games = GameBatch.new(ce.Rules(), 9, range(12), 0, "mixed")
    other = ce.make_agent(opponent) if isinstance(opponent, str) else opponent
    play_out(games, (Same(), other), ("easy", "normal"))
    same(scores, games.scores)


def test_a_computer_plays_alike_inside_the_kernel_and_from_python():
    class Asked(Computer):
        calls = 0

        def choose_batch(self, games):
            self.calls += 1
            return super().choose_batch(games)

    asked = Asked("normal", angles=7)
    inside, outside = (make(opponent=each) for each in (ce.make_agent("normal", angles=7), asked))
    same(inside.reset(seed=2), outside.reset(seed=2))
    same(
        [step[:3] for step in play(inside, actions(7))], [s[:3] for s in play(outside, actions(7))]
    )
    assert asked.calls >= 7


@pytest.mark.parametrize(("reward", "paid"), [("points", [1, 1]), ("win", [0, 1])])
def test_rewards_come_as_ends_are_scored_or_at_the_finish(reward, paid):
    env = make(opponent=Waster(), reward=reward, rules={"stones_per_team": 1})
    assert [step[1] for step in play_game(env, DRAW, seed=0)] == paid
    level = play_game(env, AWAY)
    assert [step[1] for step in level] == [0, 0]
    assert level[-1][4]["is_success"] is False
    lost = play_game(make(opponent="hard", reward=reward, rules={"stones_per_team": 1}), AWAY)
    assert [-step[1] for step in lost] == paid


def shares(env, feature, games=400):
    env.reset(seed=0)
    counts = collections.Counter(feature(env) for _ in range(games))
    return {key: count / games for key, count in counts.items()}


def test_who_throws_first():
    def first(env):
        env.reset()
        return env.state.first

    assert shares(make(first="agent"), first, 20) == {"coral": 1}
    assert shares(make(first="opponent"), first, 20) == {"mint": 1}
    assert shares(make(), first)["coral"] == pytest.approx(0.5, abs=0.08)


def test_the_random_opening_takes_a_throw_from_each_end():
    def length(env):
        return len(play_game(env, DRAW))

    assert shares(make(opponent="random"), length, 20) == {8: 1}
    assert shares(make(opponent="random", opening="random"), length, 20) == {6: 1}
    mixed = shares(make(opponent="random", opening="mixed"), length)
    assert mixed == pytest.approx({6: 0.5, 8: 0.5}, abs=0.08)


def test_opponents_are_drawn_by_weight():
    env = make(
        opponent={"random": 3, "hard": 0, "easy": 1}, rules={"stones_per_team": 1, "ends": 1}
    )
    drawn = shares(env, lambda env: play_game(env, DRAW)[-1][4]["opponent"])
    assert drawn == pytest.approx({"random": 0.75, "easy": 0.25}, abs=0.07)


@pytest.mark.parametrize(("hand", "bounds"), [("Easy", (0.03, 0.045)), ((0.1, 0.0), (0.1, 0.0))])
def test_each_hand_errs_up_to_its_bounds(hand, bounds):
    class Straight:
        def choose(self, state, rng):
            return ce.Shot(0.0, 0.5)

    env = make(opponent=Straight(), hand=hand, opponent_hand=(0.02, 0.01))
    env.reset(seed=0)
    infos = [step[-1] for step in play(env, actions(200))]
    own = [i["delivered_shot"] - i["intended_shot"] for i in infos if "intended_shot" in i]
    other = [i["opponent_shot"] - (0, 0.5) for i in infos if "opponent_shot" in i]
    for errors, bound in ((own, bounds), (other, (0.02, 0.01))):
        assert np.abs(errors).max(axis=0) == pytest.approx(bound, rel=0.06)
        assert (np.abs(errors) <= np.add(bound, 1e-12)).all()


def test_a_game_goes_on_from_a_position_with_no_opening_in_that_end():
    env = make(opponent=Waster(), opening="random", rules={"stones_per_team": 3})
    start = position(("mint", 5.0, -160.0), first="mint")
    observation, _ = env.reset(seed=0, options={"position": start})
    assert env.state == ce.GameState.from_dict({**start, "rules": {"stones_per_team": 3}})
    same(observation, ce.observe(env.state))
    assert len(play_game(env, AWAY, options={"position": env.state})) == 3 + 2


def test_the_opponent_throws_first_from_a_position_that_is_mints():
    env = make(opponent=Waster())
    _, info = env.reset(options={"position": position(("coral", 0.0, 0.0))})
    assert (env.state.thrown, len(env.state.stones)) == (2, 1)
    assert info["opponent_shot"][0] > 0.6


def test_a_share_of_games_start_from_stored_positions():
    stored = [position(end=2, score={"coral": lead}) for lead in (1, 2)]

    def lead(env):
        env.reset()
        return env.state.score.coral

    drawn = shares(make(opponent="random", positions=stored, position_share=0.6), lead)
    assert drawn == pytest.approx({0: 0.4, 1: 0.3, 2: 0.3}, abs=0.08)


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        (position(("coral", 0, 0), ("mint", 5, 0)), "overlap"),
        (position(end=3), "is over"),
        (position(end=2, thrown=7), "no throw left"),
        (position(rules={"ends": 4}), "ends is 4, not 2"),
        ("a.json", "a GameState or its dict"),
    ],
)
def test_a_bad_position_is_refused_and_the_game_goes_on(start, reason):
    env, twin = make(**VARIED), make(**VARIED)
    same(env.reset(seed=3), twin.reset(seed=3))
    with pytest.raises(ValueError, match=reason):
        env.reset(seed=5, options={"position": start})
    with pytest.raises(ValueError, match="did you mean 'position'"):
        env.reset(options={"positon": start})
    same(play(env, actions(20)), play(twin, actions(20)))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"oponent": "hard"}, "did you mean 'opponent'"),
        ({"opponent": "hrad"}, "did you mean 'hard'"),
        ({"opponent": []}, "1 to 10,000 opponents"),
        ({"opponent": None}, "agent's name"),
        ({"opponent": {"easy": -1}}, "weight of 'easy'"),
        ({"opponent": {"easy": float("nan")}}, "weight of 'easy'"),
        ({"opponent": {"easy": 0}}, "above 0"),
        ({"hand": (1, 2)}, "A hand is"),
        ({"opponent_hand": "steady"}, "Unknown hand"),
        ({"opening": "mixed", "rules": {"stones_per_team": 1}}, "must be 'empty'"),
        ({"first": "coral"}, "agent, opponent, random"),
        ({"reward": "wins"}, "did you mean 'win'"),
        ({"rules": {"end": 3}}, "did you mean 'ends'"),
        ({"rules": 4}, "mapping"),
        ({"positions": {"end": 2}}, "list of positions"),
        ({"positions": 5}, "list of positions"),
        ({"position_share": 50}, "position_share should be less than or equal to 1"),
        ({"threads": 2}, "make_vec"),
    ],
)
def test_a_bad_option_is_named(options, reason):
    with pytest.raises(ValueError, match=reason):
        gym.make(GAME, **options)


def test_an_opponent_may_refuse_the_rules():
    class Picky(Waster):
        def check_rules(self, rules):
            raise ce.InputError(f"not {rules.ends} ends")

    with pytest.raises(ValueError, match="not 3 ends"):
        make(opponent=Picky(), rules={"ends": 3})
