import importlib.util
import json
from pathlib import Path

import numpy as np
import pytest
import yaml

from curling_env.experiments.blocks import DataTable
from curling_env.experiments.plan import make_plan
from curling_env.experiments.runner import TaskRunner
from curling_env.game.shot_kinds import KINDS, foresee
from curling_env.game.state import GameState
from curling_env.parallel.workers import Workers
from curling_env.studies.guards import (
    last_stones,
    learned_guards,
    moving,
    removal,
    sensitivity,
    weight,
)
from curling_env.studies.guards.design import PLAYS, StudyDesign
from curling_env.studies.guards.recipe import GuardStudy, Size
from curling_env.studies.registry import CATALOGUE, GUARD_STUDY

TINY = {
    "hands": "easy",
    "players": {"budget": 100, "shot_budget": 500, "others": []},
    "choosing": {"candidates": 2, "play_outs": 4, "times": 0, "later_ends": 4},
    "computer_factor": 1,
    **{
        name: {"positions": 12, "play_outs": 2} if field.annotation is Size else 12
        for name, field in GuardStudy.model_fields.items()
        if field.annotation is Size or name.endswith(("_ends", "_games"))
    },
    "removal_throws": 200,
    "sensitivity": {"hand": "easy", "between_searches": True},
    "training": {"games": 8, "checkpoints": 1, "ends": 4},
}


def test_the_whole_study_answers_every_claim_in_one_page(curling, tmp_path, monkeypatch):
    monkeypatch.setattr(sensitivity, "_PHYSICS_CHANGES", {"Slower": {"deceleration": 191.8}})
    monkeypatch.setattr(moving, "DISTANCES", (160, 280))
    monkeypatch.setattr(moving, "OFFSETS", (0,))
    monkeypatch.setattr(sensitivity, "_COMPUTERS", {"Coarse": "angles=21"})
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump({"experiment": "all", **TINY}))
    outcome = curling("experiment", tmp_path / "tiny.yaml", "--out", out := tmp_path / "out")
    assert outcome.status == 0, outcome.err
    results = json.loads((out / "results.json").read_text())

    verdicts = {(v["claim"].split(".")[0], v["play"]): v["outcome"] for v in results["verdicts"]}
    assert list(verdicts) == [(n, play) for n in ("1", "2a", "2b", *"34567") for play in PLAYS]
    assert {verdicts["2a", play] for play in PLAYS} == {"does not hold"}
    assert {verdicts["1", play] for play in PLAYS} == {"holds"}
    assert {verdicts["5", play] for play in PLAYS} == {"not settled"}  # Twelve positions.
    assert outcome.out.count("What that gains") == len(results["answers"]) == 7

    opening, *sections = (out / "report.html").read_text(encoding="utf-8").split("<h2 id=")
    for heading in ("The guide says", "Is it right?", "What to do", "What that gains"):
        assert opening.count(f"<dt>{heading}</dt>") == 7
    for answer in opening.split('<section class="answer">')[1:]:
        assert answer.index("<img") < answer.index("<dl>")
    assert results["answers"][4]["do"] == "Into an empty house: this run cannot tell."
    for name in ("second-stone", "last-stones", "lone-stone", "weight", "hammer"):
        assert {row["Play"] for row in results["tables"][f"{name}-shots"]} == set(PLAYS)
    taking_one = [row for row in results["tables"]["hammer-shots"] if row["Arm"] == "one"]
    assert {(row["Angle"], row["Weight"], row["Throw"]) for row in taking_one} == {(0, 0.85, 8)}
    assert "<h2>Method</h2>" in sections[-1]
    controlled = ("moving", "second-stone", "last-stones", "lone-stone", "weight", "hammer")
    for name in (*controlled, "no-guards", "sensitivity"):
        assert results["tables"][f"{name}-control"]
    assert len(sections) == len(GUARD_STUDY)
    assert all('src="data:image/png' in section for section in sections)
    assert all((out / f"{name}.csv").is_file() for name in results["tables"])

    dice = results["tables"]["hammer"][-1]
    assert (dice["Play"], dice["Worth"]) == ("Dice Curling", pytest.approx(0.066, abs=5e-4))
    for row in results["tables"]["learned-throws"] + results["tables"]["learned-training"]:
        assert sum(row[kind.capitalize()] for kind in KINDS) == pytest.approx(1)
    chances = {
        row["Layout"]: row["Chance"]
        for row in results["tables"]["moving-routes"]
        if row["Play"] == PLAYS[1]
    }
    assert chances["Open stone"] == 1


def test_without_the_train_extra_the_report_says_what_is_left_out(tmp_path, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n == "torch" else find(n))
    section = learned_guards.run(GuardStudy.parse(TINY), TaskRunner(tmp_path, Workers()))
    assert "left out" in section.blocks[-1]
    assert "[train]" in section.blocks[-1]


def test_the_verdict_on_weight_has_every_place_of_the_stone(tmp_path):
    """No take-out at 70% reaches the back of the house, which must not cost the verdict a place."""
    recipe = GuardStudy.parse(TINY | {"weight_set": {"positions": 8, "play_outs": 1}})
    blocks = weight.run(recipe, TaskRunner(tmp_path, Workers())).blocks
    (costs,) = (
        block for block in blocks if isinstance(block, DataTable) and block.name == "weight-cost"
    )
    assert [row["Play-outs"] for row in costs.rows if "lone" in row["Case"]] == [8, 8]


def test_each_route_to_cover_is_the_one_that_the_search_takes(tmp_path):
    recipe = GuardStudy.parse(TINY | {"hands": "hard", "players": {"budget": 100}})
    answer = next(
        iter(
            last_stones.by_every_route(
                StudyDesign(recipe, TaskRunner(tmp_path, Workers()))
            ).values()
        )
    )
    outcomes = foresee(answer.batch, answer.shots[:, :2])
    assert set(answer.rows % 3) == {0, 1, 2}
    assert (outcomes["best"]["cover"] == [1, 0]).all()
    kinds = np.array(KINDS)[outcomes["kind"][:, 0]]
    taken = [set(kinds[answer.rows % 3 == route]) for route in range(3)]
    assert taken[:2] == [{"guard"}, {"raise"}]
    assert {"take-out"} <= taken[2] <= {"take-out", "draw"}  # A soft hit barely shifts the stone.


def test_the_published_results_come_from_the_shipped_recipe():
    root = Path(__file__).parents[2]
    run = json.loads((root / "docs/results/guard-study/run.json").read_text())
    recipe = make_plan(CATALOGUE, str(root / "configs/experiments/guard-study.yaml")).recipe
    assert GuardStudy.parse(run["recipe"]) == recipe


def test_the_first_releases_recipe_is_still_read():
    recipe = make_plan(
        CATALOGUE, str(Path(__file__).parents[1] / "samples" / "guard-study-1.yaml")
    ).recipe
    recipe.check()
    assert (recipe.seed, recipe.players.match, recipe.lone_stone.play_outs) == (2, "champion", 3)


@pytest.mark.parametrize(
    ("guard", "shot", "name"),
    [("mint", (0, 1), "run-back"), ("coral", (0, 1), "raise"), ("mint", (0.3, 1), "none")],
)
def test_a_route_is_named_by_what_reaches_the_stone(guard, shot, name):
    stones = [{"team": "mint", "x": 0, "y": 0}, {"team": guard, "x": 0, "y": -160}]
    assert removal.route(GameState.from_dict({"thrown": 4, "stones": stones}), shot) == name


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"players": {"match": "hard"}}, "needs a search player"),
        ({"players": {"match": "champion@budget=200"}}, "gives a budget"),
        ({"hands": ["hard", "Hard"]}, "given twice"),
        ({"training": {"runs": ["no-such-run"]}}, "no-such-run"),
        ({"second_stone_real": {"positions": 9, "play_outs": 1}}, "at least 2 play_outs"),
    ],
)
def test_a_mistake_in_the_recipe_is_named_first(curling, tmp_path, change, cause):
    (tmp_path / "r.yaml").write_text(yaml.safe_dump({"experiment": "all", **change}))
    assert cause in curling("experiment", tmp_path / "r.yaml", "--out", tmp_path / "out").error
    assert not (tmp_path / "out").exists()
