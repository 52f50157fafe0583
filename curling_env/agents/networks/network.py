"""Policies exported from PPO, SAC or TD3. They play their mean action, without torch."""

import abc
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from curling_env.agents.trained import TrainedAgent, refuse_settings
from curling_env.agents.weights import Weights
from curling_env.features import anchors, fine_anchors
from curling_env.features.stones import STONE_INPUTS, input_size
from curling_env.game.actions import actions_to_shots
from curling_env.game.batch import GameBatch
from curling_env.game.encoding import observation_size
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.support.fields import Listed, Whole
from curling_env.support.settings import Settings

Layers = Annotated[
    tuple[Annotated[Whole, Field(ge=1, le=4096)], ...], Listed, Field(min_length=1, max_length=8)
]
"""The widths of hidden layers."""

OUTPUTS = 5
"""For each anchor: its logit, then corrections to angle and weight, then their spreads."""


class AnchorSet(NamedTuple):
    """The shots that an anchored policy starts from.

    Attributes:
        shots: how many each target has.
        game_extras, stone_extras: its inputs beyond the stone features: the trunk's, and a stone's.
        gain: the correction for an output of 1. A mean's gradient grows as its spread narrows, and
            its noise drowns what the shared layers learn of choices and values. Shots that need
            little correcting can turn it down.
    """

    find_targets: Callable[[Rules, np.ndarray], anchors.Targets]
    shots: int
    game_extras: int = 0
    stone_extras: int = 0
    gain: float = 1.0


ANCHOR_SETS = {
    "rough": AnchorSet(anchors.find_targets, anchors.SHOTS),
    "fine": AnchorSet(
        fine_anchors.find_targets,
        fine_anchors.SHOTS,
        fine_anchors.GAME_EXTRAS,
        fine_anchors.STONE_EXTRAS,
        gain=0.15,
    ),
}


class Architecture(Settings):
    """The `model` in the header of a network's weights.

    Attributes:
        layers: of the whole plain network, or of the anchored policy's trunk.
        stone_layers: of the part of the anchored policy that every stone shares.
        anchors: the anchored policy's shots, by their name in `ANCHOR_SETS`.
        squash: the plain network's output goes through tanh, as in SAC and TD3.
    """

    policy: Literal["anchored", "mlp"]
    layers: Layers
    stone_layers: Layers = (1,)
    anchors: Literal["rough", "fine"] = "rough"
    squash: bool = False


def anchored_widths(
    rules: Rules, layers: Layers, stone_layers: Layers, anchor_set: AnchorSet
) -> dict[str, Layers]:
    """Each part of the anchored network, with the widths of its input and of its linear layers."""
    width = layers[-1]
    stone = stone_layers[0]
    outputs = OUTPUTS * anchor_set.shots
    return {
        "trunk": (input_size(rules) + anchor_set.game_extras, *layers),
        "house": (width, outputs),
        "context": (width, stone),
        "stone": (STONE_INPUTS + anchor_set.stone_extras, stone),
        "head": (*stone_layers, outputs),
        "value": (width, stone, 1),
    }


class Network(NamedTuple):
    """The forward pass, on numpy arrays or on torch tensors.

    Attributes:
        parts: the linear layers of each named part.
        relu, take_rows, concatenate: the library's, by default numpy's. `relu` may work in place.
    """

    parts: Mapping[str, Sequence[Callable[[Any], Any]]]
    relu: Callable[[Any], Any] = functools.partial(np.maximum, 0)
    take_rows: Callable[[Any, Any], Any] = functools.partial(np.take, axis=0)
    concatenate: Callable[[Any], Any] = np.concatenate

    def through(self, part: str, x: Any) -> Any:
        """One part's layers, with ReLU between them."""
        for i, layer in enumerate(self.parts[part]):
            x = layer(self.relu(x) if i else x)
        return x

    def trunk(self, targets: anchors.Targets) -> Any:
        """The (k, width) units that the anchored actor and critic share."""
        return self.relu(self.through("trunk", targets.inputs))

    def outputs(self, targets: anchors.Targets, trunk: Any) -> Any:
        """The anchored actor's (t, `OUTPUTS` * shots) outputs."""
        stones = self.through("stone", targets.stones)
        context = self.take_rows(self.through("context", trunk), targets.rows[len(trunk) :])
        stones = self.through("head", self.relu(stones + context))
        return self.concatenate([self.through("house", trunk), stones])


def _linear(matrix: np.ndarray, bias: np.ndarray, x: np.ndarray) -> np.ndarray:
    return x @ matrix + bias


def _read_network(weights: Weights, widths: Mapping[str, Layers]) -> Network:
    def linear(name: str, inputs: int, outputs: int) -> Callable[[np.ndarray], np.ndarray]:
        matrix = weights.array(f"{name}.weight", outputs, inputs).T.copy()
        return functools.partial(_linear, matrix, weights.array(f"{name}.bias", outputs))

    pairs = {part: enumerate(itertools.pairwise(sizes)) for part, sizes in widths.items()}
    return Network({p: [linear(f"{p}.{i}", *pair) for i, pair in pairs[p]] for p in pairs})


class NetworkPlayer(TrainedAgent):
    """A network from observations to actions. Its last bits may vary with the batch."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights.source, weights.header.rules)
        self.weights = weights
        self._rules = weights.header.rules

    @abc.abstractmethod
    def act(self, observations: np.ndarray) -> np.ndarray:
        """The (k, 2) actions, not yet clamped, for (k, size) observations."""

    def choose_as_trained(self, games: GameBatch) -> np.ndarray:
        """The (k, 2) intended angles and weights."""
        return actions_to_shots(games.rules, self.act(games.observations()))


class _PlainPlayer(NetworkPlayer):
    def __init__(self, weights: Weights, shape: Architecture) -> None:
        super().__init__(weights)
        widths = (observation_size(self._rules), *shape.layers, self._rules.physics.shot_space.size)
        self._network = _read_network(weights, {"actor": widths})
        self._squash = shape.squash

    def act(self, observations: np.ndarray) -> np.ndarray:
        actions = self._network.through("actor", observations)
        return np.tanh(actions) if self._squash else actions


class _AnchoredPlayer(NetworkPlayer):
    def __init__(self, weights: Weights, shape: Architecture) -> None:
        super().__init__(weights)
        self._anchor_set = ANCHOR_SETS[shape.anchors]
        widths = anchored_widths(self._rules, shape.layers, shape.stone_layers, self._anchor_set)
        del widths["value"]
        self._network = _read_network(weights, widths)

    def act(self, observations: np.ndarray) -> np.ndarray:
        targets = self._anchor_set.find_targets(self._rules, observations)
        outputs = self._network.outputs(targets, self._network.trunk(targets))
        by_shot = outputs.T.reshape(OUTPUTS, self._anchor_set.shots, -1)
        shot, target = anchors.pick(targets, by_shot[0])
        angle_shift, weight_shift = self._anchor_set.gain * by_shot[1:3, shot, target]
        angle, weight = targets.anchors[:, shot, target]
        angle = angle + targets.unit[target] * angle_shift
        weight = weight + anchors.WEIGHT_UNIT * weight_shift
        return np.stack([targets.side * angle, weight], axis=1)


def load(weights: Weights, hand: Hand, **settings: Any) -> NetworkPlayer:
    """The player of some weights. It throws the same whatever the hand."""
    refuse_settings(weights.source, settings)
    shape = Architecture.parse(weights.header.model, weights.source)
    return (_AnchoredPlayer if shape.policy == "anchored" else _PlainPlayer)(weights, shape)
