"""How a search sees a hand, whichever game it is for."""

import numpy as np

from curling_env.game.shots import HANDS, ICE_HANDS, Hand

_EVEN = 1.85
"""A few even steps within this many standard deviations have about a normal error's variance."""


def even_bounds(hand: Hand, game: str) -> Hand:
    """The bounds of the even errors over which a search averages."""
    return hand if game == "table" else Hand(*(_EVEN * error for error in hand.in_game(game)))


def as_input(hand: Hand, game: str) -> Hand:
    """The hand as a network is told it: in the table's numbers, where Hard's is Hard's."""
    if hand.in_game(game) != hand or game == "table":
        return hand
    return Hand(*(np.array(hand) * HANDS["hard"] / ICE_HANDS["hard"]).tolist())


def nearest_hand(hand: Hand, game: str) -> int:
    """The index in `HANDS` of the named hand most like this one."""
    gaps = np.sqrt(list(HANDS.values())) - np.sqrt(as_input(hand, game))
    return int(np.argmin(np.abs(gaps).sum(axis=1)))
