"""The designs of search player, each named after the shipped player that has it."""

from typing import NamedTuple

from curling_env.agents.search.combinations import COMBINATION_INPUTS
from curling_env.agents.search.every_stone import SITUATION_INPUTS
from curling_env.agents.search.features import INPUTS
from curling_env.agents.search.rounds import ON_ICE, RANDOM, SOFT_ON_ICE, STRATIFIED, SearchPlan
from curling_env.agents.search.situation import SITUATION_SIZE


class Design(NamedTuple):
    """What sets one kind of search player apart, beside its weights.

    Attributes:
        inputs: of its network.
        variety: how much match score it may give up, at most twice over, to vary a shot.
        replies: whether it searches the replies to an end's second-last stone.
        tallies: the names of its arrays of how ends finish: one for both openings, or one for the
            empty and one for the random opening.
        game: the one that it plays.
        off_target: the spread, in angle and strength, of the wild throws that it tries in training.
        scoreboard: whether it is told what each score of an end is worth, and the guard rule. It
            then learns from single ends, and needs no tallies.
        effort: the share of its budget for a throw, by the throws left from 1. The last holds for
            all earlier throws.
    """

    inputs: int
    plan: SearchPlan
    variety: float
    replies: bool
    tallies: tuple[str, ...]
    game: str = "table"
    off_target: tuple[float, float] = (0.04, 0.08)
    scoreboard: bool = False
    effort: tuple[float, ...] = (1.0,)


DESIGNS = {
    "champion": Design(INPUTS, RANDOM, variety=0.0, replies=False, tallies=("ends",)),
    "master": Design(
        INPUTS + COMBINATION_INPUTS,
        STRATIFIED,
        variety=0.004,
        replies=True,
        tallies=("ends", "random_ends"),
    ),
    "ice-champion": Design(
        INPUTS + COMBINATION_INPUTS,
        ON_ICE,
        variety=0.0,
        replies=False,
        tallies=("ends", "random_ends"),
        game="ice",
        off_target=(0.006, 0.03),
    ),
    "ice-master": Design(
        SITUATION_INPUTS + SITUATION_SIZE,
        SOFT_ON_ICE,
        variety=0.0,
        replies=True,
        tallies=(),
        game="ice",
        off_target=(0.006, 0.03),
        scoreboard=True,
        effort=(3.0, *[1.25] * 6, 0.6),
    ),
}
