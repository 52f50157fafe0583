"""Policies exported from PPO, SAC or TD3. They play their mean action, without torch."""

import abc
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from curling_env.agents.networks import anchors
from curling_env.agents.trained import TrainedAgent, refuse_settings
from curling_env.agents.weights import Weights
from curling_env.game.batch import GameBatch
from curling_env.game.encoding import actions_to_shots, observation_size
from curling_env.game.shots import Hand
from curling_env.support.fields import Whole
from curling_env.support.settings import Settings

Layers = Annotated[
    tuple[Annotated[Whole, Field(ge=1, le=4096)], ...], Field(min_length=1, max_length=8)
]
"""The widths of hidden layers."""

OUTPUTS = 5
"""For each rough shot: its logit, then corrections to angle and weight, then their spreads."""


class Architecture(Settings):
    """The `model` in the header of a network's weights.

    Attributes:
        layers: of the whole plain network, or of the anchored policy's trunk.
        stone_layers: of the part of the anchored policy that every stone shares.
        squash: the plain network's output goes through tanh, as in SAC and TD3.
    """

    policy: Literal["anchored", "mlp"]
    layers: Layers
    stone_layers: Layers = (1,)
    squash: bool = False


class _Dense:
    """Linear layers called `name.0`, `name.1` and so on, with ReLU between them."""

    def __init__(self, weights: Weights, name: str, *widths: int) -> None:
        self._layers = [
            (
                weights.array(f"{name}.{i}.weight", widths[i + 1], widths[i]).T.copy(),
                weights.array(f"{name}.{i}.bias", widths[i + 1]),
            )
            for i in range(len(widths) - 1)
        ]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        for i, (matrix, bias) in enumerate(self._layers):
            x = (np.maximum(x, 0) if i else x) @ matrix + bias
        return x


class NetworkPlayer(TrainedAgent):
    """A network from observations to actions. Its last bits may vary with the batch."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights.source, weights.header.rules)
        self.weights, self._rules = weights, weights.header.rules

    @abc.abstractmethod
    def act(self, observations: np.ndarray) -> np.ndarray:
        """The (k, 2) actions, not yet clamped, for (k, size) observations."""

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, 2) intended angles and weights."""
        games = self.as_trained(games)
        return actions_to_shots(games.rules, self.act(games.observations()))


class _PlainPlayer(NetworkPlayer):
    def __init__(self, weights: Weights, shape: Architecture) -> None:
        super().__init__(weights)
        self._net = _Dense(weights, "actor", observation_size(self._rules), *shape.layers, 2)
        self._squash = shape.squash

    def act(self, observations: np.ndarray) -> np.ndarray:
        actions = self._net(observations)
        return np.tanh(actions) if self._squash else actions


class _AnchoredPlayer(NetworkPlayer):
    def __init__(self, weights: Weights, shape: Architecture) -> None:
        super().__init__(weights)
        width, first, outputs = shape.layers[-1], shape.stone_layers[0], OUTPUTS * anchors.SHOTS
        self._trunk = _Dense(weights, "trunk", anchors.input_size(self._rules), *shape.layers)
        self._house = _Dense(weights, "house", width, outputs)
        self._context = _Dense(weights, "context", width, first)
        self._stone = _Dense(weights, "stone", anchors.STONE_INPUTS, first)
        self._head = _Dense(weights, "head", *shape.stone_layers, outputs)

    def act(self, observations: np.ndarray) -> np.ndarray:
        targets = anchors.find_targets(self._rules, observations)
        trunk = np.maximum(self._trunk(targets.inputs), 0)
        stones = self._stone(targets.stones) + self._context(trunk)[targets.rows[len(trunk) :]]
        outputs = np.concatenate([self._house(trunk), self._head(np.maximum(stones, 0))])
        logits, turns, pushes, *_ = outputs.T.reshape(OUTPUTS, anchors.SHOTS, -1)
        shot, target = anchors.pick(targets, logits)
        turn, push = targets.anchors[:, shot, target]
        turn = turn + targets.unit[target] * turns[shot, target]
        push = push + anchors.WEIGHT_UNIT * pushes[shot, target]
        return np.stack([targets.side * turn, push], axis=1)


def load(weights: Weights, hand: Hand, **settings: Any) -> NetworkPlayer:
    """The player of some weights. It throws the same whatever the hand."""
    refuse_settings(weights.source, settings)
    shape = Architecture.parse(weights.header.model, weights.source)
    return (_AnchoredPlayer if shape.policy == "anchored" else _PlainPlayer)(weights, shape)
