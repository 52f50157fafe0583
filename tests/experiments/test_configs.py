from pathlib import Path

import pytest

from curling_env.experiments.plan import make_plan
from curling_env.studies.registry import CATALOGUE
from curling_env.support.yaml_files import read_yaml

CONFIGS = Path(__file__).parents[2] / "configs" / "experiments"
EXAMPLES = ("ice-calibration", "my-question", "ninth-end", "planners", "learners-small", "rote")


@pytest.mark.parametrize("path", [p for p in sorted(CONFIGS.iterdir()) if p.stem not in EXAMPLES])
def test_each_config_spells_out_the_default_recipe(path):
    stored, default = (
        make_plan(CATALOGUE, str(path)),
        make_plan(CATALOGUE, read_yaml(path)["experiment"]),
    )
    assert (stored.parts, stored.recipe) == (default.parts, default.recipe)
    assert set(read_yaml(path)) == {"format", "experiment", *type(default.recipe).model_fields}
    assert make_plan(CATALOGUE, read_yaml(path)["experiment"], quick=True).recipe != default.recipe


def test_quick_shrinks_only_what_is_not_given(tmp_path):
    file = tmp_path / "recipe.yaml"
    file.write_text("experiment: all\ntraining: {games: 0}\nreal_ends: 4800\n")
    with pytest.warns(UserWarning, match="keeps what .* real_ends, bonus_games, training.games"):
        recipe = make_plan(CATALOGUE, str(file), ["bonus_games=7"], quick=True).recipe
    assert (recipe.training.games, recipe.real_ends, recipe.bonus_games) == (0, 4800, 7)
    assert (recipe.training.checkpoints, recipe.real_games) == (2, 60)


@pytest.mark.filterwarnings("ignore:--quick keeps")
def test_quick_adds_nothing_to_a_list_of_games_and_takes_none_from_a_question():
    assert make_plan(CATALOGUE, "budget", ["games={200: 400}"], quick=True).recipe.games == {
        200: 400
    }
    assert make_plan(CATALOGUE, str(CONFIGS / "my-question.yaml"), quick=True).recipe.games == 300
