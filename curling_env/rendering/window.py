"""A window that shows frames at the speed of the game. It needs the [window] extra."""

import os
from typing import Any

import numpy as np

from curling_env.rendering.frames import FPS
from curling_env.support.errors import InputError, require_extra


class Window:
    """Opens at the first frame. Once a person closes it, frames are dropped without waiting."""

    def __init__(self, fps: float = FPS) -> None:
        require_extra("window", "A window")
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        import pygame

        self._pygame = pygame
        self._fps = fps
        self._clock = pygame.time.Clock()
        self._screen: Any = None
        self.dismissed = False

    def show(self, frame: np.ndarray) -> None:
        """Show a (height, width, 3) frame, and wait until the next is due."""
        if self.dismissed:
            return
        pygame = self._pygame
        surface = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
        # pygame has one display, which another environment may have closed.
        if self._screen is None or self._screen is not pygame.display.get_surface():
            try:
                pygame.display.init()
                self._screen = pygame.display.set_mode(surface.get_size())
            except pygame.error as error:
                raise InputError(f"Cannot open a window ({error}); use 'rgb_array'.") from None
            pygame.display.set_caption("Curling")
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()
            self.dismissed = True
            return
        self._screen.blit(surface, (0, 0))
        pygame.display.flip()
        self._clock.tick(self._fps)

    def close(self) -> None:
        """Close the window, if it is open."""
        if self._screen is not None:
            self._screen = None
            self._pygame.display.quit()
