import ast
import sys
import tomllib
import venv

import pytest

import bootstrap
from bootstrap import ROOT, Failure, pins, prepare

CONSTRAINTS = "numpy==2.4.6\nsympy==1.14.0\ntorch==2.13.0\n"


class Project:
    """A folder with a real, empty .venv, and a pip that only notes what it was asked."""

    def __init__(self, root):
        self.root, self.installs, self.status = root, [], 0
        (root / "constraints.txt").write_text(CONSTRAINTS)
        (root / "pyproject.toml").write_text("[project]\n")

    def add(self, name, version):
        (site,) = self.root.glob(".venv/**/site-packages")
        folder = site / f"{name.replace('-', '_')}-{version}.dist-info"
        folder.mkdir(exist_ok=True)
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")

    def call(self, command, cwd):
        if command[2] == "venv":
            venv.create(command[3], symlinks=sys.platform != "win32")
            self.add("pip", "25")
            return 0
        self.installs.append((command[-1], command[-3].read_text().split()))
        self.add("curling-env", "0.1")
        return self.status


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)
    monkeypatch.setattr(bootstrap, "call", project.call)
    monkeypatch.setattr(bootstrap, "NEWEST_PINNED_PYTHON", (3, 99))
    return project


def test_it_installs_only_when_something_is_new(project):
    for extras in ({"train"}, {"train"}, {"dev"}, {"train", "web"}, {"dev"}):
        assert prepare(extras, project.root).exists()
    assert project.installs == [(".[train]", CONSTRAINTS.split()), (".[dev]", CONSTRAINTS.split())]
    for changed in ("constraints.txt", "pyproject.toml"):
        (project.root / changed).write_text("# changed\n")
        prepare({"dev"}, project.root)
    assert len(project.installs) == 4


def test_a_failed_install_gets_a_sentence_and_is_tried_again(project):
    project.status = 1
    with pytest.raises(Failure, match="pip could not install"):
        prepare({"train"}, project.root)
    project.status = 0
    prepare({"train"}, project.root)
    assert len(project.installs) == 2


def test_a_torch_that_is_there_is_kept(project):
    project.call([None, "-m", "venv", project.root / ".venv"], None)
    project.add("torch", "2.9.1+cpu")
    prepare({"train"}, project.root)
    assert project.installs == [(".[train]", ["numpy==2.4.6", "torch==2.9.1+cpu"])]
    assert pins(CONSTRAINTS, (3, 11), "2.13.0+cpu") == CONSTRAINTS.split()


def test_a_python_too_new_for_the_pins_goes_without_them():
    assert pins(CONSTRAINTS, (3, 99), None) == []
    assert pins(CONSTRAINTS, (3, 99), "2.13.0+cpu") == ["torch==2.13.0+cpu"]


def test_an_old_python_gets_a_sentence_before_anything_is_made(project, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Failure, match=r"3\.11 or later.* 3\.9"):
        patch.setattr(sys, "version_info", (3, 9, 6))
        prepare({"train"}, project.root)
    assert not (project.root / ".venv").exists()


def test_a_broken_environment_gets_a_sentence(project):
    (project.root / ".venv").mkdir()
    (project.root / ".venv" / "pyvenv.cfg").touch()
    with pytest.raises(Failure, match="delete it"):
        prepare({"train"}, project.root)


@pytest.mark.parametrize("name", ["bootstrap", "quickstart", "check"])
def test_the_first_scripts_need_only_an_old_standard_library(name):
    tree = ast.parse((ROOT / "scripts" / f"{name}.py").read_bytes(), feature_version=(3, 7))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = {getattr(node, "module", node.names[0].name).split(".")[0] for node in imports}
    assert modules <= {*sys.stdlib_module_names, "bootstrap"}


def test_dev_holds_every_extra_and_every_requirement_is_pinned():
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    assert Requirement(extras["dev"][0]).extras | {"plot", "dev"} == set(extras)
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pinned = [Requirement(line) for line in lines if not line.startswith("#")]
    versions = {canonicalize_name(pin.name): str(pin.specifier)[2:] for pin in pinned}
    for group in (project["dependencies"], *extras.values()):
        for wanted in map(Requirement, group):
            if wanted.name != "curling-env":
                assert versions[canonicalize_name(wanted.name)] in wanted.specifier
