"""Agents whose games can be worked out by hand."""

import textwrap

import numpy as np

import curling_env as ce

OUT = (0.65, 1.0)
BUTTON = (0.0, 0.6655)


class Wastes:
    """Throws every stone off the sheet."""

    def choose(self, state, rng):
        return ce.Shot(*OUT)

    def choose_batch(self, games):
        return np.tile(OUT, (len(games), 1))


class DrawsOnce:
    """Puts its last stone of each end on the button, or only when it has the hammer."""

    def __init__(self, needs_hammer=False):
        self.needs_hammer = needs_hammer

    def choose(self, state, rng):
        me = state.to_throw
        now = state.stones_left(me) == 1 and (state.hammer == me or not self.needs_hammer)
        return ce.Shot(*(BUTTON if now else OUT))


def write_agent(path, body, top=""):
    """Write a file whose class `Entry` runs `body`, and then draws to the button."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"import os, random, sys, time\nimport curling_env as ce\n{top}\n"
        "class Entry:\n    def choose(self, state, rng):\n"
        f"{textwrap.indent(body, ' ' * 8)}\n        return ce.Shot{BUTTON}\n",
        encoding="utf-8",
    )
    return path
