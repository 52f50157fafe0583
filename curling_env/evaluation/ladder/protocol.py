"""The ladder's constants. People cite ratings by its name, so any change takes a new version."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from curling_env.agents.names.players import Player
from curling_env.game.rules import Rules, defaults_of

HAND = "hard"


@dataclass(frozen=True)
class Rung:
    """A built-in opponent with its fixed rating, and any settings such as a search's budget."""

    name: str
    rating: int
    settings: Mapping[str, Any] = field(default_factory=dict)

    def player(self) -> Player:
        """The player that stands on this rung."""
        return Player.of(self.name, HAND, self.settings)


@dataclass(frozen=True)
class Ladder:
    """One version of the protocol.

    Attributes:
        rungs: the weakest first.
        nu: how common draws were in the tournament that rated the rungs. See `tournament.ratings`.
        games: against a rung from each opening.
        always: how many of the first rungs count in full for every agent.
        near, reach: a later rung counts in full if it is at most `near` points above the agent's
            rating, and its weight then falls in a straight line to nothing at `reach`.
    """

    name: str
    rungs: tuple[Rung, ...]
    nu: float
    games: int = 400
    always: int = 3
    near: int = 300
    reach: int = 700
    rules: Rules = field(default_factory=Rules)


LADDER = Ladder(
    "ladder-v1",
    (
        Rung("easy", 925),
        Rung("normal", 1500),
        Rung("hard", 1755),
        Rung("ppo", 2092),
        Rung("policy", 2432),
        Rung("champion", 2599, {"budget": 1500}),
        Rung("master", 2845, {"budget": 1500}),
    ),
    nu=0.9084,
)
"""The ratings and `nu` are those of the tournament in docs/results/ladder-rungs.json."""

ICE_LADDER = Ladder(
    "ice-ladder-v1",
    (
        Rung("easy", 954),
        Rung("normal", 1500),
        Rung("hard", 1959),
        Rung("ice-champion", 2457, {"budget": 1500}),
        Rung("ice-master", 2533, {"budget": 1500}),
    ),
    nu=0.6364,
    rules=Rules.parse(defaults_of("ice")),
)
"""Over two ends. Its tournament is in docs/results/ice/ladder-rungs.json."""

LADDERS = {ladder.rules.game: ladder for ladder in (LADDER, ICE_LADDER)}
"""Each game's ladder. Ratings on one say nothing about the other."""
