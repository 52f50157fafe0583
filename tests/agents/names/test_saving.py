"""`save_agent`, apart from Stable-Baselines3 models."""

import json
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce
from tests.agents.policies.tools import margins, single, throw

SAMPLES = Path(__file__).parents[2] / "samples"
WEIGHT = 0.6


class Steady:
    name = "Steady Eddie"

    def choose(self, state, rng):
        return ce.Shot(0.0, WEIGHT)


def test_a_saved_policy_is_an_agent_everywhere(tmp_path, curling):
    env = ce.wrappers.DiscreteActions(ce.wrappers.Mirror(single(), "left"), angles=5)
    agent = ce.agent_from_policy(lambda seen: int(99 * abs(seen).sum()) % 60, env=env, name="Mine")
    ce.save_agent(agent, tmp_path / "best.agent")
    for name in (tmp_path / "best.agent", tmp_path):
        assert margins(name) == margins(agent)
        assert ce.make_agent(name).name == "Mine"
    assert "Worst cell" in curling("evaluate", tmp_path / "best.agent", "--games", 2).out
    games = [single(opponent=each, first="opponent") for each in (agent, tmp_path / "best.agent")]
    assert len({env.reset(seed=0)[0].tobytes() for env in games}) == 1
    with pytest.raises(ce.InputError, match="ends is 3, not 2"):
        ce.evaluate(tmp_path / "best.agent", rules={"ends": 3})


def test_each_saved_object_keeps_its_own_code_and_leaves_the_original_alone(tmp_path, monkeypatch):
    ce.save_agent(Steady(), tmp_path / "first.agent")
    monkeypatch.setitem(globals(), "WEIGHT", 0.7)
    ce.save_agent(Steady(), tmp_path / "second.agent")
    agents = [ce.make_agent(tmp_path / f"{name}.agent") for name in ("first", "second")]
    monkeypatch.setitem(globals(), "WEIGHT", 0.8)
    assert [throw(agent)[1] for agent in (*agents, Steady())] == [0.6, 0.7, 0.8]


@pytest.mark.parametrize("name", ["hard@angles=41", "ppo", str(SAMPLES / "policy-1.npz")])
def test_our_own_agents_are_stored_without_pickle(name, tmp_path):
    for agent in (name, ce.make_agent(name), tmp_path / "ours.agent"):
        ce.save_agent(agent, tmp_path / "ours.agent")
        assert margins(tmp_path / "ours.agent") == margins(name)
        with zipfile.ZipFile(tmp_path / "ours.agent") as archive:
            assert "agent.pkl" not in archive.namelist()


def test_a_format_1_file_of_source_still_plays():
    assert throw(ce.make_agent(SAMPLES / "source-1.agent")) == (0.01, 0.66)


@pytest.mark.parametrize(
    ("sample", "name", "options"),
    [
        ("changed-2.agent", "points", {"hand": "easy", "budget": 200}),
        ("object-2.agent", "hard", {"weights": 4}),
    ],
)
def test_a_format_2_file_still_plays(sample, name, options):
    state = ce.GameState.new().play(ce.Shot(0.02, 0.66))
    agents = ce.make_agent(SAMPLES / sample), ce.make_agent(name, **options), ce.make_agent(name)
    stored, same, other = (agent.choose(state, np.random.default_rng(0)) for agent in agents)
    assert stored == same != other


def test_an_agents_name_shows_in_results():
    named = ce.agent_from_policy(lambda _: [0, 0], name="Gen 3")
    results = ce.evaluate(named, [Steady(), named, named], "empty", games=2)
    assert results.to_dict()["agent"]["name"] == "Gen 3"
    assert [cell.opponent for cell in results] == ["Steady Eddie", "Gen 3", "Gen 3 (2)"]
    with pytest.raises(ce.InputError, match="name is 1 to 200 characters, not 3"):
        ce.agent_from_policy(np.sum, name=3)


def test_what_cannot_be_saved_is_refused_and_nothing_is_lost(tmp_path):
    ce.save_agent("hard", path := tmp_path / "mine.agent")
    before, lock = path.read_bytes(), threading.Lock()
    for agent, where, words in [
        ("hard", tmp_path / "mine.zip", "must end in .agent"),
        (path, Steady(), "an agent and then a path"),
        (np.sum, path, "agent_from_policy"),
        (ce.agent_from_policy(lambda _: lock), path, "pickle refuses it"),
    ]:
        with pytest.raises(ce.InputError, match=words):
            ce.save_agent(agent, where)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("header", "pickled", "words"),
    [
        ({"format": 3}, None, "format 3"),
        ({"python": "3.1"}, None, "compiled by Python '3.1'"),
        ({"kind": "oracle"}, None, "kind should be"),
        ({"kind": "built_in", "source": "oracle"}, None, "is damaged"),
        ({"kind": "built_in", "source": "hard", "hand": "left"}, None, "hand 'left'"),
        ({}, b"not a pickle", "is damaged"),
        ({}, b"cno_such_module\nact\n.", "needs the module 'no_such_module'"),
    ],
)
def test_a_foreign_or_damaged_file_gets_a_sentence(tmp_path, header, pickled, words):
    path = tmp_path / "mine.agent"
    ce.save_agent(ce.agent_from_policy(np.sum, env=single()), path)
    with zipfile.ZipFile(path) as archive:
        stored, own = json.loads(archive.read("agent.json")), archive.read("agent.pkl")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("agent.json", json.dumps(stored | header))
        archive.writestr("agent.pkl", pickled or own)
    with pytest.raises(ce.InputError, match=words):
        ce.make_agent(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ce.InputError, match="not written by save_agent"):
        ce.make_agent(path)
