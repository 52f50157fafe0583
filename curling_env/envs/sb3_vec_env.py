"""The batch as a Stable-Baselines3 `VecEnv`. Importing this module loads torch."""

import time
from functools import partial
from typing import Any

import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from curling_env.envs.batch import EnvBatch
from curling_env.envs.changes import Configurable, read_reset_options
from curling_env.envs.infos import Info, columns_of, played_reports, row_infos
from curling_env.envs.inputs import read_actions
from curling_env.envs.options import EnvOptions
from curling_env.envs.screen import Screen
from curling_env.envs.seating import HasSeat

_MODES = ["rgb_array", "human"]


class TableCurlingVecEnv(Configurable, HasSeat, VecEnv):
    """`num_envs` games. It writes the `episode` infos itself, so it needs no `Monitor`."""

    def __init__(
        self,
        num_envs: int,
        threads: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        chosen = EnvOptions.of(options, "threads", "render_mode", "num_envs", "env_id", "seed")
        self._batch = EnvBatch(num_envs, chosen, same_step=True, threads=threads)
        self._screen = Screen(render_mode, _MODES)
        self.render_mode = self._screen.mode
        self._actions: np.ndarray | None = None
        self._began = time.time()
        super().__init__(len(self._batch.envs), *self._new_spaces())
        self.metadata: dict[str, Any] = {"render_modes": _MODES, "render_fps": self._screen.fps}

    def reset(self) -> np.ndarray:
        """Start new games, with whatever `seed` and `set_options` gave since the last reset."""
        self._refuse_changed_spec()
        positions = [read_reset_options(options).get("position") for options in self._options]
        given = any(position is not None for position in positions)
        reports, observations, *_ = self._batch.reset(self._seeds, positions if given else None)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos(reports, self._batch.drawn_values())
        self._screen.follow(self._batch.scene, new_game=True)
        return observations

    def _infos(self, reports: np.ndarray, drawn: dict[str, np.ndarray]) -> list[Info]:
        return row_infos(columns_of(self._batch, reports, drawn), len(reports))

    def step_async(self, actions: np.ndarray) -> None:
        """Check the actions and keep them for `step_wait`."""
        self._batch.require_start()
        self._actions = read_actions(actions, self._batch.action_shape).copy()

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[Info]]:
        """Throw in every game. A finished one starts anew, and leaves `terminal_observation`."""
        if self._actions is None:
            raise RuntimeError("There are no actions to throw: call step_async() first.")
        self._refuse_changed_spec()
        batch = self._batch
        actions = self._actions
        self._actions = None
        if self.render_mode:
            batch.remember()
        drawn = batch.drawn_values()
        outputs = batch.step(actions)
        finished = outputs.final_reports["finished"].copy()
        rows = np.flatnonzero(finished)
        reports = played_reports(outputs, finished) if len(rows) else outputs.reports
        infos = self._infos(reports, drawn)
        if len(rows):
            drawn = {key: view[rows] for key, view in batch.drawn_views().items()}
            begun = self._infos(outputs.reports.take(rows), drawn)
            finals = outputs.final_observations[rows]
            seconds = round(time.time() - self._began, 6)
            returns, lengths = reports["episode_return"][rows], reports["episode_length"][rows]
            columns = (column.tolist() for column in (rows, returns, lengths))
            for row, total, length, final, new in zip(*columns, finals, begun, strict=True):
                info = infos[row]
                self.reset_infos[row] = new
                info["episode"] = {"r": total, "l": length, "t": seconds}
                info["terminal_observation"], info["TimeLimit.truncated"] = final, False
        self._screen.follow(batch.scene)
        return outputs.observations, reports["reward"].astype(np.float32), finished, infos

    def get_images(self) -> list[np.ndarray | None]:
        """A frame of each game, under `render_mode="rgb_array"`."""
        return self.env_method("render")

    def close(self) -> None:
        """Close any window, and free any opponent's memory."""
        self._batch.close()
        self._screen.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """`state` for each row, or an attribute that all rows share."""
        rows = self._get_indices(indices)
        if attr_name == "state":
            return [self._batch.state(row) for row in rows]
        return [getattr(self, attr_name) for _ in rows]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute for all rows. A setting needs `configure`."""
        self.refuse_setting(attr_name)
        self._require_every_row(indices)
        setattr(self, attr_name, value)

    def _require_every_row(self, indices: VecEnvIndices) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise AttributeError("The rows of a batch share their settings: change them for all.")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `configure` for all rows, or `render` or `get_wrapper_attr` for some."""
        if method_name == "render":
            rows = list(self._get_indices(indices))
            shown = [0] if self.render_mode == "human" else rows  # A window follows the first row.
            frames = [self._screen.render(partial(self._batch.scene, row)) for row in shown]
            return frames if shown is rows else [None] * len(rows)
        if method_name == "get_wrapper_attr":
            return self.get_attr(*args, indices=indices, **kwargs)  # type: ignore[misc]
        if method_name == "configure":
            self._require_every_row(indices)
            self.configure(*args, **kwargs)
            return [None] * self.num_envs
        raise AttributeError(
            f"The rows of a batch have no method {method_name!r}; to change a setting, call "
            'env_method("configure", ...).'
        )

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """True only of `Monitor`, whose work is done here."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
