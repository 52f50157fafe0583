"""A search's view of one position: its shot, and each team's chances. Asked again, it repeats."""

from typing import NamedTuple, Self

import numpy as np

from curling_env.agents.base import batch_of_one
from curling_env.agents.search.analysis import judge
from curling_env.agents.search.player import SearchPlayer
from curling_env.game.rules import Team
from curling_env.game.shots import AnyShot, shot_from
from curling_env.game.state import GameState


class Chances(NamedTuple):
    """The chances that Coral wins, that the game finishes level, and that Mint wins."""

    coral: float
    level: float
    mint: float

    @classmethod
    def after(cls, state: GameState, shot: AnyShot, search: SearchPlayer) -> Self:
        """The chances once a shot is chosen, with the error of the search's hand allowed for."""
        option = judge(state, shot, search)
        if state.to_throw is Team.CORAL:
            return cls(option.win, option.draw, option.loss)
        return cls(option.loss, option.draw, option.win)

    @classmethod
    def of_result(cls, winner: Team | None) -> Self:
        """The certainty of a finished game."""
        return cls(float(winner is Team.CORAL), float(winner is None), float(winner is Team.MINT))

    def score(self, team: Team) -> float:
        """A team's expected match score."""
        return (self.coral if team is Team.CORAL else self.mint) + self.level / 2


class Outlook(NamedTuple):
    """The best shot in a position, or None if the game is over, and the chances with it."""

    shot: AnyShot | None
    chances: Chances


def outlook(state: GameState, search: SearchPlayer) -> Outlook:
    """What a search, which allows for the thrower's hand, makes of a position."""
    if state.is_over:
        return Outlook(None, Chances.of_result(state.winner))
    game = batch_of_one(state, np.random.default_rng(0))
    shot = shot_from(search.decide(game, *search.search(game))[0])
    return Outlook(shot, Chances.after(state, shot, search))
