"""The hands with which a recorded game was thrown."""

import contextlib
from typing import Any

import numpy as np

from curling_env.game.games import game_of
from curling_env.game.records import GameRecord
from curling_env.game.rules import TEAMS, Team
from curling_env.game.shots import HANDS, Hand
from curling_env.support.errors import InputError

MAX_SEATS = 6
_DEVIATIONS = 1.5
"""The spread of a few normal errors may be this many times the true one."""


def _named_hands(about: Any) -> list[Any]:
    """The hands in a record's `about`: by seat from the browser, or by team from an evaluation."""
    if "seat_hands" in about:
        return list(about["seat_hands"])
    return [about[team]["hand"] for team in TEAMS]


def _hand_shown(record: GameRecord, team: Team) -> Hand:
    """The steadiest named hand that could have made all of a team's errors."""
    errors = [
        np.subtract(tuple(throw.shot), tuple(throw.intended))[:2]
        for state, throw in zip(record.states(), record.throws, strict=False)
        if state.to_throw is team and throw.shot and throw.intended
    ]
    if not errors:
        return HANDS["exact"]
    game = game_of(record.start.rules)
    size = np.abs(errors).max(axis=0)
    if game.normal_errors:
        size = np.sqrt(np.square(errors).mean(axis=0)) / _DEVIATIONS
    wide_enough = (name for name, bounds in game.hands.items() if (size <= bounds[:2]).all())
    return HANDS[next(wide_enough, "easy")]


def hands_of(record: GameRecord) -> list[Hand]:
    """Each seat's hand. `about` may hold anything, so where it names none the throws tell."""
    with contextlib.suppress(InputError, KeyError, TypeError):
        hands = [Hand.parse(hand) for hand in _named_hands(record.about)]
        for hand in hands:
            hand.in_game(record.start.rules.game)  # This refuses the other game's numbers.
        if 2 <= len(hands) <= MAX_SEATS:
            return hands
    return [_hand_shown(record, team) for team in TEAMS]
