"""A player is one value: what plays is what is saved, sent to workers and recorded."""

import copy
import hashlib
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.game.shots import HANDS

SAMPLES = Path(__file__).parents[2] / "samples"
TWO = """
class A:
    def __init__(self, table=None): pass
    def choose(self, state, rng): pass
class B(A): pass
"""


def changed(agent, **attributes):
    vars(agent).update(attributes)
    return agent


def master(**options):
    return ce.make_agent("master", **{"budget": 100} | options)


def without_a_network():
    agent = master()
    agent._layers[0][:] = 0
    return agent


class Holder:
    def __init__(self, inner):
        self.inner = inner

    def choose(self, state, rng):
        return self.inner.choose(state, rng)


def shots(agent):
    state = ce.GameState.new().play(ce.Shot(0.02, 0.66)).play(ce.Shot(-0.05, 0.6))
    return [agent.choose(state, np.random.default_rng(seed)) for seed in range(3)]


OBJECTS = {
    "made for a hand": (lambda: master(hand="easy"), {"hand": "easy"}),
    "its hand changed": (lambda: changed(master(), hand=HANDS["easy"]), {"hand": "easy"}),
    "its budget changed": (lambda: changed(master(), budget=300), {"budget": 300}),
    "a changed copy": (
        lambda: copy.deepcopy(master().using(HANDS["normal"], 200)),
        {"budget": 200, "hand": "normal"},
    ),
    "limited": (
        lambda: master().limited_to(lambda games, shots: shots[..., 1] < 0.5),
        {"allow": "changed"},
    ),
    "changed in place": (without_a_network, {"_layers": "changed"}),
}


@pytest.mark.parametrize("how", OBJECTS)
def test_a_search_is_played_sent_saved_and_recorded_as_it_is(how, tmp_path):
    make, recorded = OBJECTS[how]
    agent = make()
    expected = shots(agent)
    assert expected != shots(master())
    player = Player.of(agent)
    ce.save_agent(agent, tmp_path / "once.agent")
    ce.save_agent(ce.make_agent(tmp_path / "once.agent"), tmp_path / "twice.agent")
    ce.save_agent(tmp_path / "twice.agent", tmp_path / "by name.agent")
    ce.save_agent(Holder(agent), tmp_path / "held.agent")
    for same in (player, pickle.loads(pickle.dumps(player)), *map(Player.of, tmp_path.iterdir())):
        assert shots(same.make()) == expected, same.name
    assert player.to_dict()["settings"] == {"budget": 100} | recorded
    assert shots(Player.of("master@budget=100").make()) == shots(master())


def test_a_saved_name_allows_for_the_hand_that_it_is_given(tmp_path):
    ce.save_agent("master@budget=100", file := tmp_path / "master.agent")
    assert shots(ce.make_agent(file, hand="easy")) == shots(master(hand="easy"))
    ce.save_agent(master(), file)
    assert shots(ce.make_agent(file, hand="easy")) == shots(master())


def test_a_setting_overrules_one_that_was_changed_before_saving(tmp_path):
    ce.save_agent(changed(master(), budget=300), file := tmp_path / "master.agent")
    assert shots(ce.make_agent(file, budget=200)) == shots(master(budget=200))


def test_a_level_keeps_a_hand_that_was_set_on_it(tmp_path):
    ce.save_agent(changed(ce.make_agent("easy"), own_hand="exact"), file := tmp_path / "e.agent")
    assert ce.evaluate(file, "random", "empty", games=2).to_dict()["agent"]["hand"] == "exact"


@pytest.mark.parametrize("name", ["master", "ice-champion", "policy", SAMPLES / "policy-1.npz"])
def test_playing_is_no_change(name, tmp_path):
    agent = ce.make_agent(name)
    rules = ce.Rules.ice(ends=2, extra_ends=False) if name == "ice-champion" else ce.Rules()
    agent.choose(ce.GameState.new(rules), np.random.default_rng(0))
    assert Player.of(agent).fingerprint == Player.of(name).fingerprint
    ce.save_agent(agent, tmp_path / "ours.agent")
    with zipfile.ZipFile(tmp_path / "ours.agent") as archive:
        assert not [member for member in archive.namelist() if member.endswith(".pkl")]


def test_whatever_changes_play_changes_the_fingerprint(tmp_path):
    (file := tmp_path / "two.py").write_text(TWO)
    tables = np.zeros((2, 5000))
    tables[1, 2500] = 1  # They print alike.
    players = [
        *map(Player.of, ("hard", "normal", "hard@angles=41", "champion", "points")),
        *map(Player.of, ("champion@budget=300", f"{file}:A", f"{file}:B")),
        Player.of("champion", "easy"),
        Player.of(ce.make_agent("champion", "easy")),
        Player.of(changed(ce.make_agent("champion"), budget=400)),
        *(Player.of(f"{file}:A", settings={"table": table}) for table in tables),
        *(Player.of(Holder(table)) for table in tables),
    ]
    assert len({player.fingerprint for player in players}) == len(players)
    spelt_otherwise = Player.of(" Champion", settings={"budget": 300}, name="mine")
    assert spelt_otherwise.fingerprint == players[5].fingerprint


def test_a_shipped_players_checksum_is_that_of_its_weights_as_experiments_store_it():
    weights = Path(ce.__file__).parent / "agents" / "shipped" / "ppo.npz"
    assert Player.of("ppo").sha256 == hashlib.sha256(weights.read_bytes()).hexdigest()
    assert Player.of("hard").sha256 is None


def test_results_give_a_lone_files_own_sha256_and_count_a_models_statistics(tmp_path):
    (file := tmp_path / "model.zip").write_bytes(b"a model")
    assert Player.unloaded(file).sha256 == hashlib.sha256(b"a model").hexdigest()
    digests = set()
    for statistics in (b"early", b"late"):
        (tmp_path / "vecnormalize.pkl").write_bytes(statistics)
        digests.add(Player.unloaded(file).sha256)
    assert len(digests) == 2
