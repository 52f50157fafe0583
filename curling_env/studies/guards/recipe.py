"""The guard study's recipe: who plays, how many games, and what is large enough to matter."""

import statistics
from typing import Annotated, Any, ClassVar

import pydantic
from pydantic import Field

from curling_env.experiments.method.arms import WIDEST_SCATTER
from curling_env.experiments.method.choosing import Effort
from curling_env.experiments.method.settings import Budget, Hands, Thresholds, check_searches
from curling_env.experiments.method.throws import KINDS_IN_WORDS
from curling_env.experiments.method.verdicts import RULE
from curling_env.experiments.recipe import Recipe, SampleSize, Seed
from curling_env.experiments.words import hand_in_words, in_a_list
from curling_env.game.shots import HANDS, HandSetting
from curling_env.support.fields import Rate, Whole
from curling_env.support.settings import Settings
from curling_env.training.folder import RunFolder


class Players(Settings):
    """Who plays.

    Attributes:
        points, match: the searches for questions about an end's points, and about winning.
        budget: the throws that a search simulates for each decision as it plays on.
        shot_budget: the same for finding the candidates for an arm's shot.
        others: more learned players whose throws are classified.
    """

    points: str = "points"
    match: str = "master"
    budget: Budget = 200
    shot_budget: Budget = 2000
    others: tuple[str, ...] = ("policy",)


class Size(Settings):
    """How many positions a comparison has for each hand, and the play-outs of each arm in each."""

    positions: SampleSize
    play_outs: Annotated[Whole, Field(ge=1, le=1000)]

    @property
    def total(self) -> int:
        """The play-outs of one arm."""
        return self.positions * self.play_outs


class Training(Settings):
    """The self-play run whose checkpoints are watched, and any run folders to watch too."""

    hand: HandSetting = HANDS["normal"]
    games: Whole = Field(12_288, ge=0, le=100_000_000)
    checkpoints: Whole = Field(8, ge=1, le=100)
    ends: SampleSize = 400
    runs: tuple[str, ...] = ()


class Sensitivity(Settings):
    """The reruns under changed values.

    Attributes:
        share: how much of each comparison's positions to use.
        between_searches: rerun between search players too, and not only against the computer.
    """

    hand: HandSetting = HANDS["normal"]
    share: Rate = 0.08
    between_searches: bool = True


def _size(positions: int, play_outs: int) -> dict[str, int]:
    return {"positions": positions, "play_outs": play_outs}


class GuardStudy(Recipe):
    """The guard study's players and sizes. Counts are for each hand between search players.

    The computer is cheaper, so it plays `computer_factor` times the games and the play-outs.
    """

    TITLE = "The guard study"
    QUICK: ClassVar[dict[str, Any]] = {
        "players": {"budget": 150, "shot_budget": 600},
        "choosing": {"play_outs": 8, "later_ends": 16},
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

    seed: Seed = 3  # The method was worked out on seeds 0 and 2, and players are chosen on seed 1.
    hands: Hands = (HANDS["hard"], HANDS["normal"], HANDS["easy"])
    players: Players = Players()
    matters: Thresholds = Thresholds()
    choosing: Effort = Effort(play_outs=40, times=1.5)
    computer_factor: Whole = Field(3, ge=1, le=100)
    real_ends: SampleSize = 4800
    real_games: SampleSize = 1200
    last_ends: SampleSize = 400
    removal_throws: SampleSize = 4000
    second_stone_set: Size = Size(positions=5200, play_outs=1)
    second_stone_real: Size = Size(positions=240, play_outs=16)
    last_stones: Size = Size(positions=6000, play_outs=1)
    lone_stone: Size = Size(positions=4200, play_outs=1)
    weight_set: Size = Size(positions=2100, play_outs=1)
    weight_real: Size = Size(positions=240, play_outs=8)
    blank: Size = Size(positions=800, play_outs=1)
    bonus_games: SampleSize = 4000
    forbidden_games: SampleSize = 800
    rule_ends: SampleSize = 1000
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

    def full_run_adds(self) -> str:
        """How much larger the published comparisons are, and what follows for their intervals."""
        full = GuardStudy()
        times = statistics.median(
            getattr(full, name).total / size.total for name, size in self if isinstance(size, Size)
        )
        if times < 2:
            return super().full_run_adds()
        return (
            f"about {times:.0f} times the play-outs, whose intervals are about {times**0.5:.0f} "
            "times narrower and settle most of what is left open here"
        )

    def preface(self) -> list[str]:
        """What the study does, and the words that its answers use."""
        hands = in_a_list([f"a {hand_in_words(hand)}" for hand in self.hands])
        return [
            "The players' guide to Table Curling gives seven pieces of advice. Each is tested here "
            "by forcing one kind of shot and then another in the same position, and playing on. "
            "The answers come first, then the figures, and the method last.",
            "The house is the target, and the button is its centre. A guard is a stone left in "
            "front of the house. A game has two rounds, called ends, and the hammer is the last "
            f"throw of an end. A hand is how far throws stray: there is {hands}.",
            "Against the computer, you meet Hard and play on as Hard would. Between search "
            "players, both teams are strong programs with the same hand. Points are yours less the "
            "opponent's in that end. Games are the share that you win, with a draw as half, which "
            "is also called the match score. A range runs over the hands and cases of the table "
            "below it, where “yes” means that the guide is right by enough to matter.",
        ]

    def method(self) -> list[str]:
        """Who plays on, how shots are chosen, the control, and the rule for verdicts."""
        players, matters = self.players, self.matters
        return [
            "Against the computer, the advised team meets Hard, and after the forced shot it picks "
            "its throws as Hard does, with the hand named. Between search players, both teams have "
            f"that hand and simulate {players.budget:,} throws a decision, playing for the end's "
            f"points ({players.points}) or for the match ({players.match}) as the question asks.",
            "Each arm of a comparison is a kind of shot. A search of "
            f"{players.shot_budget:,} throws offers up to {self.choosing.candidates} candidates of "
            f"that kind, drawing up to {WIDEST_SCATTER} times its usual first shots if the kind is "
            "rare. The players who really play on then play the candidates out with the same luck, "
            "and the worse half is dropped until one is left. That shot is scored on fresh draws, "
            "the same for every arm. A free choice is chosen and scored in the same way as a "
            "control, with every arm's shot among its candidates. Any arm that beats it beyond its "
            "interval is flagged at the top of the report.",
            "A stone's cover is the share of the angles that would touch it on which a guard comes "
            f"first. It is covered at 1 and exposed at 0. {KINDS_IN_WORDS}",
            "Intervals are in brackets. For positions from real play they resample the games that "
            "the positions came from. For positions that are set out they resample play-outs, so "
            "they cover the luck of play after the shots that were chosen, and neither other "
            "positions nor other shots. They are widened so that all of a table's hold together "
            "with a chance of 95%, and none is narrower than Wilson's for an event that was never "
            f"seen. The smallest differences that matter are {matters.points:g} points and "
            f"{matters.match_score * 100:g}% of games, and plots shade them grey. {RULE}",
        ]
