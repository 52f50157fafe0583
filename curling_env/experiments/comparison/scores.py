"""Every entrant's agents in the same games, and the intervals of their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from curling_env.agents.base import check_rules
from curling_env.agents.names.players import Player
from curling_env.evaluation.benchmark import evaluate
from curling_env.evaluation.results import Evaluation
from curling_env.experiments.comparison.entrants import Entrant
from curling_env.game.rules import Rules
from curling_env.game.shots import HandLike
from curling_env.reporting.intervals import Estimate, crossed_interval, crossed_worst_interval
from curling_env.support.progress import progress_bar


@dataclass(frozen=True)
class Scored:
    """An entrant with an evaluation of each of its agents."""

    entrant: Entrant
    evaluations: Sequence[Evaluation]

    @property
    def scores(self) -> np.ndarray:
        """(seeds, cells, games) 1 for a win, 0.5 for a draw and 0 for a loss."""
        return np.stack([results.scores for results in self.evaluations])

    @property
    def hand(self) -> str:
        """What it threw with, as results name it."""
        return self.evaluations[0].agent["hand"]

    @property
    def headings(self) -> list[str]:
        """A column's heading for each cell, such as "Hard, random"."""
        names = [f"{cell.opponent}, {cell.opening}" for cell in self.evaluations[0]]
        headings = [name.capitalize() if name.split(",")[0].isalpha() else name for name in names]
        return headings if len(set(headings)) == len(names) else names

    def cells(self, less: "Scored | None" = None) -> dict[str, Estimate]:
        """Each cell's score, or its difference from another entrant's, by heading."""
        if less is None and len(self.evaluations) == 1:  # As `curling evaluate` prints them.
            estimates = [cell.estimate for cell in self.evaluations[0]]
        else:
            estimates = [
                crossed_interval(self.scores[:, [cell]], less.scores[:, [cell]] if less else None)
                for cell in range(len(self.headings))
            ]
        return dict(zip(self.headings, estimates, strict=True))

    def mean(self, less: "Scored | None" = None) -> Estimate:
        """The mean of the cells, or its difference from another entrant's."""
        if len(self.headings) == 1:
            return self.cells(less)[self.headings[0]]
        return crossed_interval(self.scores, less.scores if less else None)

    @property
    def worst(self) -> Estimate:
        """The least of the cells' scores."""
        if len(self.evaluations) == 1:
            return self.evaluations[0].worst
        return crossed_worst_interval(self.scores)


def score_entrants(
    entrants: Sequence[Entrant],
    rules: Rules,
    hand: HandLike = "hard",
    progress: bool = False,
    **options: Any,
) -> list[Scored]:
    """Evaluate the entrants that have agents, all loaded first. `options` are `evaluate`'s."""
    sides = [(one, [Player.of(name, hand) for name in one.agents]) for one in entrants]
    everyone = [player for _, players in sides for player in players]
    for player in everyone:
        check_rules(player.make(), rules)
    scored = []
    with progress_bar("Evaluating", len(everyone), show=progress and bool(everyone)) as advance:
        for entrant, players in sides:
            evaluations = []
            for player in players:
                evaluations.append(evaluate(player, rules=rules, **options))
                advance(1)
            if evaluations:
                scored.append(Scored(entrant, evaluations))
    return scored
