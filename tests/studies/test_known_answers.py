"""Claims 3 to 7 in games whose results follow from the rules, so that a sign cannot flip."""

from dataclasses import replace

import pytest

from curling_env.agents.names.players import Player
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Team
from curling_env.game.state import Stone
from curling_env.parallel.workers import Workers
from curling_env.studies.guards import hammer, last_stones, lone_stone, second_stone, weight
from curling_env.studies.guards.design import StudyDesign
from curling_env.studies.guards.recipe import GuardStudy
from tests.studies.test_study import TINY

BUTTON, AWAY, HIT = (
    Arm(shot={"angle": a, "weight": w}) for a, w in ((0, 0.66), (0.6, 1), (0, 0.9))
)
SCRIPT = """
import numpy as np

class Script:
    "Draws to the button with one throw of each end, and throws every other stone away."

    def __init__(self, throw):
        self.throw = throw

    def choose(self, state, rng): ...

    def choose_batch(self, games):
        return np.where(games.thrown[:, None] + 1 == self.throw, [0, 0.66], [0.6, 1])
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Runs a claim with a steady hand, and players who only ever draw with one throw of an end."""
    (tmp_path / "script.py").write_text(SCRIPT)
    usual = StudyDesign.fixture

    def run(module, throw, **sizes):
        script = Player.of(f"{tmp_path / 'script.py'}@throw={throw}")
        monkeypatch.setattr(
            StudyDesign,
            "fixture",
            lambda *given, **how: replace(usual(*given, **how), player=script, opponent=script),
        )
        recipe = GuardStudy.parse(TINY | {"hands": "hard", "real_ends": 120} | sizes)
        return module.run(recipe, TaskRunner(tmp_path, Workers()))

    return run


def size(positions):
    return {"positions": positions, "play_outs": 2}


def grid(section):
    """The cases, which must be the same for both kinds of play."""
    first, second = (
        {case.name: (case.finding, round(case.size.value, 9)) for case in verdict.cases}
        for verdict in section.verdicts
    )
    assert first == second
    return first


def test_3_a_second_stone_that_nobody_hits_is_worth_a_point_more_than_a_guard(study, monkeypatch):
    """Coral is two behind and will take one in end 2, so one point now draws and two win."""
    usual = StudyDesign.position
    monkeypatch.setattr(StudyDesign, "position", lambda *given: usual(*given, lead=-2))
    monkeypatch.setattr(second_stone, "_THROWS", (6, 7))
    monkeypatch.setattr(second_stone, "SPOTS", {"side": (70.0, 0.0)})
    section = study(second_stone, 1, second_stone_set=size(100), second_stone_real=size(40))
    assert grid(section) == {
        "Often gains points, in real play": (False, 0),
        "Points, without the hammer": (False, -1),
        "Points, with the hammer": (False, -1),
        "Games, without the hammer": (False, -0.5),
        "Games, with the hammer": (False, -0.5),
    }
    assert section.answer.do == "To win games: add a second stone."
    assert section.answer.gain.splitlines() == [
        "A guard loses 1.00 points without the hammer, and loses 1.00 points with the hammer.",
        "A guard in end 1 loses 50% of games without the hammer, and loses 50% of games with the "
        "hammer.",
    ]


def test_3_does_not_hold_outright_if_the_guard_gains_points_and_no_games(study, monkeypatch):
    """The arms are exchanged, and the game is won whichever is thrown."""
    guard, second = second_stone.ARMS.values()
    monkeypatch.setattr(second_stone, "ARMS", {"guard": second, "second": guard})
    monkeypatch.setattr(second_stone, "_THROWS", (6, 7))
    monkeypatch.setattr(second_stone, "SPOTS", {"side": (70.0, 0.0)})
    section = study(second_stone, 1, second_stone_set=size(1200), second_stone_real=size(40))
    assert list(grid(section).values()) == [(True, 1)] * 3 + [(False, 0)] * 2
    assert {verdict.outcome for verdict in section.verdicts} == {"holds only when"}
    assert section.answer.right == "For points: yes.\nFor games: no."


@pytest.mark.parametrize(
    ("behind", "front", "gain", "advice"),
    [(BUTTON, AWAY, 0.5, "Finish behind a guard."), (AWAY, BUTTON, -0.5, "Stay at the front.")],
)
def test_4_the_finish_that_wins_beats_the_one_that_draws(
    study, monkeypatch, behind, front, gain, advice
):
    """One ahead, with Mint lying one at the side: a draw to the button wins, and a miss draws."""
    house = [Stone(Team.MINT, 70.0, 0.0)]
    routes = [route._replace(houses=(house, house)) for route in last_stones.ROUTES]
    monkeypatch.setattr(last_stones, "ROUTES", routes)
    monkeypatch.setattr(last_stones, "ARMS", {"behind": behind, "front": front})
    section = study(last_stones, 0, last_stones=size(240))
    assert set(grid(section).values()) == {(gain > 0, gain)}
    assert section.answer.do == advice
    verb = "gains" if gain > 0 else "loses"
    assert section.answer.gain == f"Finishing behind a guard {verb} 50% of games."


@pytest.mark.parametrize(
    ("middle", "none", "side", "cost", "advice"),
    [
        (AWAY, AWAY, BUTTON, 1, "draw to the side"),
        (AWAY, BUTTON, AWAY, 1, "leave no stone in the house"),
        (BUTTON, AWAY, AWAY, -1, "the middle will do"),
    ],
)
def test_5_the_advice_names_the_shot_that_scores(
    study, monkeypatch, middle, none, side, cost, advice
):
    monkeypatch.setattr(lone_stone, "ARMS", {"middle": middle, "none": none, "side": side})
    monkeypatch.setattr(lone_stone, "_THROWS", (6, 7))
    section = study(lone_stone, 0, lone_stone=size(60))
    assert set(grid(section).values()) == {(cost > 0, cost)}
    assert section.answer.do.count(advice) == 2  # With the hammer, and without.


@pytest.mark.parametrize(
    ("light", "heavy", "cost", "advice"),
    [(HIT, AWAY, 2, "Hit at 80% weight."), (AWAY, HIT, -2, "Hit at 95% weight.")],
)
def test_6_the_weight_that_hits_and_stays_beats_a_miss_by_two(
    study, monkeypatch, light, heavy, cost, advice
):
    assert [arm.weight for arm in weight.PAIR.values()] == [(0.78, 0.82), (0.93, 0.97)]
    for name in ("ARMS", "PAIR"):
        monkeypatch.setattr(weight, name, {"80": light, "95": heavy})
    monkeypatch.setattr(weight, "SPOTS", {"button": (0.0, 0.0)})
    section = study(weight, 1, weight_set=size(28), weight_real=size(40))
    assert set(grid(section).values()) == {(cost > 0, cost)}
    assert section.answer.do == advice
    verb = "loses" if cost > 0 else "gains"
    assert section.answer.gain.startswith(f"95% in place of 80% {verb} 2.00 points at a lone stone")


@pytest.mark.parametrize(
    ("throw", "worth", "blank_gains", "advice"),
    [(8, 1, 0.5, "keep the hammer"), (1, -1, -1, "take one")],
)
def test_7_the_hammer_is_worth_the_one_stone_that_counts(study, throw, worth, blank_gains, advice):
    """If only last stones count, a blank wins and one point draws. If only first ones do, a blank
    loses and one point wins."""
    section = study(hammer, throw, blank=size(60))
    assert grid(section) == {"Points an end": (worth > 0, worth)}
    (blanks,) = (b for b in section.blocks if getattr(b, "name", "") == "hammer-blank")
    assert [row["Gain"].value for row in blanks.rows] == pytest.approx([blank_gains] * 2, abs=0.25)
    assert advice in section.answer.do
