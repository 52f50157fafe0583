from helper import BEYOND

import curling_env as ce


class Entry:
    def __init__(self, x=0.0):
        self.x = x

    def choose(self, state, rng):
        return ce.Shot(*state.rules.physics.aim_at(self.x + rng.uniform(-9, 9), BEYOND))
