"""A search that plays to the scoreboard, as `ice-master` does.

Its network is told what each score of this end is worth. It also says how an end will go from the
empty sheet, and that gives the worth of the scores in the end before. So the player works out its
own table of chances, for any number of ends, and stores none.
"""

from functools import partial
from typing import Any

import numpy as np

from curling_env.agents.search.every_stone import SITUATION_INPUTS
from curling_env.agents.search.inputs import Inputs, inputs_of
from curling_env.agents.search.network import predict_plainly
from curling_env.agents.search.replies import ReplySearchPlayer
from curling_env.agents.search.situation import LEAST_WORTH, LONGEST_ZONE, situation
from curling_env.agents.search.valuing import POINTS, PREDICTED
from curling_env.agents.search.win_table import (
    FROM_PREDICTED,
    LEADS,
    WinTable,
    match_score,
    worth_of_outcomes,
)
from curling_env.agents.weights import Weights
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand

_POINT_SHARE = 0.004
"""The bonus for a point, as a share of what lies between scoring two and giving up two."""


class ScoreboardPlayer(ReplySearchPlayer):
    """A search player for any number of ends, and any of the guard rules."""

    def __init__(self, weights: Weights, hand: Hand, /, **settings: Any) -> None:
        super().__init__(weights, hand, **settings)
        self.point_bonus = LEAST_WORTH
        self._tables: dict[tuple[object, ...], WinTable] = {}  # Its copies share these.

    def trained_for(self, rules: Rules) -> Rules:
        """The rules of its training that are most like these."""
        return self.weights.header.rules.replace(
            ends=rules.ends,
            extra_ends=rules.extra_ends,
            free_guard_zone=min(rules.free_guard_zone, LONGEST_ZONE),
            no_tick=rules.no_tick,
        )

    def inputs(self, games: GameBatch, worth: np.ndarray) -> Inputs:
        """Describe games as they lie to the team that does not throw next.

        `worth` is (k, SPREAD): that team's match score after each score of this end.
        """
        inputs = inputs_of(games.with_first(1 - games.first), self.hand, games, self.design.inputs)
        told = situation(games.rules, worth, games.thrown, games.random_opening)
        inputs.features[:, SITUATION_INPUTS:] = told
        return inputs

    def _end_spreads(self, starts: GameBatch, end: int, worth: np.ndarray) -> np.ndarray:
        """How an end goes for Coral, which has the hammer in `starts`, at each of `LEADS`."""
        inputs = self.inputs(starts.with_scoreboard(end, LEADS), worth)
        return predict_plainly(self.weights, inputs.features, inputs.stages[0]) @ FROM_PREDICTED

    def win_table(self, rules: Rules, random_opening: bool = False) -> WinTable:
        """Its chances against itself under some rules, which it works out once."""
        guards = (rules.free_guard_zone, rules.no_tick)
        size = (rules.stones_per_team, rules.ends, rules.extra_ends)
        key = (self.hand, random_opening, *guards, *size)
        if key not in self._tables:
            opening = "random" if random_opening else "empty"
            same_ice = rules.replace(physics=self.weights.header.rules.physics)
            starts = GameBatch.new(same_ice, 0, np.arange(len(LEADS)), 1, opening)
            self._tables[key] = WinTable(rules, partial(self._end_spreads, starts))
        return self._tables[key]

    def game_chances(self, games: GameBatch) -> np.ndarray:
        """(k, SPREAD, 3): the thrower's chances to win, draw and lose, by this end's score."""
        thrower = games.to_throw
        scoreboard = (games.end, games.lead * (1 - 2 * thrower), games.first ^ thrower)
        chances = self.win_table(games.rules).after(*scoreboard)
        random = games.random_opening
        if random.any():
            chances[random] = self.win_table(games.rules, True).after(*scoreboard)[random]
        return chances

    def payoffs(self, games: GameBatch, tie_break: bool = True) -> np.ndarray:
        """(k, SPREAD): what each score of this end is worth to the thrower.

        The `tie_break` shrinks with what is at stake, so it never outweighs a last slim chance.
        It also lets the network's "four or more" count for the five that a team may need.
        """
        worth = match_score(self.game_chances(games))
        if not tie_break:
            return worth
        at_stake = worth[:, POINTS == 2] - worth[:, POINTS == -2]
        predicted = games.throws_left > 1
        worth[predicted, PREDICTED] = worth_of_outcomes(worth[predicted])
        return worth + (_POINT_SHARE * at_stake + LEAST_WORTH) * POINTS

    def situations(self, games: GameBatch) -> np.ndarray:
        """(k, SITUATION_SIZE): the network's last inputs, for the houses after the next throw."""
        worth = match_score(self.game_chances(games))
        return situation(games.rules, worth, games.thrown + 1, games.random_opening)
