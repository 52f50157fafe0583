from pathlib import Path

import pytest
import yaml

from curling_env.experiments.plan import make_plan
from curling_env.game.state import GameState
from curling_env.studies.registry import CATALOGUE

ROOT = Path(__file__).parents[2]
LAST_STONE = {
    "title": "<b>Draw?</b>",
    "position": {"thrown": 7},
    "arms": {"draw": {"kind": "Draw"}, "=away": {"kind": "throw away", "weight": [0.9, 1]}},
    "player": "hard",
    "hands": "normal",
    "games": 50,
    "play_outs": 1,
    "budget": 200,
    "choosing": {"play_outs": 16, "later_ends": 8},
}


@pytest.fixture
def ask(curling, tmp_path):
    def call(*flags, out="out", **changes):
        fields = {key: value for key, value in (LAST_STONE | changes).items() if value is not None}
        (tmp_path / "q.yaml").write_text(yaml.safe_dump(fields, sort_keys=False))
        return curling("experiment", tmp_path / "q.yaml", "--out", tmp_path / out, "--json", *flags)

    return call


def test_a_question_with_a_known_answer(ask, tmp_path):
    results = ask().json
    assert [row["Points"] for row in results["tables"]["arms"]] == [1, 0]
    assert [verdict["outcome"] for verdict in results["verdicts"]] == ["holds"]
    page = (tmp_path / "out" / "report.html").read_text()
    assert "&lt;b&gt;Draw?" in page
    assert page.count("data:image/png") == 2
    assert [(row["Positions"], row["Play-outs"]) for row in results["tables"]["arms"]] == [
        (1, 50)
    ] * 2
    assert "There is one position. Each arm was played out 50 times" in page
    assert "resample" not in page
    assert [row["Gain over a free choice"] for row in results["tables"]["arms"]] == [0, -1]


def test_an_arm_can_be_an_agents_own_choice(ask, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import curling_env as ce\n"
        "class Mine:\n"
        "    def choose(self, state, rng):\n"
        "        return ce.Shot(0, 0.66 if rng.random() < 0.5 else 1)\n"
    )
    arms = {"hard's": {"agent": "hard"}, "mine": {"agent": str(tmp_path / "mine.py")}}
    results = ask(arms=arms, games=200).json
    assert [row["Points"] for row in results["tables"]["arms"]] == [1, pytest.approx(0.5, abs=0.1)]
    assert str(tmp_path / "mine.py") in results["agents"]


def test_an_arm_can_require_that_the_throw_touches_nothing(ask):
    """Mint lies on the button, so the last stone scores only by hitting it."""
    position = {"thrown": 7, "first": "mint", "stones": [{"team": "mint", "x": 0, "y": 0}]}
    results = ask(position=position, arms={"hit": {"touches": True}, "no": {"touches": False}}).json
    assert [row["Points"] for row in results["tables"]["arms"]] == [1, -1]


@pytest.mark.parametrize(
    ("arm", "reasons"),
    [
        (
            {"kind": "guard", "thrown": {"aside": [130, 160], "y": [-280, -115]}},
            [
                "missed only “kind: guard” were classed as throw-away (",
                "leave out “kind” to ask about that place",
                "missed only “thrown.aside: [130, 160]” were classed as guard (",
            ],
        ),
        ({"kind": "draw", "lies": 2}, ["met “lies: 2”", "classed as draw (", "reached 1."]),
        ({"touches": True}, ["met “touches: true”"]),
        ({"weight": [0, 1], "forbid": True}, ["It forbids all"]),
    ],
)
def test_an_arm_with_no_shot_is_told_why(ask, arm, reasons):
    error = ask(arms={"a": arm, "b": {}}).error
    assert all(reason in error for reason in reasons), error


def test_the_report_says_which_arm_cost_it_real_positions(ask, tmp_path):
    arms = {"a": {"kind": "draw"}, "b": {"kind": "take-out"}}
    ask(position=None, real_play={"throw": 1}, games=4, arms=arms)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "“b” had no shot in 4 of 4 positions" in page
    assert "met “kind: take-out”" in page


def test_with_one_candidate_an_arm_still_cannot_beat_a_free_choice(ask):
    """The search's best free shot here is for an opponent like itself, and Hard punishes it."""
    position = {"thrown": 1, "first": "mint", "stones": [{"team": "mint", "x": 0, "y": -150}]}
    arms = {"corner": {"kind": "guard", "thrown": {"aside": [50, 110]}}, "free": {}}
    usual = dict.fromkeys(("player", "play_outs", "budget"))
    few = {"hands": "hard", "games": 50, "choosing": {"candidates": 1}}
    results = ask(position=position, arms=arms, **usual, **few).json
    assert [row["Play-outs"] for row in results["tables"]["arms"]] == [200, 200]
    assert results["flags"] == []


def test_the_numbers_depend_on_the_seed_and_not_on_the_workers(ask):
    real = {"position": None, "real_play": {"throw": 3}, "measure": "match", "games": 20}
    once = ask(**real).json["tables"]
    assert once["arms"][0]["Positions"] >= 5
    assert ask("--workers", 2, out="two", **real).json["tables"] == once
    assert ask("--seed", 1, out="other", **real).json["tables"] != once


def test_a_situation_that_never_arises_is_not_settled(ask):
    results = ask(position=None, real_play={"throw": 1, "lies": 3}, games=4).json
    assert results["tables"]["arms"][0]["Points"] is None
    assert results["verdicts"][0]["outcome"] == "not settled"
    assert "widen the conditions" in results["verdicts"][0]["conditions"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"gams": 3}, "did you mean 'games'?"),
        ({"arms": {"a": {"kind": "gaurd"}, "b": {}}}, "did you mean 'guard'?"),
        ({"arms": {"a": {"knid": "guard"}, "b": {}}}, "did you mean 'kind'?"),
        ({"arms": {"a": {}}}, "at least 2"),
        ({"arms": {"a": {"weight": [70, 80]}, "b": {}}}, "80% is 0.8"),
        ({"arms": {"a": {"lies": [2, 1]}, "b": {}}}, "the least comes first"),
        ({"arms": {"a": {"forbid": True}, "b": {}}}, "something to forbid"),
        ({"arms": {"a": {"shot": {"angle": 0, "weight": 66}}, "b": {}}}, "did you mean 0.66?"),
        ({"arms": {"a": {"kind": "take-out"}, "b": {}}}, "No shot of the arm 'a'"),
        ({"arms": {"a": {"agent": "hard", "kind": "draw"}, "b": {}}}, "takes no other key"),
        ({"arms": {"a": {"agent": "hrad"}, "b": {}}}, "did you mean 'hard'?"),
        ({"choosing": {"candidates": 0}}, "choosing.candidates"),
        ({"position": None}, "either a position, or real_play"),
        ({"position": {"end": 3}}, "finished game"),
        ({"position": {"stones": [{"team": "mint", "x": 500, "y": 0}]}}, "off the sheet"),
        ({"position": {"rules": {"ends": 3}}, "rules": {"ends": 4}}, "other rules"),
        ({"position": None, "real_play": {"throw": 9}}, "from 1 to 8"),
        ({"position": None, "real_play": {"throw": 7, "hammer": True}}, "even-numbered"),
        ({"opponent": "hrad"}, "did you mean 'hard'?"),
        ({"search": "hard"}, "needs a search player"),
        ({"rules": {"game": "ice"}}, "gives a weight, but a shot on ice has the keys angle, speed"),
        ({"arms": {"a": {"turn": "in-turn"}, "b": {}}}, "gives a turn, but a shot on the table"),
        ({"arms": {"a": {"turn": "left"}, "b": {}}}, "in-turn (1) or out-turn (-1)"),
        ({"arms": {"a": {"shot": {"angle": 0, "speed": 2}}, "b": {}}}, "keys angle, weight"),
        ({"hands": "steady"}, "Unknown hand"),
        ({"games": 10**6, "play_outs": 1000}, "over the limit"),
        ({"measure": "match", "matters": 3}, "3% is 0.03"),
        ({"arms": {True: {}, False: {}}}, "put it in quotes"),
        ({"position": "no-such.json"}, "Cannot read no-such.json"),
        ({"format": 2}, "a later version may"),
    ],
)
def test_a_mistake_is_named_before_anything_is_played_or_written(ask, tmp_path, change, cause):
    assert cause in ask(**change).error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "file", ["configs/experiments/my-question.yaml", "tests/samples/question-1.yaml"]
)
def test_the_worked_example_and_format_1_are_read(file):
    question = make_plan(CATALOGUE, str(ROOT / file)).recipe
    question.check()
    assert (question.start.to_throw, question.start.stones) == ("coral", (("mint", 0, 0),))
    assert question.arms["hit and stay"].lies == (1, 1)


def test_a_recipe_that_names_no_experiment_is_told_so(curling, tmp_path):
    (tmp_path / "r.yaml").write_text("players: {budget: 100}\n")
    assert "or 'experiment' for a recipe" in curling("experiment", tmp_path / "r.yaml").error


def test_a_position_takes_the_questions_rules(tmp_path):
    (tmp_path / "q.yaml").write_text(
        "rules: {stones_per_team: 6}\nposition: {thrown: 11}\n"
        "arms:\n  80: {weight: [.7, .9]}\n  free:\n"
    )
    question = make_plan(CATALOGUE, str(tmp_path / "q.yaml")).recipe
    assert question.start.rules.stones_per_team == 6
    assert list(question.arms) == ["80", "free"]


def test_a_position_may_be_a_saved_file(tmp_path):
    state = GameState.from_dict({"rules": {"ends": 4}, "end": 3, "thrown": 5})
    state.save(tmp_path / "saved.json")
    (tmp_path / "q.yaml").write_text(
        yaml.safe_dump(LAST_STONE | {"position": str(tmp_path / "saved.json")})
    )
    assert make_plan(CATALOGUE, str(tmp_path / "q.yaml")).recipe.start == state
