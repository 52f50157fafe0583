"""The keys that self-play and distillation share."""

import collections
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from curling_env.game.shots import OPENINGS
from curling_env.support.fields import AnyCase, Number, Rate, Shares, Whole, one_of
from curling_env.support.settings import Settings
from curling_env.training.settings import ITSELF, Goal, TrainConfig

SELVES = ("self", "past")


class LeagueSettings(Settings):
    """What self-play and distillation share. A step is one game.

    Attributes:
        opponents: each one's share of the games. Beside agents' names, `self` is the player as it
            stands and `past` is an earlier one.
        opening: of the training games.
        games_per_task: played together, against one opponent. Tasks are shared among workers.
        tasks_per_slice: played in each iteration, before it learns.
        memory: the most positions kept to learn from.
        reuse: how often a position is learned from, on average.
        batch_size: the positions in one gradient step.
        learning_rate: at the start. It falls to a twentieth of that.
        generation: the games over which it falls, before it starts again. None is the whole run.
        optimiser: `adam`, or `soap`, which learns more from each position but takes longer.
    """

    opponents: Shares = Field(default_factory=lambda: {"self": 1.0})
    opening: Annotated[str, one_of("opening", OPENINGS)] = "mixed"
    games_per_task: Whole = Field(64, ge=2, le=10_000)
    tasks_per_slice: Whole = Field(12, ge=1, le=10_000)
    memory: Whole = Field(500_000, ge=1000, le=20_000_000)
    reuse: Number = Field(8.0, gt=0, le=1000)
    batch_size: Whole = Field(1024, ge=8, le=65_536)
    learning_rate: Rate = 0.003
    generation: Annotated[Whole, Field(ge=1)] | None = None
    optimiser: Annotated[Literal["adam", "soap"], AnyCase] = "adam"


class LeagueConfig(TrainConfig):
    """A run whose steps are whole games, so that it needs far fewer."""

    DEFAULTS: ClassVar[dict[str, Any]] = {"steps": 20_000}

    @property
    def league(self) -> LeagueSettings:
        """The algorithm's own section."""
        return getattr(self, self.own_section())

    def goal(self) -> Goal:
        """To win against the league, in which the latest model stands for `self` and `past`."""
        opponents: dict[str, float] = collections.defaultdict(float)
        for name, share in self.league.opponents.items():
            opponents[ITSELF if name.lower() in SELVES else name] += share
        return Goal(opponents, {self.league.opening: 1.0}, self.hand)

    def agent_names(self) -> list[str]:
        """The opponents in training and in the evaluations."""
        named = [name for name in self.league.opponents if name.lower() not in SELVES]
        return [*super().agent_names(), *named]
