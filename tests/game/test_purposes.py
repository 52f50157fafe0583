import pytest

from curling_env import GameState, IceShot, Rules, Shot
from curling_env.game.numbering import ThrowNumber
from curling_env.game.purposes import effect, leaves_play, purpose


def position(*stones, **more):
    listed = [{"team": team, "x": x, "y": y} for team, x, y in stones]
    return GameState.from_dict({"stones": listed, **more})


# By the guide, 66.55% draws to the button, 53% barely touches the house, and 95% hits a stone out.
BUTTON, GUARD = (0, 0), (0, -160)
LAST = {"first": "mint", "thrown": 7}


@pytest.mark.parametrize(
    ("stones", "more", "shot", "words"),
    [
        ([], {}, (0, 0.6655), "draw to the button, to lie 1"),
        ([], {}, (0, 0.58), "draw to the front of the house, to lie 1"),
        ([], {}, (0, 0.47), "put up a centre guard"),
        ([], {}, (-0.2, 0.47), "put up a guard on the left"),
        (
            [],
            {},
            (0.6, 0.3),
            "stop clear of the house, so that Mint has nothing to hit or hide behind",
        ),
        ([("coral", *BUTTON)], {}, (0, 0.47), "guard your stone on the button"),
        ([("coral", 70, 0)], {}, (0.165, 0.47), "guard your stone at the right of the house"),
        (
            [("coral", *BUTTON)],
            {},
            (0, 0.58),
            "draw in front of your stone on the button, to lie 2",
        ),
        ([("coral", *GUARD)], {}, (0, 0.69), "raise your guard to the button, to lie 1"),
        ([("mint", *BUTTON)], {}, (0, 0.95), "take out Mint's best stone, to lie 1"),
        ([("mint", *GUARD)], {}, (0, 1), "take out Mint's guard"),
        (
            [("mint", *BUTTON), ("mint", *GUARD)],
            {"thrown": 4},
            (0, 1),
            "take out Mint's best stone",
        ),
        ([("mint", *BUTTON)], {}, (0, 0.69), "knock back Mint's best stone, to lie 1"),
        ([("mint", *BUTTON)], {}, (0, 0.633), "freeze to Mint's stone on the button"),
        (
            [("coral", 0, -95)],
            {},
            (0, 0.60),
            "raise your stone at the front of the house nearer to the button",
        ),
        (
            [("coral", *BUTTON)],
            {},
            (0.65, 1),
            "throw the stone away, so as not to disturb the 1 that you lie",
        ),
        ([], {**LAST, "end": 2}, (0.65, 1), "throw the stone away, to finish level"),
        ([], LAST, (0.65, 1), "throw the stone away, to blank the end"),
        (
            [("mint", 70, 0)],
            LAST,
            (0.65, 1),
            "throw the stone away, and give up 1 rather than risk more",
        ),
        ([("coral", 70, 0)], LAST, (0, 0.6655), "draw to the button, to score 2"),
        ([], {**LAST, "end": 2}, (0, 0.6655), "draw to the button, to win the game"),
    ],
)
def test_a_shot_is_named_by_what_it_is_for(stones, more, shot, words):
    state = position(*stones, **{"thrown": 2, **more})
    assert purpose(state, Shot(*shot)) == words


def test_the_same_words_serve_on_ice():
    rules = Rules.ice()
    guarded = position(("coral", 0, -3), thrown=2, rules=rules)
    open_house = position(("mint", 0, 0), thrown=6, rules=rules)
    draw = IceShot(*rules.physics.aim_at(0, 0, turn=1))
    assert purpose(guarded, draw) == "draw to the button, behind cover, to lie 1"
    assert purpose(open_house, IceShot(0.1, 4, 1)).startswith("throw the stone away, so that Mint")
    assert (leaves_play(guarded, draw), leaves_play(guarded, IceShot(0.1, 4, 1))) == (False, True)


def test_a_foul_is_called_one():
    state = position(("mint", *GUARD), thrown=2, rules={"free_guard_zone": 4})
    assert effect(state, Shot(0, 1)) == "lose the stone to the free guard zone rule"


def test_a_throw_is_numbered_within_its_end():
    state = position(end=2, thrown=7)
    assert (str(ThrowNumber.of(state)), ThrowNumber.of(state, later=1)) == (
        "end 2, throw 8",
        (3, 1),
    )
