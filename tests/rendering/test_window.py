import numpy as np
import pygame

from curling_env.rendering.window import Window

FRAME = np.random.default_rng(0).integers(0, 256, (20, 30, 3), dtype=np.uint8)


def on_screen():
    return pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)


def test_the_window_shows_a_frame_even_after_another_closed():
    first, second = Window(fps=1000), Window(fps=1000)
    first.show(FRAME)
    second.show(FRAME)
    second.close()
    first.show(FRAME[::-1])
    assert (on_screen() == FRAME[::-1]).all()
    first.close()
    first.close()
    assert not pygame.display.get_init()


def test_a_window_that_a_person_closed_stays_closed():
    window = Window(fps=1000)
    window.show(FRAME)
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    window.show(FRAME)
    window.show(FRAME)
    assert not pygame.display.get_init()
