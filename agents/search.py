"""A small search to copy and change. It tries throws in the real physics and rates the results.

curling evaluate agents/search.py:Search --games 200
curling evaluate agents/search.py:Search --games 200 --set throws=3000
curling evaluate agents/search.py:Search --games 20 --game ice
"""

import numpy as np

import curling_env as ce


class Search:
    """Looks one throw ahead in either game, and allows for the hand that it is given."""

    def __init__(self, hand: ce.Hand | str = "hard", throws: int = 600) -> None:
        self.hand = ce.Hand.parse(hand)
        self.throws = throws

    def rate(self, state: ce.GameState, shots: np.ndarray) -> np.ndarray:
        """A rating for each of (k, size) shots. This is the part to improve."""
        physics = state.rules.physics
        legal = physics.shot_space.clamp(shots)
        rest = ce.simulate_throws([(s.x, s.y) for s in state.stones], legal, physics)
        distance = np.linalg.norm(rest, axis=2) / physics.counting_radius  # NaN if out of play.
        sides = np.array([1 if s.team == state.to_throw else -1 for s in state.stones] + [1])
        # Each stone in the house is worth a little, and much more the nearer it is.
        worth = np.where(distance <= 1, 1 + 2 * (1 - distance) ** 2, 0)
        return worth @ sides

    def choose(self, state: ce.GameState, rng: np.random.Generator) -> ce.Shot | ce.IceShot:
        """Try many throws exactly, and then the best few again with errors of the hand."""
        shots = ce.propose_shots(state, self.throws, seed=int(rng.integers(2**63)))
        best = shots[np.argsort(-self.rate(state, shots))[:20]]
        missed = best[:, None].repeat(12, axis=1)
        missed[..., :2] += rng.uniform(-1, 1, (12, 2)) * self.hand.in_game(state.rules.game)
        ratings = self.rate(state, np.concatenate(missed)).reshape(len(best), -1).mean(axis=1)
        shot = best[ratings.argmax()]
        return ce.Shot(*shot) if len(shot) == 2 else ce.IceShot(*shot)
