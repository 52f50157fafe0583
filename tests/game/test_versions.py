from pathlib import Path

import pytest

import curling_env as ce
from curling_env.support.files import read_json

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def second_version(monkeypatch):
    monkeypatch.setattr(ce.Physics, "versions", (0, 1))


def test_stored_files_still_open_once_there_is_a_second_version(second_version):
    assert ce.GameRecord.load(SAMPLES / "record-1.json").start.rules.version == 0
    assert ce.GameState.load(SAMPLES / "position-1.json").rules.version == 0
    assert ce.make_agent("ppo").weights.header.rules.version == 0


def test_a_record_keeps_its_version(second_version):
    stored = ce.GameRecord(ce.GameState.new({"version": 1}), ()).to_dict()
    assert stored["game_version"] == 1
    assert ce.GameRecord.from_dict(stored).start.rules.differences(ce.Rules()) == [
        "version is 1, not 0"
    ]


def test_an_unknown_version_is_refused():
    with pytest.raises(ce.InputError, match="version 7 of the game"):
        ce.GameRecord.from_dict({**read_json(SAMPLES / "record-1.json"), "game_version": 7})
    with pytest.raises(ce.InputError, match="version 7 of the game"):
        ce.Rules(version=7)
