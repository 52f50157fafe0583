"""`curling experiment guard-rules`: what the free guard zone and the no-tick rule do on ice."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np
from matplotlib.figure import Figure
from pydantic import Field

from curling_env.agents.base import check_rules
from curling_env.agents.driver import Ply
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.luck import luck_to_win
from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.evaluation.match import Match
from curling_env.experiments.blocks import DataTable, Plot, Remark, Section
from curling_env.experiments.method.settings import Budget, Hands, check_searches
from curling_env.experiments.recipe import Recipe, SampleSize, Seed
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hand_in_words, hand_name, hand_title, in_a_list
from curling_env.game.rules import Rules, Team
from curling_env.game.shot_kinds import GUARD, NAMES
from curling_env.game.shots import HANDS, Hand
from curling_env.game.state import GameState, Score
from curling_env.reporting import plots
from curling_env.reporting.intervals import TAIL, Estimate, Style, share_interval, student_margin
from curling_env.support.fields import Whole

RULES: dict[str, dict[str, Any]] = {
    "No zone": {"free_guard_zone": 0},
    "Four rocks": {"free_guard_zone": 4},
    "Five rocks": {"free_guard_zone": 5},
    "No-tick": {"free_guard_zone": 5, "no_tick": True},
}
STEPS = (
    ("No zone", "Five rocks"),
    ("No zone", "Four rocks"),
    ("Four rocks", "Five rocks"),
    ("Five rocks", "No-tick"),
)
"""The changes of rule that are measured: the whole zone, and then each step that the sport took."""

COMEBACKS = "Wins from two down"
MEASURES: dict[str, Style] = {
    "Blank ends": "share",
    "Steals": "share",
    "Points an end": "number",
    "Guards an end": "number",
    "Stones in play": "number",
    COMEBACKS: "share",
}

_Cell = tuple[Hand, str]
"""A hand and one of `RULES`."""
_ByGame = dict[str, np.ndarray]
"""Each of `MEASURES`, with a value for each game."""
Rows = list[dict[str, Any]]


class GuardRules(Recipe):
    """One search plays itself on ice under each of four guard rules.

    Attributes:
        player: a search that was trained on all four rules alike.
        budget: the throws that it simulates for each decision.
        ends: in a game, before any extra ones, which are left out of the figures for ends.
        games: whole ones, for each rule and hand.
        comeback_games: from two down with the hammer and two ends left, for each rule and hand.
    """

    TITLE: ClassVar = "What do the guard rules do?"
    QUICK: ClassVar = {"hands": ("hard",), "games": 6, "comeback_games": 20}

    seed: Seed = 3
    player: str = "ice-master"
    budget: Budget = 250
    hands: Hands = (HANDS["hard"], HANDS["normal"])
    ends: Annotated[Whole, Field(ge=3, le=20)] = 10
    games: Annotated[SampleSize, Field(le=10_000)] = 150
    comeback_games: SampleSize = 600

    @property
    def searcher(self) -> str:
        """The player's name with its budget."""
        return f"{self.player}@budget={self.budget}"

    def rules(self, name: str) -> Rules:
        """The competition's rules with one of `RULES`."""
        return Rules.ice(ends=self.ends, **RULES[name])

    def agents(self) -> list[str]:
        """The one player."""
        return [self.player]

    def check(self) -> None:
        """Refuse a player that is no search for ice. One that lacks a rule warns of it."""
        check_searches(self.player)
        for name in RULES:
            check_rules(Player.of(self.searcher).make(), self.rules(name))


def _fixture(recipe: GuardRules, cell: _Cell, games: int, **how: Any) -> AdvisedFixture:
    hand, name = cell
    names = recipe.searcher, recipe.searcher
    return AdvisedFixture.of(names, hand, recipe.rules(name), games, recipe.seed, **how)


@dataclass(frozen=True)
class _Luck:
    """Describes each throw by what its error added to Coral's chance to win."""

    player: Player

    def __call__(self, ply: Ply) -> np.ndarray:
        forecaster = as_search(self.player.make()).forecaster()
        throws = np.zeros(len(ply.rows), [("game", "i8"), ("luck", "f8")])
        throws["luck"] = luck_to_win(ply, forecaster, ply.before.rng(0))[:, 0]
        return throws


def _wins_less_luck(match: Match) -> np.ndarray:
    """(games,) each result less its luck, which has the same mean and far less noise."""
    luck = np.bincount(match.throws["game"], match.throws["luck"], len(match.margins))
    return (match.margins > 0) - luck


def _comeback(recipe: GuardRules, cell: _Cell) -> AdvisedFixture:
    """Mint has just scored to lead by two, so Coral has the hammer."""
    start = GameState(recipe.rules(cell[1]), recipe.ends - 1, Team.MINT, 0, Score(0, 2), ())
    fixture = _fixture(recipe, cell, recipe.comeback_games, start=start, purpose="comebacks")
    return replace(fixture, describe=_Luck(fixture.player))


def by_game(match: Match, rules: Rules) -> _ByGame:
    """Each game's means over its ends, but for any extra ones."""
    games = len(match.margins)
    ends = match.ends[match.ends["end"] <= rules.ends]
    throws = match.throws[match.throws["before"]["end"] <= rules.ends]
    last = throws[throws["before"]["thrown"] == 2 * rules.stones_per_team - 1]
    hammers = np.where(ends["hammer"], ends["points"], -ends["points"])

    def an_end(records: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(records["game"], values, games) / rules.ends

    return {
        "Blank ends": an_end(ends, hammers == 0),
        "Steals": an_end(ends, hammers < 0),
        "Points an end": an_end(ends, np.abs(hammers)),
        "Guards an end": an_end(throws, throws["kind"] == GUARD),
        "Stones in play": an_end(last, last["before"]["count"]),
    }


def _mean(values: np.ndarray, style: Style, comparisons: int = 1) -> Estimate:
    """A mean over games, with Student's interval as one of so many that hold together."""
    mean = float(values.mean())
    half = student_margin(values, TAIL / comparisons)
    if np.ptp(values) == 0:  # Games that all went alike are no proof that the next one would.
        half = -math.log(TAIL / comparisons) / len(values)
    least, most = (0, 1) if style == "share" else (-math.inf, math.inf)
    value, low, high = np.clip([mean, mean - half, mean + half], least, most).tolist()
    return Estimate(value, low, high, style)


def _levels(measured: Mapping[_Cell, _ByGame]) -> Rows:
    return [
        {"Hand": hand_name(hand), "Rule": name}
        | {key: _mean(values[key], style) for key, style in MEASURES.items()}
        for (hand, name), values in measured.items()
    ]


def _changes(measured: Mapping[_Cell, _ByGame], hands: tuple[Hand, ...]) -> Rows:
    """Each step's change in each measure, from games that met the same draws."""
    rows = []
    for hand in hands:
        for before, after in STEPS:
            row: dict[str, Any] = {"Hand": hand_name(hand), "From": before, "To": after}
            for key, style in MEASURES.items():
                change = measured[hand, after][key] - measured[hand, before][key]
                signed: Style = "signed share" if style == "share" else "signed"
                row[key] = _mean(change, signed, len(hands) * len(STEPS))
            rows.append(row)
    return rows


def _knowledge(match: Match, comeback: AdvisedFixture) -> dict[str, Any]:
    """What shows whether a player has learned a rule: its fouls, its ticks and its forecast."""
    throws = match.throws
    search = as_search(comeback.player.make())
    games = comeback.deal(range(1))
    shots = search.choose_batch(games)[:, None]
    forecaster = search.forecaster()
    spread = forecaster.forecast(games, shots, side=3)[0, 0]
    early = throws[throws["before"]["thrown"] < RULES["Five rocks"]["free_guard_zone"]]
    return {
        "Throws": len(throws),
        "Fouls meant": int(throws["foul"].sum()),
        "Early peels": int((early["name"] == NAMES.index("peel")).sum()),
        "Early ticks": int((early["name"] == NAMES.index("tick")).sum()),
        "Comeback foreseen": float(spread @ forecaster.game_chances(games)[0, :, 2]),
    }


def _answer(changes: Rows) -> str:
    """For each hand and change of rule, the measures that clearly move."""
    sentences = []
    for row in changes:
        moved = [
            f"{key.lower()} by {row[key]}"
            for key in MEASURES
            if row[key].low > 0 or row[key].high < 0
        ]
        if moved:
            step = f"{row['From']} to {row['To']}".lower()
            hand = hand_in_words(row["Hand"])
            sentences.append(f"With a {hand}, going from {step} changes {in_a_list(moved)}.")
    last = "No other change is clear." if sentences else "No change is clear in so few games."
    return " ".join([*sentences, last])


def _draw(levels: Rows, figure: Figure) -> None:
    panels = figure.subplots(2, 3, sharex=True).ravel()
    hands = list(dict.fromkeys(row["Hand"] for row in levels))
    for axes, (key, style) in zip(panels, MEASURES.items(), strict=True):
        for place, hand in enumerate(hands):
            values, errors = plots.error_bars([row[key] for row in levels if row["Hand"] == hand])
            along = np.arange(len(RULES)) + 0.12 * (place - (len(hands) - 1) / 2)
            colour = plots.LEVEL_COLOURS.get(hand.lower(), plots.SERIES[3 + place % 4])
            axes.errorbar(along, values, errors, fmt="o-", ms=4, c=colour, label=hand_title(hand))
        axes.set(title=key, ylim=(0, 1.1 * axes.get_ylim()[1]))
        axes.set_xticks(range(len(RULES)), [name.replace(" ", "\n") for name in RULES])
        if style == "share":
            axes.yaxis.set_major_formatter(lambda value, _: f"{value * 100:.3g}%")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=len(hands))


def _method(recipe: GuardRules) -> str:
    return (
        f"Method: {recipe.searcher} plays itself, with the same draws under every rule. No-tick is "
        f"on top of five rocks. Each rule and hand has {recipe.games:,} games of {recipe.ends} "
        "ends, played to the finish. A steal is an end in which the team without the hammer "
        "scores. Guards are both teams', as they were meant, and stones in play are counted before "
        f"an end's last throw. A comeback is {recipe.comeback_games:,} more games, from two down "
        "with the hammer and two ends left, and any extra ends. Each of those results has its luck "
        "taken off: how much better than the hand's average its throws came out, which averages to "
        "nothing. Intervals are Student's over games, at 95%. Those of the changes hold together "
        "within each column. There is no sweeping."
    )


def run(recipe: GuardRules, runner: TaskRunner) -> Section:
    """Whole games and comebacks under each rule, with each hand."""
    cells = [(hand, name) for hand in recipe.hands for name in RULES]
    whole = {cell: _fixture(recipe, cell, recipe.games, describe=classify) for cell in cells}
    behind = {cell: _comeback(recipe, cell) for cell in cells}
    played = runner.matches("Whole games", whole)
    comebacks = runner.matches("Comebacks", behind)
    measured = {
        cell: by_game(played[cell], whole[cell].rules)
        | {COMEBACKS: _wins_less_luck(comebacks[cell])}
        for cell in cells
    }
    levels = _levels(measured)
    changes = _changes(measured, recipe.hands)
    known = [
        {"Hand": row["Hand"], "Rule": row["Rule"]}
        | _knowledge(played[cell], behind[cell])
        | {"Comebacks won": share_interval(comebacks[cell].margins > 0)}
        for cell, row in zip(cells, levels, strict=True)
    ]
    caption = "The game under each rule. Bars are 95% intervals."
    learned = (
        "Has the player learned each rule? Its fouls, its peels and ticks among an end's first "
        "five throws, and the chance that it gives the team that is two down, beside the plain "
        "share that won"
    )
    return Section(
        recipe.TITLE,
        [
            Plot("guard-rules", caption, partial(_draw, levels), (8.6, 4.8)),
            Remark(_answer(changes)),
            DataTable("guard-rules", "The game under each rule", levels),
            DataTable("guard-rules-changes", "What each change of rule does", changes, folded=True),
            DataTable("guard-rules-learned", learned, known),
            _method(recipe),
        ],
    )
