"""Several agents' strength over the number of throws that they are counted to simulate."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from pydantic import Field

from curling_env.agents.names.names import split_settings
from curling_env.agents.names.players import Player
from curling_env.agents.search.rounds import MIN_BUDGET
from curling_env.agents.spending import Spending
from curling_env.evaluation.benchmark import listed
from curling_env.evaluation.match import Fixture, Match
from curling_env.evaluation.results import settings_phrases
from curling_env.experiments.blocks import Block, DataTable, Plot, Remark, Section, Value
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hands_of, in_a_list
from curling_env.game.rules import Rules
from curling_env.game.shots import OPENINGS
from curling_env.migrations.budget_recipe import upgrade
from curling_env.reporting.intervals import crossed_interval
from curling_env.reporting.plots import error_bars
from curling_env.support.errors import InputError
from curling_env.support.fields import Names, Whole, one_of


class Budgets(Recipe):
    """Some agents at several budgets, against each opponent.

    Attributes:
        players: each is given every budget as its setting `budget`. One that has no such setting,
            or whose name sets it, plays once as it is. The others are compared with the first.
        games: for each budget, against each opponent. A large budget is slow, so it gets fewer.
    """

    TITLE: ClassVar = "Strength against budget"
    QUICK: ClassVar = {"games": {100: 20, 300: 20, 1500: 10, 6000: 4, 35_000: 2}}

    players: Names = ("champion",)
    opponents: Names = ("hard", "points@budget=300")
    games: dict[Annotated[Whole, Field(ge=MIN_BUDGET)], SampleSize] = Field(
        {100: 1000, 300: 1000, 1500: 500, 6000: 200, 35_000: 60}, min_length=1
    )
    opening: Annotated[str, one_of("opening", OPENINGS)] = "random"
    rules: Rules = Rules()

    @classmethod
    def read(cls, given: Mapping[str, Any], source: object, quick: bool = False) -> Self:
        """Validate a user's keys, as any release wrote them."""
        return super().read(upgrade(given), source, quick)

    def agents(self) -> list[str]:
        """Everyone who plays."""
        return [*self.players, *self.opponents]

    def check(self) -> None:
        """Refuse a name that is listed twice, a budget that it cannot take, or other rules."""
        listed("player", self.players)
        listed("opponent", self.opponents)
        for fixture in _fixtures(self).values():
            fixture.check_players()


class _Entrant(NamedTuple):
    """A player by its name in the recipe, at a budget, or at None if it is played as it is."""

    name: str
    budget: int | None


_Matches = dict[_Entrant, dict[str, Match]]
"""Each entrant's match against each opponent."""


def _at_each_budget(name: str, budgets: list[int]) -> dict[_Entrant, Player]:
    as_it_is = Player.of(name)
    players = {}
    refusals = []
    for budget in [] if "budget" in as_it_is.arguments else budgets:
        try:
            players[_Entrant(name, budget)] = Player.of(name, settings={"budget": budget})
        except InputError as refusal:
            refusals.append(refusal)
    if players and refusals:
        raise refusals[0]
    return players or {_Entrant(name, None): as_it_is}


def _fixtures(recipe: Budgets) -> dict[tuple[_Entrant, str], Fixture]:
    fixtures = {}
    for name in recipe.players:
        for entrant, player in _at_each_budget(name, sorted(recipe.games)).items():
            games = recipe.games[entrant.budget] if entrant.budget else max(recipe.games.values())
            for opponent in recipe.opponents:
                fixtures[entrant, opponent] = Fixture(
                    player, Player.of(opponent), recipe.rules, recipe.opening, games, recipe.seed
                )
    return fixtures


def _spending(against: dict[str, Match]) -> Spending:
    return Spending.total(match.spending for match in against.values())


def _score_rows(matches: _Matches) -> list[dict[str, Value]]:
    rows = []
    for (name, budget), against in matches.items():
        mean, most = _spending(against).throws
        games = len(next(iter(against.values())).margins)
        row: dict[str, Value] = {"Player": name, "Budget": budget, "Games": games}
        row |= {"Throws, mean": round(mean), "Throws, most": most}
        rows.append(row | {opponent: match.score for opponent, match in against.items()})
    return rows


def _gain_rows(matches: _Matches, first: str) -> list[dict[str, Value]]:
    """Each entrant's scores less the first player's at the same budget, game by game."""
    rows = []
    for (name, budget), against in matches.items():
        others = matches.get(_Entrant(first, budget))
        if name == first or others is None:
            continue
        row: dict[str, Value] = {"Player": name, "Budget": budget}
        for opponent, match in against.items():
            ours, theirs = match.scores, others[opponent].scores
            row[opponent] = crossed_interval(ours[None, None], theirs[None, None])
        rows.append(row)
    return rows


def _time_rows(matches: _Matches) -> list[dict[str, Value]]:
    rows: list[dict[str, Value]] = []
    for (name, budget), against in matches.items():
        mean, most = _spending(against).cpu_seconds
        times = {"CPU ms, mean": 1000 * mean, "CPU ms, most": 1000 * most}
        rows.append({"Player": name, "Budget": budget, **times})
    return rows


def _draw(matches: _Matches, opponents: tuple[str, ...], figure: Figure) -> None:
    """A panel for each opponent. Entrants that are played as they are share their agent's line."""
    lines = defaultdict(list)
    for (name, budget), against in matches.items():
        lines[name if budget else split_settings(name)[0]].append(against)
    least = min(_spending(against).throws.mean for against in matches.values())
    panels = figure.subplots(1, len(opponents), squeeze=False, sharex=True)[0]
    for axes, opponent in zip(panels, opponents, strict=True):
        for points in lines.values():
            played = sorted((one[opponent] for one in points), key=lambda m: m.spending.throws)
            scores, errors = error_bars([match.score for match in played])
            throws = [match.spending.throws.mean for match in played]
            axes.errorbar(throws, scores, errors, marker="o", markersize=4, capsize=2, elinewidth=1)
        if least > 0:
            axes.set_xscale("log")
        else:  # An agent that simulates nothing needs a place for 0.
            axes.set_xscale("symlog", linthresh=MIN_BUDGET, linscale=0.3)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set(title=f"Against {opponent}", xlabel="Throws counted a decision, on average")
    panels[0].set_ylabel("Match score")
    figure.legend(panels[0].containers, list(lines), loc="outside lower center", ncols=2)


def run(recipe: Budgets, runner: TaskRunner) -> Section:
    """Play each player at each budget against each opponent, all in the same games."""
    fixtures = _fixtures(recipe)
    matches: _Matches = defaultdict(dict)
    for (entrant, opponent), match in runner.matches("Playing", fixtures).items():
        matches[entrant][opponent] = match
    hands = hands_of(side for one in fixtures.values() for side in (one.player, one.opponent))
    conditions = [f"{recipe.opening} opening", hands, f"seed {recipe.seed}"]
    conditions += settings_phrases(recipe.rules.changed())
    caption = f"Match scores, with 95% intervals: {', '.join(conditions)}."
    inches = max(6.5, 4.0 * len(recipe.opponents)), 3.5 + 0.1 * len(recipe.players)
    blocks: list[Block] = [
        Plot("budget", caption, partial(_draw, matches, recipe.opponents), inches),
        DataTable("budget", caption, _score_rows(matches)),
    ]
    if as_they_are := [name for name, budget in matches if budget is None]:
        blocks.append(Remark(f"No budget was given to {in_a_list(as_they_are)}."))
    if gains := _gain_rows(matches, recipe.players[0]):
        words = f"Each score less that of {recipe.players[0]} at the same budget, paired by game."
        blocks.append(DataTable("budget-gains", words, gains))
    words = "CPU time a decision. It alone depends on the machine, and does not repeat."
    blocks.append(DataTable("budget-times", words, _time_rows(matches), folded=True))
    return Section(recipe.TITLE, blocks)
