import numpy as np
import pytest

from curling_env.evaluation.match import Match
from curling_env.studies.guards.no_guards import control_of_ban, cost_of_ban

HITTER = """
import curling_env as ce

class Hitter:
    "Hits the other team's last stone, and with none to hit throws its own away."

    def choose(self, state, rng):
        theirs = [s for s in state.stones if s.team != state.to_throw]
        if not theirs:
            return ce.Shot(0.6, 1)
        return ce.Shot(state.rules.physics.aim_at(theirs[-1].x, theirs[-1].y)[0], 1)
"""


def test_a_take_out_player_is_seen_to_take_out(curling, tmp_path):
    (agent := tmp_path / "hitter.py").write_text(HITTER)
    outcome = curling(
        "guards",
        agent,
        "--hand",
        "normal",
        "--games",
        10,
        "--out",
        out := tmp_path / "out",
        "--json",
    )
    empty, random = outcome.json["tables"]["throws"]
    assert (empty["Opponent"], empty["Opening"], random["Opening"]) == ("hard", "empty", "random")
    assert (empty["Throws"], random["Throws"]) == (10 * 8, 10 * 6)  # Its own choices alone.
    assert empty["Take-out"] > 0.7
    assert empty["Guard"] == 0
    assert empty["Hand"] == "Normal"
    page = (out / "report.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") == 2
    assert "What forbidding guards costs is not measured" in page


def test_a_search_is_also_played_with_guards_forbidden(curling, tmp_path):
    flags = "--against", "hard", "--opening", "Empty", "--hand", "hard", "--games", 300
    tables = curling("guards", "master@budget=200", *flags, "--out", tmp_path, "--json").json[
        "tables"
    ]
    (throws,), (ban,) = tables["throws"], tables["no-guards"]
    assert (throws["Hand"], throws["Guard low"] > 0) == ("Hard", True)
    assert ban["Loss"] == pytest.approx(ban["Free"] - ban["No guards"])
    assert ban["Loss in points a game low"] > 0
    assert [row["Gain over a free choice"] for row in tables["control"]] == [-ban["Loss"]]


def test_a_ban_that_wins_more_games_than_free_play_is_flagged():
    won, lost = (Match(np.full(50, margin), np.zeros(0), np.zeros(0)) for margin in (1, -1))
    pairs = [({"Opponent": "hard"}, won, lost), ({"Opponent": "easy"}, lost, won)]
    (flag,) = control_of_ban("control", pairs).flags
    assert "“no guards” beats a free choice by +100.0%" in flag
    assert "(easy)" in flag
    assert cost_of_ban(won, lost, 1)["Loss"].value == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("hrad", "did you mean 'hard'?"),
        ("hard --against nobody", "nobody"),
        ("hard --opening rnadom", "did you mean 'random'?"),
        ("master --game ice", "plays only the table game"),
        ("hard --games 1", "games should be"),
        ("ppo --rules stones_per_team=6", "trained for other rules"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(curling, tmp_path, flags, cause):
    assert cause in curling("guards", *flags.split(), "--out", tmp_path / "out").error
    assert not (tmp_path / "out").exists()
