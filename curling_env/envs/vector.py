"""Many games in one compiled step, as a Gymnasium vector environment."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from curling_env.envs.batch import EnvBatch
from curling_env.envs.changes import Configurable, read_reset_options
from curling_env.envs.infos import Info, columns_of, same_step_info, vector_info
from curling_env.envs.inputs import GameOver, read_actions, read_mask
from curling_env.envs.layout import FINISHED
from curling_env.envs.options import EnvOptions
from curling_env.envs.screen import FPS, Screen
from curling_env.envs.seating import HasSeat
from curling_env.envs.specs import check_step_limit
from curling_env.game.batch import GameBatch
from curling_env.game.state import GameState
from curling_env.support.errors import choice

_MODES = {mode.name.lower(): mode for mode in AutoresetMode}


def _read_mode(mode: Any) -> AutoresetMode:
    """A mode from itself, its name or its value: `SAME_STEP`, "same_step" or "SameStep"."""
    if isinstance(mode, AutoresetMode):
        return mode
    by_value = {mode.value.lower(): mode for mode in AutoresetMode}
    return by_value.get(str(mode).lower()) or _MODES[choice("autoreset mode", mode, _MODES)]


class TableCurlingVectorEnv(Configurable, HasSeat, VectorEnv):
    """`num_envs` games. Row i under seed s plays the games of one environment under s + i."""

    metadata = {  # noqa: RUF012
        "render_modes": ["rgb_array", "ansi", "human"],
        "render_fps": FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        check_step_limit(max_episode_steps)
        self.autoreset_mode = mode = _read_mode(autoreset_mode)
        chosen = EnvOptions.of(options, "threads", "autoreset_mode", "render_mode")
        same_step = mode is AutoresetMode.SAME_STEP
        self._batch = EnvBatch(num_envs, chosen, same_step, threads)
        self._screen = Screen(render_mode, self.metadata["render_modes"])
        self.render_mode = self._screen.mode
        self.metadata = {**self.metadata, "autoreset_mode": mode, "render_fps": self._screen.fps}
        self.num_envs = len(self._batch.envs)
        self.single_observation_space, self.single_action_space = self._new_spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @property
    def states(self) -> tuple[GameState, ...]:
        """Each row's current position."""
        return tuple(self._batch.state(row) for row in range(self.num_envs))

    @property
    def games(self) -> GameBatch:
        """A copy of the rows' current games, for a planner or `choose_shots`."""
        self._batch.require_own_game()
        return self._batch.shown_games.copy()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method once for all rows, such as `configure`, or read an attribute."""
        if name in ("state", "render"):
            return self.states if name == "state" else self.render() or (None,) * self.num_envs
        member = getattr(self, name)
        return (member(*args, **kwargs) if callable(member) else member,) * self.num_envs

    def set_attr(self, name: str, value: Any) -> None:
        """Set an attribute, which all rows share. A setting needs `configure`."""
        setattr(self, name, value)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Info]:
        """Start new games in every row, or in those of `options["reset_mask"]`.

        `seed` and `options["position"]` are each one for all rows, or a list with one a row.
        """
        self._refuse_changed_spec()
        batch = self._batch
        given = read_reset_options(options)
        mask = read_mask(given["reset_mask"], self.num_envs) if "reset_mask" in given else None
        reports, observations, *_ = batch.reset(seed, given.get("position"), mask)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        self._screen.follow(self._batch.scene, new_game=True)
        return observations, vector_info(columns_of(batch, reports, batch.drawn_values(), mask))

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        """Throw in every game, and play each on until the learner's next throw or the finish."""
        batch, mode = self._batch, self.autoreset_mode
        batch.require_start()
        self._refuse_changed_spec()
        if mode is AutoresetMode.DISABLED and (over := batch.envs["stage"] == FINISHED).any():
            raise GameOver(
                f"The game in row {np.argmax(over)} is over and autoreset is disabled: call "
                'reset(options={"reset_mask": terminated}) before step().'
            )
        actions = read_actions(actions, batch.action_shape)
        if self.render_mode:
            batch.remember()
        if mode is AutoresetMode.SAME_STEP:
            drawn_before = batch.drawn_values()
            reports, observations, finals, _ = outputs = batch.step(actions)
            rewards = reports["reward"] + finals["reward"]
            finished = finals["finished"].copy()
            info = same_step_info(batch, outputs, finished, drawn_before)
        else:
            reports, observations, *_ = batch.step(actions)
            rewards = reports["reward"].copy()
            finished = reports["finished"].copy()
            info = vector_info(columns_of(batch, reports, batch.drawn_values()))
        if self.render_mode:
            self._screen.follow(batch.scene)
        return observations, rewards, finished, np.zeros(self.num_envs, bool), info

    def render(self) -> tuple[Any, ...] | None:
        """A frame or text for each row. A window shows the first row."""
        if self.render_mode in (None, "human"):
            return self._screen.render(self._batch.scene)
        scenes = (partial(self._batch.scene, row) for row in range(self.num_envs))
        return tuple(map(self._screen.render, scenes))

    def close_extras(self, **kwargs: Any) -> None:
        """Close any window, and free any opponent's memory."""
        if hasattr(self, "_screen"):  # Gymnasium also closes one whose options were refused.
            self._batch.close()
            self._screen.close()
