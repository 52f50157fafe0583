import csv

import pytest
import yaml

import curling_env as ce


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
