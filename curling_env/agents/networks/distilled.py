"""The `policy` player: one pass through a network a throw, with no simulation.

It chooses among all the draws of `repertoire`, and all its hits on each stone.
"""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from curling_env.agents.search.features import INPUTS, PER_STONE, SEEN
from curling_env.agents.search.inputs import Inputs, inputs_of
from curling_env.agents.trained import TrainedAgent, refuse_settings
from curling_env.agents.weights import Weights
from curling_env.features.repertoire import (
    DRAW_X,
    DRAW_Y,
    HIT_OFFSETS,
    HIT_SLIDES,
    draw_path,
    hit_path,
)
from curling_env.game.batch import GameBatch
from curling_env.game.rules import table_physics
from curling_env.game.shots import Hand, HandSetting
from curling_env.physics.table.sheet import Physics, weight_to_slide
from curling_env.support.settings import Settings

_DRAWS = np.array([*itertools.product(DRAW_X, DRAW_Y), (900, 900)])
"""Where a free throw would stop. The last is thrown away."""
_HITS = np.array(list(itertools.product(HIT_OFFSETS, HIT_SLIDES)))

SLOTS = 2 * SEEN
REPERTOIRE = SLOTS * len(_HITS) + len(_DRAWS)
_STONE_WIDTH = 64


def repertoire(physics: Physics, inputs: Inputs) -> np.ndarray:
    """(k, REPERTOIRE, 2) legal shots, with NaN for hits on a stone that is not there."""
    x = inputs.stones[..., :1]
    ahead = inputs.stones[..., 1:] - physics.delivery_y
    hits = hit_path(physics.stone_diameter, *draw_path(x, ahead), *_HITS.T)
    size = len(x)
    draws = draw_path(*(_DRAWS - (0, physics.delivery_y)).T)
    angles, slides = (
        np.hstack([hit.reshape(size, -1), np.tile(draw, (size, 1))])
        for hit, draw in zip(hits, draws, strict=True)
    )
    angles = np.clip(angles * inputs.sides[:, None], -physics.max_angle, physics.max_angle)
    weights = np.clip(weight_to_slide(physics, slides), physics.min_weight, 1.0)  # type: ignore[arg-type]
    return np.stack([angles, weights], axis=-1)


def layer_shapes(width: int) -> dict[str, tuple[int, int]]:
    """Each array of the network. Row 0 of a layer is its bias."""
    return {
        "first": (INPUTS + 1, width),
        "second": (width + 1, width),
        "draws": (width + 1, len(_DRAWS)),
        "house_to_stones": (width + 1, SLOTS * _STONE_WIDTH),
        "stone": (PER_STONE + 1, _STONE_WIDTH),
        "hits": (_STONE_WIDTH + 1, len(_HITS)),
    }


def preferences(layers: Mapping[str, Any], features: Any, hstack: Callable[..., Any]) -> Any:
    """(k, REPERTOIRE) logits, on numpy arrays or torch tensors. Stones share the last layers."""

    def dense(name: str, units: Any) -> Any:
        return units @ layers[name][1:] + layers[name][0]

    size = len(features)
    house = dense("second", dense("first", features).clip(min=0)).clip(min=0)
    own = features[:, : SLOTS * PER_STONE].reshape(size * SLOTS, PER_STONE)
    stones = dense("stone", own) + dense("house_to_stones", house).reshape(size * SLOTS, -1)
    hits = dense("hits", stones.clip(min=0)) + 1e4 * (own[:, :1] - 1)  # Feature 0: it is there.
    return hstack([hits.reshape(size, -1), dense("draws", house)])


class PolicyModel(Settings):
    """The hand that the policy learned to allow for."""

    hand: HandSetting


class DistilledPolicy(TrainedAgent):
    """Throws the shot of its repertoire that its network likes best."""

    def __init__(self, weights: Weights) -> None:
        super().__init__("This policy", weights.header.rules)
        self._hand = PolicyModel.parse(weights.header.model, weights.source).hand
        shapes = layer_shapes(weights.array("first", INPUTS + 1, None).shape[1])
        self._layers = {name: weights.array(name, *shape) for name, shape in shapes.items()}

    def consider(self, games: GameBatch) -> tuple[Inputs, np.ndarray, np.ndarray]:
        """The network's inputs, the repertoire's shots, and their logits, -inf where absent."""
        inputs = inputs_of(games, self._hand)
        shots = repertoire(table_physics(games.rules, "A distilled policy"), inputs)
        logits = preferences(self._layers, inputs.features, np.hstack)
        return inputs, shots, np.where(np.isnan(shots[..., 0]), -np.inf, logits)

    def choose_as_trained(self, games: GameBatch) -> np.ndarray:
        """The (k, 2) intended shots."""
        _, shots, logits = self.consider(games)
        return shots[np.arange(len(games)), logits.argmax(axis=1)]


def load(weights: Weights, hand: Hand, **settings: Any) -> DistilledPolicy:
    """The player for weights of the kind "policy"."""
    refuse_settings("A policy", settings)
    return DistilledPolicy(weights)
