from pathlib import Path

import pytest

from curling_env.experiments.plan import make_plan
from curling_env.experiments.registry import EXPERIMENTS, GUARD_STUDY
from curling_env.support.yaml_files import read_yaml

CONFIGS = Path(__file__).parents[2] / "configs" / "experiments"
NAMES = [
    *(["all"] if GUARD_STUDY else []),
    *(name for name in EXPERIMENTS if name not in GUARD_STUDY),
]


@pytest.mark.parametrize("name", NAMES)
def test_each_config_spells_out_the_default_recipe(name):
    path = CONFIGS / f"{'guard-study' if name == 'all' else name}.yaml"
    stored, default = make_plan(str(path)), make_plan(name)
    assert (stored.parts, stored.recipe) == (default.parts, default.recipe)
    assert set(read_yaml(path)) == {"format", "experiment", *type(default.recipe).model_fields}
    assert default.recipe.quick() != default.recipe
