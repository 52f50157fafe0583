"""A room's game as a client follows it, from the shots that the server reports."""

from curling_env.agents.sides import PastThrow
from curling_env.game.games import game_of
from curling_env.game.state import GameState
from curling_env.web.views import Json


class JoinedGame:
    """One game in another machine's room.

    Attributes:
        first_turn: the number of its first throw, which tells it from a rematch.
        state: the position that the server last gave.
        history: every throw so far, played again here from its delivered shot.
    """

    def __init__(self, first_turn: int, state: GameState) -> None:
        self.first_turn = first_turn
        self.state = state
        self.history: list[PastThrow] = []

    def catch_up(self, state: GameState, log: dict[int, Json]) -> None:
        """Move on to a position. Its throws are taken out of `log`, which has them by turn."""
        self.state = state
        while entry := log.pop(self.first_turn + len(self.history), None):
            if self.history:
                _, _, before = self.history[-1]
            else:
                before = GameState.new(state.rules, first=entry["team"])
            shot = game_of(state.rules).shot(**entry["shot"]) if entry["shot"] else None
            self.history.append((before, shot, before.play(shot) if shot else before.skip()))


def throws_made(state: GameState) -> int:
    """How many throws a game has had, if it was played from its start."""
    return (state.end - 1) * 2 * state.rules.stones_per_team + state.thrown
