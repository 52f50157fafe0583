from pathlib import Path

import pytest

from curling_env.experiments.plan import make_plan
from curling_env.support.yaml_files import read_yaml

CONFIGS = Path(__file__).parents[2] / "configs" / "experiments"


@pytest.mark.parametrize("path", sorted(set(CONFIGS.iterdir()) - {CONFIGS / "my-question.yaml"}))
def test_each_config_spells_out_the_default_recipe(path):
    stored, default = make_plan(str(path)), make_plan(read_yaml(path)["experiment"])
    assert (stored.parts, stored.recipe) == (default.parts, default.recipe)
    assert set(read_yaml(path)) == {"format", "experiment", *type(default.recipe).model_fields}
    assert default.recipe.quick() != default.recipe
