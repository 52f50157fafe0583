"""The render modes. Pillow and pygame are loaded only when something is drawn."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from curling_env.game.state import GameState, Throw
from curling_env.support.errors import choice

FPS = 20
RENDER_MODES = ("rgb_array", "rgb_array_list", "ansi", "human")

_STILLS_A_SECOND = 1


class Scene(NamedTuple):
    """A position, the last step's throws that led to it, and who plays Coral and Mint."""

    state: GameState
    throws: Sequence[Throw]
    names: tuple[str, str]


def slide_frames(scene: Scene, fps: float) -> Iterator[np.ndarray]:
    """Each of a scene's throws from release to rest, or with none the position for a moment."""
    from curling_env.rendering.frames import draw_state, throw_frames

    if not scene.throws:
        yield from [draw_state(scene.state, scene.names)] * max(round(fps / 2), 1)
    for throw in scene.throws:
        yield from throw_frames(throw, scene.names, fps=fps)


def still_frame(scene: Scene) -> np.ndarray:
    """The stones at rest, with the track of the last throw."""
    from curling_env.rendering.frames import draw_state, draw_throw

    if scene.throws:
        return draw_throw(scene.throws[-1], scene.names)
    return draw_state(scene.state, scene.names)


class Screen:
    """What an environment does under one render mode, or none."""

    def __init__(self, mode: str | None, modes: Sequence[str] = RENDER_MODES) -> None:
        self.mode = None if mode is None else choice("render mode", mode, modes)
        self._unseen: list[Scene] = []
        self._window: Any = None
        if self.mode == "human":
            self._open()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_window": None}

    @property
    def fps(self) -> int:
        """The pace at which this mode's frames should be played."""
        return _STILLS_A_SECOND if self.mode == "rgb_array" else FPS

    def follow(self, scene: Callable[[], Scene], new_game: bool = False) -> None:
        """Take note of a step or a reset. A window plays it at once."""
        if self.mode == "human":
            for frame in slide_frames(scene(), FPS):
                self._open().show(frame)
        elif self.mode == "rgb_array_list":
            self._unseen = [*([] if new_game else self._unseen), scene()]

    def render(self, scene: Callable[[], Scene]) -> Any:
        """A frame, the frames since the last call, text, or nothing."""
        if self.mode == "rgb_array":
            return still_frame(scene())
        if self.mode == "rgb_array_list":
            scenes = self._unseen
            self._unseen = []
            return [frame for each in scenes for frame in slide_frames(each, FPS)]
        if self.mode == "ansi":
            from curling_env.rendering.text import draw_text

            return draw_text(scene().state)
        if self.mode == "human":
            self._open().show(still_frame(scene()))
        return None

    def close(self) -> None:
        """Close the window, if there is one."""
        if self._window is not None:
            self._window.close()

    def _open(self) -> Any:
        if self._window is None:
            from curling_env.rendering.window import Window

            self._window = Window(FPS)
        return self._window
