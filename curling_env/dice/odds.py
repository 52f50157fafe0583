"""The exact odds of a game, from its start or from any point of it."""

import dataclasses
import functools
from fractions import Fraction
from typing import NamedTuple

from curling_env.dice.end_odds import end_ways
from curling_env.dice.game import DiceGame
from curling_env.dice.rules import DiceRules, is_over, settle
from curling_env.support.errors import InputError, show


class Chances(NamedTuple):
    """The chances that team 0 wins, that team 1 wins, and of a draw. Index it by team."""

    team_0: Fraction
    team_1: Fraction
    drawn: Fraction


@dataclasses.dataclass(frozen=True)
class Odds:
    """The exact odds under a set of rules.

    Attributes:
        end: The chance of each result of an end, in points as the hammer team sees them.
        level: The chance that the game is level after its regular ends.
        drawn: The chance that it is still level when it stops.
        first_hammer_wins: The chance that the team with the first hammer wins.
        first_hammer_loses: The chance that the other team wins.
    """

    end: dict[int, Fraction]
    level: Fraction
    drawn: Fraction
    first_hammer_wins: Fraction
    first_hammer_loses: Fraction

    @property
    def hammer_scores(self) -> Fraction:
        """The chance that the hammer team scores in an end."""
        return sum((chance for points, chance in self.end.items() if points > 0), Fraction())

    @property
    def steal(self) -> Fraction:
        """The chance that the other team scores in an end."""
        return 1 - self.hammer_scores - self.end[0]

    @property
    def points_per_end(self) -> Fraction:
        """The mean points of an end, whoever scores them."""
        return sum((abs(points) * chance for points, chance in self.end.items()), Fraction())

    @property
    def hammer_worth(self) -> Fraction:
        """The mean of the hammer team's points less the other team's, in an end."""
        return sum((points * chance for points, chance in self.end.items()), Fraction())


class _Finishes(NamedTuple):
    """In how many ways the regular ends can finish, as team 0 sees it."""

    ahead: int
    behind: int
    level_with_hammer: int
    level_without_hammer: int


def _for_team_0(points: int, hammer: int) -> int:
    """An end's points as the hammer team sees them, turned to team 0's side."""
    return -points if hammer else points


class _Solver:
    """Works back from the last end. It counts in integers, as reducing fractions is slow."""

    def __init__(self, rules: DiceRules) -> None:
        self.rules = rules
        self.ways = end_ways(DiceGame(rules))
        self.total = sum(self.ways.values())
        self._known: dict[tuple[int, int, int, int], _Finishes] = {}

    def regular(self, left: int, lead: int, hammer: int, carried: int) -> _Finishes:
        """The ways, out of `total**left`, in which the last `left` regular ends can finish."""
        if left == 0:
            return _Finishes(
                ahead=int(lead > 0),
                behind=int(lead < 0),
                level_with_hammer=int(lead == 0 and hammer == 0),
                level_without_hammer=int(lead == 0 and hammer == 1),
            )
        key = left, lead, hammer, carried
        if key not in self._known:
            totals = [0, 0, 0, 0]
            for points, ways in self.ways.items():
                gain, next_hammer, next_carried = settle(
                    _for_team_0(points, hammer), hammer, carried, self.rules.skins
                )
                later = self.regular(left - 1, lead + gain, next_hammer, next_carried)
                for finish, later_ways in enumerate(later):
                    totals[finish] += ways * later_ways
            self._known[key] = _Finishes(*totals)
        return self._known[key]

    @functools.cached_property
    def extra(self) -> tuple[Fraction, Fraction]:
        """The chances that the hammer team wins, and loses, a game that goes to an extra end."""
        scores = sum(ways for points, ways in self.ways.items() if points > 0)
        steals = sum(ways for points, ways in self.ways.items() if points < 0)
        # A blank end changes nothing, so playing on shares its chance in the same proportion.
        total = scores + steals if self.rules.until_decided else self.total
        return Fraction(scores, total), Fraction(steals, total)

    def between_ends(
        self, played: int, lead: int, hammer: int, carried: int
    ) -> tuple[Fraction, Fraction]:
        """Each team's chance to win, after `played` ends."""
        if is_over(played, lead, self.rules.ends, self.rules.until_decided):
            return Fraction(lead > 0), Fraction(lead < 0)
        left = max(self.rules.ends - played, 0)
        ahead, behind, level_0, level_1 = self.regular(left, lead, hammer, carried)
        wins, loses = self.extra
        return (
            (ahead + level_0 * wins + level_1 * loses) / self.total**left,
            (behind + level_0 * loses + level_1 * wins) / self.total**left,
        )


_solver = functools.lru_cache(maxsize=8)(_Solver)


def exact_odds(rules: DiceRules | None = None) -> Odds:
    """The exact odds of an end and of a game. Left out, the rules are the plain six-end game."""
    rules = DiceRules.or_default(rules)
    solver = _solver(rules)
    wins, loses = solver.between_ends(0, 0, 0, 0)
    finishes = solver.regular(rules.ends, 0, 0, 0)
    level = finishes.level_with_hammer + finishes.level_without_hammer
    return Odds(
        end={points: Fraction(ways, solver.total) for points, ways in solver.ways.items()},
        level=Fraction(level, solver.total**rules.ends),
        drawn=1 - wins - loses,
        first_hammer_wins=wins,
        first_hammer_loses=loses,
    )


def win_chances(game: DiceGame) -> Chances:
    """The exact chances of each result from this point of a game, even in mid-end."""
    if not isinstance(game, DiceGame):
        raise InputError(f"win_chances takes a DiceGame, not {show(game)}.")
    if game.over:
        return Chances(*(Fraction(game.winner == team) for team in (0, 1, None)))
    solver = _solver(game.rules)
    spread = end_ways(game)
    total = sum(spread.values())
    team_0 = team_1 = Fraction()
    for points, ways in spread.items():
        gain, hammer, carried = settle(
            _for_team_0(points, game.hammer), game.hammer, game.carried, game.rules.skins
        )
        wins, loses = solver.between_ends(game.ends_played + 1, game.lead + gain, hammer, carried)
        team_0 += wins * ways / total
        team_1 += loses * ways / total
    return Chances(team_0, team_1, 1 - team_0 - team_1)
