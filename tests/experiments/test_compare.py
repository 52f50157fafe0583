"""`curling compare`, on run folders written by hand whose models are the shipped players."""

import csv
import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from matplotlib.figure import Figure
from scipy import stats

import curling_env as ce
from curling_env.experiments.comparison.curves import CurvesFile
from curling_env.experiments.comparison.figures import draw_curves

SAMPLES = Path(__file__).parents[1] / "samples"
SHIPPED = Path(ce.__file__).parent / "agents" / "shipped"
SMALL = ("--against", "easy,hard", "--opening", "random", "--games", 20)
HOSTILE = "+1 <script>$x_&\x1b"


def write_run(folder, seed=0, best="ppo", last="ppo", steps=(0, 50, 100), peak=0.8, **config):
    """A run whose score against Hard goes 0, `peak`, 0.5, so that its middle model is its best."""
    (folder / "checkpoints").mkdir(parents=True)
    (folder / "run.json").write_text('{"format": 1, "starts": []}')
    (folder / "config.yaml").write_text(yaml.safe_dump({"seed": seed, "steps": 100, **config}))
    points = []
    for step, score, player in zip(steps, (0, peak, 0.5), ("ppo", best, last), strict=True):
        shutil.copy(SHIPPED / f"{player}.npz", folder / "checkpoints" / f"{step}.npz")
        bounds = {"score": score, "low": max(score - 0.1, 0), "high": score + 0.1}
        cell = {"opponent": "hard", "opening": "random", "games": 100, **bounds}
        points.append({"steps": step, "cpu_seconds": step / 10, "cells": [cell]})
    (folder / "progress.json").write_text(json.dumps({"steps": steps[-1], "points": points}))
    return folder


@pytest.fixture
def group(tmp_path):
    write_run(tmp_path / "group" / "seed-0", 0)
    write_run(tmp_path / "group" / "seed-1", 1, best="policy", steps=(0, 100, 200), peak=0.6)
    return tmp_path / "group"


def scores_of(name):
    return ce.evaluate(name, "easy,hard", "random", games=20)


def test_a_group_is_the_mean_of_its_seeds_and_an_agent_is_as_evaluate_has_it(curling, group):
    tables = curling("compare", f"Ours={group}", "normal", *SMALL, "--json").json["tables"]
    (ours, normal), (gain,) = tables["comparison"], tables["comparison-gains"]
    seeds = np.array([[cell.score for cell in scores_of(name)] for name in ("ppo", "policy")])
    assert (ours["Agent"], ours["Seeds"], normal["Seeds"]) == ("Ours", 2, None)
    assert [ours["Easy, random"], ours["Hard, random"]] == pytest.approx(seeds.mean(axis=0))
    assert [row["Hard, random"] for row in tables["comparison-seeds"]] == seeds[:, 1].tolist()
    assert ours["Mean low"] <= max(stats.ttest_1samp(seeds.mean(1), 0).confidence_interval()[0], 0)
    assert [normal[f"Worst cell{end}"] for end in ("", " low", " high")] == [
        *scores_of("normal").worst
    ]
    assert gain["Difference"] == pytest.approx(ours["Mean"] - normal["Mean"])


def test_two_agents_differ_as_compare_has_it(curling):
    (gain,) = curling("compare", "ppo", "easy", *SMALL, "--json").json["tables"]["comparison-gains"]
    expected = ce.compare(scores_of("ppo"), scores_of("easy")).mean
    assert [gain[f"Difference{end}"] for end in ("", " low", " high")] == [*expected]


def test_a_run_can_be_compared_under_other_and_drawn_physics(curling, tmp_path):
    changes = ("--rules", "physics.restitution=0.8", "--randomize", "deceleration=170,210")
    done = curling("compare", write_run(tmp_path / "run"), *SMALL, *changes, "--json")
    how = {"rules": {"physics": {"restitution": 0.8}}, "randomize": {"deceleration": (170, 210)}}
    expected = ce.evaluate("ppo", "easy,hard", "random", games=20, **how).scores.mean()
    assert done.json["tables"]["comparison"][0]["Mean"] == pytest.approx(expected)
    assert expected != scores_of("ppo").scores.mean()


def test_a_logarithmic_axis_leaves_out_the_untrained_score():
    (slow,) = CurvesFile.load(SAMPLES / "curves-1.json").learners
    fast = slow.replace(name="Fast", seeds=[slow.seeds[0].replace(steps=(0, 100_000))])
    draw_curves([slow, fast], [], figure := Figure())
    by_steps, by_time = ([list(line.get_xdata()) for line in axes.lines] for axes in figure.axes)
    assert (by_steps, by_time) == ([[1000], [100_000]], [[0, 2.5], [0, 2.5]])


def test_last_plays_the_last_model(curling, tmp_path):
    run = write_run(tmp_path / "run", best="ppo", last="policy")
    for flags, name in (((), "ppo"), (("--last",), "policy")):
        (row,) = csv.DictReader(
            curling("compare", run, *SMALL, *flags, "--format", "csv").out.splitlines()
        )
        assert float(row["Hard, random"]) == scores_of(name)["hard", "random"].score


def test_the_report_keeps_text_as_text_and_its_curves_can_be_drawn_again(curling, group, tmp_path):
    out = tmp_path / "out"
    done = curling("compare", f"{HOSTILE}={group}", "hard", *SMALL, "--out", out)
    assert done.status == 0, done.err
    assert "\x1b" not in done.out
    page = (out / "report.html").read_text(encoding="utf-8")
    assert ("<script>" not in page, page.count('src="data:image/png')) == (True, 2)
    assert r"+1 \ensuremath{<}script\ensuremath{>}\$x\_\&" in (out / "comparison.tex").read_text()
    assert r"+1 \<script\>" in (out / "comparison.md").read_text()
    assert "\n'+1 <script>" in (out / "comparison.csv").read_text()

    (learner,) = CurvesFile.load(out / "curves.json").learners
    assert (learner.marks("steps"), learner.marks("cpu_seconds")) == ((0, 50, 100), (0, 5, 10))
    _, middle, end = learner.mean("steps", "hard")
    assert (middle.value, end.value) == pytest.approx(((0.8 + 0.3) / 2, (0.5 + 0.6) / 2))

    again = curling("compare", out / "curves.json", SAMPLES / "curves-1.json", "--out", out)
    assert again.status == 0, again.err
    assert len(CurvesFile.load(out / "curves.json").learners) == 2
    assert not (out / "comparison.tex").exists()  # It was the earlier comparison's.


def test_a_band_adds_the_seeds_margin_to_the_games():
    (learner,) = CurvesFile.load(SAMPLES / "curves-1.json").learners
    seeds = stats.ttest_1samp([0.5, 0.55, 0.6], 0).confidence_interval().high - 0.55
    margin = np.hypot(seeds, 0.1)
    assert learner.mean("steps", "hard")[-1] == pytest.approx((0.55, 0.55 - margin, 0.55 + margin))


@pytest.mark.parametrize(
    ("other", "labels", "cause"),
    [
        ({"rules": {"ends": 3}}, "ab", "has other rules than a (ends is 3, not 2)"),
        ({"seed": 1, "rules": {"ends": 3}}, "aa", "has other rules"),
        ({"seed": 1, "ppo": {"gamma": 0.5}}, "aa", "differ in ppo.gamma"),
        ({}, "aa", "have the same seed"),
    ],
)
def test_runs_that_do_not_go_together_are_refused(curling, tmp_path, other, labels, cause):
    runs = write_run(tmp_path / "one"), write_run(tmp_path / "two", **other)
    names = [f"{label}={run}" for label, run in zip(labels, runs, strict=True)]
    assert cause in curling("compare", *names, "--out", tmp_path / "out").error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["hard", "hard"], "given twice"),
        (["hard", "hrad"], "did you mean 'hard'"),
        (["hard", "--format", "word"], "Unknown format"),
        ([SAMPLES / "curves-1.json"], "add --out"),
        ([SAMPLES / "evaluation-1.json"], "curves.json"),
        (["hard", "--out", "."], "would overwrite report.html"),
    ],
)
def test_a_mistake_gets_one_sentence(curling, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    Path("report.html").write_text("mine")
    assert cause in curling("compare", *arguments).error
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_the_seed_that_chose_a_model_is_warned_of(curling, tmp_path):
    said = curling("compare", write_run(tmp_path / "run"), *SMALL, "--seed", 1).err
    assert "Seed 1 chose the best models" in said


def cut_short(run, points):
    progress = json.loads((run / "progress.json").read_text())
    kept = progress["points"][:points]
    (run / "progress.json").write_text(json.dumps({"steps": kept[-1]["steps"], "points": kept}))
    return run


@pytest.mark.parametrize("points", [1, 2])
def test_a_seed_that_stopped_early_is_left_out_and_the_table_says_so(curling, tmp_path, points):
    write_run(tmp_path / "seed-0", 0, best="policy", last="policy")
    cut_short(write_run(tmp_path / "seed-1", 1), points)
    (row,) = csv.DictReader(
        curling("compare", tmp_path, *SMALL, "--format", "csv").out.splitlines()
    )
    assert (row["Seeds"], row["Note"]) == ("1", "seed 1 has not finished, and is left out")
    assert float(row["Mean"]) == pytest.approx(scores_of("policy").scores.mean())


def test_a_run_in_progress_is_marked_and_one_that_never_trained_is_refused(curling, tmp_path):
    going = cut_short(write_run(tmp_path / "going"), 2)
    latex = curling("compare", going, "easy", *SMALL, "--format", "latex").out
    assert "has not finished, at 50 steps" in latex
    untrained = cut_short(write_run(tmp_path / "untrained"), 1)
    assert "has not trained yet" in curling("compare", untrained, *SMALL).error


@pytest.mark.parametrize(
    ("flags", "more"),
    [(["--game", "table"], {}), (["--rules", "physics.restitution=0.8"], {"restitution": 0.8})],
)
def test_flags_for_the_rules_keep_the_rest_of_the_runs_own(curling, tmp_path, flags, more):
    run = write_run(tmp_path / "run", rules={"physics": {"deceleration": 150}})
    done = curling("compare", run, *SMALL, *flags, "--json")
    rules = {"physics": {"deceleration": 150, **more}}
    expected = ce.evaluate("ppo", "easy,hard", "random", games=20, rules=rules)
    assert done.json["recipe"]["rules"] == {"stones_per_team": 4, "ends": 2, **rules}
    assert done.json["tables"]["comparison"][0]["Mean"] == pytest.approx(expected.scores.mean())
    assert "of the table game" in curling("compare", run, "--game", "ice").error


def test_the_caption_has_the_hands_that_threw_and_what_a_run_trained_under(curling, tmp_path):
    run = write_run(tmp_path / "run")
    flags = ("--against", "random", "--hand", "exact", "--games", 2)
    done = curling("compare", "easy", f"Mine={run}", *flags, "--rules", "physics.deceleration=150")
    assert done.out.splitlines()[0] == (
        "Match scores: 2 games a cell, seed 0, exact hand, easy with the easy hand, the opponent "
        "random with the hard hand, each run's best model, physics.deceleration=150.0"
    )
    assert "Mine was trained where deceleration is 190" in done.err
    assert "not 150.0; the hand is hard, not exact." in done.err


def test_one_cell_has_one_score_and_one_interval(curling):
    flags = ("compare", "normal", "--against", "hard", "--opening", "random", "--games", 20)
    expected = ce.evaluate("normal", "hard", "random", games=20)[0].estimate
    printed = curling(*flags).out
    assert (printed.count(f"{expected.value:.3f}"), printed.count(str(expected))) == (1, 1)
    (row,) = curling(*flags, "--json").json["tables"]["comparison"]
    for column in ("Mean", "Worst cell"):
        assert [row[column + end] for end in ("", " low", " high")] == [*expected]


def test_each_row_has_its_own_entry_in_the_legend():
    (learner,) = CurvesFile.load(SAMPLES / "curves-1.json").learners
    names = [f"{algo} with the default hyperparameters (tuned)" for algo in ("PPO", "SAC")]
    draw_curves([learner.replace(name=name) for name in names], [], figure := Figure())
    assert [text.get_text()[:3] for text in figure.legends[0].get_texts()] == ["PPO", "SAC"]


def test_the_results_have_the_digest_of_an_opponents_file(curling):
    rival = SHIPPED / "ppo.npz"
    done = curling("compare", "easy", "--against", rival, "--games", 2, "--json")
    assert done.json["agents"] == {str(rival): hashlib.sha256(rival.read_bytes()).hexdigest()}
