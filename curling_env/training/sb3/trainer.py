"""Any of Stable-Baselines3's algorithms as a trainer."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import unwrap_vec_normalize

from curling_env.agents.policies.stamps import stamp
from curling_env.envs.batch import make_spaces
from curling_env.reporting.intervals import Tally
from curling_env.support.errors import InputError, show, suggest
from curling_env.support.files import read_json, write_json
from curling_env.training.algorithms import Iteration
from curling_env.training.references import (
    build,
    checked_arguments,
    load_reference,
    reported_as,
    split_reference,
)
from curling_env.training.sb3.anchored_policy import AnchoredPolicy
from curling_env.training.sb3.attributes import attribute_digests
from curling_env.training.sb3.checkpoint import restore_model, save_model
from curling_env.training.sb3.env import configure, make_env, needs_gamma
from curling_env.training.sb3.export import anchors_of, export, start_from
from curling_env.training.sb3.iterations import IterationCallback, learn_for_an_iteration
from curling_env.training.sb3.settings import SB3Config
from curling_env.training.sb3.ties import networks_of, save_ties
from curling_env.training.sources import source_fingerprints

UPDATES_AN_ITERATION = 64

_HYPERPARAMETERS = "hyperparameters.json"
"""In a checkpoint: the attributes that training has not changed, and the code that set them."""


class SB3Trainer:
    """The class that `algo` names, with its own defaults. Subclasses set up the built-in ones."""

    def __init__(self, config: SB3Config, workers: object = None) -> None:
        self.config = config
        algorithm = self.algorithm()
        self.env = make_env(config)
        if config.cpu_minutes:  # A first step may have to compile, which is no part of the budget.
            spare = make_env(config.replace(env=config.env.replace(count=1)))
            spare.reset()
            spare.step(np.array([spare.action_space.sample()]))
        self._seed(0)
        self.model = self.make_model(algorithm)
        if needs_gamma(config):  # Only a model shows the discount that its class settles on.
            self.env = make_env(config, getattr(self.model, "gamma", 1.0))
            self._seed(0)
            self.model = self.make_model(algorithm)
        self.model.action_space.seed(config.seed_for(0))
        if config.network.start_from is not None:
            start_from(self.model, config, config.network.start_from)
        self._sources = source_fingerprints(config) if config.code_names() else {}
        self._is_named_class = split_reference(config.algo) is not None
        self._networks = networks_of(self.model)
        self._as_constructed = attribute_digests(self.model) if self._sources else {}

    def algorithm(self) -> type[BaseAlgorithm]:
        """The model's class."""
        name = self.config.algo
        found = load_reference(name)
        if not (isinstance(found, type) and issubclass(found, BaseAlgorithm)):
            raise InputError(
                f"{name} is not a subclass of Stable-Baselines3's BaseAlgorithm; for a loop "
                "of your own, use curling_env.Recorder."
            )
        return found

    def arguments(self) -> dict[str, Any]:
        """The constructor's arguments, but for the policy's class and the environment."""
        config = self.config
        given = config.learner_keys()
        network = config.network
        policy_kwargs: dict[str, Any] = {}
        if config.anchored:
            sizes = {"layers": network.layers, "stone_layers": network.stone_layers}
            policy_kwargs = {
                "rules": config.rules.to_dict(),
                "anchors": anchors_of(config),
                **sizes,
            }
        elif network.layers is not None:
            policy_kwargs = {"net_arch": list(network.layers), "activation_fn": torch.nn.ReLU}
        return {**given, "policy_kwargs": policy_kwargs | build(given.get("policy_kwargs") or {})}

    def _policy(self, algorithm: type[BaseAlgorithm]) -> Any:
        """The policy's class, or the algorithm's own name for it."""
        name = self.config.network.policy
        seen = self.env.observation_space
        if self.config.anchored:
            normalised = getattr(unwrap_vec_normalize(self.env), "norm_obs", False)
            if normalised or (seen, self.env.action_space) != make_spaces(self.config.rules):
                raise InputError(
                    "The anchored policy needs the game's own observation and action; "
                    "set network.policy to mlp."
                )
            return AnchoredPolicy
        if split_reference(name):
            return load_reference(name)
        if name in ("auto", "mlp"):
            return _stock_policy(algorithm, seen)
        if name not in algorithm.policy_aliases:
            known = ["anchored", "mlp", *algorithm.policy_aliases]
            raise InputError(f"Unknown policy {show(name)}; {suggest(name, known)}")
        return name

    def make_model(self, algorithm: type[BaseAlgorithm]) -> Any:
        """An untrained model, or one sentence on why there can be none."""
        name = algorithm.__name__
        arguments = self.arguments()
        policy_kwargs = arguments.pop("policy_kwargs")
        arguments = checked_arguments(name, algorithm, arguments)
        if policy_kwargs:
            arguments["policy_kwargs"] = policy_kwargs
        policy = self._policy(algorithm)
        with reported_as(f"{name} failed to start"):
            try:
                model = _construct(algorithm, policy, self.env, arguments)
            except AssertionError as error:
                if "action spaces" not in str(error):
                    raise
                raise InputError(_refusal_of_actions(name, self.env.action_space)) from None
        model.set_logger(Logger(None, []))
        stamp(model, self.config.rules)
        return model

    def _seed(self, done: int) -> None:
        seed = self.config.seed_for(done)
        set_random_seed(seed % 2**32)
        self.env.seed(seed)
        self._rng = np.random.default_rng(seed)

    def _draw_opening(self) -> None:
        """Choose the opening of the games that begin in the next step."""
        chances = self.config.env.opening_chances()
        if len(chances) > 1:
            opening = self._rng.choice(list(chances), p=list(chances.values()))
            configure(self.env, opening=str(opening))

    def iteration_steps(self, total: int) -> int:
        """The least steps in an iteration. It always ends with a whole rollout and its update."""
        updates = getattr(self.model, "gradient_steps", 1)
        rounds = UPDATES_AN_ITERATION // (updates if updates > 0 else self.env.num_envs)
        return max(1, min(rounds * self.env.num_envs, total // self.config.evaluation.times))

    def learn(self, total: int, callback: IterationCallback) -> None:
        """Train until the callback says so, in a run of `total` steps."""
        learn_for_an_iteration(self.model, total, callback)

    def advance(self, done: int, total: int) -> Iteration:
        """Train for one iteration."""
        callback = IterationCallback(done + self.iteration_steps(total), self._draw_opening)
        name = self.config.name
        # A first failure is most likely the config's. A later one needs its traceback.
        with contextlib.nullcontext() if done else reported_as(f"{name} failed to start learning"):
            self.learn(total, callback)
        if self.model.num_timesteps <= done:
            raise InputError(f"{name}.learn took no steps: it must add them to num_timesteps.")
        logged = self.model.logger.name_to_value.items()
        metrics = {k: float(v) for k, v in logged if isinstance(v, int | float | np.number)}
        if callback.leads:
            metrics["rollout/match score"] = Tally.of(np.array(callback.leads)).score
        return Iteration(int(self.model.num_timesteps) - done, metrics)

    def snapshot(self) -> Any:
        """The policy's weights where they can play without torch, and otherwise the model."""
        return export(self.model, self.config) if self.config.exportable else self.model

    def save(self, folder: Path) -> None:
        """Write the model, and whatever else it needs to go on."""
        save_model(self.model, folder)
        if self._is_named_class:
            save_ties(self.model, self._networks, folder)
        if self._sources:
            same = attribute_digests(self.model).items() & self._as_constructed.items()
            names = sorted(name for name, _ in same)
            write_json(folder / _HYPERPARAMETERS, {"sources": self._sources, "names": names})

    def restore(self, folder: Path, done: int) -> None:
        """Go on in fresh games, and if the user's code has changed with its hyperparameters."""
        renewed = None
        if (folder / _HYPERPARAMETERS).exists():
            noted = read_json(folder / _HYPERPARAMETERS)
            if noted["sources"] != self._sources:
                renewed = noted["names"]
        restore_model(self.model, folder, attributes=self._is_named_class, renewed=renewed)
        self.model.num_timesteps = done
        self._seed(done)
        self.model.action_space.seed(self.config.seed_for(done))


def _stock_policy(algorithm: type[BaseAlgorithm], observations: spaces.Space) -> str:
    """The algorithm's name for its usual policy on some observations."""
    if is_image_space(observations):
        kind = "Cnn"
    elif isinstance(observations, spaces.Dict):
        kind = "MultiInput"
    else:
        kind = "Mlp"
    for name in (f"{kind}Policy", f"{kind}LstmPolicy"):
        if name in algorithm.policy_aliases:
            return name
    raise InputError(f"{algorithm.__name__} has no {kind}Policy; name one in network.policy.")


def _construct(algorithm: Any, policy: Any, env: Any, arguments: dict[str, Any]) -> Any:
    """A model on the CPU, unless the config or the class itself chooses the device."""
    try:
        return algorithm(policy, env, **{"device": "cpu", **arguments})
    except TypeError as error:
        if "device" in arguments or "argument 'device'" not in str(error):
            raise
    return algorithm(policy, env, **arguments)


def _refusal_of_actions(name: str, actions: spaces.Space) -> str:
    if isinstance(actions, spaces.Box):
        way = "add DiscreteActions to env.wrappers, or set env.id to TableCurlingAimed-v0"
    elif isinstance(actions, spaces.MultiDiscrete):
        way = "the aimed environment has Discrete ones with env.options.flat=true"
    else:
        way = "TableCurling-v0 with no wrapper has continuous ones"
    return f"{name} cannot use this environment's {type(actions).__name__} actions; {way}."
