import hashlib
import shutil
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.names import identity
from curling_env.agents.names.identity import agent_identity, code_fingerprint
from curling_env.agents.names.players import Player

TWO = """
class A:
    def __init__(self, table=None): pass
    def choose(self, state, rng): pass
class B(A): pass
"""


def test_whatever_changes_play_changes_the_identity(tmp_path):
    (file := tmp_path / "two.py").write_text(TWO)
    tables = np.zeros((2, 5000))
    tables[1, 2500] = 1  # They print alike.
    players = [
        *map(Player.of, ("hard", "normal", "hard@angles=41", "champion", "points")),
        *map(Player.of, ("champion@budget=300", f"{file}:A", f"{file}:B")),
        Player.of("champion", "easy"),
        *(Player.of(f"{file}:A", settings={"table": table}) for table in tables),
    ]
    assert len(set(map(agent_identity, players))) == len(players)
    spelt_otherwise = Player.of(" Champion", settings={"budget": 300}, name="mine")
    assert agent_identity(spelt_otherwise) == agent_identity(players[5])
    with pytest.raises(TypeError, match="no lasting identity"):
        agent_identity(Player.of(ce.agent_from_policy(np.sum)))


def test_results_give_a_lone_files_own_sha256_and_count_a_models_statistics(tmp_path):
    (file := tmp_path / "model.zip").write_bytes(b"a model")
    assert Player.unloaded(file).sha256 == hashlib.sha256(b"a model").hexdigest()
    digests = set()
    for statistics in (b"early", b"late"):
        (tmp_path / "vecnormalize.pkl").write_bytes(statistics)
        digests.add(Player.unloaded(file).sha256)
    assert len(digests) == 2


def test_the_fingerprint_follows_our_code_and_weights_but_not_their_place(tmp_path, monkeypatch):
    def fingerprint_with(name, changed=None):
        ignored = shutil.ignore_patterns("__pycache__", "static")
        shutil.copytree(Path(ce.__file__).parent, tmp_path / name, ignore=ignored)
        if changed:
            with (tmp_path / name / changed).open("ab") as stream:
                stream.write(b" ")
        monkeypatch.setattr(identity, "_PACKAGE", tmp_path / name)
        return code_fingerprint.__wrapped__()

    ours = code_fingerprint()
    assert fingerprint_with("moved") == ours
    assert fingerprint_with("code", "game/scoring.py") != ours
    assert fingerprint_with("weights", "agents/shipped/ppo.npz") != ours
