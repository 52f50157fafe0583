"""Questions, `curling guards` and the guard rules, on ice."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.evaluation.match import play_chunk
from curling_env.experiments.plan import make_plan
from curling_env.game.shot_kinds import foresee
from curling_env.game.shots import HANDS
from curling_env.studies.guards.guard_rules import RULES, by_game
from curling_env.studies.registry import CATALOGUE

ROOT = Path(__file__).parents[2]
QUESTION = {
    "rules": {"game": "ice"},
    "player": "hard",
    "hands": "hard",
    "games": 60,
    "play_outs": 1,
    "budget": 300,
    "choosing": {"play_outs": 100, "later_ends": 4},
}
GUARDER = """
import curling_env as ce

class Guarder:
    "Puts up two corner guards, draws with its end's last stone, and throws the others through."

    def choose(self, state, rng):
        ice = state.rules.physics
        if state.thrown < 2:
            return ce.IceShot(*ice.aim_at(1.5, -3 - 2 * state.thrown, -1))
        return ce.IceShot(*ice.aim_at(0, 0, 1, None if state.thrown == 15 else 4))
"""


@pytest.fixture
def ask(curling, tmp_path):
    def call(**keys):
        (tmp_path / "q.yaml").write_text(yaml.safe_dump(QUESTION | keys, sort_keys=False))
        return curling("experiment", tmp_path / "q.yaml", "--out", tmp_path / "out", "--json").json

    return call


def test_a_last_stone_must_curl_round_the_guard_to_win(ask, tmp_path):
    """The stone shows on the guard's right, where only an out-turn comes in from."""
    stones = [{"team": "mint", "x": 0.3, "y": 0}, {"team": "mint", "x": 0, "y": -4}]
    arms = {
        "round": {"turn": "out-turn", "hit": {"y": 0}},
        "peel": {"kind": "Peel", "hit": {"y": -4}, "speed": [3.5, None]},
        "away": {"shot": {"angle": 0.1, "speed": 4, "turn": "in-turn"}},
    }
    position = {"end": 10, "first": "mint", "thrown": 15, "stones": stones}
    results = ask(position=position | {"score": {"coral": 1, "mint": 0}}, arms=arms)
    points = {row["Arm"]: row["Points"] for row in results["tables"]["arms"]}
    assert points["round"] > 0.5
    assert points["peel"] < points["round"]
    assert points["away"] == -1
    assert results["flags"] == []
    shots = {row["Arm"]: row for row in results["tables"]["shots"]}
    assert (shots["round"]["Turn"], shots["peel"]["Shot"]) == (-1, "peel")
    assert [shots["away"][key] for key in ("Angle", "Speed", "Turn")] == [0.1, 4, 1]
    assert (tmp_path / "out" / "shots.csv").is_file()


def test_positions_come_from_real_play_on_ice_and_count_for_the_match(ask):
    results = ask(
        rules={"game": "ice", "ends": 2, "stones_per_team": 2},
        real_play={"end": 1, "throw": 4},
        arms={"draw": {"kind": "draw"}, "away": {"kind": "throw-away"}},
        measure="match",
        games=6,
        choosing={"play_outs": 8, "later_ends": 4},
    )
    assert results["tables"]["arms"][0]["Positions"] >= 3
    assert {(row["End"], row["Throw"]) for row in results["tables"]["shots"]} == {(1, 4)}


def test_the_coachs_question_is_one_up_without_the_hammer_and_ice_has_its_own_player(tmp_path):
    start = make_plan(CATALOGUE, str(ROOT / "configs/experiments/ninth-end.yaml")).recipe.start
    assert (start.end, start.score.lead(start.to_throw), start.hammer) == (9, 1, "mint")
    (tmp_path / "q.yaml").write_text("position: {rules: {game: ice}}\narms: {a: , b: }\n")
    question = make_plan(CATALOGUE, str(tmp_path / "q.yaml")).recipe
    assert question.player.startswith("ice-master") and question.searcher.startswith("ice-master")


def test_an_agents_guards_are_counted_and_named_on_ice(curling, tmp_path):
    (agent := tmp_path / "guarder.py").write_text(GUARDER)
    flags = "--game", "ice", "--against", agent, "--opening", "empty", "--games", 4
    tables = curling("guards", agent, *flags, "--out", tmp_path / "out", "--json").json["tables"]
    shares = {row["Shot"]: row["Share"] for row in tables["shot-names"]}
    assert tables["throws"][0]["Guard"] == shares["corner guard"] == 1 / 8


def test_the_figures_for_ends_are_those_of_a_scripted_game(tmp_path):
    (agent := tmp_path / "guarder.py").write_text(GUARDER)
    rules = ce.Rules.ice(ends=4)  # The teams take one each in turn, so there is an extra end.
    names = str(agent), str(agent)
    fixture = AdvisedFixture.of(names, HANDS["exact"], rules, 2, 0, describe=classify)
    match = play_chunk((fixture, range(2)))
    assert match.ends["end"].max() == 5
    means = {key: np.unique(values).item() for key, values in by_game(match, rules).items()}
    assert list(means.values()) == [0, 0, 1, 2, 2]


@pytest.mark.parametrize(("rule", "fouls"), list(zip(RULES, (0, 1, 2, 3), strict=True)))
def test_each_guard_rule_forbids_one_more_thing_than_the_last(rule, fouls):
    rules = ce.Rules.ice(**RULES[rule])
    peel, tick = rules.physics.aim_at(0.15, -3, 1, 3.8), rules.physics.aim_at(0.24, -3, 1, 2.4)
    states = [
        ce.GameState.from_dict(
            {"rules": rules.to_dict(), "first": first, "thrown": thrown}
            | {"stones": [{"team": "mint", "x": 0, "y": -3}]}
        )
        for first, thrown in (("mint", 3), ("coral", 4), ("mint", 1))
    ]
    outcomes = foresee(ce.GameBatch.of(states), np.array([[peel], [peel], [tick]]))
    assert outcomes["foul"].ravel().tolist() == [i < fouls for i in range(3)]


def test_the_published_guard_rules_come_from_the_shipped_recipe_and_player():
    run = json.loads((ROOT / "docs/results/ice/guard-rules-run.json").read_text())
    recipe = make_plan(CATALOGUE, "guard-rules").recipe
    assert recipe.model_dump(mode="json") == run["recipe"]
    assert run["agents"] == {"ice-master": Player.of("ice-master").sha256}
