"""The next throw of some of a batch's games, as it leaves the thrower's hand."""

import math

import numpy as np

from curling_env.compiling.parts import link
from curling_env.game import engine
from curling_env.game.games import deliver, opening_shot
from curling_env.physics.games import put_shot, shot_in
from curling_env.support.draws import HAND, OPENING
from curling_env.support.jit import kernel


@kernel
def _throw(
    rules: np.ndarray,
    games: np.ndarray,
    rows: np.ndarray,
    shots: np.ndarray,
    hand: tuple[float, ...],
) -> None:
    for k in range(len(rows)):
        own = rules[min(rows[k], len(rules) - 1)]
        game = games[rows[k]]
        shot = shot_in(own, shots[k])
        if engine.opening_due(game.random_opening, game.thrown):
            shot = opening_shot(own.sheet, engine.draw_key(game, OPENING))
        elif not math.isnan(shot[0]):
            shot = deliver(own.sheet, shot, (hand[0], hand[1]), engine.draw_key(game, HAND))
        engine.play(own, game, shot)
        put_shot(shots, k, shot)


def throw_in_rows(
    game: str,
    rules: np.ndarray,
    games: np.ndarray,
    rows: np.ndarray,
    shots: np.ndarray,
    hand: tuple[float, float],
) -> None:
    """Play a legal shot in each of some rows, in place, and leave in `shots` what was delivered.

    Where an opening throw is due that is played instead, and a NaN shot is skipped. `rules` has
    one struct for all the games, or one for each.
    """
    link(game, engine.play_into)
    _throw(rules, games, rows, shots, (hand[0], hand[1]))
