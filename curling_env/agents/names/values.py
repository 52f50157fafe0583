"""What a search knows, for planners of the user's own: chances, values, and shots to try."""

import functools
import os
from collections.abc import Mapping
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from curling_env.agents.names.players import Player
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.positions import position_chances
from curling_env.agents.search.rounds import STRATIFIED, by_row, shifted, wide_shots
from curling_env.game.batch import GameBatch
from curling_env.game.batch_inputs import MAX_GAMES, shots_for_each
from curling_env.game.games import game_of
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand, HandLike
from curling_env.game.state import GameState
from curling_env.physics.interface import read_shots
from curling_env.support.counts import check_count
from curling_env.support.draws import seed_key
from curling_env.support.errors import InputError, show

MAX_ERRORS = 10_000

_THROWS_AT_ONCE = 100_000
_GOLDEN = (5**0.5 - 1) / 2
_MATCH_SCORE = np.array([1.0, 0.5, 0.0])

Games = GameBatch | GameState | Mapping[str, Any]


def forecast(games: Games, player: Any = None, hand: HandLike | None = None) -> np.ndarray:
    """Each position's chances, from one pass of a search's network. It simulates no throw.

    For `master` and `ice-master`, they are the chances when that search plays on for both teams.
    `champion` learned against weaker players, and its chances assume those. A finished game's are
    exact.

    Args:
        games: a `GameBatch`, or one position.
        player: a search or its name. Unless given, it is `master`, or on ice `ice-master`.
        hand: both teams' hand. Unless given, it is `hard`, or that of a search already made.

    Returns:
        (k, 3) the chances that Coral wins, that the game ends level, and that Mint wins. One
        position gives (3,).
    """
    batch = _as_batch(games)
    chances = position_chances(_forecaster(player, hand, batch.rules), batch)
    return chances if batch is games else chances[0]


def shot_values(
    games: Games, shots: Any, player: Any = None, hand: HandLike | None = None, errors: int = 55
) -> np.ndarray:
    """The thrower's expected match score for intending each shot, with the hand allowed for.

    It is the mean, over the hand's error, of what `forecast` says after the throw, where a win
    counts 1 and a draw 0.5.

    Args:
        games, player, hand: as for `forecast`.
        shots: as for `GameBatch.play`: (k, 2) or (k, m, 2), with three numbers a shot on ice. For
            one position, a shot or a list of m.
        errors: how many evenly spread errors of the hand each shot is thrown with. Each is a
            simulated throw. The exact hand needs only one.

    Returns:
        A value for each shot, from 0 to 1: (k,) or (k, m), or for one position a number or (m,).
        A finished game's are NaN.
    """
    batch = _as_batch(games)
    search = _forecaster(player, hand, batch.rules)
    offsets = _spread_errors(search.hand, batch.rules, check_count("errors", errors, MAX_ERRORS))
    given = shots if batch is games else [shots]
    flat, each = shots_for_each(batch.rules, given, len(batch))
    rows = np.arange(len(batch)).repeat(each)
    going = np.flatnonzero(~batch.over[rows])
    read_shots(batch.widest_rules.physics, flat[going])
    values = np.full(len(rows), np.nan)
    # Under `randomize` each game has a physics of its own, so it is thrown in alone.
    step = _THROWS_AT_ONCE // len(offsets) if batch.drawn is None else max(each, 1)
    for start in range(0, len(going), step):
        some = going[start : start + step]
        positions = batch.take(rows[some])
        positions = replace(positions, rules=positions.rules_of(0), drawn=None)
        throws = by_row(shifted(flat[some, None], offsets))
        spreads = search.spreads(positions, throws).mean(axis=1, dtype=float)
        values[some] = (spreads * (search.game_chances(positions) @ _MATCH_SCORE)).sum(axis=1)
    shaped = values.reshape(np.shape(given)[:-1])
    return shaped if batch is games else shaped[0]


def propose_shots(games: Games, count: int, seed: int = 0) -> np.ndarray:
    """Legal shots that are worth trying, as `master` begins its search. It simulates no throw.

    They are draws, guards, and hits that cover every stone evenly, on ice with both turns.

    Args:
        games: a `GameBatch`, or one position.
        count: how many for each game.
        seed: another gives other shots.

    Returns:
        (k, count, 2) shots, with three numbers on ice. One position gives (count, 2).
    """
    batch = _as_batch(games)
    count = check_count("The number of shots", count, MAX_GAMES // max(len(batch), 1))
    shots = wide_shots(batch.with_keys(batch.keys ^ seed_key(seed)), count, STRATIFIED)
    return shots if batch is games else shots[0]


def _as_batch(games: Games) -> GameBatch:
    if isinstance(games, GameBatch):
        return games
    if not isinstance(games, GameState | Mapping):
        raise InputError(
            f"Expected a position or a GameBatch, such as GameBatch.of(states), not {show(games)}."
        )
    return GameBatch.of([games])


def _forecaster(player: Any, hand: HandLike | None, rules: Rules) -> SearchPlayer:
    """The calibrated form of a search or its name, which has accepted some rules."""
    named = game_of(rules).analyst if player is None else player
    if isinstance(named, str | os.PathLike):
        search = Player.unloaded(named, "hard" if hand is None else hand).make()
    else:
        search = named
    if not isinstance(search, SearchPlayer):
        raise InputError(f"The player must be a search, such as master, and {show(named)} is not.")
    search.check_rules(rules)
    return _calibrated(search, search.hand if hand is None else Hand.parse(hand))


@functools.lru_cache(maxsize=8, typed=True)
def _calibrated(search: SearchPlayer, hand: Hand) -> SearchPlayer:
    """It is kept, because each new copy of a search works out its odds between ends afresh."""
    return search.using(hand, search.budget).forecaster()


def _spread_errors(hand: Hand, rules: Rules, count: int) -> np.ndarray:
    """(count, 2) errors of a hand, spread evenly in angle, in strength and in both."""
    sizes = np.array(hand.in_game(rules.game))
    if not sizes.any():
        return np.zeros((1, 2))
    shares = (np.arange(count) + 0.5) / count
    if game_of(rules).normal_errors:
        steps = np.array([NormalDist().inv_cdf(share) for share in shares])
    else:
        steps = 2 * shares - 1
    shuffled = (np.arange(count) * _GOLDEN % 1).argsort().argsort()
    return np.column_stack([steps, steps[shuffled]]) * sizes
