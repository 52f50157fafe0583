"""A Stable-Baselines3 policy for the environment's own action: a mixture of anchored Gaussians.

`features.anchors` and `features.fine_anchors` say what the components are.
"""

import functools
import itertools
import math
from typing import Any, NamedTuple

import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from curling_env.agents.networks.network import (
    ANCHOR_SETS,
    OUTPUTS,
    Layers,
    Network,
    anchored_widths,
)
from curling_env.features.anchors import WEIGHT_UNIT, Targets, pick
from curling_env.game.rules import Rules

# Spreads are in units of a correction. The floors are about Hard's hand, under which a narrower
# spread gains nothing and only makes the gradient noisy.
_LEAST_SPREAD = (0.04, 0.06)
_SPREAD_RANGE = (0.4, 0.9)
_SPREAD_SHARE_OF_ENTROPY = {"rough": 0.5, "fine": 0.3}  # Fine shots have less to find nearby.
_LOGIT_BOUND = 25.0
_ADAM = functools.partial(torch.optim.Adam, eps=1e-5, fused=True)
_LAST_GAINS = {"house": 0.01, "context": 1.0, "head": 0.01, "value": 0.3}


def _linear_layers(widths: Layers, last_gain: float) -> nn.ModuleList:
    layers = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
    for layer in layers:
        nn.init.orthogonal_(layer.weight, last_gain if layer is layers[-1] else math.sqrt(2))
        nn.init.zeros_(layer.bias)
    return nn.ModuleList(layers)


def _take_rows(x: Tensor, rows: Tensor) -> Tensor:
    return x.index_select(0, rows)


def _as_tensors(targets: Targets) -> Any:
    return Targets(*map(torch.from_numpy, targets))  # type: ignore[arg-type]


class _Mixture(NamedTuple):
    """The components for k observations, on their mirrored sheets.

    Targets are the last axis, so that every operation runs along long rows, and absent stones
    cost nothing.

    Attributes:
        logits: (shots, t).
        means, spreads: (2, shots, t), as actions.
        spread_share: how much of a component's own entropy counts.
    """

    targets: Targets
    logits: Tensor
    means: Tensor
    spreads: Tensor
    spread_share: float

    def _mirror(self, actions: Tensor) -> Tensor:
        """(k, 2) actions taken from the real sheets to the mirrored ones, or back."""
        angles = actions[:, 0] * torch.from_numpy(self.targets.side)
        return torch.stack([angles, actions[:, 1]], 1)

    def _total(self, terms: Tensor) -> Tensor:
        """Add (shots, t) terms up by observation."""
        rows = torch.from_numpy(self.targets.rows)
        return terms.new_zeros(len(self.targets.side)).index_add(0, rows, terms.sum(0))

    def actions(self, deterministic: bool) -> Tensor:
        """A (k, 2) sample, or the mean of the likeliest component."""
        scores = self.logits.detach()
        if not deterministic:
            uniform = torch.rand_like(scores).clamp(min=1e-20)
            scores = scores - (-uniform.log()).log()  # The best after Gumbel noise is a sample.
        shot, target = pick(self.targets, scores.numpy())
        chosen = self.means[:, shot, target]
        if not deterministic:
            chosen = chosen + self.spreads[:, shot, target] * torch.randn_like(chosen)
        return self._mirror(chosen.T)

    def log_density_and_entropy(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        """The (k,) log densities of some actions, and the (k,) entropies.

        An entropy is that of the choice of component, plus a share of the chosen component's own.
        """
        rows = torch.from_numpy(self.targets.rows)
        logits = self.logits.clamp(-_LOGIT_BOUND, _LOGIT_BOUND)
        log_chances = logits - self._total(logits.exp()).log().index_select(0, rows)
        errors = (self._mirror(actions).T[:, None, rows] - self.means) / self.spreads
        log_areas = self.spreads.log().sum(0)
        # The bound keeps far components out of the denormal range, where arithmetic is slow.
        log_densities = (log_chances - log_areas - 0.5 * (errors * errors).sum(0)).clamp(min=-40.0)
        density = self._total(log_densities.exp()) / (2 * math.pi)
        chances = log_chances.exp()
        entropy = self.spread_share * chances.detach() * log_areas - chances * log_chances
        return density.log(), self._total(entropy)


class AnchoredPolicy(BasePolicy):
    """An actor and a critic on one trunk, for PPO on the CPU."""

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        rules: dict[str, Any],
        layers: Layers,
        stone_layers: Layers,
        use_sde: bool = False,
        optimizer_class: Any = _ADAM,
        optimizer_kwargs: dict[str, Any] | None = None,
        anchors: str = "rough",
    ) -> None:
        super().__init__(observation_space, action_space)
        self.rules = Rules.parse(rules)
        self.anchors = anchors
        self._anchor_set = ANCHOR_SETS[anchors]
        sizes = anchored_widths(self.rules, layers, stone_layers, self._anchor_set)
        parts: dict[str, Any] = {}
        for name, widths in sizes.items():
            parts[name] = _linear_layers(widths, _LAST_GAINS.get(name, math.sqrt(2)))
            self.add_module(name, parts[name])
        self._network = Network(parts, torch.relu_, _take_rows, torch.cat)
        self.optimizer = optimizer_class(
            self.parameters(), lr_schedule(1), **(optimizer_kwargs or {})
        )

    def _read(self, observations: Any) -> tuple[Targets, Tensor]:
        targets = self._anchor_set.find_targets(self.rules, observations.numpy())
        return targets, self._network.trunk(_as_tensors(targets))

    def _value(self, trunk: Tensor) -> Tensor:
        return self._network.through("value", trunk)

    def _mixture(self, targets: Targets, trunk: Tensor) -> _Mixture:
        outputs = self._network.outputs(_as_tensors(targets), trunk).T.contiguous()
        unit = torch.from_numpy(targets.unit)
        logits, shifts, widths = outputs.view(OUTPUTS, self._anchor_set.shots, -1).split([1, 2, 2])
        units = torch.stack([unit, torch.full_like(unit, WEIGHT_UNIT)])[:, None]
        least = torch.tensor(_LEAST_SPREAD)[:, None, None]
        extra = torch.tensor(_SPREAD_RANGE)[:, None, None]
        gains = self._anchor_set.gain * units
        means = torch.addcmul(torch.from_numpy(targets.anchors), gains, shifts)
        spreads = torch.addcmul(least * units, extra * units, (widths - 0.5).sigmoid())
        spread_share = _SPREAD_SHARE_OF_ENTROPY[self.anchors]
        return _Mixture(targets, logits.squeeze(0), means, spreads, spread_share)

    def forward(self, obs: Tensor, deterministic: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        """Actions, values and the actions' log densities."""
        targets, trunk = self._read(obs)
        mixture = self._mixture(targets, trunk)
        actions = mixture.actions(deterministic)
        return actions, self._value(trunk), mixture.log_density_and_entropy(actions)[0]

    def evaluate_actions(self, obs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Values, the actions' log densities and entropies."""
        targets, trunk = self._read(obs)
        return self._value(trunk), *self._mixture(targets, trunk).log_density_and_entropy(actions)

    def predict_values(self, obs: Tensor) -> Tensor:
        """The (k, 1) values."""
        return self._value(self._read(obs)[1])

    def _predict(self, observation: Any, deterministic: bool = False) -> Tensor:
        return self._mixture(*self._read(observation)).actions(deterministic)
