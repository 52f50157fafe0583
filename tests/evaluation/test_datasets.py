"""`ce.collect`, `curling collect`, and a data set's file."""

import json
import tracemalloc
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from curling_env.evaluation.datasets import collection, dataset
from tests.evaluation.players import Wastes

SAMPLE = Path(__file__).parents[1] / "samples" / "dataset-1.npz"
ARRAYS = (*dataset.PER_STEP, *dataset.PER_GAME)
POSITION = {"end": 2, "thrown": 4, "stones": [{"team": "mint", "x": 5, "y": 0}]}
CASES = {
    "benchmark": {},
    "shares": {"opponent": {"random": 3, "easy": 1}, "reward": "win", "hand": (0.01, 0.02)},
    "extra ends": {"opponent": "random", "rules": {"ends": 1, "extra_ends": True}},
    "positions": {"positions": [POSITION], "position_share": 0.5, "first": "agent"},
    "randomize": {"randomize": {"deceleration": (170, 210), "hand": ["hard", "easy"]}},
    "task": {"env_id": "TableCurlingShot-v0", "task": "takeout"},
    "self-play": {"env_id": "TableCurlingSelfPlay-v0", "opening": "mixed"},
}


def contents(data):
    return {name: getattr(data, name) for name in (*ARRAYS, "conditions")}


def check_replays(data):
    """A single environment, made from the header, gives each game's steps for its actions."""
    env, following = gym.make(data.header.env_id, **data.header.options), data.next_observations
    for game, seed in enumerate(data.seeds.tolist()):
        observation, info = env.reset(seed=seed)
        for step in np.flatnonzero(data.games == game):
            assert data.teams[step] == info.get("team", 0)
            np.testing.assert_array_equal(observation, data.observations[step])
            observation, reward, terminated, _, info = env.step(data.actions[step])
            np.testing.assert_array_equal(observation, following[step])
            assert (np.float32(reward), terminated) == (data.rewards[step], data.terminations[step])
        assert terminated
        for key, values in data.conditions.items():
            np.testing.assert_array_equal(values[game], info[key])


@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_a_saved_data_set_replays_in_the_environment(tmp_path, options):
    made = ce.collect("random", 12, seed=3, **options)
    made.save(tmp_path / "data.npz")
    data = ce.Dataset.load(tmp_path / "data.npz")
    np.testing.assert_equal(contents(data), contents(made))
    assert len(data.seeds) == 12 and (np.diff(data.games) >= 0).all()
    assert set(options.get("randomize", ())) <= set(data.conditions)
    check_replays(data)


def test_the_actions_are_the_agents_own_before_the_hands_error():
    def act(observations):
        return np.stack([observations[:, -6] / 8, 0.1 - observations[:, -1] / 10], axis=1)

    data = ce.collect(ce.agent_from_policy(act, batched=True), 20, hand="easy")
    np.testing.assert_allclose(data.actions, act(data.observations), atol=1e-6)


def test_returns_are_corals_final_margins():
    class Draws:
        def choose(self, state, rng):
            first = state.thrown < 2 and state.to_throw == "mint"
            return ce.Shot(0, 0.66) if first else ce.Shot(0.65, 1)

    data = ce.collect(Draws(), 6, env_id="TableCurlingSelfPlay-v0")
    assert data.returns.tolist() == [-2] * 6
    assert (len(data), data.teams.mean()) == (6 * 16, 0.5)
    data = ce.collect(Wastes(), 6, opponent=Draws(), opening="empty")
    assert data.returns.tolist() == [-2] * 6
    assert set(data.conditions["opponent"]) == {"Draws"}


def test_a_level_keeps_its_own_hand_unless_another_is_asked_for():
    assert ce.collect("easy", 1).header.options["hand"] == "easy"
    assert ce.collect("easy", 1, hand="exact").header.agent["hand"] == "exact"
    assert ce.collect("random", 1).header.options["hand"] == "hard"


def test_games_depend_on_neither_workers_nor_size_and_seeds_share_none(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import curling_env as ce\nagent = ce.agent_from_policy(lambda seen: (0.01, seen[-6] / 4))"
    )
    options = {"opponent": ["random", tmp_path / "mine.py"], "rules": {"ends": 1}}
    here, there = (ce.collect("random", 230, workers=count, **options) for count in (1, 2))
    np.testing.assert_equal(contents(here), contents(there))
    assert set(here.conditions["opponent"]) == {"random", str(tmp_path / "mine.py")}
    few = ce.collect("random", 5, **options)
    np.testing.assert_array_equal(few.observations, here.observations[: len(few)])
    other = ce.collect("random", 230, seed=1, **options)
    assert len({*here.seeds, *other.seeds}) == 460


def test_memory_stays_near_the_size_of_the_arrays(tmp_path):
    ce.collect("random", 1, opponent="random")
    tracemalloc.start()
    data = ce.collect("random", 10_000, opponent="random")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.35 * sum(getattr(data, name).nbytes for name in ARRAYS)


def test_a_request_past_the_limit_is_refused_and_so_is_growth_past_it(monkeypatch):
    with pytest.raises(ce.InputError, match=r"past the limit of 8 GB; collect at most 3,8\d\d,"):
        ce.collect("hard", 10**7)
    monkeypatch.setattr(collection, "MAX_DATASET_BYTES", 20_000)
    blanks = {"opponent": Wastes(), "opening": "empty", "rules": {"extra_ends": True}}
    with pytest.raises(ce.InputError, match="past the limit"):
        ce.collect(Wastes(), 2, **blanks)


def test_format_1_opens_and_needs_only_numpy():
    data = ce.Dataset.load(SAMPLE)
    assert (data.header.agent["name"], len(data.seeds)) == ("hard", 2)
    check_replays(data)
    with np.load(SAMPLE) as arrays:
        assert json.loads(str(arrays["header"]))["format"] == 1
        np.testing.assert_array_equal(arrays["actions"], data.actions)


@pytest.mark.parametrize(
    ("header", "arrays", "words"),
    [
        ({"format": 2}, {}, "format 2"),
        ({"game_version": 7}, {}, "version 7 of the game"),
        ({}, {"header": None}, "not a data set"),
        ({}, {"rewards": None}, "no array 'rewards'"),
        ({}, {"actions": np.zeros((3, 2), np.float32)}, "'actions' is not float32 of shape"),
        ({}, {"conditions/opponent": np.zeros(9)}, "'conditions/opponent'"),
        ({}, {"seeds": np.array([print, print])}, "damaged"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused(tmp_path, header, arrays, words):
    with np.load(SAMPLE) as sample:
        stored = {**sample, "header": json.dumps(json.loads(str(sample["header"])) | header)}
    kept = {name: array for name, array in (stored | arrays).items() if array is not None}
    np.savez(tmp_path / "data.npz", **kept)
    with pytest.raises(ce.InputError, match=words):
        ce.Dataset.load(tmp_path / "data.npz")


def test_a_cut_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    (tmp_path / "cut.npz").write_bytes(SAMPLE.read_bytes()[:-900])
    monkeypatch.setattr(dataset, "MAX_DATASET_BYTES", 1000)
    cases = {tmp_path / "cut.npz": "damaged", tmp_path / "no.npz": "Cannot read", SAMPLE: "limit"}
    for file, words in cases.items():
        with pytest.raises(ce.InputError, match=words):
            ce.Dataset.load(file)


def test_the_command_writes_what_the_function_gives_and_overwrites_nothing(curling, tmp_path):
    flags = "--games 1e1 --against easy,easy,random --opening random --hand normal --seed 2"
    flags += " --rules ends=1 --option reward=win --randomize deceleration=180,200 --set angles=9"
    command = ("collect", "hard", *flags.split(), "--out", tmp_path / "hard.npz")
    report = curling(*command, "--json").json
    options = {"opponent": ["easy", "easy", "random"], "opening": "random", "hand": "normal"}
    options |= {"rules": {"ends": 1}, "reward": "win", "randomize": {"deceleration": (180, 200)}}
    expected = ce.collect("hard@angles=9", 10, seed=2, **options)
    assert (report["steps"], report["mean_return"]) == (30, expected.returns.mean())
    assert "already exists" in curling(*command).error
    np.testing.assert_equal(contents(ce.Dataset.load(tmp_path / "hard.npz")), contents(expected))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("hard", "--out FILE.npz or --minari ID"),
        ("hard --out data.csv", "must end in .npz"),
        ("hrad --out a.npz", "did you mean 'hard'"),
        ("hard --out a.npz --games 0", "number of games"),
        ("hard --out a.npz --games 1e9", "past the limit"),
        ("hard --out a.npz --against esay", "did you mean 'easy'"),
        ("hard --out a.npz --env TableCurlingAimed-v0", "not an angle and a weight"),
        ("hard --out a.npz --env TableCurling-v9", "did you mean 'TableCurling-v0'"),
        ("hard --out a.npz --env TableCurlingSelfPlay-v0 --against easy", "no 'opponent'"),
        ("hard --out a.npz --option seed=1", "Unknown option 'seed'"),
        ("hard --out a.npz --option hand=easy --hand hard", "keep one"),
        ("ppo --out a.npz --rules stones_per_team=3", "other rules"),
        ("bad.py --out a.npz", "bad.py failed at line 3"),
        ("hard --out a.npz --against bad.py", "bad.py failed at line 3"),
    ],
)
def test_a_mistake_gets_one_sentence_and_no_file(curling, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    Path("bad.py").write_text("class Bad:\n    def choose(self, state, rng):\n        1 / 0\n")
    assert words in curling("collect", *arguments.split()).error
    assert not list(tmp_path.glob("*.npz"))
