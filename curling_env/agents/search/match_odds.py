"""From the score of an end to the chances in the whole game."""

import functools

import numpy as np

from curling_env.agents.search.features import context_of
from curling_env.agents.search.valuing import POINTS, PREDICTED
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.scoring import next_first

_WIN, _DRAW, _LOSS = np.eye(3)
_EXTRA_ENDS = 6
"""A game still level after this many extra ends is reckoned a draw."""
_SAFE_LEAD = 24


class MatchOdds:
    """The chances of a win, a draw and a loss between ends, under some rules.

    They follow by dynamic programming from `ends`: the (CONTEXTS, 2, OUTCOMES) spread of an end's
    score that the player met in training, by what was at stake and without or with the hammer.
    """

    def __init__(self, rules: Rules, ends: np.ndarray) -> None:
        self._rules = rules
        self._ends = ends
        self._before = functools.cache(self._compute_before)
        self._after = functools.cache(self._compute_after)

    def _compute_before(self, end: int, lead: int, first: int) -> np.ndarray:
        """(3,) for team 0 at the start of an end."""
        over = engine.is_finished(self._rules, end, lead)
        if over or end > self._rules.ends + _EXTRA_ENDS or abs(lead) >= _SAFE_LEAD:
            return _WIN if lead > 0 else _LOSS if lead < 0 else _DRAW
        spread = self._ends[context_of(self._rules, end, lead), first]
        return spread @ self._after(end, lead, first)[PREDICTED]

    def _compute_after(self, end: int, lead: int, first: int) -> np.ndarray:
        """(SPREAD, 3) for team 0, after each score of an end."""
        outcomes = POINTS.tolist()
        return np.array([self._before(end + 1, lead + p, next_first(first, p)) for p in outcomes])

    def chances(self, games: GameBatch) -> np.ndarray:
        """(k, SPREAD, 3): each thrower's chances after each score of the present end."""
        thrower = games.to_throw
        lead = games.lead * (1 - 2 * thrower)
        first = games.first ^ thrower
        rows = zip(games.end.tolist(), lead.tolist(), first.tolist(), strict=True)
        return np.array([self._after(*row) for row in rows]).reshape(len(games), len(POINTS), 3)
