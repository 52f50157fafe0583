import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import curling_env as ce
from curling_env.cli.options import parse_rules
from curling_env.evaluation.results import Evaluation
from curling_env.support.assignments import apply_assignments
from tests.evaluation.players import DrawsOnce, Wastes, write_agent

SAMPLES = Path(__file__).parents[1] / "samples"
ONE_CELL = ("--against", "random", "--opening", "empty", "--games", 4)


def test_the_default_is_six_cells_with_hards_hand(curling):
    report = curling("evaluate", "random", "--games", 20, "--json").json
    cells = report["results"]
    assert report["format"] == 1
    assert [(cell["opponent"], cell["opening"]) for cell in cells] == [
        (level, opening) for level in ("easy", "normal", "hard") for opening in ("empty", "random")
    ]
    for cell in cells:
        assert (cell["hand"], cell["opponent_hand"]) == ("hard", cell["opponent"])
        assert cell["wins"] + cell["draws"] + cell["losses"] == cell["games"] == 20
        assert cell["score"] == (cell["wins"] + cell["draws"] / 2) / 20 < 0.3
        assert cell["interval"][0] <= cell["score"] < cell["interval"][1]
        assert cell["margin"] < 0
    assert report["worst"]["score"] == min(cell["score"] for cell in cells)
    del report["times"]
    assert report == ce.evaluate("random", games=20).to_dict()


def test_the_table_names_the_conditions_and_gives_each_measure():
    results = ce.evaluate(DrawsOnce(needs_hammer=True), Wastes(), "empty", games=8, hand="normal")
    lines = [" ".join(line.split()) for line in str(results).splitlines()]
    assert lines[0] == "DrawsOnce: normal hand, 8 games a cell, seed 0"
    assert lines[3].startswith("Wastes empty 4 4 0 0.750 ") and lines[3].endswith(" +0.50")
    assert "Wastes empty +1.00 +0.00 0.0% 0.0% 75.0%" in lines
    assert lines[-1].startswith("Worst cell: 0.750 [")
    assert results["Wastes", "empty"] is results[0]


def test_results_record_every_setting_that_is_not_the_default(curling):
    report = curling(
        *("evaluate", "easy", "--set", "angles=11", "--set", "weights=23", "--seed", 7),
        *("--against", "Hard@guard_bonus=0, random", "--opponent-hand", "easy", "--games", 2),
        *("--rules", "ends=1,physics.restitution=0.9", "--opening", "Mixed", "--json"),
    ).json
    assert report["agent"] == {"name": "easy", "hand": "easy", "settings": {"angles": 11}}
    assert report["rules"] == {"stones_per_team": 4, "ends": 1, "physics": {"restitution": 0.9}}
    assert report["seed"] == 7
    assert [(c["opponent_hand"], c["opponent_settings"]) for c in report["results"]] == [
        ("hard", {"guard_bonus": 0}),
        ("easy", {}),
    ]


def test_a_function_of_observations_can_be_scored():
    agent = ce.agent_from_policy(lambda observation: np.array([0.0, 0.108]))
    assert ce.evaluate(agent, Wastes(), "empty", games=4).worst.value == 1


def test_two_opponents_of_one_class_are_told_apart():
    results = ce.evaluate(Wastes(), [DrawsOnce(), DrawsOnce(True)], "empty", games=2)
    assert [(c.opponent, c.score) for c in results] == [("DrawsOnce", 0), ("DrawsOnce (2)", 0.25)]


def test_a_path_may_look_like_a_list_or_like_settings(tmp_path):
    run = tmp_path / "a,b@lr=1"
    run.mkdir()
    shutil.copy(Path(ce.__file__).parent / "agents" / "shipped" / "points.npz", run / "best.npz")
    results = ce.evaluate(Wastes(), str(run), "empty", games=1)
    assert [(cell.opponent, cell.losses) for cell in results] == [(str(run), 1)]


def test_stored_results_still_open():
    stored = json.loads((SAMPLES / "evaluation-1.json").read_text())
    results = Evaluation.from_dict(stored)
    assert results["hard", "random"].wins == stored["results"][5]["wins"]
    assert results.worst[1:] == pytest.approx(stored["worst"]["interval"])


def test_records_are_saved_and_never_overwritten(curling, tmp_path):
    command = ("evaluate", "easy", *ONE_CELL, "--against", "hard", "--record", tmp_path / "games")
    assert curling(*command, "--record-games", 3).status == 0
    files = {file: file.read_bytes() for file in (tmp_path / "games").iterdir()}
    assert len(files) == 6
    for file in files:
        record = ce.GameRecord.load(file)
        opponent, opening, number, outcome = file.stem.split("-")
        assert (record.coral, record.mint, opening) == ("easy", opponent, "empty")
        assert record.about["game"] == int(number)
        assert outcome == {"coral": "win", None: "draw", "mint": "loss"}[record.states()[-1].winner]
    assert "already holds game records" in curling(*command, "--seed", 1).error
    assert files == {file: file.read_bytes() for file in (tmp_path / "games").iterdir()}


def test_a_plot_is_drawn_whatever_the_agent_is_called(curling, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_agent(tmp_path / "$_{$ [bold].py", "pass")
    outcome = curling("evaluate", "$_{$ [bold].py", *ONE_CELL, "--plot", "plots/cells.png")
    assert outcome.out.startswith("$_{$ [bold].py: hard hand")
    with Image.open(tmp_path / "plots/cells.png") as picture:
        red, green, _ = np.array(picture.convert("RGB"), int).T
    assert np.mean(green > red + 60) > 0.02  # The bar of its wins.


def test_what_an_agent_prints_stays_out_of_the_json(curling, tmp_path):
    file = write_agent(tmp_path / "talks.py", "print('thinking')", top="print('loading')")
    outcome = curling("evaluate", f"{file}:Entry", *ONE_CELL, "--json")
    assert outcome.json["results"][0]["games"] == 4
    assert "thinking" in outcome.err


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("1 / 0", "failed at line 6 (ZeroDivisionError"),
        ("sys.exit(0)", "failed at line 6 (SystemExit"),
        ("return ce.Shot(float('nan'), 0.5)", "finite"),
        ("return ce.Shot(0, 66)", "weight"),
        ("return None", "must choose a Shot"),
    ],
)
def test_a_faulty_agent_is_named_in_one_sentence(curling, tmp_path, body, words):
    error = curling("evaluate", write_agent(tmp_path / "bad.py", body), *ONE_CELL).error
    assert "bad.py" in error and words in error


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("hrad", "did you mean 'hard'"),
        ("easy --against nromal", "did you mean 'normal'"),
        ("easy --against hard,Hard", "twice"),
        ("easy --against ,", "at least one opponent"),
        ("easy --opening emtpy", "did you mean 'empty'"),
        ("easy --hand shaky", "Unknown hand"),
        ("easy --games 0", "from 1 to"),
        ("easy --games 99999999999", "from 1 to"),
        ("easy --seed -1", "seed"),
        ("easy --workers -2", "workers"),
        ("easy --set angle=3", "did you mean 'angles'"),
        ("easy --set angles", "KEY=VALUE"),
        ("easy --set hand=easy", "not one of an agent's settings"),
        ("easy@angles=3@angles=5", "twice"),
        ("easy --rules stones=6", "unknown key 'stones'"),
        ("easy --rules stones_per_team=1", "must be 'empty'"),
        ("easy --rules absent.yaml", "Cannot read"),
        ("easy --plot cells.txt", ".png"),
        ("easy --plot broken.npz/cells.png", "not a folder"),
        ("easy --record broken.npz", "not a folder"),
        ("easy --record games --record-games 0", "1 or more"),
        ("easy --ray nowhere", "HOST:PORT"),
        ("broken.npz", "broken.npz is damaged"),
        ("absent.npz", "Cannot read absent.npz"),
    ],
)
def test_a_mistake_gets_one_sentence(curling, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.npz").write_bytes(b"PK")
    assert words in curling("evaluate", *arguments.split()).error
    assert [path.name for path in tmp_path.iterdir()] == ["broken.npz"]


def test_a_folder_with_neither_a_model_nor_entries_gets_one_sentence(curling, tmp_path):
    assert "no best.npz" in curling("evaluate", tmp_path).error


def test_options_nest_and_override_a_file_of_rules(tmp_path):
    file = tmp_path / "rules.yaml"
    file.write_text("ends: 4\nphysics: {restitution: 0.5, deceleration: 200}\n")
    rules = parse_rules(["hog-rule=true", str(file), "physics.restitution=0.7"])
    physics = ce.Physics(restitution=0.7, deceleration=200)
    assert rules == ce.Rules(ends=4, hog_rule=True, physics=physics)
    assert apply_assignments(["a.b=1e3", "a.c=x=y"]) == {"a": {"b": 1000, "c": "x=y"}}


def test_the_script_runs_on_core_dependencies_alone():
    script = str(Path(__file__).parents[2] / "scripts" / "evaluate.py")
    code = (
        "import runpy, sys\n"
        "sys.modules.update(dict.fromkeys(['torch', 'matplotlib', 'ray', 'stable_baselines3']))\n"
        f"runpy.run_path({script!r}, run_name='__main__')"
    )
    command = [sys.executable, "-c", code, "hard", *map(str, ONE_CELL), "--json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert report["results"][0]["wins"] == 4
