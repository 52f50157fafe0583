import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.agents.names.registry import SHIPPED
from curling_env.evaluation.ladder.climb import climb
from curling_env.evaluation.ladder.protocol import ICE_LADDER, LADDER
from curling_env.evaluation.ladder.results import LadderEvaluation
from curling_env.evaluation.match import END, Match
from tests.evaluation.players import Wastes

ROOT = Path(__file__).parents[2]
NAMES = [rung.name for rung in LADDER.rungs]


def always(margin):
    """The result of a climb in which every game ends the same way. None is really played."""

    def play(label, fixtures):
        return [Match(np.full(f.games, margin), np.empty(0, END), np.empty(0)) for f in fixtures]

    results = climb(LADDER, Player.of("random"), play, LADDER.games, 0)
    return results, json.loads(json.dumps(results.to_dict(), allow_nan=False))["ladder"]


def test_an_agent_that_loses_everything_meets_only_the_levels_and_gets_an_upper_bound():
    results, report = always(-1)
    assert (list(results.rungs), results.skipped) == (["easy", "normal", "hard"], NAMES[3:])
    assert results.rungs["easy"].tally == (0, 0, 800)
    assert str(results).endswith(f"Rating on {LADDER.name}: below {results.rating.high:.0f}")
    assert (report["rating"], report["rating_interval"]) == (None, [None, results.rating.high])
    assert (report["protocol"], report["departures"]) == (LADDER.name, [])


def test_an_agent_that_wins_everything_gets_a_lower_bound():
    results, report = always(2)
    assert (list(results.rungs), report["skipped"]) == (NAMES, [])
    assert str(results).endswith(f": above {results.rating.low:.0f}")
    assert (report["rating"], report["rating_interval"]) == (None, [results.rating.low, None])


def test_normal_is_near_1500_and_its_first_rungs_are_the_six_cells():
    results = ce.evaluate_ladder("normal", games=200, seed=3)
    assert abs(results.rating.value - 1500) < 60
    assert results.skipped[-1] == NAMES[-1]
    assert np.array_equal(results.margins[:6], ce.evaluate("normal", games=200, seed=3).margins)
    (line,) = [line.split() for line in str(results).splitlines() if line.startswith("hard ")]
    cells = results["hard", "empty"], results["hard", "random"]
    assert line[2:7] == [
        *map(str, np.add(*(c.tally for c in cells))),
        *(f"{c.score:.3f}" for c in cells),
    ]


def test_a_strong_agent_meets_every_rung_and_its_output_is_saved(curling, tmp_path):
    report = curling(
        *("evaluate", "champion", "--ladder", "--set", "budget=300", "--games", 4, "--json"),
        *("--record", tmp_path, "--record-games", 1, "--plot", tmp_path / "ladder.png"),
    ).json
    assert [rung["opponent"] for rung in report["ladder"]["rungs"]] == NAMES
    assert report["ladder"]["departures"] == ["games a cell were 4 in place of 400"]
    assert report["agent"]["settings"] == {"budget": 300}
    assert {ce.GameRecord.load(file).mint for file in tmp_path.glob("*.json")} == set(NAMES)
    with Image.open(tmp_path / "ladder.png") as picture:
        assert picture.height > 700
    assert ce.compare(report, report).mean.value == 0


def test_workers_change_nothing(curling):
    report = curling("evaluate", "random", "--ladder", "--games", 30, "--workers", 2, "--json").json
    del report["times"]
    assert report == ce.evaluate_ladder("random", games=30).to_dict()


def test_a_hand_of_the_agents_own_is_marked():
    agent = Wastes()
    agent.own_hand = "exact"
    headline = str(ce.evaluate_ladder(agent, games=20)).splitlines()[-1]
    assert f"NOT by {LADDER.name}" in headline and "a hand of its own, exact" in headline
    assert len(ce.evaluate_ladder("easy", games=20).departures) == 1  # Its games, not its hand.


@pytest.mark.parametrize(
    "option",
    [
        *("--against hard", "--opening empty", "--hand exact", "--opponent-hand easy"),
        *("--rules ends=1", "--randomize deceleration=170,210"),
    ],
)
def test_what_the_protocol_fixes_is_refused(curling, option):
    error = curling("evaluate", "hard", "--ladder", *option.split()).error
    assert f"{option.split()[0]} cannot go with --ladder" in error


def test_results_are_read_back_only_if_whole():
    results = ce.evaluate_ladder("random", games=30)
    stored = results.to_dict()
    assert LadderEvaluation.from_dict(stored).rating == results.rating
    for wrong in (
        stored | {"ladder": stored["ladder"] | {"protocol": "ladder-v99"}},
        stored | {"results": stored["results"][:2], "margins": stored["margins"][:2]},
        ce.evaluate("random", games=30).to_dict(),
    ):
        with pytest.raises(ce.InputError, match="not a whole result"):
            LadderEvaluation.from_dict(wrong)


def test_the_constants_are_those_measured_for_these_very_players():
    measured = json.loads((ROOT / "docs/results/ladder-rungs.json").read_text())
    ratings = {entry["name"]: round(entry["rating"]) for entry in measured["entries"][::-1]}
    assert [(rung.name, rung.rating) for rung in LADDER.rungs] == list(ratings.items())
    assert (LADDER.name, LADDER.nu) == ("ladder-v1", measured["nu"])
    # A rung with other weights needs a new version of the ladder.
    digests = [hashlib.sha256(SHIPPED[name].read_bytes()).hexdigest()[:8] for name in NAMES[3:]]
    assert digests == ["9d2e5fab", "870ee5a9", "6c0c6d40", "751fac19"]


def test_stored_results_still_open_with_their_rating():
    stored = json.loads((ROOT / "tests/samples/ladder-1.json").read_text())
    results, ladder = LadderEvaluation.from_dict(stored), stored["ladder"]
    assert list(results.rating) == [ladder["rating"], *ladder["rating_interval"]]
    assert results.skipped == ladder["skipped"] == ["champion", "master"]
    assert ladder.keys() <= results.to_dict()["ladder"].keys()


def test_the_ice_has_a_ladder_of_its_own(curling):
    stored = curling("evaluate", "random", "--ladder", "--game", "ice", "--games", 6, "--json").json
    assert (stored["ladder"]["protocol"], stored["rules"]["game"]) == ("ice-ladder-v1", "ice")
    results = LadderEvaluation.from_dict(stored)
    assert results.ladder is ICE_LADDER
    assert results.rating.value < 1500
    assert "ice-master" in results.skipped


def test_the_ice_ladders_constants_are_those_measured_for_these_very_players():
    measured = json.loads((ROOT / "docs/results/ice/ladder-rungs.json").read_text())
    ratings = {entry["name"]: round(entry["rating"]) for entry in measured["entries"][::-1]}
    assert [(rung.name, rung.rating) for rung in ICE_LADDER.rungs] == list(ratings.items())
    assert (ICE_LADDER.nu, ICE_LADDER.rules.to_dict()) == (measured["nu"], measured["rules"])
    searches = ("ice-champion", "ice-master")
    digests = [hashlib.sha256(SHIPPED[name].read_bytes()).hexdigest()[:8] for name in searches]
    assert digests == ["5f2fb80c", "1fa37a5b"]
