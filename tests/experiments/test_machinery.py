import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest

from curling_env.agents.names.players import Player
from curling_env.evaluation.match import Fixture, play_match
from curling_env.experiments.blocks import DataTable, Plot, Section, Verdict
from curling_env.experiments.catalogue import Experiment
from curling_env.experiments.recipe import Recipe
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Rules
from curling_env.parallel.workers import Workers
from curling_env.reporting.intervals import Estimate
from curling_env.studies import players, registry

HOSTILE = "=1+1 <script>$x$"
calls = []
stop_at = []


def square(number):
    if number in stop_at:
        raise KeyboardInterrupt
    calls.append(number)
    return {"square": np.array([number * number]), "pair": (number, math.nan)}


class Toy(Recipe):
    TITLE = "Toy"
    QUICK = {"count": 2}  # noqa: RUF012
    count: int = 4
    agent: str = "random"

    def agents(self):
        return [self.agent]


class ToyEntry:
    summary = "A toy."
    recipe = Toy

    def __init__(self, name):
        self.name = name

    def run(self, recipe, runner):
        results = runner.map("Squaring", square, range(recipe.seed, recipe.seed + recipe.count))
        total = float(sum(result["square"][0] for result in results))
        rows = [{"who": HOSTILE, "total": Estimate(total, total - 1, math.inf)}]
        plot = Plot(self.name, HOSTILE, lambda figure: figure.text(0, 0, HOSTILE), (1, 1))
        verdict = Verdict(HOSTILE, "Play", "holds")
        return Section(HOSTILE, [HOSTILE, DataTable(self.name, HOSTILE, rows), plot], [verdict])


@pytest.fixture(autouse=True)
def toys(monkeypatch):
    calls.clear()
    stop_at.clear()
    for name in ("toy", "twin"):
        monkeypatch.setitem(registry.EXPERIMENTS, name, ToyEntry(name))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_report_holds_the_numbers_and_keeps_text_as_text(curling, tmp_path):
    printed = curling("experiment", "toy", "--out", tmp_path, "--json").json
    assert printed == json.loads((tmp_path / "results.json").read_text())
    row = {"who": HOSTILE, "total": 14.0, "total low": 13.0, "total high": None}
    assert printed["tables"]["toy"] == [row]
    with (tmp_path / "toy.csv").open() as stream:
        assert list(csv.reader(stream))[1] == [f"'{HOSTILE}", "14.0", "13.0", ""]
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    assert page.count("src=") == page.count('src="data:image/png;base64,') == 1


def test_a_stopped_run_resumes_and_redoes_only_what_is_missing_or_damaged(curling, tmp_path):
    stop_at.append(2)
    stopped = curling("experiment", "toy", "--out", tmp_path)
    assert (stopped.status, "The same command goes on" in stopped.err) == (130, True)
    stop_at.clear()
    first = curling("experiment", "toy", "--out", tmp_path, "--json").json
    assert calls == [0, 1, 2, 3]
    next((tmp_path / "tasks").iterdir()).write_bytes(b"PK")
    assert curling("experiment", "toy", "--out", tmp_path, "--json").json == first
    assert len(calls) == 5


def test_experiments_of_one_recipe_share_a_report(curling, tmp_path):
    curling("experiment", "twin", "--out", tmp_path)
    printed = curling("experiment", "toy", "--out", tmp_path, "--json").json
    assert list(printed["tables"]) == ["toy", "twin"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [(["--seed", 1], "seed is 0 there and 1 here"), (["--quick"], "count is 4 there and 2 here")],
)
def test_a_folder_of_another_recipe_is_refused_untouched(curling, tmp_path, change, cause):
    curling("experiment", "toy", "--out", tmp_path)
    before = snapshot(tmp_path)
    assert cause in curling("experiment", "toy", "--out", tmp_path, *change).error
    assert snapshot(tmp_path) == before


def test_a_folder_of_another_agent_or_of_other_files_is_refused(curling, tmp_path):
    agent, recipe, out = tmp_path / "mine.py", tmp_path / "toy.yaml", tmp_path / "out"
    agent.write_text("class Mine:\n    def choose(self, state, rng): ...\n")
    recipe.write_text(f"experiment: toy\nagent: {agent}\n")
    assert curling("experiment", recipe, "--out", out).status == 0
    agent.write_text(agent.read_text() + "    changed = True\n")
    assert "another version of the agent" in curling("experiment", recipe, "--out", out).error
    assert "not an experiment's" in curling("experiment", "toy", "--out", tmp_path).error
    assert "is a file, not a folder" in curling("experiment", "toy", "--out", agent).error


def test_a_folder_of_format_1_still_opens(curling, tmp_path):
    sample = Path(__file__).parents[1] / "samples" / "experiment-1.json"
    (tmp_path / "experiment.json").write_bytes(sample.read_bytes())
    printed = curling("experiment", "toy", "--out", tmp_path, "--json").json
    assert list(printed["tables"]) == ["toy", "twin"]


def test_results_from_before_a_key_existed_are_not_overwritten(curling, tmp_path):
    stored = {"study": "Toy", "recipe": {"seed": 0, "agent": "random"}, "agents": {}}
    (tmp_path / "experiment.json").write_text(json.dumps(stored))
    error = curling("experiment", "toy", "--out", tmp_path).error
    assert "an earlier version made them, without the key 'count'" in error


def test_names_are_listed_and_mistakes_named(curling):
    listed = curling("experiment", "list", "--json").json["experiments"]
    assert [entry["name"] for entry in listed] == ["all", *registry.EXPERIMENTS]
    assert "did you mean 'twin'?" in curling("experiment", "twim").error
    assert "takes no --seeds" in curling("experiment", "toy", "--seeds", 3).error
    assert "--seed: seed should be" in curling("experiment", "toy", "--seed", -1).error


def test_a_kept_match_is_the_match_itself(tmp_path):
    sides = Player.of("random"), Player.of("easy")
    fixtures = {"one": Fixture(*sides, Rules(), "empty", 220, 3)}
    kept = TaskRunner(tmp_path, Workers()).matches("", fixtures)["one"]
    played = play_match("random", "easy", games=220, seed=3)
    assert kept.margins.tolist() == played.margins.tolist()
    assert kept.measures == played.measures


def test_kept_work_is_redone_when_our_code_changes(curling, tmp_path, monkeypatch):
    curling("experiment", "toy", "--out", tmp_path)
    monkeypatch.setattr("curling_env.experiments.cache.code_fingerprint", lambda: "edited")
    assert curling("experiment", "toy", "--out", tmp_path).status == 0
    assert calls == [0, 1, 2, 3] * 2


def test_a_kept_match_is_replayed_when_a_module_beside_its_agent_changes(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import curling_env as ce\n"
        "class Mine:\n"
        "    def choose(self, state, rng):\n"
        "        import helper\n"
        "        return ce.Shot(0, helper.WEIGHT)\n"
    )
    runner, scores = TaskRunner(tmp_path, Workers()), []
    for weight in ("0.66", "1.0"):
        (tmp_path / "helper.py").write_text(f"WEIGHT = {weight}\n")
        sides = Player.of(str(tmp_path / "mine.py")), Player.of("random")
        scores.append(runner.matches("", {0: Fixture(*sides, Rules(), "empty", 20, 0)})[0].score)
    assert scores[0].low > 0.5 > scores[1].high


def test_the_manuals_experiment_needs_only_its_module_and_a_row(curling, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")
    (tmp_path / "hands.py").write_text(manual.split("```python\n")[-1].split("```")[0])
    monkeypatch.setattr(players, "__path__", [*players.__path__, str(tmp_path)])
    monkeypatch.setitem(registry.EXPERIMENTS, "hands", Experiment("studies.players.hands", ""))
    printed = curling("experiment", "hands", "--quick", "--out", tmp_path / "out", "--json").json
    exact, easy = printed["tables"]["hands"]
    assert (printed["recipe"]["games"], exact["Score"] > easy["Score"]) == (20, True)
