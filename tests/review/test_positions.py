"""A file of positions, as the environment, `evaluate` and a training run take it."""

import json
from pathlib import Path

import gymnasium as gym
import pytest

import curling_env as ce
from curling_env.game.position_files import load_positions, stored_positions
from curling_env.training.config import parse_config
from curling_env.training.sources import source_fingerprints

SAMPLE = Path(__file__).parents[1] / "samples" / "positions-1.json"
"""Coral has the game's last stone. It is first three up, and then four down with none in play."""


def test_format_1_opens_and_is_written_back_the_same():
    won, lost = load_positions(SAMPLE)
    assert (won.score.lead("coral"), won.stones[0].x, lost.score.mint) == (3, 20, 4)
    assert stored_positions([won, lost], ce.Rules()) == json.loads(SAMPLE.read_text())


def test_games_go_on_from_the_positions_in_turn(curling):
    asked = ("evaluate", "hard", "--against", "easy", "--opening", "empty", "--games", 5)
    results = curling(*asked, "--positions", SAMPLE, "--json").json
    (cell,) = results["results"]
    assert (cell["wins"], cell["losses"], results["positions"]["count"]) == (3, 2, 2)
    with pytest.raises(ce.InputError, match="positions"):
        ce.compare(results, curling(*asked, "--json").json)
    assert "other rules" in curling(*asked, "--positions", SAMPLE, "--rules", "ends=3").error
    assert "--ladder" in curling("evaluate", "hard", "--ladder", "--positions", SAMPLE).error


def test_the_games_take_the_rules_of_their_positions():
    short = ce.GameState.new({"ends": 1, "stones_per_team": 2})
    assert ce.evaluate("easy", "easy", "empty", games=2, positions=[short]).rules == short.rules


def test_the_environment_takes_the_file():
    env = gym.make("TableCurling-v0", positions=SAMPLE)
    seen = set()
    for seed in range(12):
        env.reset(seed=seed)
        seen.add(env.unwrapped.state)
    assert seen == set(load_positions(SAMPLE))


def test_a_run_notices_that_its_file_has_changed(tmp_path):
    file = tmp_path / "positions.json"
    config = parse_config({"env": {"options": {"positions": str(file)}}})
    file.write_text("[{}]")
    before = source_fingerprints(config)
    file.write_text('[{"end": 2}]')
    assert source_fingerprints(config) != before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[]", "holds no positions"),
        ('{"total": 1}', "not a file of positions"),
        ('{"format": 2, "positions": [{}]}', "format 2"),
        ("[{}, 5]", "position 2 should be a mapping"),
        ('[{}, {"end": 9}]', "position 2: a game of 2 ends has no end 9"),
        ('[{"end": 3}]', "position 1 is over"),
    ],
)
def test_a_bad_file_is_refused(curling, tmp_path, text, words):
    (tmp_path / "p.json").write_text(text)
    assert words in curling("evaluate", "easy", "--positions", tmp_path / "p.json").error
