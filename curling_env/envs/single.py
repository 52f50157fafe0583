"""One game at a time, as a Gymnasium environment."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from curling_env.envs.batch import NO_ACTIONS, EnvBatch
from curling_env.envs.changes import Configurable, read_reset_options, refuse_settings_on_wrappers
from curling_env.envs.inputs import GameOver, read_actions
from curling_env.envs.layout import DELIVERED, INTENDED, NEW, REPLY, SECOND_REPLY
from curling_env.envs.options import EnvOptions
from curling_env.envs.screen import FPS, RENDER_MODES, Scene, Screen
from curling_env.envs.seating import HasSeat
from curling_env.game.state import GameState
from curling_env.support.draws import check_seed

_FLOAT32 = np.dtype(np.float32)
_BOUND = ("_throw", "_begin_game")
"""Calls that are tied to the batch's present arrays, and are made again when next needed."""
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
        self._make_buffers()

    def _make_buffers(self) -> None:
        """The arrays that every step reuses, and views of them, which a copy must make anew."""
        self._outputs = reports, observations, *_ = self._batch.new_outputs()
        self._actions = np.zeros(self._batch.action_shape, np.float32)
        self._action, self._observation = self._actions[0], observations[0]
        self._bytes = reports.view(np.uint8)
        self._shots = reports["shots"][0]
        self._summary: Any = reports[["reward", "finished", "scored", "end_points", "replies"]]
        self._finish, self._score = reports[["success", "opponent"]], reports["score"][0]
        self._drawn = self._batch.drawn_views()
        self._teams = reports[["thrower", "team"]]
        self._stage = self._batch.envs["stage"]

    @cached_property
    def _throw(self) -> Callable[[], object]:
        return self._batch.bind(self._actions, self._outputs)

    @cached_property
    def _begin_game(self) -> Callable[[], object]:
        return self._batch.bind(NO_ACTIONS, self._outputs)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _BOUND}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._make_buffers()

    def configure(self, **options: Any) -> None:
        """Change options from the next game. `Configurable.configure` lists them."""
        super().configure(**options)
        for name in _BOUND:
            vars(self).pop(name, None)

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
        if seed is None and not options and self._batch.started and self._has_its_seed():
            saved = self._batch.save()
            self._stage[0] = NEW
            self._bytes.fill(0)
            if saved:
                self._batch.advance(NO_ACTIONS, self._outputs, saved)
            else:
                self._begin_game()
        else:
            self._reset_in_full(seed, read_reset_options(options).get("position"))
        self._playing = True
        if self.render_mode:
            self._screen.follow(self.scene, new_game=True)
        info = {"opponent_shot": self._shots[REPLY].copy()} if self._summary.item()[-1] else {}
        return self._observation.copy(), info if self._plain_info else self._complete(info)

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
        reports, observations, *_ = self._batch.reset(seed, position)
        self._seeded_from = self._np_random
        self._bytes[:] = reports.view(np.uint8)
        self._observation[:] = observations[0]

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Throw, and play on until the learner's next throw or the finish."""
        if not self._playing:
            self._batch.require_start()
            raise GameOver("The game is over: call reset() before step().")
        shape = self._action.shape
        usual = type(action) is np.ndarray and action.dtype is _FLOAT32 and action.shape == shape
        if not (usual and math.isfinite(sum(action.tolist()))):
            action = read_actions(action, shape)
        self._action[...] = action
        self._bytes.fill(0)
        if self.render_mode:
            self._batch.remember()
        self._throw()
        reward, finished, scored, points, replies = self._summary.item()
        shots = self._shots.copy()
        info = {"intended_shot": shots[INTENDED], "delivered_shot": shots[DELIVERED]}
        if replies:
            info["opponent_shot"] = shots[REPLY]
            if replies > 1:
                info["opponent_second_shot"] = shots[SECOND_REPLY]
        if scored:
            info["end_points"] = points
        if finished:
            self._playing = False
            success, opponent = self._finish.item()
            info["score"], info["is_success"] = self._score.copy(), success
            info["opponent"] = self._batch.opponents.names[opponent]
        if self.render_mode:
            self._screen.follow(self.scene)
        if not self._plain_info:
            info = self._complete(info)
        return self._observation.copy(), reward, finished, False, info

    def _complete(self, info: dict[str, Any]) -> dict[str, Any]:
        """Add to the usual `info` what the options ask for, as `infos.columns_of` does."""
        options = self._batch.options
        reward, _, scored, points, replies = self._summary.item()
        if options.info == "fixed":
            success, opponent = self._finish.item()
            info = dict(zip(_SHOTS, self._shots.copy(), strict=True))
            info |= {"end_points": points, "score": self._score.copy(), "is_success": success}
            info["opponent"] = self._batch.opponents.names[opponent]
            info |= {"opponent_throws": replies, "end_scored": scored}
        if options.self_play:
            thrower, team = self._teams.item()
            rewards = (0.0 - reward, reward) if thrower else (reward, 0.0 - reward)
            info = {key: value for key, value in info.items() if "opponent" not in key}
            info |= {"team": team, "rewards": np.array(rewards)}
        for key, view in self._drawn.items():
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
