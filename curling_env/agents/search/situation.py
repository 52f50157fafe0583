"""The inputs that tell a network what an end is played for, and under which guard rule.

They name no end and no lead, so the network serves a game of any length, with or without ties.
"""

import numpy as np

from curling_env.agents.search.win_table import worth_of_outcomes
from curling_env.game.rules import Rules

LONGEST_ZONE = 5
"""The inputs tell free guard zones apart up to this many throws."""
LEAST_WORTH = 1e-6
"""What a point is worth in a game that is decided, so that it is still played out."""

_HOW_USUAL = np.array([0.2, 0.4, 0.8, 1.0, 1.0, 0.8, 0.4, 0.2])
"""Roughly how often a throw decides between each two neighbouring scores of an end."""
_PROTECTED = np.arange(1, LONGEST_ZONE)
_EARLY = np.arange(9, 17)
"""The numbers of throws left that `features.stage_of` does not tell apart."""

SITUATION_SIZE = len(_HOW_USUAL) + len(_PROTECTED) + 1 + len(_EARLY) + 1


def stakes(worth: np.ndarray) -> np.ndarray:
    """(k, OUTCOMES - 1): what each further point adds to the (k, SPREAD) worth of an end's scores.

    Only their proportions matter to a choice, so a team that is nearly lost sees its few chances
    as clearly as a team in a close game.
    """
    steps = (np.diff(worth_of_outcomes(worth)) + LEAST_WORTH) * _HOW_USUAL
    return 4 * steps / np.abs(steps).sum(axis=1, keepdims=True)


def situation(
    rules: Rules, worth: np.ndarray, thrown: np.ndarray, random_opening: np.ndarray
) -> np.ndarray:
    """(k, SITUATION_SIZE) float32, for the team that does not throw next.

    Args:
        rules: those in force.
        worth: (k, SPREAD) the team's match score after each score of this end.
        thrown: (k,) the throws made so far in the end.
        random_opening: (k,) which games have the random opening.
    """
    protected = (rules.free_guard_zone - thrown)[:, None]
    left = (2 * rules.stones_per_team - thrown)[:, None]
    columns = [
        stakes(worth),
        protected >= _PROTECTED,
        (protected > 0) & rules.no_tick,
        left == _EARLY,
        (random_opening & (thrown == 0))[:, None],
    ]
    return np.concatenate(columns, axis=1, dtype=np.float32)
