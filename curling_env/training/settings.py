"""The keys that every run has. An algorithm subclasses `TrainConfig` to add its own sections."""

from typing import Any, ClassVar, Self

import pydantic
from pydantic import Field

from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS, HandSetting, check_opening
from curling_env.support.draws import child_keys, seed_key
from curling_env.support.fields import Names, Whole
from curling_env.support.settings import Settings

CONFIG_FORMAT = 1


class EvaluationSettings(Settings):
    """How a run measures itself, to draw its curve and to choose its best model.

    Attributes:
        times: evaluations after the untrained one, evenly spaced. Each is a checkpoint too.
        games: in each cell.
        seed: never 0, which is kept for published figures.
        agent: settings for the player being measured, such as a search's `budget`.
    """

    times: Whole = Field(10, ge=1, le=1000)
    games: Whole = Field(200, ge=2, le=1_000_000)
    against: Names = ("easy", "normal", "hard")
    opening: Names = ("empty", "random")
    seed: Whole = Field(1, ge=0)
    agent: dict[str, Any] = Field(default_factory=dict)

    @pydantic.field_validator("seed")
    @classmethod
    def _not_the_published_seed(cls, seed: int) -> int:
        if seed == 0:
            raise ValueError("seed 0 is kept for published figures, so it may not choose a model")
        return seed


class TrainConfig(Settings):
    """Every setting of a run. docs/training.md describes each key."""

    DEFAULT_RUN: ClassVar[dict[str, Any]] = {}
    """What stands in for the config file when `curling train` is given none."""

    format: Whole = CONFIG_FORMAT
    algo: str
    steps: Whole = Field(800_000, ge=1, le=10**12)
    seed: Whole = Field(0, ge=0, lt=2**64)
    threads: Whole = Field(1, ge=1, le=256)
    rules: Rules = Rules()
    hand: HandSetting = HANDS["hard"]
    evaluation: EvaluationSettings = EvaluationSettings()

    @pydantic.model_validator(mode="after")
    def _openings_fit_the_rules(self) -> Self:
        for _, section in self:
            openings = getattr(section, "opening", ())
            for opening in [openings] if isinstance(openings, str) else openings:
                check_opening(opening, self.rules)
        return self

    def seed_for(self, index: int) -> int:
        """The `index`-th seed for this run's games. It is above 2**62, so no evaluation has it."""
        return 2**62 + int(child_keys(seed_key(self.seed), index)[0]) // 8

    def resolved(self) -> dict[str, Any]:
        """Every key, ready for YAML or JSON. It gives this run again whatever the defaults are."""
        return self.model_dump(mode="json")
