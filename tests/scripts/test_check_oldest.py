import tomllib

import pytest

from bootstrap import ROOT, Failure
from check_oldest import oldest_versions


def test_the_floors_are_those_of_everything_but_the_developers_tools():
    extras = {"plot": ["mine[web]", "Pillow>=10.1", "ray[data]>=2.40,<3"], "dev": ["ruff"]}
    project = {"name": "mine", "dependencies": ["numpy>=2,<3"], "optional-dependencies": extras}
    assert oldest_versions(project) == {"numpy": "2", "pillow": "10.1", "ray": "2.40"}
    with pytest.raises(Failure, match="scipy has no oldest version"):
        oldest_versions({**project, "dependencies": ["scipy"]})


def test_every_dependency_of_ours_has_a_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert {"numba", "torch", "ray"} < oldest_versions(project).keys()
