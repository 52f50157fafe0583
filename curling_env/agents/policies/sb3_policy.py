"""A Stable-Baselines3 policy as a function, and as the parts from which it is built again."""

import copy
import pickle
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from curling_env.agents.policies.asker import takes_masks
from curling_env.agents.policies.batching import stack
from curling_env.agents.policies.libraries import ancestry, is_a, is_stock
from curling_env.agents.policies.pickling import PicklesAlone
from curling_env.migrations.policies import current_model
from curling_env.support.errors import InputError

RECIPE = ("policy_class", "policy_kwargs", "observation_space", "action_space", "use_sde")
"""The attributes of a model from which, with its parameters, its policy is built."""

_SAMPLES = 8


def is_model(value: object) -> bool:
    """Whether this is a model of Stable-Baselines3 or a library built on it, or a bare policy."""
    return is_a(value, "stable_baselines3:BaseAlgorithm") or _is_policy(value)


def _is_policy(value: object) -> bool:
    return is_a(value, "stable_baselines3:BasePolicy")


class ModelPolicy(PicklesAlone):
    """A model's deterministic actions for k observations. It follows the model as it learns.

    Attributes:
        predictor: the policy, or the model if its class has a `predict` of its own.
        recipe: the model's `RECIPE`.
        memory: a recurrent policy's state as one game begins, and otherwise None.
    """

    def __init__(self, predictor: Any, recipe: Mapping[str, Any], source: str) -> None:
        self.predictor = predictor
        self.recipe: dict[str, Any] = {key: recipe.get(key) for key in RECIPE}
        self.takes_masks = takes_masks(predictor.predict)
        state = predictor.predict(self._samples(), deterministic=True)[1]
        self.memory = None if state is None else _blank_memory(state, source)

    @classmethod
    def of(cls, model: Any) -> "ModelPolicy":
        """The policy of a live model, or a bare one."""
        has_policy = not _is_policy(model) and is_stock(model.predict)
        predictor = model.policy if has_policy else model
        return cls(predictor, vars(model), f"This {type(model).__name__}")

    def __call__(
        self, observations: Any, memory: Any = None, action_masks: np.ndarray | None = None
    ) -> Any:
        """The actions. Given the k games' memories, it returns the next ones too."""
        options = {"action_masks": action_masks} if self.takes_masks else {}
        if memory is None:
            return self.predictor.predict(observations, deterministic=True, **options)[0]
        actions, state = self.predictor.predict(
            observations,
            state=_exchange_axes(memory),
            episode_start=np.zeros(len(memory[0]), bool),
            deterministic=True,
            **options,
        )
        return actions, _exchange_axes(state)

    def __deepcopy__(self, memo: Any) -> "ModelPolicy":
        # torch cannot copy the tensors that a policy keeps from its last update.
        return pickle.loads(pickle.dumps(self))

    def __getstate__(self) -> dict[str, Any]:
        """What `from_parts` takes: the recipe and plain arrays, which outlast library versions.

        A bare policy, or one that was altered after it was built, is given whole instead.
        """
        if _is_policy(self.predictor) and self.recipe["policy_class"] is not None:
            state = self.predictor.state_dict()
            arrays = {name: tensor.cpu().numpy() for name, tensor in state.items()}
            parts = {**self.recipe, "parameters": arrays}
            if self._is_built_by(parts):
                return parts
        return {**self.recipe, "predictor": self.predictor}

    def __setstate__(self, parts: dict[str, Any]) -> None:
        vars(self).update(vars(ModelPolicy.from_parts(current_model(parts), "A stored model")))

    def _samples(self) -> Any:
        space = copy.deepcopy(self.recipe["observation_space"])
        space.seed(0)
        return stack([space.sample() for _ in range(_SAMPLES)])

    def _is_built_by(self, parts: Mapping[str, Any]) -> bool:
        try:
            rebuilt = ModelPolicy.from_parts(parts, "")
        except (RuntimeError, TypeError):
            return False
        samples = self._samples()
        same_layers = str(rebuilt.predictor) == str(self.predictor)
        return same_layers and np.allclose(rebuilt(samples), self(samples), rtol=0, atol=1e-4)

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any], source: str) -> "ModelPolicy":
        """Build a policy as its algorithm would, whichever that was."""
        if "predictor" in parts:
            return cls(parts["predictor"], parts, source)
        import torch

        policy_class = parts["policy_class"]
        options = dict(parts["policy_kwargs"])
        options.pop("device", None)
        if parts.get("use_sde"):
            options.setdefault("use_sde", True)
        # ARS has no optimiser, and so no learning rate.
        schedule = [] if "sb3_contrib:ARSPolicy" in ancestry(policy_class) else [lambda _: 0.0]
        spaces = parts["observation_space"], parts["action_space"]
        # Building a policy draws its first weights, which must not disturb a learner's stream.
        with warnings.catch_warnings(action="ignore"), torch.random.fork_rng(devices=[]):
            policy = policy_class(*spaces, *schedule, **options)
        arrays = parts["parameters"].items()
        policy.load_state_dict({name: torch.as_tensor(copy.copy(array)) for name, array in arrays})
        return cls(policy, parts, source)


def _exchange_axes(state: tuple[np.ndarray, ...]) -> tuple[np.ndarray, ...]:
    """Between torch's (layers, games, size) and a row for each game."""
    return tuple(np.ascontiguousarray(part.swapaxes(0, 1)) for part in state)


def _blank_memory(state: Any, source: str) -> tuple[np.ndarray, ...]:
    """One game's zeros, from the state that `predict` returned for the samples."""
    shapes = [np.shape(part) for part in state] if isinstance(state, tuple) else [()]
    if any(len(shape) != 3 or shape[1] != _SAMPLES for shape in shapes):
        raise InputError(
            f"{source} keeps its state in another form than RecurrentPPO's; call its predict from "
            "a function of your own, and give that to agent_from_policy with memory=."
        )
    return tuple(np.zeros_like(part[:, 0]) for part in state)
