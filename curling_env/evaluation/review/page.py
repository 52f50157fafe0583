"""The parts of a review's page: cards for the worst throws, bars, and charts of games' chances."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple, Self

from PIL import Image

from curling_env.evaluation.review.blunders import Blunder
from curling_env.evaluation.review.costs import Costs
from curling_env.evaluation.review.reviewed_game import ReviewedGame
from curling_env.game.games import game_of
from curling_env.game.numbering import ThrowNumber
from curling_env.game.shot_kinds import shot_name
from curling_env.game.shots import AnyShot
from curling_env.game.state import GameState
from curling_env.rendering.captions import forfeit_caption, forfeit_of
from curling_env.rendering.frames import draw_side_by_side
from curling_env.reporting.intervals import Estimate
from curling_env.reporting.tables import Table

_MOST_BARS = 16
_SHORTEST_SCALE = 0.01
_CHANGES_SHOWN = 6
_THROWS_MARKED = 3
_LABELS = {"choice": ("Chosen", "Better"), "hand": ("Delivered", "Meant")}


class Picture(NamedTuple):
    """A shot as a PNG in base 64, with its name and its numbers."""

    label: str
    name: str
    numbers: str
    png: str

    @classmethod
    def of(cls, label: str, state: GameState, shot: AnyShot, image: Image.Image) -> Self:
        """Name a shot, and encode its image."""
        stream = io.BytesIO()
        image.save(stream, "PNG")
        numbers = ", ".join(game_of(state.rules).in_words(shot)[:2])
        png = base64.b64encode(stream.getvalue()).decode()
        return cls(label, shot_name(state, shot), numbers, png)


class Card(NamedTuple):
    """A blunder, the game that it is from, and its two shots."""

    blunder: Blunder
    game: str
    pictures: list[Picture]

    @classmethod
    def of(cls, blunder: Blunder, recorded: Sequence[ReviewedGame]) -> Self:
        """Draw a blunder. If there are recorded games, it is from one of them."""
        state = blunder.position
        shots = blunder.thrown, blunder.better
        images = draw_side_by_side([state.follow(shot) for shot in shots])
        labelled = zip(_LABELS[blunder.cause], shots, images, strict=True)
        pictures = [Picture.of(label, state, shot, image) for label, shot, image in labelled]
        return cls(blunder, recorded[blunder.game].name if recorded else "", pictures)


class Breakdown(NamedTuple):
    """What each of some groups of throws loses."""

    title: str
    heading: str
    losses: dict[str, Estimate]

    @property
    def folded(self) -> bool:
        """Whether it is too long to show unasked."""
        return len(self.losses) > _MOST_BARS

    def percent(self, loss: float) -> str:
        """How far along a bar a loss is."""
        longest = max(_SHORTEST_SCALE, *(lost.high for lost in self.losses.values()))
        return f"{100 * max(loss / longest, 0.0):.1f}%"

    def table(self) -> Table:
        """The same without bars."""
        return Table((self.heading, "Lost a game [95%]"), list(self.losses.items()), self.title)


def breakdowns(costs: Costs) -> list[Breakdown]:
    """The losses by throw, situation and kind of shot."""
    throws = {ThrowNumber(*key).heading: lost for key, lost in costs.by("end", "throw").items()}
    situations = {", ".join(key).capitalize(): lost for key, lost in costs.by_situation().items()}
    kinds = {kind.capitalize(): lost for kind, lost in costs.by_kind().items()}
    changes = {
        f"{thrown.capitalize()} → {better}": lost
        for (thrown, better), lost in list(costs.by_change().items())[:_CHANGES_SHOWN]
    }
    parts = [
        ("By end and throw", "Throw", throws),
        ("By hammer and score", "Situation", situations),
        ("By the kind of shot that was better", "Better", kinds),
        ("The dearest changes of shot", "Thrown → better", changes),
    ]
    if len(throws) > _MOST_BARS:
        ends = {f"End {end}": lost for (end,), lost in costs.by("end").items()}
        places = {f"Throw {throw}": lost for (throw,), lost in costs.by("throw").items()}
        parts = [("By end", "End", ends), ("By throw of an end", "Throw", places), *parts]
    return [Breakdown(*part) for part in parts]


class Chart(NamedTuple):
    """A game's chances, throw by throw, in a box of 100 by 100 whose y runs downwards.

    Attributes:
        coral, mint: the corners of the areas that stand for each team's chance to win.
        ends: each end's number, and the x at which it begins.
        marks: for its dearest throws, the x and y just after each, and some words.
    """

    title: str
    players: str
    coral: str
    mint: str
    ends: list[tuple[int, float]]
    marks: list[tuple[float, float, str]]

    @classmethod
    def of(cls, game: ReviewedGame) -> Self:
        """The chart of a game that has at least one throw."""
        chances = [game.throws[0].before, *(throw.after for throw in game.throws)]
        step = 100 / len(game.throws)
        coral = [f"{k * step:.2f},{100 * (1 - one.coral):.1f}" for k, one in enumerate(chances)]
        mint = [f"{k * step:.2f},{100 * one.mint:.1f}" for k, one in enumerate(chances)]
        ends = {throw.number.end: round(throw.index * step, 2) for throw in reversed(game.throws)}
        faults = sorted((one for one in game.choices if one.is_fault), key=lambda one: -one.cost)
        marks = [
            (
                round((throw.index + 1) * step, 2),
                round(100 * (throw.after.mint + throw.after.level / 2), 1),
                f"{throw.number.heading} cost {throw.team.title()} {throw.cost:.2f}.",
            )
            for throw in faults[:_THROWS_MARKED]
        ]
        record = game.record
        score = record.states()[-1].score
        players = f"{record.coral} (Coral) {score.coral}, {record.mint} (Mint) {score.mint}"
        if loser := forfeit_of(record):
            players += f". {forfeit_caption(loser)}"
        return cls(
            game.name,
            players,
            " ".join(["0,100", *coral, "100,100"]),
            " ".join(["0,0", *mint, "100,0"]),
            sorted(ends.items()),
            marks,
        )
