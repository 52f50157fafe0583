"""A recorded game with each of its throws judged."""

from typing import Any, NamedTuple

from curling_env.evaluation.review.recorded import JudgedThrow
from curling_env.game.records import GameRecord
from curling_env.game.rules import Team


class ReviewedGame(NamedTuple):
    """One game of a review of records.

    Attributes:
        name: its file's, without the folder that was reviewed.
        teams: those whose throws count in the review's totals.
    """

    name: str
    record: GameRecord
    teams: tuple[Team, ...]
    throws: list[JudgedThrow]

    @property
    def choices(self) -> list[JudgedThrow]:
        """The throws that count."""
        return [throw for throw in self.throws if throw.is_choice and throw.team in self.teams]

    def to_dict(self) -> dict[str, Any]:
        """Its chances and costs throw by throw, ready for JSON."""
        throws = [
            {
                **throw.number._asdict(),
                "team": throw.team.value,
                "before": throw.before._asdict(),
                "after": throw.after._asdict(),
                "choice": throw.avoidable if throw.is_choice else None,
                "hand": throw.hand_cost if throw.is_choice else None,
            }
            for throw in self.throws
        ]
        players = {"coral": self.record.coral, "mint": self.record.mint}
        return {"name": self.name, "players": players, "throws": throws}
