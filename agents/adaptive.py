"""An agent with a memory: it works the sheet's friction out from the throws that it sees.

    curling evaluate agents/adaptive.py --randomize deceleration=150,230 --hidden
    curling evaluate agents/adaptive.py --randomize deceleration=150,230 --hidden --set learns=false

The second is its twin without a memory.
"""

import copy
import math

import numpy as np

import curling_env as ce

USUAL = ce.Physics()
"""The sheet for which the player inside always throws."""


class Adaptive:
    """Throws what another player would on the usual sheet, harder or softer to suit this one.

    Args:
        player: the name of the agent that chooses the shots.
        learns: whether it measures the sheet. If not, it takes every sheet for the usual one.
    """

    def __init__(self, player: str = "champion@budget=300", learns: bool = True) -> None:
        self.learns = learns
        self.player = ce.make_agent(player)
        self.deceleration = USUAL.deceleration

    def check_rules(self, rules: ce.Rules) -> None:
        """Refuse the ice, whose stones slow by another law."""
        if not isinstance(rules.physics, ce.Physics):
            raise ce.InputError("Adaptive plays only Table Curling.")

    def new_game(self) -> "Adaptive":
        """The player of one game. It is a new object, so that no game learns from another."""
        return copy.copy(self)

    def inform(self, before: ce.GameState, shot: ce.Shot | None, after: ce.GameState) -> None:
        """Learn from a throw by either team, if its stone slid to rest and touched nothing."""
        if self.learns and shot and slid_freely(before, after):
            stone = after.stones[-1]
            slide = math.hypot(stone.x, stone.y - USUAL.delivery_y)
            self.deceleration = speed_of(shot.weight) ** 2 / (2 * slide)

    def choose(self, state: ce.GameState, rng: np.random.Generator) -> ce.Shot:
        """The player's shot, at the speed that has the same effect on this sheet."""
        usual = state.to_dict() | {"rules": state.rules.replace(physics=USUAL)}
        shot = self.player.choose(ce.GameState.from_dict(usual), rng)
        # Every stone slides speed**2 / (2 * deceleration), so this keeps every slide the same.
        speed = speed_of(shot.weight) * math.sqrt(self.deceleration / USUAL.deceleration)
        weight = (speed - USUAL.base_speed) / USUAL.speed_per_weight
        return ce.Shot(shot.angle, min(max(weight, USUAL.min_weight), 1.0))


def speed_of(weight: float) -> float:
    """How fast a stone leaves the hand."""
    return USUAL.base_speed + USUAL.speed_per_weight * weight


def slid_freely(before: ce.GameState, after: ce.GameState) -> bool:
    """Whether a throw added its stone to the sheet, and left all the others where they were."""
    return len(after.stones) == len(before.stones) + 1 and after.stones[:-1] == before.stones
