"""Version 0 of the ice game still plays its recorded games, and its stored files still open."""

import json
from dataclasses import replace

import pytest

import curling_env as ce
from tests.envs.golden import replay
from tests.ice.golden import PATH
from tests.ice.server import SAMPLES

GAMES = [json.loads(line) for line in PATH.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game["options"]["opponent"])
def test_a_recorded_game_is_played_again(game):
    steps = replay(game["id"], game["options"], game["seed"], game["actions"])
    for step, recorded in zip(steps, game["steps"], strict=True):
        assert step == {key: pytest.approx(value, abs=1e-5) for key, value in recorded.items()}


def test_a_stored_record_keeps_the_servers_positions():
    stored, log = (
        ce.GameRecord.load(SAMPLES / name) for name in ("ice-record-1.json", "ice-game.dcl2")
    )
    assert stored.throws == tuple(replace(throw, foul=False) for throw in log.throws[:3])
    assert [throw.rule_broken for throw in stored.replay()] == [None, "free_guard_zone", None]
