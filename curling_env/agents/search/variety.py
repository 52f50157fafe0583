"""Choosing differently each time among shots that are worth nearly the same."""

import numpy as np

from curling_env.game.batch import GameBatch
from curling_env.support.draws import SEARCH_VARIETY, child_keys, symmetric

_WAVE_NUMBER = 50.0
"""A wave is about as long as a stone on the button is wide to a throw."""
_LEAST_HEIGHT = 0.35


def varied(games: GameBatch, shots: np.ndarray, scores: np.ndarray, size: float) -> np.ndarray:
    """Add waves over angle and weight, at each decision's own phases, to (k, m) match scores.

    They are smooth, so that the search can still climb, and lower where the game is decided.
    An end's last stone has none, as no reply can be learned for it.
    """
    phases = np.pi * symmetric(child_keys(games.choice_keys, SEARCH_VARIETY)[:, None], np.arange(2))  # type: ignore[arg-type]
    waves = np.sin((_WAVE_NUMBER * shots + np.reshape(phases, (-1, 1, 2))).astype(np.float32))
    share = np.clip(scores, 0.0, 1.0)
    heights = (
        size * np.maximum(2 * share * (1 - share), _LEAST_HEIGHT) * (games.throws_left > 1)[:, None]
    )
    return scores + np.nan_to_num(heights * (waves[..., 0] + waves[..., 1]))
