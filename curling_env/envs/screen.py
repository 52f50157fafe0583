"""Rendering for the environments."""

from collections.abc import Sequence
from typing import Any

from curling_env.support.errors import choice

FPS = 30
RENDER_MODES = ("rgb_array", "ansi", "human")


class Screen:
    def __init__(self, mode: str | None, modes: Sequence[str] = RENDER_MODES) -> None:
        self.mode = None if mode is None else choice("render mode", mode, modes)

    def after_reset(self, batch: Any) -> None: ...
    def after_step(self, batch: Any) -> None: ...
    def render(self, batch: Any, row: int) -> Any: ...
    def close(self) -> None: ...
