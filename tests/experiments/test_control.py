"""A shot is chosen for the players who play on, so no restricted arm beats a free choice."""

import json
from dataclasses import replace

import numpy as np
import pytest
import yaml

from curling_env.agents.names.players import Player
from curling_env.evaluation.advised import AdvisedFixture
from curling_env.experiments.method import choosing, trials
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.choosing import Effort
from curling_env.experiments.method.control import Compared, Control
from curling_env.experiments.method.later_ends import end_values
from curling_env.experiments.method.positions import set_out
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS
from curling_env.game.state import GameState
from curling_env.parallel.workers import Workers


def position(thrown, first, *stones, **more):
    listed = [dict(zip(("team", "x", "y"), stone, strict=True)) for stone in stones]
    return {"thrown": thrown, "first": first, "stones": listed, **more}


CENTRE_GUARD = position(1, "mint", ("mint", 0, -150))
CORNER_GUARD = {"kind": "guard", "thrown": {"aside": [50, 110], "y": [-280, -115]}}
ARMS = {"guard": Arm(kind="guard"), "draw": Arm(kind="draw"), "hard's": Arm(agent="hard")}


def trial(state, arms, names=("hard", "hard"), hand="hard", match=False, seed=0):
    fixture = AdvisedFixture.of(names, HANDS[hand], Rules(), 1, seed, one_end=not match)
    search = Player.of(f"{'champion' if match else 'points'}@budget=600", hand)
    positions = set_out([GameState.from_dict(state)], 150)
    return trials.Trial(fixture, positions, arms, search, 1, Effort(later_ends=50))


def result_of(one, folder):
    return trials.run_trials(TaskRunner(folder, Workers()), "", [one])[0]


@pytest.mark.parametrize(
    ("state", "arms", "how"),
    [
        (CENTRE_GUARD, {"corner": Arm(**CORNER_GUARD)}, {"names": ("points@budget=100", "hard")}),
        (position(0, "coral"), ARMS, {}),
        (position(4, "coral", ("coral", 0, 0)), ARMS, {"hand": "easy"}),
        (position(5, "mint", ("mint", 70, 0)), ARMS, {"names": ("hard", "normal")}),
        (position(4, "coral", ("coral", 0, -70)), ARMS, {"match": True, "hand": "normal"}),
        (position(5, "mint", ("coral", 0, 0)), ARMS, {"names": ("points@budget=100",) * 2}),
    ],
)
def test_no_restricted_arm_beats_a_free_choice(tmp_path, state, arms, how):
    result = result_of(trial(state, arms, **how), tmp_path)
    control = Control.of("", [Compared({}, result, "score" if "match" in how else "points")])
    assert len(result.rows) == 150
    assert len(control.checks) == len(arms)
    assert control.flags == []


def test_a_shot_chosen_for_another_opponent_is_flagged(curling, tmp_path, monkeypatch):
    """With no play-off the search's own best is taken, which Hard does not answer as it would."""
    monkeypatch.setattr(choosing, "_halve", lambda task, search, shots, *_: shots[:, 0])
    question = {"position": CENTRE_GUARD, "arms": {"corner": CORNER_GUARD, "free": {}}}
    question |= {"hands": "hard", "games": 100, "choosing": {"candidates": 1}}
    (tmp_path / "q.yaml").write_text(yaml.safe_dump(question))
    outcome = curling("experiment", tmp_path / "q.yaml", "--out", out := tmp_path / "out")
    assert "Failed control: “corner” beats a free choice by +0." in outcome.err
    assert len(json.loads((out / "results.json").read_text())["flags"]) == 1
    opening = (out / "report.html").read_text(encoding="utf-8").split("<figure>")[0]
    assert "“corner” beats a free choice" in opening


def test_the_shot_is_chosen_for_the_opponent_named(tmp_path):
    """This opponent misses a stone well to the right, which a search would expect to lose."""
    (tmp_path / "blind.py").write_text(
        "import curling_env as ce\n"
        "class Blind:\n"
        "    def choose(self, state, rng):\n"
        "        seen = [s for s in state.stones if s.x < 50]\n"
        "        return ce.Shot(seen[0].x / (seen[0].y + 420), 0.9) if seen else ce.Shot(0.6, 1)\n"
    )
    names = "hard", str(tmp_path / "blind.py")
    result = result_of(trial(position(6, "coral"), {"draw": Arm(kind="draw")}, names), tmp_path)
    assert result.mean("draw", 1).value == result.mean(trials.FREE, 1).value == 1


def test_the_draws_that_score_a_shot_never_helped_to_choose_it(tmp_path, monkeypatch):
    keys, throw = [], AdvisedFixture.throw

    def watched(fixture, games, shots):
        keys.append(set(games.keys.tolist()))
        return throw(fixture, games, shots)

    monkeypatch.setattr(AdvisedFixture, "throw", watched)
    result_of(trial(position(6, "coral"), ARMS), tmp_path)
    *choosing, scoring = keys
    assert len(scoring) == 150
    assert choosing
    assert not scoring & set().union(*choosing)


def test_an_ends_points_are_valued_by_the_game_that_they_leave(tmp_path):
    last = trial(position(6, "coral", end=2, score={"coral": 1}), {}, match=True)
    first = trial(position(6, "coral"), {}, match=True)
    away = replace(first.fixture, opponent=Player.of("random"))
    asked = [(last.fixture, last.positions.batch, 40), (away, first.positions.batch, 40)]
    at_last, at_first = end_values(TaskRunner(tmp_path, Workers()), asked)
    assert at_last[0].tolist() == [0, 0, 0, 0.5, 1, 1, 1, 1, 1]
    assert (at_first[0, 4:] > 0.9).all()  # Hard beats a random thrower from level or ahead.
    assert at_first[0, 0] < np.min(at_first[0, 4:])
