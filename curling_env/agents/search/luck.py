"""The luck in a throw: how much better its delivery was than the hand's average one.

Luck averages to nothing, however poor the network that judges it. So a result less its luck is an
unbiased measure of a position, and with a good network a far less noisy one than the result.
"""

import numpy as np

from curling_env.agents.driver import Ply
from curling_env.agents.search.hands import drawn_errors
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.valuing import SPREAD
from curling_env.game.batch import GameBatch


def expected_spreads(
    player: SearchPlayer, games: GameBatch, shots: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """(k, SPREAD) after (k, size) intended shots, over a sample of the hand's errors."""
    errors = drawn_errors(player.hand, player.design.game, len(games), rng)
    return player.mean_spreads(games, shots[:, None], errors[:, None])[:, 0]


def luck_in(ply: Ply, player: SearchPlayer, rng: np.random.Generator) -> np.ndarray:
    """(k, SPREAD): what the error of the player's hand added to the chance of each score.

    The scores are the thrower's. A throw of the opening is counted as having no luck.
    """
    if ply.intended is None:
        return np.zeros((len(ply.rows), SPREAD))
    delivered = player.spreads(ply.before, ply.delivered[:, None])[:, 0]
    return delivered - expected_spreads(player, ply.before, ply.intended, rng)


def luck_to_win(ply: Ply, player: SearchPlayer, rng: np.random.Generator) -> np.ndarray:
    """(k, 2): what the error of the player's hand added to Coral's and to Mint's chance to win."""
    wins = player.game_chances(ply.before)[..., ::2]  # The thrower's, and the other team's.
    luck = np.einsum("ks,kst->kt", luck_in(ply, player, rng), wins)
    return np.where(ply.before.to_throw[:, None] == 1, luck[:, ::-1], luck)
