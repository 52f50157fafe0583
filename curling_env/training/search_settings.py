"""The config sections of self-play and distillation. Reading them loads no torch."""

from typing import Annotated, Any, Literal

import pydantic
from pydantic import Field

from curling_env.agents.search.network import BLOCK, MAX_WIDTH
from curling_env.agents.search.rounds import MIN_BUDGET
from curling_env.game.shots import HANDS, OPENINGS
from curling_env.support.errors import choice
from curling_env.support.fields import AnyCase, Number, Whole
from curling_env.support.settings import Settings


def _shares(value: Any) -> object:
    """A name or a list of names stands for equal shares."""
    names = [name.strip() for name in value.split(",")] if isinstance(value, str) else value
    is_list = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    return dict.fromkeys(names, 1.0) if is_list else value


def _hand_names(shares: dict[str, float]) -> dict[str, float]:
    return {choice("hand", name, HANDS): share for name, share in shares.items()}


Shares = Annotated[
    dict[str, Annotated[Number, Field(gt=0, le=1e9)]],
    pydantic.BeforeValidator(_shares),
    Field(min_length=1, max_length=100),
]
_Width = Annotated[Whole, Field(ge=BLOCK, le=MAX_WIDTH, multiple_of=BLOCK)]


class LearningSettings(Settings):
    """What both algorithms share. A step is one game.

    Attributes:
        opponents: each one's share of the games. Beside agents' names, `self` is the player as it
            stands and `past` is an earlier one.
        games_per_task: played together, against one opponent. Tasks are shared among workers.
        tasks_per_slice: played between one round of learning and the next.
        memory: the most positions kept to learn from.
        reuse: how often a position is learned from, on average.
        learning_rate: at the start. It falls to a twentieth of that.
    """

    opponents: Shares = Field(default_factory=lambda: {"self": 1.0})
    opening: Annotated[str, pydantic.BeforeValidator(lambda o: choice("opening", o, OPENINGS))] = (
        "mixed"
    )
    games_per_task: Whole = Field(64, ge=2, le=10_000)
    tasks_per_slice: Whole = Field(12, ge=1, le=10_000)
    memory: Whole = Field(500_000, ge=1000, le=20_000_000)
    reuse: Number = Field(8.0, gt=0, le=1000)
    batch_size: Whole = Field(1024, ge=8, le=65_536)
    learning_rate: Number = Field(0.003, gt=0, le=1)


class SelfPlaySettings(LearningSettings):
    """Learning a search player's value network from its own games.

    Attributes:
        objective: the match score, or each end's points.
        start_from: a search player whose network is the first one.
        budget: of each search in training, the opponents' included.
        other_hands: shares of the games played with a hand other than the run's.
        exploration: the share of throws that are not the search's best.
        branches: how many runners-up of an end's late throws are also played out.
        trace: how much a target trusts what happened over the next search's estimate.
    """

    objective: Annotated[Literal["match", "points"], AnyCase] = "match"
    start_from: str | None = None
    widths: tuple[_Width, _Width] = (128, 64)
    budget: Whole = Field(300, ge=MIN_BUDGET, le=1_000_000)
    other_hands: Annotated[
        dict[str, Annotated[Number, Field(ge=0, le=1 / len(HANDS))]],
        pydantic.AfterValidator(_hand_names),
    ] = Field(default_factory=lambda: {"exact": 0.06, "normal": 0.08, "easy": 0.08})
    exploration: Number = Field(0.1, ge=0, le=1)
    branches: Whole = Field(2, ge=0, le=32)
    trace: Number = Field(0.5, ge=0, le=1)


class DistilSettings(LearningSettings):
    """Teaching a network that never simulates to throw as a search player would.

    Attributes:
        teacher: the search player that values every throw in the policy's repertoire.
        budget: of the opponents that search.
        temperature: in match score. The policy learns to weigh throws by exp(value / this).
    """

    teacher: str = "champion"
    width: Whole = Field(192, ge=8, le=2048)
    budget: Whole = Field(150, ge=MIN_BUDGET, le=1_000_000)
    temperature: Number = Field(0.015, gt=0, le=10)
