"""An agent with a memory: it works the sheet's friction out from the throws that it sees.

    curling evaluate agents/adaptive.py --randomize deceleration=150,230 --hidden
    curling evaluate agents/adaptive.py --randomize deceleration=150,230 --hidden --set learns=false

The second is its twin without a memory.
"""

import math

import numpy as np

import curling_env as ce


class Adaptive:
    """Throws what Hard would, on the sheet that it believes in.

    Args:
        guess: the deceleration that it believes in at the start of each game.
        learns: whether it corrects that from what it sees.
    """

    def __init__(self, guess: float = 190.0, learns: bool = True) -> None:
        self.guess = guess
        self.learns = learns
        self.deceleration = guess
        self.hard = ce.make_agent("hard")

    def check_rules(self, rules: ce.Rules) -> None:
        """Refuse the ice, whose stones slow by another law."""
        if not isinstance(rules.physics, ce.Physics):
            raise ce.InputError("Adaptive plays only Table Curling.")

    def new_game(self) -> "Adaptive":
        """The player of one game. It is a new object, so that games share no memory."""
        return Adaptive(self.guess, self.learns)

    def inform(self, before: ce.GameState, shot: ce.Shot | None, after: ce.GameState) -> None:
        """Learn from a throw by either team, if the stone slid to rest and touched nothing."""
        if not (self.learns and shot and slid_freely(before, after)):
            return
        physics = before.rules.physics
        stone = after.stones[-1]
        speed = physics.base_speed + physics.speed_per_weight * shot.weight
        slide = math.hypot(stone.x, stone.y - physics.delivery_y)
        self.deceleration = speed**2 / (2 * slide)

    def choose(self, state: ce.GameState, rng: np.random.Generator) -> ce.Shot:
        """Hard's shot in this position, with the deceleration that it believes in."""
        physics = state.rules.physics.replace(deceleration=self.deceleration)
        believed = state.to_dict() | {"rules": state.rules.replace(physics=physics)}
        return self.hard.choose(ce.GameState.from_dict(believed), rng)


def slid_freely(before: ce.GameState, after: ce.GameState) -> bool:
    """Whether a throw added its stone to the sheet, and left all the others where they were."""
    return len(after.stones) == len(before.stones) + 1 and after.stones[:-1] == before.stones
