"""An agent is its file and all that it imports from beside it."""

import copy
import pickle
import shutil
import sys

import cloudpickle
import pytest

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.evaluation.tournament.round_robin import run_tournament
from curling_env.parallel.workers import Workers
from tests.agents.policies.tools import margins, throw

AGENT = """import curling_env as ce
{top}
class Bot:
    def choose(self, state, rng):
        {inside}
        return ce.Shot(0.0, weight)
"""
COUNTS = """from importlib import import_module
import curling_env as ce
class Counts:
    start = 0.6
    def new_game(self):
        return Game(self.start)
    def choose(self, state, rng):
        raise RuntimeError("Only a game's player is asked.")
class Game:
    def __init__(self, weight):
        self.weight = weight
    def inform(self, before, shot, after):
        self.weight += import_module('helper').STEP
    def choose(self, state, rng):
        return ce.Shot(0.0, self.weight)
"""
HERE = "import pathlib, sys; HERE = pathlib.Path(__file__).parent\n"
LAYOUTS = {
    "at the top": ("import helper", "weight = helper.WEIGHT", {"helper.py": "WEIGHT = {w}"}),
    "in a method": ("", "from helper import WEIGHT as weight", {"helper.py": "WEIGHT = {w}"}),
    "through another": (
        "import helper",
        "weight = helper.weight()",
        {
            "helper.py": "def weight():\n    import deep\n    return deep.W",
            "deep.py": "import agent, helper\nW = {w}",
        },
    ),
    "a package": (
        "",
        "import helper.shots.draw; weight = helper.shots.draw.WEIGHT",
        {
            "helper/__init__.py": "",
            "helper/shots/draw.py": "from ..table import *",
            "helper/table.py": "WEIGHT = {w}",
        },
    ),
    "a computed name": (
        "import importlib",
        "weight = importlib.import_module('hel' + str('per')).WEIGHT",
        {"helper.py": "WEIGHT = {w}"},
    ),
    "a folder put on the path": (
        HERE + "sys.path.insert(0, str(HERE / 'lib'))",
        "import helper; weight = helper.WEIGHT",
        {"lib/helper.py": "WEIGHT = {w}"},
    ),
    "a pickle": (
        "import pickle, helper",
        r"weight = pickle.loads(b'chelper\nweight\n(tR.')",
        {"helper.py": "def weight(): return {w}"},
    ),
}


def write(folder, layout, weight):
    top, inside, files = LAYOUTS[layout]
    for name, text in {"agent.py": AGENT.format(top=top, inside=inside), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace("{w}", str(weight)))
    return folder / "agent.py"


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_agent_plays_with_its_own_neighbours(layout, tmp_path, monkeypatch):
    files = [write(tmp_path / str(weight), layout, weight) for weight in (0.6, 0.9)]
    sys.path.insert(0, str(files[0].parent))
    monkeypatch.setitem(sys.modules, "helper", scripts_own := type(sys)("helper"))
    agents = [ce.make_agent(file) for file in files]
    assert [throw(agent)[1] for agent in agents * 2] == [0.6, 0.9] * 2
    assert sys.modules["helper"] is scripts_own
    assert "deep" not in sys.modules


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_changed_neighbour_changes_the_play_and_the_identity(layout, tmp_path):
    first, moved = (Player.of(write(tmp_path / name, layout, 0.6)) for name in "ab")
    changed = Player.of(write(tmp_path / "a", layout, 0.7))
    assert [throw(player.make())[1] for player in (first, changed)] == [0.6, 0.7]
    assert first.fingerprint == moved.fingerprint != changed.fingerprint
    assert first.to_dict()["sha256"] != changed.to_dict()["sha256"]


def test_neighbours_travel_to_workers_that_cannot_see_them(tmp_path):
    expected = margins(write(tmp_path / "plain", "at the top", 0.62))
    files = [write(tmp_path / "gone" / layout, layout, 0.62) for layout in LAYOUTS]
    agents = [made for file in files for made in (Player.of(file), ce.make_agent(file))]
    ce.save_agent(files[2], tmp_path / "source.agent")
    ce.save_agent(agents[5], tmp_path / "object.agent")
    shutil.rmtree(tmp_path / "gone")
    sys.path[:] = [entry for entry in sys.path if "gone" not in entry]
    with Workers(2) as workers:
        for agent in (*agents, *tmp_path.glob("*.agent")):
            assert margins(agent, workers=workers) == expected


def test_a_saved_object_keeps_what_was_changed_in_its_neighbour(tmp_path):
    file = write(tmp_path, "in a method", 0.6)
    file.write_text(file.read_text() + "    def press(self): import helper; helper.WEIGHT += 0.25")
    agent = ce.make_agent(file)
    agent.press()
    ce.save_agent(agent, tmp_path / "pressed.agent")
    agent.press()
    assert throw(ce.make_agent(tmp_path / "pressed.agent")) == (0, 0.85)


def test_an_agent_from_a_file_pickles_in_the_ordinary_ways(tmp_path):
    agent = ce.make_agent(write(tmp_path, "in a method", 0.7))
    for dumps in (pickle.dumps, cloudpickle.dumps):
        assert throw(pickle.loads(dumps(agent))) == (0, 0.7)


def test_tournament_entries_keep_their_neighbours_and_a_helper_is_no_entry(tmp_path):
    write(tmp_path / "draws", "in a method", 0.66)
    write(tmp_path, "in a method", 1.0).rename(tmp_path / "through.py")
    ce.save_agent(tmp_path / "draws" / "agent.py", tmp_path / "saved.agent")
    report = run_tournament([tmp_path], games=2, opening="empty").to_dict()
    entries = {entry["name"]: entry for entry in report["entries"]}
    assert entries.keys() == {"normal", "draws", "through", "saved"}
    assert not report["forfeits"]
    assert entries["draws"]["sha256"] != entries["through"]["sha256"]  # Only the helpers differ.
    assert list(entries["draws"]["beside"]) == ["helper.py"]


def test_an_entry_finds_its_files_by_their_plain_names(tmp_path, monkeypatch):
    """Each reads its own file, as it loads or as it plays. A wrong weight is a bad shot."""
    reads = "weight = float(open('weight.txt').read())"
    for file, top, inside in (("dan/agent.py", reads, ""), ("eve.py", "", reads)):
        (file := tmp_path / "entries" / file).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(AGENT.format(top=top, inside=inside))
        file.with_name("weight.txt").write_text("0.66")
    (tmp_path / "weight.txt").write_text("nan")
    monkeypatch.chdir(tmp_path)
    with pytest.warns(UserWarning, match="weight.txt is unrated: it is not an agent"):
        standings = run_tournament(["entries"], games=2, opening="empty")
    assert len(standings.entries) == 3
    assert not standings.forfeits


def test_an_agent_that_imports_as_it_plays_keeps_its_memory_and_passes_for_itself(tmp_path):
    (tmp_path / "helper.py").write_text("STEP = 0.01")
    (tmp_path / "agent.py").write_text(COUNTS)
    ce.save_agent(agent := ce.make_agent(f"{tmp_path}/agent.py:Counts"), tmp_path / "it.agent")
    assert agent.__class__.__name__ == Player.of(agent).name == "Counts"
    (tmp_path / "plain.py").write_text(COUNTS.replace("import_module('helper').STEP", "0.01"))
    expected = margins(f"{tmp_path}/plain.py:Counts")
    for same in (agent, copy.deepcopy(agent), ce.make_agent(tmp_path / "it.agent")):
        assert margins(same) == expected
        player = same.new_game()
        player.inform(None, None, None)
        assert throw(player) == (0, pytest.approx(0.61))
    copy.copy(agent).start = 0.1
    agent.start = 0.7
    assert throw(pickle.loads(pickle.dumps(Player.of(agent))).make().new_game()) == (0, 0.7)


def test_python_and_installed_packages_win_over_a_neighbour(tmp_path):
    top = "import random, numpy"
    (tmp_path / "agent.py").write_text(AGENT.format(top=top, inside="weight = numpy.sqrt(0.49)"))
    for name in ("random.py", "numpy.py"):
        (tmp_path / name).write_text("raise RuntimeError")
    with pytest.warns(UserWarning, match=r"numpy.py is not used"):
        assert throw(ce.make_agent(tmp_path / "agent.py")) == (0, 0.7)


def test_a_broken_neighbour_is_named_and_can_be_mended(tmp_path):
    with pytest.raises(ce.InputError, match=r"failed to load \(SyntaxError.*helper.py, line 1"):
        ce.make_agent(write(tmp_path, "at the top", "0.6 +"))
    assert throw(ce.make_agent(write(tmp_path, "at the top", 0.6))) == (0, 0.6)


def test_a_module_named_only_in_a_data_file_is_found_beside_the_agent(tmp_path):
    for weight in (0.6, 0.9):
        (folder := tmp_path / str(weight)).mkdir()
        (folder / "stored.py").write_text(f"def weight(): return {weight}")
        top = "import pickle\nweight = pickle.loads(b'cstored\\nweight\\n(tR.')"
        (folder / "agent.py").write_text(AGENT.format(top=top, inside=""))
        assert throw(ce.make_agent(folder / "agent.py")) == (0, weight)


def test_too_many_neighbours_are_refused(tmp_path):
    file = write(tmp_path, "a computed name", 0.6)
    for number in range(1000):
        (tmp_path / f"other_{number}.py").touch()
    with pytest.raises(ce.InputError, match="limit of 1,000 files"):
        ce.make_agent(file)
