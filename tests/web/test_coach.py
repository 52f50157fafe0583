"""The coach's advice, its words for a shot, and its review."""

import numpy as np
import pytest

from curling_env import GameRecord, GameState, Shot, make_agent
from curling_env.agents.search.analysis import analyze, judge
from curling_env.evaluation.review.hands import hands_of
from curling_env.game.records import RecordedThrow
from tests.web.serving import AWAY, DRAW, Site, play_out, start


def position(*stones, **more):
    return {"stones": [{"team": team, "x": x, "y": y} for team, x, y in stones], **more}


@pytest.mark.parametrize("hand", [None, "easy"])
def test_the_coach_says_what_the_search_does_with_the_throwers_hand(site, hand):
    asked = position(("coral", 40, 0), thrown=3)
    advice = site.post("positions/coach", position=asked, **({"hand": hand} if hand else {}))
    state, search = GameState.from_dict(asked), make_agent("master", hand or "exact")
    analysis = analyze(state, search)
    shown = judge(state, Shot(**advice["best"]), search)
    assert shown.value == pytest.approx(analysis.options[0].value, abs=0.03)
    assert advice["chances"] == {"mint": shown.win, "level": shown.draw, "coral": shown.loss}
    values = advice["map"]
    row = analysis.weights.tolist().index(values["strengths"][40])
    assert values["values"][40] == pytest.approx(analysis.values[row], abs=1e-3)
    assert values["angles"][40] == [-0.65, 0.65]


def test_a_shakier_hand_is_advised_shots_that_forgive_it(site):
    normal, shaky = make_agent("normal"), make_agent("master", "easy")
    rng = np.random.default_rng(0)
    gains = []
    for _ in range(12):
        state = GameState.from_dict({"end": 2, "first": "mint"})
        for _ in range(5):
            state = state.play(normal.choose(state, rng))
        asked = [{"position": state.to_dict(), "hand": hand} for hand in ("exact", "easy")]
        advised = [Shot(**site.post("positions/coach", **one)["best"]) for one in asked]
        fine, forgiving = (judge(state, shot, shaky).value for shot in advised)
        gains.append(forgiving - fine)
    assert np.mean(gains) > 0.02


@pytest.mark.parametrize(
    ("rules", "hand", "words"),
    [
        ({}, "hard", ""),
        ({}, "exact", "with the exact hand"),
        ({"ends": 1}, "easy", "under these rules or with the easy hand"),
    ],
)
@pytest.mark.filterwarnings("ignore:This search was trained")
def test_the_coach_says_where_its_chances_were_never_checked(site, rules, hand, words):
    advice = site.post("positions/coach", position={"rules": rules, "thrown": 7}, hand=hand)
    assert (advice["doubtful"], advice["unchecked"]) == (bool(words), words)


def test_another_coach_can_be_named():
    with Site(coach="champion@budget=100") as site:
        advice = site.post("positions/coach", position={}, hand="hard")
    assert (advice["agent"], advice["unchecked"]) == ("Champion budget=100", "for this player")


def test_a_coach_for_ice_leaves_the_table_its_own():
    with Site(coach="ice-champion@budget=100") as site:
        asked = [{"rules": {"game": game}, "thrown": 7} for game in ("table", "ice")]
        agents = [site.post("positions/coach", position=one)["agent"] for one in asked]
    assert agents == ["Master", "Ice-Champion budget=100"]


def test_a_first_stone_is_played_for_points_and_its_low_chance_is_reported(site):
    advice = site.post("positions/coach", position={})
    assert advice["for_points"] and advice["purpose"].startswith("draw to")
    values = [value for row in advice["map"]["values"] for value in row]
    assert advice["chances"]["coral"] < 0.05 and 0 <= min(values) < max(values) <= 1


def test_the_last_ends_long_shot_is_still_played_to_win(site):
    asked = position(("mint", 60, 0), end=2, first="mint", thrown=5, score={"mint": 2})
    advice = site.post("positions/coach", position=asked)
    assert 0.01 < advice["chances"]["coral"] + advice["chances"]["level"] / 2 < 0.05
    assert not advice["for_points"]


def review(site, game):
    return site.post("records/review", **site.http.get(f"{game}/record").json())["throws"]


def test_the_review_blames_the_throw_that_lost_the_game(site):
    game = start(site, None, None, ends=1)
    play_out(site, game, [AWAY] * 6 + [{"angle": 0.2, "weight": 0.66}, AWAY])
    worst = review(site, game)[0]
    # Mint had a free draw to the button for the win, and threw it away.
    assert (worst["index"], worst["team"], worst["label"]) == (7, "mint", "End 1, throw 8")
    assert worst["cost"] == pytest.approx(1) and worst["better"].endswith("to win the game")


def test_the_review_of_a_lost_game_counts_points(site):
    # Four behind, Coral could take out Mint's stone and score one, and gives up one instead.
    lost = position(("mint", 0, 0), end=2, score={"mint": 4}, first="mint", thrown=7)
    record = GameRecord(GameState.from_dict(lost), (RecordedThrow(Shot(**AWAY)),))
    (fault,) = site.post("records/review", **record.to_dict())["throws"]
    assert (fault["for_points"], fault["cost"]) == (True, pytest.approx(2))
    assert fault["better"].endswith("to score 1")


def test_the_review_does_not_blame_a_first_draw_for_the_hammer(site):
    game = start(site, None, "easy")
    play_out(site, game, [DRAW])
    assert review(site, game) == []


@pytest.mark.parametrize("hands", [["exact", "exact"], ["easy", "easy"]])
def test_a_throw_that_wins_the_game_by_a_hair_costs_nothing(site, hands):
    game = start(site, None, None, ends=1)
    barely_in_the_house = {"angle": 0, "weight": 0.525}
    assert play_out(site, game, [AWAY] * 7 + [barely_in_the_house])[-1]["game"]["winner"] == "mint"
    record = {**site.http.get(f"{game}/record").json(), "about": {"seat_hands": hands}}
    assert 7 not in [fault["index"] for fault in site.post("records/review", **record)["throws"]]


@pytest.mark.parametrize(
    ("about", "hands"),
    [
        ({"seat_hands": ["exact", "hard", "easy", "hard"]}, ["exact", "hard", "easy", "hard"]),
        ({"hands": {"coral": "exact", "mint": "easy"}}, ["exact", "easy"]),
        ({"coral": {"hand": "0.01,0.02"}, "mint": {"hand": "easy"}}, ["0.01,0.02", "easy"]),
        ({}, ["exact", "normal"]),
        ({"hands": 3}, ["exact", "normal"]),
        ({"seat_hands": ["left"]}, ["exact", "normal"]),
    ],
)
def test_a_records_hands_are_those_it_names_or_else_those_it_shows(about, hands):
    throws = (RecordedThrow(Shot(**DRAW)), RecordedThrow(Shot(0.008, 0.7), Shot(0, 0.7)))
    stored = GameRecord(GameState.new(), throws, about=about).to_dict()
    assert [str(hand) for hand in hands_of(GameRecord.from_dict(stored))] == hands
