"""The one numbering of a throw: its end, and its place among both teams' throws in that end."""

from typing import NamedTuple, Self

from curling_env.game.state import GameState


class ThrowNumber(NamedTuple):
    """Which throw of a game. Both numbers count from 1, and it prints as "end 2, throw 7"."""

    end: int
    throw: int

    @classmethod
    def of(cls, state: GameState, later: int = 0) -> Self:
        """The throw that is next in a position, or the one that comes `later` throws after it."""
        ends, thrown = divmod(state.thrown + later, 2 * state.rules.stones_per_team)
        return cls(state.end + ends, thrown + 1)

    def __str__(self) -> str:
        return f"end {self.end}, throw {self.throw}"

    @property
    def heading(self) -> str:
        """The same words with a capital."""
        return str(self).capitalize()
