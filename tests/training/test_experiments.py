import csv

import pytest
import yaml

import curling_env as ce
from curling_env.experiments.plan import make_plan
from curling_env.studies.registry import CATALOGUE


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def recipe_file(folder, experiment, **fields):
    (folder / "recipe.yaml").write_text(yaml.safe_dump({"experiment": experiment, **fields}))
    return folder / "recipe.yaml"


def test_a_best_response_is_kept_and_scores_as_reported(curling, tmp_path):
    targets = [{"name": "hard", "sparring": "random", "steps": 1, "games": 30}]
    file = recipe_file(
        tmp_path, "exploits", targets=targets, points=1, selection_games=10, ppo={"n_steps": 2}
    )
    assert curling("experiment", file, "--out", tmp_path / "out").status == 0
    table = rows(tmp_path / "out" / "exploits.csv")
    assert [row["Opening"] for row in table] == ["empty", "random"]
    for row in table:
        for when, agent in (("Before", "ppo"), ("After", tmp_path / "out" / row["Response"])):
            assert float(row[when]) == ce.evaluate(agent, "hard", row["Opening"], games=30)[0].score
        assert float(row["Gain"]) == pytest.approx(float(row["After"]) - float(row["Before"]))


def test_a_search_responds_to_its_target_at_the_real_budget(curling, tmp_path):
    target = {"name": "champion", "search": "master@budget=100", "steps": 1, "games": 2}
    recipe = make_plan(CATALOGUE, str(recipe_file(tmp_path, "exploits", targets=[target]))).recipe
    assert recipe.config(recipe.targets[0]).self_play.opponents == {"champion@budget=1500": 1}
    file = recipe_file(tmp_path, "exploits", targets=[target | {"name": "random"}])
    assert curling("experiment", file, "--out", tmp_path / "out").status == 0
    for row in rows(tmp_path / "out" / "exploits.csv"):
        assert (row["Learner"], float(row["After"])) == ("search", 1)
    file = recipe_file(tmp_path, "exploits", targets=[target | {"search": "ppo"}])
    assert "needs a search player" in curling("experiment", file, "--out", tmp_path / "no").error
