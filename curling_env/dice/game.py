"""A game of Dice Curling at one moment."""

import dataclasses
from typing import Any, NamedTuple

from curling_env.dice import rules as dice
from curling_env.dice.rules import DiceRules
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError, show

House = tuple[tuple[int, ...], tuple[int, ...]]
"""For teams 0 and 1, the ring of each stone, closest first."""

MAX_COUNT = 1000
"""The limit on a position's score, ends played and carried prizes."""


class End(NamedTuple):
    """A finished end. `points` and `gain` (points, or prizes in Skins) are positive for team 0."""

    hammer: int
    stones: House
    points: int
    gain: int


def _pair(what: str, value: Any) -> Any:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise InputError(f"{what} must be a pair, for teams 0 and 1, not {show(value)}.")
    return value


@dataclasses.dataclass(frozen=True)
class DiceGame:
    """An immutable game between teams 0 and 1. Give the fields to start from any point.

    Attributes:
        rules: The variations and the length of the game.
        hammer: The team that throws last in this end.
        score: Each team's points, or its prizes in Skins.
        ends_played: How many ends are finished.
        carried: In Skins, the unclaimed prizes that this end adds to its own.
        thrown: How many stones both teams together have thrown in this end.
        stones: For each team, the rings of its stones. Left out, the house as an end starts.
        history: The ends that `roll` has finished.
    """

    rules: DiceRules = dataclasses.field(default_factory=DiceRules)
    _: dataclasses.KW_ONLY
    hammer: int = 0
    score: tuple[int, int] = (0, 0)
    ends_played: int = 0
    carried: int = 0
    thrown: int = 0
    stones: House = None  # type: ignore[assignment]
    history: tuple[End, ...] = dataclasses.field(default=(), repr=False, compare=False)

    def __post_init__(self) -> None:
        def keep(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        rules = DiceRules.parse(self.rules)
        keep("rules", rules)
        most_ends = MAX_COUNT if rules.until_decided else rules.ends + 1
        keep("hammer", check_count("hammer", self.hammer, 1, 0))
        keep("ends_played", check_count("ends_played", self.ends_played, most_ends, 0))
        keep("thrown", check_count("thrown", self.thrown, 2 * rules.throws - 1, 0))
        scores = _pair("score", self.score)
        keep("score", tuple(check_count("A score", n, MAX_COUNT, 0) for n in scores))
        if self.carried and not rules.skins:
            raise InputError("Prizes are carried only in Skins.")
        keep("carried", check_count("carried", self.carried, self.ends_played, 0))
        house = (rules.placed,) * 2 if self.stones is None else _pair("stones", self.stones)
        keep("stones", tuple(self._checked_rings(team, house[team]) for team in (0, 1)))
        if self.over and self.thrown:
            raise InputError("The game is over at that score, so thrown must be 0.")

    def _checked_rings(self, team: int, rings: Any) -> tuple[int, ...]:
        most = self.thrown_by(team) + len(self.rules.placed)
        if not isinstance(rings, tuple | list):
            raise InputError(f"Team {team}'s stones must be a list of rings, not {show(rings)}.")
        if len(rings) > most:
            raise InputError(
                f"Team {team} has {len(rings)} in the house, but at most {most} can be there "
                f"with thrown={self.thrown}."
            )
        checked = (check_count("A ring", ring, dice.BUTTON, dice.OUTER_RING) for ring in rings)
        return tuple(sorted(checked, reverse=True))

    @property
    def thrower(self) -> int:
        """The team that throws next."""
        return self.hammer if self.thrown % 2 else 1 - self.hammer

    @property
    def lead(self) -> int:
        """Team 0's score less team 1's."""
        return self.score[0] - self.score[1]

    @property
    def over(self) -> bool:
        """Whether the game has finished."""
        return dice.is_over(self.ends_played, self.lead, self.rules.ends, self.rules.until_decided)

    @property
    def winner(self) -> int | None:
        """The team that won, or None while the game goes on and after a draw."""
        if not self.over or self.lead == 0:
            return None
        return 0 if self.lead > 0 else 1

    def thrown_by(self, team: int) -> int:
        """How many stones a team has thrown in this end."""
        if team == self.hammer:
            return self.thrown // 2
        return (self.thrown + 1) // 2

    def roll(self, total: int) -> "DiceGame":
        """The game after the next thrower rolls this sum. An end's last roll also scores it."""
        total = check_count("A roll", total, max(dice.WAYS), min(dice.WAYS))
        if self.over:
            raise InputError("The game is over, so there is nothing to roll for.")
        rules = self.rules
        team = self.thrower
        packed = [dice.pack_stones(rings) for rings in self.stones]
        packed[team] = dice.land(packed[team], total)
        packed[1 - team] = dice.take_out(packed[1 - team], total, rules.guard, rules.double_takeout)
        house = dice.unpack_stones(packed[0]), dice.unpack_stones(packed[1])
        if self.thrown + 1 < 2 * rules.throws:
            return dataclasses.replace(self, stones=house, thrown=self.thrown + 1)
        points = dice.house_points(*packed)
        gain, hammer, carried = dice.settle(points, self.hammer, self.carried, rules.skins)
        return DiceGame(
            rules,
            hammer=hammer,
            score=(self.score[0] + max(gain, 0), self.score[1] + max(-gain, 0)),
            ends_played=self.ends_played + 1,
            carried=carried,
            history=(*self.history, End(self.hammer, house, points, gain)),
        )
