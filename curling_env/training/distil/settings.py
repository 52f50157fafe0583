"""Distillation's section of a config."""

from typing import Self

from pydantic import Field, model_validator

from curling_env.agents.search.rounds import MIN_BUDGET
from curling_env.game.games import game_of
from curling_env.support.fields import Number, Whole
from curling_env.training.league.settings import LeagueConfig, LeagueSettings


class DistilSettings(LeagueSettings):
    """Teaching a network that never simulates to throw as a search player would.

    Attributes:
        teacher: the search player that values every throw in the policy's repertoire.
        width: of the policy's hidden layers.
        budget: of the opponents that search.
        temperature: in match score. The policy learns to weigh throws by exp(value / this).
    """

    teacher: str = "champion"
    width: Whole = Field(192, ge=8, le=2048)
    budget: Whole = Field(150, ge=MIN_BUDGET, le=1_000_000)
    temperature: Number = Field(0.015, gt=0, le=10)


class DistilConfig(LeagueConfig):
    """A run of distillation."""

    algo: str = "distil"
    distil: DistilSettings = DistilSettings()

    @model_validator(mode="after")
    def _throws_go_straight(self) -> Self:
        game = game_of(self.rules)
        if game.curls:
            raise ValueError(
                f"distil's repertoire of throws is the table's; {game.place} use self_play"
            )
        return self

    def agent_names(self) -> list[str]:
        """The opponents and the teacher."""
        return [*super().agent_names(), self.distil.teacher]
