"""A transform as a Stable-Baselines3 `VecEnv`. Importing this module loads torch."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from curling_env.envs.changes import RefusesSettings
from curling_env.envs.wrappers.transform import ALL, Rows, Transform


def transformed(venv: VecEnv, transform: Transform) -> VecEnv:
    """A transform around a `VecEnv`. It is a `VecEnvWrapper` only if there is one inside it.

    `EvalCallback` wants as many of those in the two environments, and in one from `make_vec_env`
    our wrappers are within the rows, where they do not count.
    """
    form = VecEnvTransformWrapper if isinstance(venv, VecEnvWrapper) else TransformedVecEnv
    return form(venv, transform)


class TransformedVecEnv(RefusesSettings, VecEnv):
    """A transform around a `VecEnv`, to which it passes on whatever it does not change."""

    def __init__(self, venv: VecEnv, transform: Transform) -> None:
        self.venv = venv
        self.transform = transform
        transform.allocate(venv.num_envs)
        VecEnv.__init__(self, venv.num_envs, transform.observation_space, transform.action_space)
        self.metadata = venv.metadata
        if masks := getattr(transform, "action_masks", None):
            self.action_masks = masks

    seed: Any = VecEnvWrapper.seed
    set_options: Any = VecEnvWrapper.set_options
    close: Any = VecEnvWrapper.close
    render: Any = VecEnvWrapper.render
    get_images: Any = VecEnvWrapper.get_images
    get_attr: Any = VecEnvWrapper.get_attr
    set_attr: Any = VecEnvWrapper.set_attr
    env_is_wrapped: Any = VecEnvWrapper.env_is_wrapped

    def __getattr__(self, name: str) -> Any:
        if "venv" not in vars(self) or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.venv, name)

    @property
    def unwrapped(self) -> VecEnv:
        """The innermost `VecEnv`."""
        return self.venv.unwrapped

    def has_attr(self, attr_name: str) -> bool:
        """Whether the rows have an attribute. MaskablePPO asks for `action_masks`."""
        return self._masks_are_asked(attr_name) or self.venv.has_attr(attr_name)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method of some rows."""
        if self._masks_are_asked(method_name):
            return list(self.action_masks(*args, **kwargs)[list(self._get_indices(indices))])
        return self.venv.env_method(method_name, *args, indices=indices, **kwargs)

    def _masks_are_asked(self, name: str) -> bool:
        return name == "action_masks" and hasattr(self.transform, name)

    def reset(self) -> Any:
        """Start new games."""
        seeds = list(self.unwrapped._seeds)  # They wait there for the reset, which clears them.
        observations = self.venv.reset()
        self.transform.seed(seeds, ALL)
        self.transform.begin(ALL)
        self._note_teams(self.unwrapped.reset_infos)
        return self.transform.show(observations)  # type: ignore[arg-type]

    def _note_teams(self, infos: list[dict[str, Any]], rows: Rows = ALL) -> bool:
        """Tell the transform the teams in some rows' infos, if it needs them and there are any."""
        if wanted := self.transform.needs_teams and bool(infos) and "team" in infos[0]:
            self.transform.note_teams([info["team"] for info in infos], rows)
        return wanted

    def step_async(self, actions: np.ndarray) -> None:
        """Pass the actions inwards."""
        self.venv.step_async(self.transform.act(actions, (self.num_envs,)))

    def step_wait(self) -> Any:
        """Throw in every game."""
        observations, rewards, done, infos = self.venv.step_wait()
        rows = np.flatnonzero(done)
        terminated = np.array(done)
        ended = [infos[row] for row in rows.tolist()]
        terminated[rows] = [not info.get("TimeLimit.truncated") for info in ended]
        finals = [info["terminal_observation"] for info in ended]
        with_teams = self._note_teams(infos)
        shown, shaped, finals = self.transform.after_same_step(
            observations, rewards, terminated, rows, finals
        )
        for info, final in zip(ended, finals, strict=True):
            info["terminal_observation"] = final
        if with_teams:
            self._note_teams([self.unwrapped.reset_infos[row] for row in rows], rows)
            for info, both in zip(infos, self.transform.both_rewards(shaped), strict=True):
                info["rewards"] = both
        return shown, shaped.astype(rewards.dtype, copy=False), done, infos


class VecEnvTransformWrapper(TransformedVecEnv, VecEnvWrapper):
    """A transformed batch that is a `VecEnvWrapper`, so Stable-Baselines3 finds what is inside."""

    def __init__(self, venv: VecEnv, transform: Transform) -> None:
        super().__init__(venv, transform)
        self.class_attributes = dict.fromkeys(dir(type(self)))  # Only the names are looked at.
