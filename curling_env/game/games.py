"""The games by name, and one name in kernels for each thing that they do differently."""

from typing import Protocol

from curling_env.game import ice, table
from curling_env.game.description import Game
from curling_env.support.errors import choice
from curling_env.support.jit import by_game

GAMES = {game.name: game for game in (table.TABLE, ice.ICE)}
DEFAULT_GAME = table.TABLE
"""The game of any rules, file or command that names none."""


class _OfAGame(Protocol):
    @property
    def game(self) -> str: ...


def game_of(settings: _OfAGame) -> Game:
    """The game that some rules, or a physics, are for."""
    return GAMES[settings.game]


def game_named(name: object) -> Game:
    """The game of a name that a user gave, or the default one for None."""
    return DEFAULT_GAME if name is None else GAMES[choice("game", name, GAMES)]


deliver = by_game(table=table.deliver, ice=ice.deliver)
"""The shot that leaves the hand: the intended one with the errors drawn under a key."""

opening_shot = by_game(table=table.opening_shot, ice=ice.opening_shot)
"""A throw of the random opening, drawn under a key."""

action_to_shot = by_game(table=table.action_to_shot, ice=ice.action_to_shot)
"""The shot of an action, which is clamped to ±1. Only the sign of a turn counts."""

shot_to_action = by_game(table=table.shot_to_action, ice=ice.shot_to_action)
"""The action nearest to a shot."""

bearing_and_range = by_game(table=table.bearing_and_range, ice=ice.bearing_and_range)
"""An angle, and the strength of a draw of some length, as the first two numbers of an action."""
