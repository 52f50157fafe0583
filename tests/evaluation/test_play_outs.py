import numpy as np

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.evaluation.advised import AdvisedFixture
from curling_env.evaluation.play_outs import play_on
from curling_env.game.shots import HANDS

DRAW, AWAY = (0.0, 0.66), (0.6, 1.0)


class Wasteful:
    def choose(self, state, rng):
        return ce.Shot(*AWAY)


class Remembering:
    """Wastes every stone, but for its last of the game if it saw some of the first end."""

    def new_game(self):
        player = Remembering()
        player.ends_seen = set()
        return player

    def inform(self, before, shot, after):
        self.ends_seen.add(before.end)

    def choose(self, state, rng):
        draws = 1 in self.ends_seen and state.end == 2 and state.thrown >= 6
        return ce.Shot(*(DRAW if draws else AWAY))


def test_a_player_keeps_its_memory_from_the_forced_shots_end_into_the_next():
    players = Player.of(Wasteful(), "exact"), Player.of(Remembering(), "exact")
    fixture = AdvisedFixture(*players, ce.Rules(), "empty", 1, 0, hand=HANDS["exact"])
    position = ce.GameBatch.of([ce.GameState.from_dict({"thrown": 6})])
    points, scores = play_on(fixture, position, np.array([[DRAW, AWAY, DRAW]]), range(1))
    assert points.ravel().tolist() == [1, 0, 1]
    assert scores.ravel().tolist() == [0.5, 0, 0.5]  # Mint takes one in the second end.
