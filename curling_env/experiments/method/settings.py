"""The keys that every comparison of shots has: hands, a search's budget, and what matters."""

from typing import Annotated

import pydantic
from pydantic import Field

from curling_env.agents.names.names import split_settings
from curling_env.agents.names.players import as_search
from curling_env.agents.search.rounds import MIN_BUDGET
from curling_env.game.shots import Hand, HandSetting
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Listed, Number, Whole
from curling_env.support.settings import Settings


def _once_each(hands: tuple[Hand, ...]) -> tuple[Hand, ...]:
    if len(set(hands)) < len(hands):
        raise ValueError("a hand is given twice")
    return hands


Hands = Annotated[
    tuple[HandSetting, ...],
    Listed,
    pydantic.AfterValidator(_once_each),
    Field(min_length=1, max_length=8),
]
Budget = Annotated[Whole, Field(ge=MIN_BUDGET, le=100_000)]


def check_searches(name: str) -> None:
    """Refuse a name that cannot find an arm's shots at the recipe's budget."""
    as_search(name)
    if "budget" in split_settings(name)[1]:
        raise InputError(f"{show(name)} gives a budget, which the recipe's own key sets.")


class Thresholds(Settings):
    """The smallest differences that matter.

    Attributes:
        chance: of removing a stone, which makes one shot harder than another.
        often: the share of positions that the word stands for.
    """

    points: Number = Field(0.1, gt=0)
    match_score: Number = Field(0.03, gt=0, lt=1)
    chance: Number = Field(0.2, gt=0, lt=1)
    often: Number = Field(0.25, gt=0, lt=1)
