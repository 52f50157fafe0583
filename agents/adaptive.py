"""An agent with a memory: it works the sheet's friction out from the throws that it sees.

    curling evaluate agents/adaptive.py --randomize deceleration=150,230 --hidden
    curling evaluate agents/adaptive.py --randomize deceleration=150,230 --hidden --set learns=false

The second is its twin without a memory.
"""

import copy
import math

import numpy as np

import curling_env as ce

USUAL = ce.Physics().deceleration
"""The deceleration for which the player inside always throws."""


class Adaptive:
    """Throws what another player would on the usual sheet, harder or softer to suit this one.

    Args:
        hand: the bounds of its errors, which whoever runs the game passes in.
        player: the name of the agent that chooses the shots.
        learns: whether it measures the sheet. If not, it takes every sheet for the usual one.
    """

    def __init__(
        self,
        hand: tuple[float, float] = (0.004, 0.006),
        player: str = "champion@budget=300",
        learns: bool = True,
    ) -> None:
        self.player = ce.make_agent(player, hand)
        self.learns = learns
        self.deceleration = USUAL

    def new_game(self) -> "Adaptive":
        """The player of one game. It is a new object, so that no game learns from another."""
        return copy.copy(self)

    def inform(self, before: ce.GameState, shot: ce.Shot | None, after: ce.GameState) -> None:
        """Learn from a throw by either team, if its stone slid to rest and touched nothing."""
        if not (self.learns and shot and slid_freely(before, after)):
            return
        physics = table_of(before)
        stone = after.stones[-1]
        slide = math.hypot(stone.x, stone.y - physics.delivery_y)
        self.deceleration = speed_of(shot.weight, physics) ** 2 / (2 * slide)

    def choose(self, state: ce.GameState, rng: np.random.Generator) -> ce.Shot:
        """The player's shot, at the speed that has the same effect on this sheet."""
        physics = table_of(state).replace(deceleration=USUAL)
        position = state.to_dict() | {"rules": state.rules.replace(physics=physics)}
        angle, weight = self.player.choose(ce.GameState.from_dict(position), rng)
        # A stone slides speed**2 / (2 * deceleration), so this keeps every stone's slide the same.
        speed = speed_of(weight, physics) * math.sqrt(self.deceleration / USUAL)
        weight = (speed - physics.base_speed) / physics.speed_per_weight
        return ce.Shot(angle, min(max(weight, physics.min_weight), 1.0))


def table_of(state: ce.GameState) -> ce.Physics:
    """A position's physics. The ice is refused, as its stones slow by another law."""
    if not isinstance(state.rules.physics, ce.Physics):
        raise ce.InputError("Adaptive plays only Table Curling.")
    return state.rules.physics


def speed_of(weight: float, physics: ce.Physics) -> float:
    """How fast a stone leaves the hand."""
    return physics.base_speed + physics.speed_per_weight * weight


def slid_freely(before: ce.GameState, after: ce.GameState) -> bool:
    """Whether a throw added its stone to the sheet, and left all the others where they were."""
    return len(after.stones) == len(before.stones) + 1 and after.stones[:-1] == before.stones
