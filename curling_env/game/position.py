"""The stored form of a position, and the reasons why one cannot occur."""

import math
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from curling_env.game.engine import SLOTS, is_finished, stones_left
from curling_env.game.rules import MAX_ENDS_PLAYED, TEAMS, Rules, Team
from curling_env.physics.checks import check_stones
from curling_env.support.fields import AnyCase, Number, Whole
from curling_env.support.settings import Settings, check_format

POSITION_FORMAT = 1

TeamName = Annotated[Team, AnyCase]


class StoredStone(Settings):
    """A stone in play."""

    team: TeamName
    x: Number
    y: Number


class StoredScore(Settings):
    """The teams' totals."""

    coral: Whole = Field(0, ge=0, le=SLOTS * MAX_ENDS_PLAYED)
    mint: Whole = Field(0, ge=0, le=SLOTS * MAX_ENDS_PLAYED)


class Position(Settings):
    """A position as JSON holds it. Keys left out take a new game's values."""

    format: Whole = POSITION_FORMAT
    rules: Rules = Rules()
    end: Whole = Field(1, ge=1, le=MAX_ENDS_PLAYED + 1)
    first: TeamName = Team.CORAL
    thrown: Annotated[Whole, Field(ge=0)] | None = None
    score: StoredScore = StoredScore()
    stones: tuple[StoredStone, ...] = Field((), max_length=SLOTS)

    @classmethod
    def read(cls, data: Any, source: object) -> "Position":
        """Validate a mapping. Errors begin with `source`."""
        check_format(data, POSITION_FORMAT, source)
        return cls.parse(data, source)

    def _in_play(self, team: Team) -> int:
        return sum(stone.team is team for stone in self.stones)

    @property
    def throws_made(self) -> int:
        """`thrown`, or where it is left out, the least that fits the stones."""
        least = max(2 * self._in_play(self.first) - 1, 2 * self._in_play(self.first.other))
        return least if self.thrown is None else self.thrown

    @model_validator(mode="after")
    def _can_occur(self) -> Self:
        self._check_throws()
        self._check_score()
        if self.stones:
            check_stones(self.rules.physics, [(stone.x, stone.y) for stone in self.stones])
        return self

    def _check_throws(self) -> None:
        each = self.rules.stones_per_team
        thrown = self.throws_made
        for team in TEAMS:
            left = stones_left(self.rules, self.first.number, min(thrown, 2 * each), team.number)
            if self._in_play(team) > each - left:
                raise ValueError(
                    f"{team.title()} has {self._in_play(team)} in play but has thrown only "
                    f"{each - left}, so there are more stones than throws"
                )
        if thrown >= 2 * each:
            raise ValueError(
                f"an end is scored and cleared once its {2 * each} stones are thrown, so at most "
                f"{2 * each - 1} can have been"
            )

    def _check_score(self) -> None:
        rules = self.rules
        played = self.end - 1
        (coral, mint) = dict(self.score).values()
        each = rules.stones_per_team
        if math.ceil(coral / each) + math.ceil(mint / each) > played:
            raise ValueError(f"the score cannot be {coral} to {mint} before end {self.end}")
        if played > rules.ends and not rules.extra_ends:
            raise ValueError(f"a game of {rules.ends} ends has no end {self.end}")
        if played > rules.ends and abs(coral - mint) > each:
            raise ValueError(f"an extra end cannot leave the score {coral} to {mint}")
        if is_finished(rules, self.end, coral - mint) and self.throws_made:
            raise ValueError(f"the game is over after end {played}, so it has no stones or throws")
