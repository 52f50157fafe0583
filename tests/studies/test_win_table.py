"""The `win-table` experiment, and calibration over a long game."""

import csv

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.evaluation.match import Fixture
from curling_env.studies.players.calibration import forecasts

QUICK = "ice-master@budget=100"


def run(curling, out, **keys):
    keys = {"games": 2, "people_games": 2, "most_lead": 2} | keys
    sets = [word for key, value in keys.items() for word in ("--set", f"{key}={value}")]
    return curling("experiment", "win-table", "--out", out, *sets)


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_on_ice_it_has_every_case_and_names_the_hand_nearest_to_people(curling, tmp_path):
    done = run(curling, tmp_path, agent=QUICK, hands="[hard, easy]", rules="{ends: 3}")
    table = {
        (row["Hand"], row["Hammer"], int(row["End"]), int(row["Lead"])): float(row["Win"])
        for row in rows_of(tmp_path / "win-table.csv")
    }
    assert len(table) == 2 * 2 * 3 * 5
    assert table["hard", "yes", 2, 1] + table["hard", "no", 2, -1] == pytest.approx(1, abs=1e-3)
    # A steady hand makes more of the last stone, and gives less back.
    assert table["hard", "yes", 3, 0] > table["easy", "yes", 3, 0] > 0.5
    assert table["hard", "yes", 3, -2] < table["hard", "yes", 1, -2] < 0.5
    people, *hands = rows_of(tmp_path / "people.csv")
    assert [people[key] for key in ("Level", "1 down", "2 down")] == ["0.75", "0.38", "0.1"]
    nearest = min(hands, key=lambda row: float(row["Mean gap"]))["Hand"]
    assert f"The {nearest} hand is nearest" in done.out
    for row in rows_of(tmp_path / "last-end.csv"):
        assert float(row["At the first stone"]) == pytest.approx(float(row["The table"]), abs=0.06)
    assert (tmp_path / "win-table.png").read_bytes().startswith(b"\x89PNG")


def test_on_the_table_a_game_can_be_drawn(curling, tmp_path):
    run(curling, tmp_path, game="table", agent="master@budget=100", hands="[hard]")
    rows = rows_of(tmp_path / "win-table.csv")
    assert {row["End"] for row in rows} == {"1", "2"}
    assert max(float(row["Draw"]) for row in rows) > 0.3
    assert not (tmp_path / "people.csv").exists()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"agent": "hard"}, "search"),
        ({"agent": "master"}, "only the table game"),
        ({"rules": "{end: 3}"}, "did you mean 'ends'"),
    ],
)
def test_a_mistake_is_named(curling, tmp_path, keys, words):
    assert words in run(curling, tmp_path, **keys).error


def test_results_less_their_luck_lie_nearer_to_the_forecasts_even_with_extra_ends():
    player = Player.of(QUICK)
    fixture = Fixture(player, player, ce.Rules.ice(ends=2), "empty", 16, 0)
    found = forecasts((fixture, range(16), None))
    assert found["end"].max() == 2
    start = found["end"] == 1
    wins = found["wins"][start]
    assert np.mean((found["won"][start] - wins) ** 2) < 0.5 * np.mean(wins * (1 - wins))
