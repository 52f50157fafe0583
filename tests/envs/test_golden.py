"""Version 0 still plays its recorded games: observations, rewards and the computer's throws."""

import json

import pytest

from tests.envs.golden import PATH, replay

GAMES = [json.loads(line) for line in PATH.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: f"{game['id']}-{game['seed']}")
def test_a_recorded_game_is_played_again(game):
    steps = replay(game["id"], game["options"], game["seed"], game["actions"])
    for step, recorded in zip(steps, game["steps"], strict=True):
        assert step == {key: pytest.approx(value, abs=1e-5) for key, value in recorded.items()}
