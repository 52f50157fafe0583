"""The chances in a game by end, lead and hammer, worked out backward from how single ends go."""

from collections.abc import Callable

import numpy as np

from curling_env.agents.search.network import OUTCOMES
from curling_env.agents.search.valuing import POINTS, PREDICTED, SPREAD
from curling_env.game.rules import Rules
from curling_env.game.scoring import next_first

MAX_LEAD = 24
"""A greater lead counts as this."""
LEADS = np.arange(-MAX_LEAD, MAX_LEAD + 1)

_EXTRA_ENDS = 6
"""A game still level after this many extra ends is reckoned a draw."""
_BIG_ENDS = (0.8, 0.16, 0.032, 0.0064, 0.0016)
"""How ends of four or more divide into 4, 5, 6, 7 and 8. Each is about a fifth as common."""
_HAMMER_NEXT = np.array([[next_first(first, int(each)) for each in POINTS] for first in (0, 1)])
"""By whether a team has the hammer, and by its score in the end, whether it has it next."""

EndSpreads = Callable[[int, np.ndarray], np.ndarray]
"""From an end's number and the (leads, SPREAD) worth of its scores, to their (leads, SPREAD)
chances. Both are for the team with the hammer, at each of `LEADS`."""


def _from_predicted() -> np.ndarray:
    spreads = np.eye(SPREAD)[PREDICTED]
    spreads[0, : PREDICTED.start + 1] = _BIG_ENDS[::-1]
    spreads[OUTCOMES - 1] = spreads[0, ::-1]
    return spreads


FROM_PREDICTED = _from_predicted()
"""(OUTCOMES, SPREAD): the scores for which each of a network's outcomes stands."""


def match_score(chances: np.ndarray) -> np.ndarray:
    """What (..., 3) chances of a win, a draw and a loss are worth."""
    return chances[..., 0] + 0.5 * chances[..., 1]


def worth_of_outcomes(worth: np.ndarray) -> np.ndarray:
    """(k, OUTCOMES) from the (k, SPREAD) worth of each score."""
    return np.einsum("ks,os->ko", worth, FROM_PREDICTED)  # With @, last bits vary with the batch.


class WinTable:
    """A team's chances to win, draw and lose at the start of each end.

    Attributes:
        chances: (ends + 1, 2, leads, 3) by the ends left, by whether it has the hammer, and by its
            lead as in `LEADS`. With no ends left, the game is over or goes to an extra end.
    """

    def __init__(self, rules: Rules, spreads: EndSpreads) -> None:
        self._ends = rules.ends
        self.chances = np.empty((rules.ends + 1, 2, len(LEADS), 3))
        self.chances[0] = np.eye(3)[1 - np.sign(LEADS)]
        if rules.extra_ends:
            for _ in range(_EXTRA_ENDS):
                self.chances[0, :, MAX_LEAD] = self._before(rules.ends, spreads)[:, MAX_LEAD]
        for left in range(1, rules.ends + 1):
            self.chances[left] = self._before(rules.ends + 1 - left, spreads)

    def _before(self, end: int, spreads: EndSpreads) -> np.ndarray:
        """(2, leads, 3) at the start of an end, from the chances after it."""
        after = self.after(np.full(len(LEADS), end), LEADS, np.ones(len(LEADS), int))
        with_hammer = np.einsum("ls,lsr->lr", spreads(end, match_score(after)), after)
        return np.stack([with_hammer[::-1, ::-1], with_hammer])

    def after(self, end: np.ndarray, lead: np.ndarray, hammer: np.ndarray) -> np.ndarray:
        """(k, SPREAD, 3) after each score of an end, from its (k,) number, lead and hammer."""
        left = np.maximum(self._ends - end, 0)[:, None]
        leads = np.clip(lead[:, None] + POINTS, -MAX_LEAD, MAX_LEAD)
        return self.chances[left, _HAMMER_NEXT[hammer], leads + MAX_LEAD]
