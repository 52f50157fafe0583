"""Our data sets in Minari, and Minari's own recorder on our environment."""

import gymnasium as gym
import minari
import numpy as np
import pytest

import curling_env as ce
from tests.evaluation.players import Wastes


@pytest.fixture(autouse=True)
def local_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


@pytest.mark.parametrize("env_id", ["TableCurlingBenchmark-v0", "TableCurlingSelfPlay-v0"])
def test_episodes_replay_in_the_environment_that_minari_recovers(curling, env_id):
    flags = ("--games", 5, "--env", env_id, "--randomize", "deceleration=180,200")
    report = curling("collect", "easy", *flags, "--minari", "curling/easy-v0", "--json").json
    stored = minari.load_dataset("curling/easy-v0")
    assert (stored.total_episodes, stored.total_steps) == (5, report["steps"])
    env = stored.recover_environment()
    for episode, about in zip(stored, stored.storage.get_episode_metadata(range(5)), strict=True):
        observation, info = env.reset(seed=about["seed"])
        *later, infos = zip(*map(env.step, episode.actions), strict=True)
        found = (episode.observations[1:], episode.rewards, episode.terminations)
        np.testing.assert_array_equal(episode.observations[0], observation)
        np.testing.assert_equal((*found, episode.truncations), tuple(map(np.array, later)))
        assert list(episode.infos["deceleration"]) == [info["deceleration"]] * (len(infos) + 1)
        teams = [each.get("team", 0) for each in (info, *infos)]
        assert list(episode.infos["team"][:-1]) == teams[:-1]


def test_a_data_set_that_another_process_has_just_made_is_kept(monkeypatch):
    create = minari.create_dataset_from_buffers

    def after_the_other(dataset_id, buffers, env, **metadata):
        create(dataset_id, buffers, env, **metadata)
        return create(dataset_id, [], env, **metadata)

    monkeypatch.setattr(minari, "create_dataset_from_buffers", after_the_other)
    with pytest.raises(ce.InputError, match="already has curling/easy-v0"):
        ce.collect("easy", 2).to_minari("curling/easy-v0")
    assert minari.load_dataset("curling/easy-v0").total_episodes == 2


@pytest.mark.parametrize(
    "options",
    [{}, {"game": "ice"}, {"env_id": "TableCurlingShot-v0"}, {"env_id": "TableCurlingSelfPlay-v0"}],
    ids=str,
)
def test_drawn_hands_are_kept_and_the_recovered_spec_has_a_limit(options):
    if "env_id" not in options:
        options = {**options, "opponent": "random"}
    data = ce.collect("random", 6, randomize={"hand": ["exact", (0.01, 0.02)]}, **options)
    stored = data.to_minari("curling/hands-v0")
    hands = [np.unique(episode.infos["hand"], axis=0).tolist() for episode in stored]
    assert hands == data.conditions["hand"][:, None].tolist()
    assert {tuple(hand) for (hand,) in hands} == {(0, 0), (0.01, 0.02)}
    limit = minari.load_dataset("curling/hands-v0").recover_environment().spec.max_episode_steps
    assert limit > max(map(len, stored))


def test_an_opponent_that_has_no_name_leaves_no_environment_to_recover():
    stored = ce.collect("easy", 2, opponent=Wastes()).to_minari("curling/a-v0", author="Ann")
    assert (stored.storage.metadata["author"], stored.total_episodes) == ({"Ann"}, 2)
    with pytest.raises(ValueError, match="cannot be recovered"):
        stored.recover_environment()


def test_a_taken_or_malformed_id_is_refused_before_any_game(curling):
    ce.collect("easy", 2).to_minari("curling/a-v0")
    cases = {"curling/a-v0": "already has", "curling/a": "as in", "../a-v0": "as in"}
    for name, words in cases.items():
        assert words in curling("collect", "champion", "--games", "1e6", "--minari", name).error
    assert minari.load_dataset("curling/a-v0").total_episodes == 2


def test_a_failure_leaves_no_data_set(tmp_path):
    with pytest.raises(ValueError, match="No storage"):
        ce.collect("easy", 2).to_minari("curling/a-v0", data_format="none")
    assert not (tmp_path / "curling" / "a-v0").exists()


@pytest.mark.filterwarnings("ignore:.*is set to None")
def test_minaris_own_recorder_keeps_the_infos():
    game = gym.make("TableCurling-v0", opponent="easy", info="fixed")
    env = minari.DataCollector(game, record_infos=True)
    for seed in range(3):
        env.reset(seed=seed)
        while not env.step(np.float32([0, 0.1]))[2]:
            pass
    episodes = list(env.create_dataset("curling/draws-v0"))
    margins = [episode.infos["score"][-1] @ (1, -1) for episode in episodes]
    assert margins == [episode.rewards.sum() for episode in episodes]
    assert len(margins) == 3 and any(margins)
