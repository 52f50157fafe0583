"""A transform as a Stable-Baselines3 `VecEnvWrapper`. Importing this module loads torch."""

import inspect
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from curling_env.envs.changes import RefusesSettings
from curling_env.envs.wrappers.transform import ALL, Rows, Transform


class VecEnvTransformWrapper(RefusesSettings, VecEnvWrapper):
    """A transform around a `VecEnv`."""

    def __init__(self, venv: VecEnv, transform: Transform) -> None:
        self.transform = transform
        transform.allocate(venv.num_envs)
        super().__init__(venv, transform.observation_space, transform.action_space)
        if masks := getattr(transform, "action_masks", None):
            self.action_masks = masks

    def __getstate__(self) -> dict[str, Any]:
        # The base class keeps a table of its members, which can be neither copied nor pickled.
        return {name: value for name, value in vars(self).items() if name != "class_attributes"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, class_attributes=dict(inspect.getmembers(type(self))))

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
        rows, terminated = np.flatnonzero(done), np.array(done)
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
