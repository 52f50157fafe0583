"""A saved game as the page replays it, with what its `about` says of the hands and a forfeit."""

import contextlib
import json
import random
from typing import Any

import numpy as np

from curling_env.game.records import GameRecord
from curling_env.game.rules import TEAMS, Team
from curling_env.game.shots import HANDS, Hand
from curling_env.rendering.captions import forfeit_of
from curling_env.support.errors import InputError
from curling_env.web.seated_game import MAX_SEATS, SeatedGame
from curling_env.web.views import Json, sheet_view, throw_view


def _named_hands(about: Any) -> list[Any]:
    """The hands in a record's `about`: by seat from the browser, or by team from an evaluation."""
    if "seat_hands" in about:
        return list(about["seat_hands"])
    return [about[team]["hand"] for team in TEAMS]


def _hand_shown(record: GameRecord, team: Team) -> Hand:
    """The steadiest named hand that could have made all of a team's errors."""
    angle = weight = 0.0
    for state, throw in zip(record.states(), record.throws, strict=False):
        if state.to_throw is team and throw.shot and throw.intended:
            angle_error, weight_error = np.abs(np.array(throw.shot) - np.array(throw.intended))
            angle = max(angle, angle_error)
            weight = max(weight, weight_error)
    wide_enough = (hand for hand in HANDS.values() if angle <= hand.angle and weight <= hand.weight)
    return next(wide_enough, HANDS["easy"])


def hands_of(record: GameRecord) -> list[Hand]:
    """Each seat's hand. `about` may hold anything, so where it names none the throws tell."""
    with contextlib.suppress(InputError, KeyError, TypeError):
        hands = [Hand.parse(hand) for hand in _named_hands(record.about)]
        if 2 <= len(hands) <= MAX_SEATS:
            return hands
    return [_hand_shown(record, team) for team in TEAMS]


def replay_view(record: GameRecord) -> Json:
    """The first position, and each throw with the position that it leaves."""
    hands = hands_of(record)
    game = SeatedGame(record.start, len(hands), random.Random(0))
    start = game.view()
    steps = []
    for recorded in record.throws:
        throw = game.play(recorded.shot)
        steps.append({"throw": throw_view(throw), "game": game.view()})
    if forfeit := forfeit_of(record):
        game.forfeit = forfeit
        last_view = steps[-1]["game"] if steps else start
        last_view.update(game.view())
    stored = record.to_dict()
    return {
        "sheet": sheet_view(record.start.rules),
        "names": stored["players"],
        "hands": [str(hand) for hand in hands],
        "game": start,
        "steps": steps,
        # A browser cannot read NaN, which Python may have written there.
        "record": {**stored, "about": json.loads(json.dumps(stored["about"]), parse_constant=str)},
    }
