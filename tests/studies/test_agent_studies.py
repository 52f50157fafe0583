import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.evaluation.match import Fixture
from curling_env.experiments.folder import claim_folder
from curling_env.experiments.plan import make_plan
from curling_env.experiments.words import hands_of
from curling_env.studies.players.calibration import reliability, shares_won
from curling_env.studies.players.game_value import typical
from curling_env.studies.registry import CATALOGUE

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def table(curling, tmp_path):
    """Runs a small recipe, and returns the rows of one of its tables."""

    def run(name, recipe, file=None):
        (tmp_path / "recipe.yaml").write_text(f"experiment: {name}\n{recipe}")
        done = curling("experiment", tmp_path / "recipe.yaml", "--out", tmp_path / "out")
        assert done.status == 0, done.err
        (path,) = (tmp_path / "out").rglob(f"{file or name}.csv")
        return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))

    return run


def test_the_leaderboard_gives_the_six_cells_in_order_of_rating(table, tmp_path):
    recipe = "players: [random, hard]\nchampion: normal\noutsiders: [easy]\n"
    recipe += "games: 40\nchampion_games: 40"
    hard, random = table("leaderboard", recipe)
    assert (hard["Player"], random["Player"]) == ("hard", "random")
    assert float(random["Against normal"]) < 0.1 < 0.5 < float(hard["Against normal"])
    cells = [
        float(hard[f"{level}, {start}"])
        for level in ("easy", "normal", "hard")
        for start in ("empty", "random")
    ]
    assert float(hard["Worst cell"]) == min(cells)

    first, last = csv.DictReader((tmp_path / "out/ladder.csv").read_text().splitlines())
    alone = ce.evaluate_ladder("hard", games=40)
    assert [float(first[f"Rating{part}"]) for part in ("", " low", " high")] == list(alone.rating)
    assert float(first["normal"]) == pytest.approx((cells[2] + cells[3]) / 2)
    assert (last["Player"], last["champion"], last["Protocol"][:4]) == ("random", "", "not ")
    # Six cells each, of which one is the champion's, the outsider, and the rungs above the levels.
    batches = 2 * 6 + 1 + len(alone) - 6
    assert len(list((tmp_path / "out/tasks").iterdir())) == batches


def test_a_leaderboard_of_the_first_release_reopens_with_its_recipe(tmp_path):
    shutil.copy(SAMPLES / "leaderboard-experiment-1.json", tmp_path / "experiment.json")
    recipe = make_plan(CATALOGUE, str(SAMPLES / "leaderboard-recipe-1.yaml")).recipe
    assert claim_folder(tmp_path, recipe).recipe["players"][0] == "champion"


def test_each_budget_gets_its_games(table):
    rows = table("budget", "opponents: [random]\ngames: {200: 4, 100: 6}")
    assert [(row["Budget"], row["Games"], float(row["random"])) for row in rows] == [
        ("100", "6", 1),
        ("200", "4", 1),
    ]


def test_several_agents_are_placed_by_the_throws_that_they_are_counted_to_spend(table, tmp_path):
    planner = Path(__file__).parents[2] / "agents/planner.py"
    players = json.dumps(["champion", str(planner), "hard@angles=5", "points@budget=150", "ppo"])
    rows = table("budget", f"players: {players}\nopponents: hard\ngames: {{100: 6, 400: 4}}")
    assert [row["Budget"] for row in rows] == ["100", "400", "100", "400", "", "", ""]
    most = [int(row["Throws, most"]) for row in rows]
    assert most[2:5] + most[6:] == [100, 400, 5 * 23, 0]
    assert 0 < most[0] <= 100 < most[5] <= 150 < most[1] <= 400
    alone = ce.evaluate(planner, "hard", "random", games=4, settings={"budget": 400})
    assert float(rows[3]["hard"]) == alone[0].score
    gains = csv.DictReader((tmp_path / "out/budget-gains.csv").read_text("utf-8-sig").splitlines())
    expected = [float(rows[i + 2]["hard"]) - float(rows[i]["hard"]) for i in (0, 1)]
    assert [float(row["hard"].lstrip("'")) for row in gains] == pytest.approx(expected)


def test_a_budget_recipe_of_an_earlier_release_names_one_agent():
    assert make_plan(CATALOGUE, "budget", ["agent=master"]).recipe.players == ("master",)


def test_forecasts_are_sorted_into_fifths_and_set_beside_the_results(table):
    rows = table("forecast", "player: master@budget=200\ngames: 30")
    wins = [row for row in rows if row["Event"] == "A team wins"]
    level = [row for row in rows if row["Event"] == "It ends level"]
    decisions = sum(int(row["Forecasts"]) for row in level)
    assert 30 * 12 < decisions < 30 * 16
    assert sum(int(row["Forecasts"]) for row in wins) == 2 * decisions
    assert float(wins[0]["Share that did"]) < 0.2 < 0.7 < float(wins[-1]["Share that did"])


def test_with_one_stone_and_one_end_the_hammer_decides(table):
    recipe = (
        "players: [hard]\ngames: 100\nconditions: {one: {rules: {stones_per_team: 1, ends: 1}}}"
    )
    (row,) = table("decisive", recipe)
    assert float(row["First hammer wins"]) > 0.95


def test_a_level_is_reported_with_the_hand_that_it_keeps(table, tmp_path):
    (row,) = table("game-value", "players: [easy]\nhands: [exact, hard]\ngames: 2")
    assert row["Hand"] == "easy"
    shutil.rmtree(tmp_path / "out")
    (row,) = table("decisive", "players: [easy]\ngames: 2\nconditions: {Sure: {hand: exact}}")
    assert row["Conditions"] == "Sure (but it keeps Easy's hand)"


def test_a_caption_names_each_hand_that_is_not_the_usual_one():
    players = [Player.of(name) for name in ("easy", "random", "normal")]
    assert (
        hands_of(players) == "Hard's hand (but Easy's hand for easy and Normal's hand for normal)"
    )
    assert hands_of([Player.of("random", "exact")]) == "a hand with no error"


def test_the_champion_is_too_modest_against_random(table):
    _, row = table(
        "calibration", "agent: champion@budget=100\ngames: {random: 30}", "calibration-by-opponent"
    )
    assert 0.7 < float(row["Chance to win"]) < float(row["Share won"]) == 1


def test_champion_contradicts_itself_and_master_does_not(table, tmp_path):
    moves = {}
    for name in ("champion@budget=100", "master@budget=150"):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        recipe = f"agent: {name}\ngames: {{{name}: 100}}"
        moves[name[0]] = float(
            table("calibration", recipe, "calibration-by-opponent")[1]["Mean move"]
        )
    assert moves["m"] < 0.1 < 0.2 < moves["c"]


def test_the_first_hammer_is_counted_from_either_seat(table, tmp_path):
    (row,) = table("game-value", "players: [master@budget=100]\nhands: [hard]\ngames: 40")
    side, kept = "master@budget=100", {"record": tmp_path / "r", "record_games": 40}
    ce.evaluate(side, side, "empty", games=40, **kept)
    games = [ce.GameRecord.load(path) for path in (tmp_path / "r").rglob("*.json")]
    wins = sum(game.states()[-1].winner == game.start.hammer for game in games)
    assert float(row["First hammer wins"]) == wins / 40 > float(row["First hammer loses"])
    assert (tmp_path / "out/openings.png").read_bytes().startswith(b"\x89PNG")


def test_play_outs_give_the_share_that_a_throw_wins_with_the_hands_error():
    """A level game's last stone, thrown at an empty house, wins if it stops in it."""
    state = ce.GameState.new(ce.Rules(ends=1))
    for _ in range(7):
        state = state.play(ce.Shot(0.0, 1.0))
    assert not state.stones
    weights = np.linspace(0.4, 0.6, 2001)
    edge = next(w for w in weights if state.play(ce.Shot(0.0, w)).winner)
    shots = np.array([[0.0, edge], [0.0, edge + 0.04], [0.0, 1.0]])
    fixture = Fixture(Player.of("master"), Player.of("master"), state.rules, "empty", 3, 0)
    shares = shares_won(fixture, ce.GameBatch.of([state] * 3), shots, 400)
    assert shares[:, 1] == pytest.approx([0.5, 1, 0], abs=0.07)
    assert not shares[:, 0].any()


def test_the_typical_line_is_one_of_the_common_kind():
    lines = np.zeros((9, 2, 2))
    lines[:4, :, 0] = np.arange(1, 5)[:, None]
    assert typical(lines) >= 4


def test_reliability_tells_true_chances_from_overconfident_ones():
    rng = np.random.default_rng(0)
    chances = rng.random(20_000)
    for truth, fits in ((chances, True), (0.25 + chances / 2, False)):
        groups = reliability(chances, rng.random(len(chances)) < truth, np.arange(20_000) // 40)
        assert all(abs(told - share.value) < 0.04 for told, _, share in groups) == fits
