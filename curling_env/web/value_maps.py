"""A search's map of values, in the one form that the page draws for either game."""

from typing import NamedTuple

import numpy as np

from curling_env.agents.search.maps import aim_line, value_map
from curling_env.agents.search.player import SearchPlayer
from curling_env.game.ice import IceShot
from curling_env.game.shots import AnyShot
from curling_env.game.state import GameState
from curling_env.web.views import Json


class ShownMap(NamedTuple):
    """Rows of shots. Each row has one strength, and angles that are evenly spaced.

    Attributes:
        shots: (w, a, size) with the lightest row first.
        values: (w, a) the value of intending each.
    """

    shots: np.ndarray
    values: np.ndarray

    def view(self) -> Json:
        """The `strengths`, each row's first and last `angles`, and the `values` by row."""
        return {
            "strengths": self.shots[:, 0, 1].tolist(),
            "angles": self.shots[:, [0, -1], 0].round(6).tolist(),
            "values": self.values.astype(float).round(4).tolist(),
        }


def shown_map(state: GameState, search: SearchPlayer, advised: AnyShot) -> ShownMap:
    """The map around an advised shot. On ice it holds the throws with that shot's turn."""
    across, strengths, values = value_map(state, search.forecaster())
    if not isinstance(advised, IceShot):
        shots = np.stack(np.meshgrid(across, strengths[::2]), axis=-1)
        return ShownMap(shots, values[::2])
    lines = np.array([aim_line(state.rules.physics, speed) for speed in strengths])
    angles = across / lines[:, 1:] + advised.turn * lines[:, :1]
    shots = np.stack(np.broadcast_arrays(angles, strengths[:, None], advised.turn), axis=-1)
    return ShownMap(shots, values[int(advised.turn > 0)])
