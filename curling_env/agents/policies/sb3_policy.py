"""A Stable-Baselines3 policy as a function, and as the parts from which it is built again."""

import copy
import pickle
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from curling_env.agents.policies.pickling import PicklesAlone
from curling_env.agents.policies.policy_agent import takes_masks
from curling_env.agents.policies.wrapper_kinds import ancestry, is_a
from curling_env.agents.policies.wrapper_views import stack
from curling_env.support.errors import InputError

RECIPE = ("policy_class", "policy_kwargs", "observation_space", "action_space", "use_sde")
"""The attributes of a model from which, with its parameters, its policy is built."""


def is_model(value: object) -> bool:
    """Whether this is a model of Stable-Baselines3, or of a library built on it."""
    return is_a(value, "stable_baselines3:BaseAlgorithm")


class ModelPolicy(PicklesAlone):
    """A model's deterministic actions for k observations. It follows the model as it learns.

    Attributes:
        predictor: the policy, or the model if its class has a `predict` of its own.
        recipe: the model's `RECIPE`.
    """

    def __init__(self, predictor: Any, recipe: Mapping[str, Any], source: str) -> None:
        self.predictor = predictor
        self.recipe: dict[str, Any] = {key: recipe.get(key) for key in RECIPE}
        self._takes_masks = takes_masks(predictor.predict)
        if predictor.predict(self._samples(), deterministic=True)[1] is not None:
            raise InputError(
                f"{source} is recurrent, and an agent is asked about one position at a time, "
                "with no memory of the game's earlier throws."
            )

    @classmethod
    def of(cls, model: Any) -> "ModelPolicy":
        """The policy of a live model."""
        stock = model.predict.__module__.startswith(("stable_baselines3.", "sb3_contrib."))
        return cls(model.policy if stock else model, vars(model), f"This {type(model).__name__}")

    def __call__(self, observations: Any, action_masks: np.ndarray | None = None) -> np.ndarray:
        masks = {"action_masks": action_masks} if self._takes_masks else {}
        return self.predictor.predict(observations, deterministic=True, **masks)[0]

    def __deepcopy__(self, memo: Any) -> "ModelPolicy":
        # torch cannot copy the tensors that a policy keeps from its last update.
        return pickle.loads(pickle.dumps(self))

    def _samples(self) -> Any:
        space = copy.deepcopy(self.recipe["observation_space"])
        space.seed(0)
        return stack([space.sample() for _ in range(8)])

    def parts(self) -> dict[str, Any]:
        """What `from_parts` takes: the recipe and plain arrays, which outlast library versions.

        A policy that was altered after it was built is given whole instead.
        """
        if is_a(self.predictor, "stable_baselines3:BasePolicy"):
            state = self.predictor.state_dict()
            arrays = {name: tensor.cpu().numpy() for name, tensor in state.items()}
            parts, samples = {**self.recipe, "parameters": arrays}, self._samples()
            try:
                rebuilt = ModelPolicy.from_parts(parts, "")
                layers = [str(each.predictor) for each in (rebuilt, self)]
                if layers[0] == layers[1] and np.allclose(rebuilt(samples), self(samples), 0, 1e-4):
                    return parts
            except (RuntimeError, TypeError):
                pass
        return {**self.recipe, "predictor": self.predictor}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any], source: str) -> "ModelPolicy":
        """Build a policy as its algorithm would, whichever that was."""
        if "predictor" in parts:
            return cls(parts["predictor"], parts, source)
        import torch

        policy_class, options = parts["policy_class"], dict(parts["policy_kwargs"])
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
