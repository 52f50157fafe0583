"""SOAP (Vyas and others, 2024): Adam, run in the eigenbasis of each layer's gradients.

A layer's inputs are strongly correlated here, which Adam's separate step for each weight cannot
allow for. The networks are small, so rotating their gradients costs little beside finding them.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_DECAY = 0.99
_EPSILON = 1e-6
_STEPS_A_BASIS = 20
_MOST_UNITS = 1024
"""A wider layer gets plain Adam, as do biases."""


def _eigenvectors(covariance: Tensor) -> Tensor:
    return torch.linalg.eigh(covariance.double()).eigenvectors.to(covariance.dtype)


def _rebase(state: dict[str, Any]) -> None:
    """Find the eigenvectors anew, and carry Adam's averages over to them."""
    left, right = map(_eigenvectors, state["covariances"])
    rows = left.T @ state["left"]
    columns = state["right"].T @ right
    state["mean"] = rows @ state["mean"] @ columns
    state["square"] = rows.square() @ state["square"] @ columns.square()
    state["left"], state["right"] = left, right


def _update(weights: Tensor, gradient: Tensor, state: dict[str, Any], rate: float) -> None:
    rotated = weights.ndim == 2 and max(weights.shape) <= _MOST_UNITS
    if not state:
        state.update(count=0, mean=torch.zeros_like(weights), square=torch.zeros_like(weights))
        if rotated:
            state["covariances"] = [weights.new_zeros(size, size) for size in weights.shape]
            state["left"], state["right"] = (torch.eye(size).to(weights) for size in weights.shape)
    state["count"] += 1
    count = state["count"]
    if rotated:
        for covariance, half in zip(state["covariances"], (gradient, gradient.T), strict=True):
            covariance.addmm_(half, half.T, beta=_DECAY, alpha=1 - _DECAY)
        gradient = state["left"].T @ gradient @ state["right"]
    state["mean"].lerp_(gradient, 1 - _MOMENTUM)
    state["square"].mul_(_DECAY).addcmul_(gradient, gradient, value=1 - _DECAY)
    step = state["mean"] / state["square"].sqrt().add_(_EPSILON)
    if rotated:
        step = state["left"] @ step @ state["right"].T
    weights.sub_(step, alpha=rate * (1 - _DECAY**count) ** 0.5 / (1 - _MOMENTUM**count))
    if rotated and (count % _STEPS_A_BASIS == 0 or count in (1, 2, 4, 8)):
        _rebase(state)


class SOAP(torch.optim.Optimizer):
    """Takes Adam's place, at the same learning rate."""

    def __init__(self, params: Iterable[Tensor], lr: float) -> None:
        super().__init__(params, {"lr": lr})

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Move each parameter that has a gradient."""
        with torch.no_grad():
            for group in self.param_groups:
                for weights in group["params"]:
                    if weights.grad is not None:
                        _update(weights, weights.grad, self.state[weights], group["lr"])
