"""A search that looks two throws ahead where that is cheap: at an end's second-last stone.

The reply is then the last stone, which is scored exactly and needs no network.
"""

import numpy as np

from curling_env.agents.search.player import DEFAULT_BUDGET, SearchPlayer
from curling_env.agents.search.rounds import Found, ShotSearch, by_row, shifted
from curling_env.agents.search.valuing import SPREAD
from curling_env.game.batch import GameBatch
from curling_env.game.shots import HANDS
from curling_env.support.draws import SEARCH_REPLIES, child_keys

_REPLY_BUDGET = 300
_TRUST = 0.6
"""A quick search misses some replies and the network misjudges others, so both are counted."""
_BUDGET_A_REPLY = 15
_FEWEST_REPLIES = 60
"""The player's budget buys the replies. Too few would be no better than the network alone."""
_DECIDED = 0.01
"""A match score this near to 0 or 1 needs no second look."""
_ERRORS = (np.stack([np.arange(13), 5 * np.arange(13) % 13], axis=-1) - 6) * 2 / 13
"""A Fibonacci lattice over the hand's bounds, which needs fewer throws than a square one."""


def _legal(games: GameBatch, shots: np.ndarray) -> np.ndarray:
    return games.rules.physics.shot_space.clamp(np.nan_to_num(shots))


class ReplySearchPlayer(SearchPlayer):
    """A search player that also searches the replies to its best second-last stones."""

    def _sees_replies(self, games: GameBatch) -> np.ndarray:
        return (games.throws_left == 2) & (self.budget >= _BUDGET_A_REPLY * _FEWEST_REPLIES)

    def _after_replies(
        self, games: GameBatch, shots: np.ndarray, budget: int, side: int
    ) -> np.ndarray:
        """The spread of the end's score after exact second-last stones and a searched reply.

        `budget` is the throws of each reply's search.
        """
        count = shots.shape[1]
        after = games.take(np.arange(len(games)).repeat(count))
        # These keys are not the game's own, whose later draws a player may not foresee.
        after = after.with_keys(child_keys(games.choice_keys, SEARCH_REPLIES).repeat(count))
        after.throw(np.arange(len(after)), shots.reshape(len(after), -1), HANDS["exact"])
        games.count_throws(np.full(len(games), count))
        replier = (self.speaks_for or self).using(self.hand, int(budget / self.design.effort[0]))
        replies = replier.choose_batch(after)[:, None]
        return replier.spreads(after, replies, side)[..., ::-1].reshape(len(games), count, -1)

    def forecast(self, games: GameBatch, shots: np.ndarray, side: int = 1) -> np.ndarray:
        """The spread of the end's score, with replies to a second-last stone fully searched."""
        spreads = super().forecast(games, shots, side)
        rows = self._sees_replies(games)
        if rows.any():
            errors = _ERRORS * self.bounds if side > 1 and any(self.hand) else np.zeros((1, 2))
            throws = by_row(shifted(shots[rows][:, :, None], errors))
            budget = min(self.budget, DEFAULT_BUDGET)
            deep = self._after_replies(games.take(rows), _legal(games, throws), budget, side=7)
            spreads[rows] = deep.reshape(-1, shots.shape[1], len(errors), SPREAD).mean(axis=2)
        return spreads

    def decide(self, games: GameBatch, best: Found, field: Found) -> np.ndarray:
        """The best shot, or for a second-last stone the field's best after the replies."""
        shots = best.shots[:, 0].copy()
        rows = self._sees_replies(games)
        if self.objective == "match":
            rows &= np.abs(best.values[:, 0] - 0.5) < 0.5 - _DECIDED
        if not rows.any():
            return shots
        games = games.take(rows)
        payoffs = self.payoffs(games)[:, None]

        def value(batch: GameBatch, throws: np.ndarray) -> np.ndarray:
            legal = _legal(batch, throws)
            found = self._after_replies(batch, legal, _REPLY_BUDGET, side=3)
            spreads = _TRUST * found + (1 - _TRUST) * self.spreads(batch, legal)
            values = (spreads * payoffs).sum(axis=-1)
            return np.where(np.isnan(throws[..., 0]), -np.inf, values)

        first = Found(best.shots[rows], np.full((len(games), 1), np.inf))
        found = first.joined(Found(field.shots[rows], field.values[rows]))
        replies = self.budget // _BUDGET_A_REPLY
        search = ShotSearch(games, value, self.bounds, replies, self.design.plan, self.allow)
        deep = search.second_opinion(found).shots[:, 0]
        shots[rows] = np.where(np.isnan(deep), shots[rows], deep)
        return shots
