"""`ice-champion`, training on ice, `curling analyze`, and the experiment on curl."""

import csv
import re
import shutil
import warnings

import numpy as np
import pytest
from PIL import Image

import curling_env as ce
from curling_env.agents.search.analysis import analyze
from curling_env.agents.search.maps import aim_line
from tests.ice.server import SAMPLES
from tests.ice.test_game import RULES, position

QUICK = "ice-champion@budget=300"
SMALL = {"evaluation": {"times": 1, "games": 2, "against": "random", "opening": "empty"}}


def test_ice_champion_beats_hard():
    assert ce.evaluate(QUICK, "hard", "mixed", game="ice", games=50, seed=5).worst.low > 0.6


def test_it_draws_round_a_guard_to_win_a_ten_end_game():
    rules, score = ce.Rules.ice(), {"coral": 4, "mint": 4}
    state = position([(0, -3), (0.9, 0.9)], rules=rules, end=10, thrown=15, score=score)
    games = ce.GameBatch.of([state] * 30)
    with pytest.warns(UserWarning, match="ends is 10, not 2"):
        after = games.play(ce.choose_shots(QUICK, games), hand="hard")
    assert np.mean(after.lead < 0) > 0.9


def test_it_allows_for_the_curl_that_each_game_draws_and_is_refused_on_the_table():
    drawn = {"curl": (0, 0.012)}
    assert ce.evaluate(QUICK, "easy", "empty", game="ice", games=2, randomize=drawn)[0].wins == 2
    with pytest.raises(ce.InputError, match="--game ice"):
        ce.evaluate("ice-champion")


def test_any_position_of_a_log_can_be_analysed(curling, tmp_path):
    log, picture = SAMPLES / "ice-game.dcl2", tmp_path / "analysis.png"
    found = curling(
        "analyze", log, "--end", 2, "--throw", 16, "--game", "ice", "--json", "--out", picture
    ).json
    best, last = found["throws"][0], ce.GameRecord.load(log).states()[31]
    # Coral is one behind, against one stone, and can only force an extra end without the hammer.
    assert found["agent"] == "ice-master" and 0.05 < best["win"] < 0.3
    assert best["spread"]["1"] > 0.95
    after = last.play(ce.IceShot(best["angle"], best["speed"], best["turn"]))
    assert (after.end, after.score.coral, after.hammer) == (3, after.score.mint, "mint")
    assert Image.open(picture).width > 1000
    assert "from end 1, throw 1 to end 2, throw 16" in curling("analyze", log).error
    assert "no end 1, throw 17" in curling("analyze", log, "--end", 1, "--throw", 17).error
    assert "for the ice game" in curling("analyze", log, "--throw", 1, "--game", "table").error


@pytest.mark.parametrize("hand", ["normal", "easy"])
def test_a_last_stones_chances_and_map_are_those_of_really_throwing_it(hand):
    state = ce.GameRecord.load(SAMPLES / "ice-game.dcl2").states()[31]
    found, games = analyze(state, ce.make_agent(QUICK, hand=hand)), ce.GameBatch.of([state] * 4000)

    def scores(shot):
        return np.mean(games.play([shot] * len(games), hand=hand).lead > games.lead)

    for option in found.options[:3]:
        assert option.spread[1] == pytest.approx(scores(option.shot), abs=0.025)
    # The game is lost unless this stone scores, so the map is in proportion to that chance.
    worth = found.options[0].value / found.options[0].spread[1]
    speed, row = found.weights[50], found.values[1, 50]
    straight, ahead = aim_line(state.rules.physics, speed)
    for column in range(row.argmax() - 12, row.argmax() + 13, 3):
        shot = ce.IceShot(found.angles[column] / ahead + straight, speed, 1)
        assert row[column] / worth == pytest.approx(scores(shot), abs=0.03)


def test_a_level_is_judged_with_its_own_hand_and_the_answer_says_so(curling):
    asked = ("analyze", SAMPLES / "ice-game.dcl2", "--throw", 32, "--agent", "hard")
    assert "last row is for the hard hand" in curling(*asked, "--hand", "easy").out
    found = curling(*asked, "--hand", "easy", "--json").json
    assert (found["hand"], found["agent_hand"]) == ("easy", "hard")


def test_changing_the_physics_keeps_the_game():
    changed = ce.Rules.ice().replace(physics={"restitution": 0.9})
    assert changed == ce.Rules.ice(physics=ce.IcePhysics(restitution=0.9))


def test_a_position_is_on_ice_if_it_or_the_flag_says_so(curling, tmp_path):
    file = tmp_path / "position.json"
    file.write_text('{"stones": [{"team": "coral", "x": 0.2, "y": 0.1}]}')
    shown = curling("analyze", file, "--game", "ice", "--agent", "normal").out
    assert "Speed" in shown and "normal's" in shown and "Ice-Master's own" in shown
    assert "is one position" in curling("analyze", file, "--throw", 1).error


def test_self_play_trains_a_search_for_the_ice(tmp_path):
    small = {"games_per_task": 4, "tasks_per_slice": 1, "budget": 100, "batch_size": 64}
    config = {"algo": "self_play", "game": "ice", "steps": 8, "self_play": small, **SMALL}
    run = ce.train(config, tmp_path / "run")
    assert (run.config.rules, run.config.self_play.design) == (RULES, "ice-champion")
    assert isinstance(
        ce.make_agent(run.path).choose(position(), np.random.default_rng(0)), ce.IceShot
    )


@pytest.mark.parametrize("env_id", ["IceCurlingAimed-v0", "IceCurlingBenchmark-v0"])
def test_ppo_trains_on_ice_and_its_run_is_an_agent(curling, tmp_path, env_id):
    keys = [f"env.id={env_id}", "env.count=8", "env.opponent=random", "ppo.batch_size=32"]
    keys += [f"evaluation.{key}={value}" for key, value in SMALL["evaluation"].items()]
    flags = [part for key in keys for part in ("--set", key)]
    trained = curling("train", "--game", "ice", "--steps", 64, "--out", tmp_path / "run", *flags)
    assert trained.status == 0, trained.err
    assert ce.evaluate(tmp_path / "run", "random", "empty", game="ice", games=2)[0].games == 2
    assert "game is table, not ice" in curling("evaluate", tmp_path / "run").error


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"algo": "distil", "game": "ice"}, "on ice use self_play"),
        ({"game": "ice", "network": {"policy": "anchored"}}, "cannot be used with the ice game"),
        ({"algo": "self_play", "game": "ice", "self_play": {"design": "master"}}, "ice-champion"),
        ({"game": "table", "env": {"id": "IceCurling-v0"}}, "for the table game"),
    ],
)
def test_a_learner_of_the_other_game_is_refused(tmp_path, config, words):
    with pytest.raises(ce.InputError, match=words):
        ce.train(config, tmp_path / "run")


def test_the_curl_experiment_finds_no_way_round_a_guard_until_stones_curl(curling, tmp_path):
    with warnings.catch_warnings(action="error", category=UserWarning):
        done = curling("experiment", "curl", "--quick", "--out", tmp_path)
    assert done.status == 0, done.err
    assert "a quick run" in done.err and "a quick run" in (tmp_path / "report.html").read_text()
    said = " ".join(done.out.split())
    assert "trained with curl 1 only" in said and "to draw behind the guard from 0% to" in said
    assert "same one twice" in curling("experiment", "curl", "--set", "curls=1,1").error
    (path,) = tmp_path.rglob("curl-shots.csv")
    straight, curling_ice = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    assert float(straight["Beaten by going round"]) == 0
    assert float(curling_ice["Beaten by going round"]) > 0.3
    assert float(straight["Drawn behind the guard"]) == 0
    assert float(curling_ice["Drawn behind the guard"]) > 0.3
    worth = csv.DictReader((tmp_path / "curl-worth.csv").read_text("utf-8-sig").splitlines())
    assert {row["Stones left"] for row in worth} == {"4", "5"}


def test_the_manuals_programs_run_as_printed(tmp_path, monkeypatch, capsys):
    page = (SAMPLES.parents[1] / "docs/how-to/ice.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "ice-game.dcl2", "game.dcl2")
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.S | re.M)), names := {})
    assert names["state"].stones[0].distance < 1e-6 and np.isnan(names["rest"][0, 0]).all()
    assert float(re.search(r"Worst cell: (\S+)", capsys.readouterr().out)[1]) > 0.5
