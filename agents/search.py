"""A small search to copy and change. It tries throws in the real physics and rates the results.

curling evaluate agents/search.py:Search --games 200
curling evaluate agents/search.py:Search --games 200 --set throws=3000
"""

import numpy as np

import curling_env as ce


class Search:
    """Looks one throw ahead, and allows for its hand, which it is given as a pair of bounds."""

    def __init__(self, hand: tuple[float, float] = (0.004, 0.006), throws: int = 600) -> None:
        self.hand = np.array(hand)
        self.throws = throws

    def rate(self, state: ce.GameState, shots: np.ndarray) -> np.ndarray:
        """A rating for each of (k, 2) shots. This is the part to improve."""
        physics = state.rules.physics
        if not isinstance(physics, ce.Physics):
            raise ce.InputError("Search plays only Table Curling.")
        legal = shots.clip((-physics.max_angle, physics.min_weight), (physics.max_angle, 1))
        rest = ce.simulate_throws([(s.x, s.y) for s in state.stones], legal, physics)
        distance = np.linalg.norm(rest, axis=2) / physics.counting_radius  # NaN if out of play.
        sides = np.array([1 if s.team == state.to_throw else -1 for s in state.stones] + [1])
        # Each stone in the house is worth a little, and much more the nearer it is.
        worth = np.where(distance <= 1, 1 + 2 * (1 - distance) ** 2, 0)
        return worth @ sides

    def choose(self, state: ce.GameState, rng: np.random.Generator) -> ce.Shot:
        """Try many throws exactly, and then the best few again with errors of the hand."""
        shots = rng.uniform((-0.28, 0.5), (0.28, 1.0), (self.throws, 2))
        best = shots[np.argsort(-self.rate(state, shots))[:20]]
        missed = best[:, None] + self.hand * rng.uniform(-1, 1, (12, 2))
        ratings = self.rate(state, missed.reshape(-1, 2)).reshape(len(best), -1).mean(axis=1)
        return ce.Shot(*best[ratings.argmax()])
