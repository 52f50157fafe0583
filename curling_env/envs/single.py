"""One game at a time, as a Gymnasium environment."""

import math
from typing import Any

import gymnasium as gym
import numpy as np

from curling_env.envs.batch import EnvBatch
from curling_env.envs.buffers import Buffers
from curling_env.envs.changes import Configurable, read_reset_options, refuse_settings_on_wrappers
from curling_env.envs.inputs import GameOver, read_actions
from curling_env.envs.layout import DELIVERED, INTENDED, REPLY, SECOND_REPLY
from curling_env.envs.options import EnvOptions
from curling_env.envs.screen import FPS, RENDER_MODES, Scene, Screen
from curling_env.envs.seating import HasSeat
from curling_env.game.state import GameState
from curling_env.support.draws import check_seed

_FLOAT32 = np.dtype(np.float32)
_SHOTS = ("intended_shot", "delivered_shot", "opponent_shot", "opponent_second_shot")


class TableCurlingEnv(Configurable, HasSeat, gym.Env[np.ndarray, np.ndarray]):
    """One game of Table Curling after another. Its options are those of `EnvOptions`.

    A step is the learner's throw and whatever follows until its next. In self-play the learner
    throws for both teams.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": FPS}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self._batch = EnvBatch(1, EnvOptions.of(options, "render_mode"))
        self._screen = Screen(render_mode)
        self.render_mode = self._screen.mode
        self.metadata = {**self.metadata, "render_fps": self._screen.fps}
        self.observation_space, self.action_space = self._new_spaces()
        chosen = self._batch.options
        self._plain_info = chosen.info == "sparse" and not (chosen.self_play or chosen.randomize)
        self._playing = False
        self._seeded_from: np.random.Generator | None = None
        self._buffers = Buffers(self._batch)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_buffers"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._buffers = Buffers(self._batch)

    def configure(self, **options: Any) -> None:
        """Change options from the next game. `Configurable.configure` lists them."""
        super().configure(**options)
        self._buffers.unbind()

    @property
    def state(self) -> GameState:
        """The current position. The learner is Coral."""
        return self._batch.state(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start a game, or go on from `options["position"]`, and play up to the learner's throw."""
        self._refuse_changed_spec()
        refuse_settings_on_wrappers()
        buffers = self._buffers
        if seed is None and not options and self._batch.started and self._has_its_seed():
            buffers.begin_game()
        else:
            self._reset_in_full(seed, read_reset_options(options).get("position"))
        self._playing = True
        if self.render_mode:
            self._screen.follow(self.scene, new_game=True)
        info = {"opponent_shot": buffers.shots[REPLY].copy()} if buffers.summary()[-1] else {}
        return buffers.observation.copy(), info if self._plain_info else self._complete(info)

    def _has_its_seed(self) -> bool:
        return self._np_random is not None and self._np_random is self._seeded_from

    def _reset_in_full(self, seed: int | None, position: Any) -> None:
        if position is not None:
            position = self._batch.options.read_position(position)
        if seed is not None:
            seed = check_seed(seed)
            super().reset(seed=seed)
        elif not self._has_its_seed():
            seed = int(self.np_random.integers(2**63))
        self._buffers.take(self._batch.reset(seed, position))
        self._seeded_from = self._np_random

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Throw, and play on until the learner's next throw or the finish."""
        if not self._playing:
            self._batch.require_start()
            raise GameOver("The game is over: call reset() before step().")
        buffers = self._buffers
        shape = buffers.action_shape
        usual = type(action) is np.ndarray and action.dtype is _FLOAT32 and action.shape == shape
        if not (usual and math.isfinite(sum(numbers := action.tolist()))):
            numbers = read_actions(action, shape).tolist()
        renders = self.render_mode
        if renders:
            self._batch.remember()
        reward, points, finished, scored, replies = buffers.throw(numbers)
        shots = buffers.shots.copy()
        info = {"intended_shot": shots[INTENDED], "delivered_shot": shots[DELIVERED]}
        if replies:
            info["opponent_shot"] = shots[REPLY]
            if replies > 1:
                info["opponent_second_shot"] = shots[SECOND_REPLY]
        if scored:
            info["end_points"] = points
        if finished:
            self._playing = False
            opponent, success = buffers.finish()
            info["score"], info["is_success"] = buffers.score.copy(), success
            info["opponent"] = self._batch.opponents.names[opponent]
        if renders:
            self._screen.follow(self.scene)
        if not self._plain_info:
            info = self._complete(info)
        return buffers.observation.copy(), reward, finished, False, info

    def _complete(self, info: dict[str, Any]) -> dict[str, Any]:
        """Add to the usual `info` what the options ask for, as `infos.columns_of` does."""
        options = self._batch.options
        buffers = self._buffers
        reward, points, _, scored, replies = buffers.summary()
        if options.info == "fixed":
            opponent, success = buffers.finish()
            info = dict(zip(_SHOTS, buffers.shots.copy(), strict=True))
            info |= {"end_points": points, "score": buffers.score.copy(), "is_success": success}
            info["opponent"] = self._batch.opponents.names[opponent]
            info |= {"opponent_throws": replies, "end_scored": scored}
        if options.self_play:
            thrower, team = buffers.teams()
            rewards = (0.0 - reward, reward) if thrower else (reward, 0.0 - reward)
            info = {key: value for key, value in info.items() if "opponent" not in key}
            info |= {"team": team, "rewards": np.array(rewards)}
        for key, view in buffers.drawn.items():
            info[key] = view.item() if view.ndim == 1 else view[0].copy()
        return info

    def observation_for(self, team: int) -> np.ndarray:
        """The game from the side of Coral, which is 0, or Mint."""
        return self._batch.observation(0, team)

    def scene(self) -> Scene:
        """What there is to draw. It has the last step's throws only under a render mode."""
        return self._batch.scene()

    def render(self) -> Any:
        """A frame, a list of frames or text, by the `render_mode`."""
        return self._screen.render(self.scene)

    def close(self) -> None:
        """Close any window, and free any opponent's memory."""
        self._batch.close()
        self._screen.close()
