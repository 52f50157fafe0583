"""The coach's advice, its words for a shot, and its review."""

import pytest

from curling_env import GameRecord, GameState, InputError, Shot, make_agent
from curling_env.agents.search.analysis import analyze, judge
from curling_env.game.records import RecordedThrow
from curling_env.web.coach import Coach
from curling_env.web.limits import Limits
from curling_env.web.replays import hands_of
from tests.web.serving import AWAY, DRAW, Site, play_out, start


def position(*stones, **more):
    return {"stones": [{"team": team, "x": x, "y": y} for team, x, y in stones], **more}


@pytest.mark.parametrize("hand", [None, "easy"])
def test_the_coach_says_what_analyze_does_with_the_throwers_hand(site, hand):
    asked = position(("coral", 40, 0), thrown=3)
    advice = site.post("positions/coach", position=asked, **({"hand": hand} if hand else {}))
    analysis = analyze(GameState.from_dict(asked), make_agent("master", hand or "exact"))
    best = analysis.options[0]
    assert Shot(**advice["best"]) == best.shot
    assert advice["chances"] == {"mint": best.win, "draw": best.draw, "coral": best.loss}
    values = advice["map"]
    row = analysis.weights.tolist().index(values["weights"][40])
    assert [column[40] for column in values["values"]] == pytest.approx(
        analysis.values[row], abs=1e-3
    )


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


def test_a_coach_for_ice_is_refused():
    with pytest.raises(InputError, match="is for ice curling"):
        Coach(Limits(), "ice-champion")


def test_a_first_stone_is_played_for_points_and_its_low_chance_is_reported(site):
    advice = site.post("positions/coach", position={})
    assert advice["for_points"] and advice["purpose"].startswith("draw to")
    shown = judge(GameState.new(), Shot(**advice["best"]), make_agent("master", "exact"))
    assert advice["chances"] == {"coral": shown.win, "draw": shown.draw, "mint": shown.loss}
    values = [value for column in advice["map"]["values"] for value in column]
    assert shown.win < 0.05 and 0 <= min(values) < max(values) <= 1


def test_the_last_ends_long_shot_is_still_played_to_win(site):
    asked = position(("mint", 60, 0), end=2, first="mint", thrown=5, score={"mint": 2})
    best = analyze(GameState.from_dict(asked), make_agent("master", "exact")).options[0]
    advice = site.post("positions/coach", position=asked)
    assert 0.01 < best.value < 0.05
    assert (advice["for_points"], Shot(**advice["best"])) == (False, best.shot)


def review(site, game):
    return site.post("records/review", **site.http.get(f"{game}/record").json())["throws"]


def test_the_review_blames_the_throw_that_lost_the_game(site):
    game = start(site, None, None, ends=1)
    play_out(site, game, [AWAY] * 6 + [{"angle": 0.2, "weight": 0.66}, AWAY])
    worst = review(site, game)[0]
    # Mint had a free draw to the button for the win, and threw it away.
    assert (worst["index"], worst["team"], worst["stone"]) == (7, "mint", 4)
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
