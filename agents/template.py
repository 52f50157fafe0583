"""An agent to copy and change. It draws to the button, and hits when the other team lies.

curling evaluate agents/template.py:Template
curling evaluate agents/template.py:Template --set takeout_weight=0.8
"""

import numpy as np

import curling_env as ce


class Template:
    """An agent is any class with `choose`. Its constructor's arguments are its settings."""

    def __init__(self, takeout_weight: float = 0.95) -> None:
        self.takeout_weight = takeout_weight

    def choose(self, state: ce.GameState, rng: np.random.Generator) -> ce.Shot:
        """The shot that we intend. Whoever runs the game adds the hand's error.

        The button is (0, 0), x runs to the right, and y away from the thrower. Useful parts of
        `state` are `stones` (each with `team`, `x`, `y` and `distance`), `scoring`, `hammer`,
        `end`, `score` and `stones_left(team)`. `state.play(shot)` tries a shot and returns the
        next position. Draw any random numbers from `rng`, so that a seed repeats a game.
        """
        physics = state.rules.physics
        if not isinstance(physics, ce.Physics):
            raise ce.InputError("Template plays only Table Curling.")
        counting = state.scoring  # The stones that would score now, nearest the button first.
        if counting and counting[0].team != state.to_throw:
            angle, _ = physics.aim_at(counting[0].x, counting[0].y)
            return ce.Shot(angle, self.takeout_weight)
        # Beside the button at random, so that our stones do not all queue on one line.
        return ce.Shot(*physics.aim_at(rng.uniform(-45, 45), 0))
