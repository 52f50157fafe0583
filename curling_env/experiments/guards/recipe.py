"""The guard study's recipe: who plays, how many games, and what is large enough to matter."""

from typing import Annotated, Any, ClassVar

import pydantic
from pydantic import Field

from curling_env.agents.loading.names import split_settings
from curling_env.agents.loading.players import as_search
from curling_env.agents.search.rounds import MIN_BUDGET
from curling_env.experiments.method.arms import WIDEST_SCATTER
from curling_env.experiments.method.verdicts import RULE
from curling_env.experiments.recipe import Recipe, SampleSize, Seed
from curling_env.game.shots import HANDS, Hand, HandSetting
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Listed, Number, Rate, Whole
from curling_env.support.settings import Settings
from curling_env.training.folder import RunFolder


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


class Players(Settings):
    """Who plays.

    Attributes:
        points, match: the searches for questions about an end's points, and about winning.
        budget: the throws that a search simulates for each decision as it plays on.
        shot_budget: the same for finding the best shot of an arm.
        others: more learned players whose throws are classified.
    """

    points: str = "points"
    match: str = "champion"
    budget: Budget = 400
    shot_budget: Budget = 2000
    others: tuple[str, ...] = ("policy",)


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


class Size(Settings):
    """How many positions a comparison has for each hand, and the play-outs of each arm in each."""

    positions: SampleSize
    play_outs: Annotated[Whole, Field(ge=1, le=1000)]


class Training(Settings):
    """The self-play run whose checkpoints are watched, and any run folders to watch too."""

    hand: HandSetting = HANDS["normal"]
    games: Whole = Field(24_576, ge=0, le=100_000_000)
    checkpoints: Whole = Field(8, ge=1, le=100)
    ends: SampleSize = 400
    runs: tuple[str, ...] = ()


class Sensitivity(Settings):
    """The reruns under changed values.

    Attributes:
        share: of each comparison's positions.
        between_searches: rerun between search players too, and not only against the computer.
    """

    hand: HandSetting = HANDS["normal"]
    share: Rate = 0.15
    between_searches: bool = True


def _size(positions: int, play_outs: int) -> dict[str, int]:
    return {"positions": positions, "play_outs": play_outs}


class GuardStudy(Recipe):
    """Counts are for each hand between search players.

    The computer is cheaper, so it plays `computer_factor` times the games and the play-outs.
    """

    TITLE = "The guard study"
    QUICK: ClassVar[dict[str, Any]] = {
        "players": {"budget": 150, "shot_budget": 600},
        "computer_factor": 2,
        "real_ends": 200,
        "real_games": 60,
        "last_ends": 30,
        "removal_throws": 500,
        "second_stone_set": _size(60, 1),
        "second_stone_real": _size(20, 8),
        "last_stones": _size(60, 2),
        "lone_stone": _size(56, 2),
        "weight_set": _size(28, 2),
        "weight_real": _size(40, 2),
        "blank": _size(30, 2),
        "bonus_games": 300,
        "forbidden_games": 40,
        "rule_ends": 40,
        "training": {"games": 384, "checkpoints": 2, "ends": 40},
        "sensitivity": {"between_searches": False},
    }

    seed: Seed = 2  # The method was worked out on seed 0, and checkpoints are chosen on seed 1.
    hands: Hands = (HANDS["hard"], HANDS["normal"], HANDS["easy"])
    players: Players = Players()
    matters: Thresholds = Thresholds()
    computer_factor: Whole = Field(3, ge=1, le=100)
    real_ends: SampleSize = 4800
    real_games: SampleSize = 1600
    last_ends: SampleSize = 800
    removal_throws: SampleSize = 4000
    second_stone_set: Size = Size(positions=2400, play_outs=2)
    second_stone_real: Size = Size(positions=480, play_outs=20)
    last_stones: Size = Size(positions=2400, play_outs=2)
    lone_stone: Size = Size(positions=4200, play_outs=3)
    weight_set: Size = Size(positions=700, play_outs=3)
    weight_real: Size = Size(positions=1200, play_outs=3)
    blank: Size = Size(positions=400, play_outs=2)
    bonus_games: SampleSize = 8000
    forbidden_games: SampleSize = 1600
    rule_ends: SampleSize = 1200
    training: Training = Training()
    sensitivity: Sensitivity = Sensitivity()

    @pydantic.field_validator("second_stone_real")
    @classmethod
    def _has_a_spread(cls, size: Size) -> Size:
        if size.play_outs < 2:
            raise ValueError("each position is judged alone, so it needs at least 2 play_outs")
        return size

    def agents(self) -> list[str]:
        """The learned players."""
        return [self.players.points, self.players.match, *self.players.others, *self.training.runs]

    def check(self) -> None:
        """Refuse a player that cannot search, and a folder that holds no run."""
        for name in (self.players.points, self.players.match):
            check_searches(name)
        for name in self.training.runs:
            RunFolder(name).config()

    def preface(self) -> list[str]:
        """The method, in brief."""
        players, matters = self.players, self.matters
        return [
            "The players' guide to Table Curling gives seven pieces of advice. Each is put to the "
            "test here by forcing one kind of shot and then another in the same position, and "
            "playing on with the same luck. Each verdict is computed from the numbers below it.",
            "A hand is how far a throw strays: Hard's is steady, Normal's less so, and Easy's is "
            "shaky. Against the computer, the advised team meets Hard, and after the forced shot "
            "it picks its throws as Hard does, with the hand named. Between search players, both "
            f"teams have that hand and simulate {players.budget:,} throws a decision, playing for "
            f"the end's points ({players.points}) or for the match ({players.match}) as the "
            f"question asks. Every forced shot is the best of its kind in a search of "
            f"{players.shot_budget:,} throws, and is scored on draws that the search never saw. "
            "So that a rare kind gets as many tries as a common one, up to "
            f"{WIDEST_SCATTER} times as many first shots are drawn, and those of the kind are "
            "kept. The search reckons on an opponent like itself, even against the computer.",
            "A guard is a stone short of the house, on a line from the delivery point into it. A "
            "stone's cover is the share of the angles that would touch it on which a guard comes "
            "first. It is covered at 1 and exposed at 0. Points are the advised team's less the "
            "opponent's in the present end. The match score is wins and half the draws.",
            "Intervals, in brackets, come from resampling the source games. They are widened so "
            "that all of a table's hold together with a chance of 95%, and none is narrower than "
            "Wilson's for an event that was never seen. The smallest differences "
            f"that matter are {matters.points:g} points and {matters.match_score * 100:g}% of "
            f"match score, and plots shade them grey. {RULE}",
        ]
