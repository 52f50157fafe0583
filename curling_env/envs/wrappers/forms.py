"""A transform as a wrapper of one environment or of a Gymnasium vector environment."""

import contextlib
import copy
import functools
import inspect
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from curling_env.agents.policies.batching import rows_of, stack
from curling_env.agents.policies.libraries import is_a
from curling_env.agents.policies.stamps import stamp_wrapper
from curling_env.envs.changes import ConfiguresInside
from curling_env.envs.specs import plain_value
from curling_env.envs.wrappers.transform import ALL, Transform
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show, suggest


def _rules_of(env: Any) -> Rules:
    base = getattr(env, "unwrapped", None)
    rules = getattr(base, "rules", None)
    if rules is None and hasattr(base, "get_attr"):  # Another library's vector of environments.
        with contextlib.suppress(AttributeError):
            rules = base.get_attr("rules")[0]  # type: ignore[union-attr]
    if not isinstance(rules, Rules):
        raise InputError(f"Expected a curling environment to wrap, not {show(env)}.")
    return rules


def _wrap(cls: type, args: Any, settings: dict[str, Any], env: gym.Env) -> Any:
    return cls(env, *args, **settings)


class CurlingWrapper(ConfiguresInside, gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Wraps one environment. Given any other form, it returns an environment of that form."""

    transform_class: ClassVar[type[Transform]]

    def __new__(cls, env: Any = None, *args: Any, **settings: Any) -> Any:
        if isinstance(env, gym.vector.VectorEnv):
            spaces = (env.single_observation_space, env.single_action_space)
            return VectorTransformWrapper(env, cls._transform(env, spaces, args, settings))
        if is_a(env, "stable_baselines3:VecEnv"):
            from curling_env.envs.wrappers.sb3_form import transformed

            spaces = (env.observation_space, env.action_space)
            return transformed(env, cls._transform(env, spaces, args, settings))
        if is_a(env, "pettingzoo:AECEnv"):
            if not hasattr(type(env), "wrapped_in"):
                raise InputError(f"{cls.__name__} must go inside any of PettingZoo's wrappers.")
            return env.wrapped_in(functools.partial(_wrap, cls, args, settings))
        return super().__new__(cls)

    @classmethod
    def _transform(cls, env: Any, spaces: Any, args: Any, settings: dict[str, Any]) -> Transform:
        signature = inspect.signature(cls.__init__)
        known = list(signature.parameters)[2:]
        if unknown := sorted(settings.keys() - known):
            key = unknown[0]
            raise InputError(f"{cls.__name__} has no setting {show(key)}; {suggest(key, known)}")
        bound = signature.bind(None, env, *args, **settings)
        bound.apply_defaults()
        chosen = {key: bound.arguments[key] for key in known}
        return cls.make_transform(_rules_of(env), spaces, chosen)

    @classmethod
    def make_transform(cls, rules: Rules, spaces: Any, settings: dict[str, Any]) -> Transform:
        """What this wrapper does around some spaces. Stored agents make theirs again by this."""
        transform = cls.transform_class(rules, *spaces, **settings)
        transform.made_by = next(each for each in cls.__mro__ if "transform_class" in vars(each))
        transform.settings = settings
        if transform.changes_play:
            shown = transform.observation_space
            transform.observation_space = stamp_wrapper(shown, spaces[0], transform.as_stamped())
        return transform

    def __init__(self, env: Any, **settings: Any) -> None:
        rules = _rules_of(env)  # Refuse anything else before Gymnasium does.
        recorded = {key: plain_value(value) for key, value in settings.items()}
        gym.utils.RecordConstructorArgs.__init__(self, **recorded)
        gym.Wrapper.__init__(self, env)
        self.transform = self.make_transform(
            rules, (env.observation_space, env.action_space), settings
        )
        self.transform.allocate(1)
        self.observation_space = self.transform.observation_space
        self.action_space = self.transform.action_space

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """Start a game."""
        observation, info = self.env.reset(seed=seed, options=options)
        self.transform.seed(seed, ALL)
        self.transform.begin(ALL)
        self.transform.note_teams(info.get("team", 0))
        return rows_of(self.transform.show(stack([observation])))[0], info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Throw the transformed action, and transform the observation and the reward."""
        transform = self.transform
        observation, reward, terminated, truncated, info = self.env.step(transform.act(action, ()))
        reached = stack([observation])
        transform.note_teams(info.get("team", 0))
        rewards = transform.reward(np.array([reward]), reached, np.array([terminated]))
        if transform.needs_teams and "team" in info:
            info["rewards"] = transform.both_rewards(rewards)[0]
        return rows_of(transform.show(reached))[0], float(rewards[0]), terminated, truncated, info

    def observation_for(self, team: int) -> Any:
        """The game from the side of Coral, which is 0, or Mint, as this wrapper would show it."""
        onlooker = copy.copy(self.transform)  # Showing leaves notes in the transform's arrays.
        for name, value in vars(self.transform).items():
            if isinstance(value, np.ndarray):
                setattr(onlooker, name, value.copy())
        return rows_of(onlooker.show(stack([self.env.observation_for(team)])))[0]  # type: ignore[attr-defined]


class VectorTransformWrapper(ConfiguresInside, gym.vector.VectorWrapper):
    """A transform around a Gymnasium vector environment, in any autoreset mode."""

    def __init__(self, env: gym.vector.VectorEnv, transform: Transform) -> None:
        super().__init__(env)
        self.transform = transform
        transform.allocate(env.num_envs)
        self.single_observation_space = transform.observation_space
        self.single_action_space = transform.action_space
        self.observation_space = batch_space(transform.observation_space, env.num_envs)
        self.action_space = batch_space(transform.action_space, env.num_envs)
        # SyncVectorEnv shares its metadata among instances in some versions, but not this.
        declared = env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        self.autoreset_mode = getattr(env.unwrapped, "autoreset_mode", declared)  # For TorchRL too.
        self._finished = np.zeros(env.num_envs, bool)
        if masks := getattr(transform, "action_masks", getattr(env, "action_masks", None)):
            self.action_masks = masks

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """Start new games in every row, or in those of `options["reset_mask"]`."""
        mask = options.get("reset_mask") if isinstance(options, dict) else None
        observations, info = self.env.reset(seed=seed, options=options)
        rows = ALL if mask is None else np.flatnonzero(mask)
        self._finished[rows] = False
        self.transform.seed(seed, rows)
        self.transform.begin(rows)
        if "team" in info:
            self.transform.note_teams(info["team"][rows], rows)
        return self.transform.show(observations), info

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        """Throw in every game."""
        transform = self.transform
        inner_actions = transform.act(actions, (self.num_envs,))
        observations, rewards, terminated, truncated, info = self.env.step(inner_actions)
        done = terminated | truncated
        with_teams = transform.needs_teams and "team" in info
        final = info.get("final_info", {})
        if with_teams:
            transform.note_teams(np.where(done, final.get("team", info["team"]), info["team"]))
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            rows = np.flatnonzero(done)
            finals = list(info["final_obs"][rows]) if len(rows) else []
            shown, rewards, finals = transform.after_same_step(
                observations, rewards, terminated, rows, finals
            )
            for row, observation in zip(rows, finals, strict=True):
                info["final_obs"][row] = observation
        else:
            restarted = self._finished
            self._finished = done
            shaped = transform.reward(rewards, observations, terminated)
            transform.begin(np.flatnonzero(restarted))
            shown = transform.show(observations)
            if shaped is not rewards:
                rewards = np.where(restarted, rewards, shaped)
        if with_teams:
            transform.note_teams(info["team"])
            info["rewards"] = transform.both_rewards(rewards)
            if final:
                final["rewards"] = np.where(done[:, None], info["rewards"], 0.0)
        return shown, rewards, terminated, truncated, info
