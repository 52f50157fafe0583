"""How a search sees a hand, whichever game it is for."""

import functools
from statistics import NormalDist

import numpy as np

from curling_env.game.games import GAMES
from curling_env.game.shots import HANDS, Hand

_EVEN = 1.85
"""A few even steps within this many standard deviations have about a normal error's variance."""


def even_bounds(hand: Hand, game: str) -> Hand:
    """The bounds of the even errors over which a search averages."""
    if not GAMES[game].normal_errors:
        return hand
    return Hand(*(_EVEN * error for error in hand.in_game(game)))


@functools.cache
def normal_errors() -> np.ndarray:
    """(987, 2) standard normal errors, spread evenly by a Fibonacci lattice."""
    count = 987
    stride = 610
    quantiles = np.array([NormalDist().inv_cdf((i + 0.5) / count) for i in range(count)])
    return np.column_stack([quantiles, quantiles[np.arange(count) * stride % count]])


def drawn_errors(hand: Hand, game: str, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, 21, 2) errors of a hand: a small Fibonacci lattice, shifted at random each time.

    Each error has the hand's own distribution, so a mean over them is unbiased.
    """
    quantiles = normal_errors()[:, 0]
    steps = len(quantiles)
    if not GAMES[game].normal_errors:
        quantiles = (2 * np.arange(steps) + 1) / steps - 1
    lattice = np.outer(np.arange(21), (1, 13)) * (steps // 21)
    shifts = rng.integers(steps, size=(count, 1, 2))
    return quantiles[(lattice + shifts) % steps] * hand.in_game(game)[:2]


def as_input(hand: Hand, game: str) -> Hand:
    """The hand as a network is told it: in the table's numbers, where Hard's is Hard's."""
    hard = HANDS["hard"].in_game(game)
    if hand.in_game(game) != hand or hard == HANDS["hard"]:  # Its numbers are the table's already.
        return hand
    return Hand(*(np.array(hand) * HANDS["hard"] / hard).tolist())


def is_too_shaky(hand: Hand, game: str) -> bool:
    """Whether a hand errs by more than any hand that a search trains with."""
    return bool((np.array(as_input(hand, game)[:2]) > HANDS["easy"][:2]).any())


def nearest_hand(hand: Hand, game: str) -> int:
    """The index in `HANDS` of the named hand most like this one."""
    gaps = np.sqrt(list(HANDS.values())) - np.sqrt(as_input(hand, game))
    return int(np.argmin(np.abs(gaps).sum(axis=1)))
