"""Asking any agent, or its name, about a batch of games."""

import os
from typing import Any

import numpy as np

from curling_env.agents.base import check_rules
from curling_env.agents.names.players import Player, as_agent
from curling_env.agents.sides import ask_once
from curling_env.game.batch import GameBatch
from curling_env.game.shots import HandLike
from curling_env.support.errors import InputError, show


def choose_shots(agent: Any, games: GameBatch, hand: HandLike = "hard") -> np.ndarray:
    """The (k, 2) shots that an agent intends for whoever is to throw, ready for `games.play`.

    It is asked once if it has `choose_batch`, and otherwise game by game. A finished game's row is
    NaN. No error is added, not even a level's own: give `play` a hand for that.

    Args:
        agent: whatever `evaluate` takes.
        hand: the hand that a named agent allows for.
    """
    if not isinstance(games, GameBatch):
        raise InputError(f"Expected a GameBatch, such as GameBatch.of(states), not {show(games)}.")
    is_named = isinstance(agent, str | os.PathLike | Player)
    made = Player.of(agent, hand).make() if is_named else as_agent(agent)
    check_rules(made, games.rules)
    shots = np.full((len(games), games.rules.physics.shot_space.size), np.nan)
    if len(going := np.flatnonzero(~games.over)):
        shots[going] = ask_once(made, games.take(going))
    return shots
