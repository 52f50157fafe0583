"""Does my agent guard? Its throws against any opponents, and what forbidding guards costs."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

import pydantic
from matplotlib.figure import Figure
from pydantic import Field

from curling_env.agents.base import check_rules
from curling_env.agents.names.players import Player
from curling_env.agents.search.player import SearchPlayer
from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.evaluation.match import Match
from curling_env.experiments.blocks import Block, DataTable, Plot, Remark, Section
from curling_env.experiments.method.drawing import stacked_bars
from curling_env.experiments.method.throws import (
    KIND_COLOURS,
    KINDS_IN_WORDS,
    MAPPED,
    draw_maps,
    shares_of_kinds,
    shares_of_names,
)
from curling_env.experiments.recipe import Recipe
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hand_in_words, hand_name, hands_of, range_of
from curling_env.game.rules import Rules
from curling_env.game.shots import HandSetting, check_opening
from curling_env.studies.guards.no_guards import NO_GUARDS, control_of_ban, cost_of_ban
from curling_env.support.fields import Count, Listed

_Names = Annotated[tuple[str, ...], Listed, Field(min_length=1, max_length=6)]
_Key = tuple[str, str]
"""An opponent and an opening."""


class AgentGuards(Recipe):
    """Who plays whom, and how often.

    Attributes:
        hand: the agent's, and each opponent's unless it has one of its own. Left out, it is the
            agent's own, or else Hard's.
        games: against each opponent from each opening.
    """

    TITLE = "Does my agent guard?"
    QUICK: ClassVar[dict[str, Any]] = {"games": 40}

    agent: str = "master"
    opponents: _Names = ("hard",)
    openings: _Names = ("empty", "random")
    hand: HandSetting | None = None
    rules: Rules = Rules()
    games: Annotated[Count, Field(ge=2, le=100_000)] = 400

    @pydantic.model_validator(mode="after")
    def _once_each(self) -> Self:
        openings = [check_opening(opening, self.rules) for opening in self.openings]
        for what, names in (("an opponent", self.opponents), ("an opening", openings)):
            if len(set(names)) < len(names):
                raise ValueError(f"{what} is given twice")
        return self

    @property
    def heading(self) -> str:
        """What the report is called."""
        return f"Does {self.agent} guard?"

    def agents(self) -> list[str]:
        """The agent and its opponents."""
        return [self.agent, *self.opponents]

    def check(self) -> None:
        """Refuse a player that is unknown or cannot play these rules."""
        for name in self.agents():
            check_rules(Player.of(name).make(), self.rules)


def _fixtures(recipe: AgentGuards) -> dict[_Key, AdvisedFixture]:
    hand = recipe.hand or Player.of("hard").hand
    player = Player.of(recipe.agent, hand)
    fixtures = [
        AdvisedFixture(
            player,
            Player.of(name, hand),
            recipe.rules,
            opening,
            recipe.games,
            recipe.seed,
            describe=classify,
            hand=recipe.hand or player.hand,
        )
        for name in recipe.opponents
        for opening in recipe.openings
    ]
    return {(fixture.opponent.name, fixture.opening): fixture for fixture in fixtures}


def _ban(
    runner: TaskRunner, fixtures: dict[_Key, AdvisedFixture], free: dict[_Key, Match]
) -> tuple[list[Block], list[str]]:
    """What forbidding guards costs, and a flag wherever it gains instead."""
    if not isinstance(next(iter(fixtures.values())).player.make(), SearchPlayer):
        why = (
            "What forbidding guards costs is not measured, as only a search player can be told to "
            "choose among the other shots. If your agent has a setting that stops it guarding, "
            "give both versions to curling compare."
        )
        return [Remark(why)], []
    banned = {key: replace(f, keep_to=NO_GUARDS, describe=None) for key, f in fixtures.items()}
    pairs = [
        ({"Opponent": opponent, "Opening": opening}, free[opponent, opening], played)
        for (opponent, opening), played in runner.matches("Guards forbidden", banned).items()
    ]
    rows: list[dict[str, Any]] = [
        {**words, **cost_of_ban(usual, played, len(pairs))} for words, usual, played in pairs
    ]
    control = control_of_ban("control", pairs)
    blocks: list[Block] = [
        DataTable("no-guards", "The match score with guards, and with guards forbidden", rows),
        "The same games were played again, with a search among the shots that are not guards. The "
        "agent was not retrained, so this is what the ban costs a player who has not adapted.",
        *control.blocks,
    ]
    return blocks, control.flags


def run(recipe: AgentGuards, runner: TaskRunner) -> Section:
    """Classify and map the agent's own throws, and play its games again without guards."""
    fixtures = _fixtures(recipe)
    played = runner.matches("Playing", fixtures)
    hand = next(iter(fixtures.values())).hand
    throws = {key: match.throws[match.throws["team"] == 0] for key, match in played.items()}
    rows: list[dict[str, Any]] = [
        {"Opponent": opponent, "Opening": opening, "Hand": hand_name(hand), "Throws": len(own)}
        | shares_of_kinds(own, len(throws))
        for (opponent, opening), own in throws.items()
    ]
    names: list[dict[str, Any]] = [
        {"Opponent": opponent, "Opening": opening, "Shot": name, "Share": share}
        for (opponent, opening), own in throws.items()
        for name, share in shares_of_names(own, len(throws)).items()
    ]
    maps = {f"Against {name}\n{opening} opening": own for (name, opening), own in throws.items()}
    bars = [{**row, "Opponent": f"Against {row['Opponent']}"} for row in rows]
    ban, flags = _ban(runner, fixtures, played)
    guards = range_of(row["Guard"] for row in rows)
    opponents = hands_of(fixture.opponent for fixture in fixtures.values())

    def draw_kinds(figure: Figure) -> None:
        stacked_bars(
            figure,
            bars,
            "Opponent",
            KIND_COLOURS,
            "Share of its throws (%)",
            label=lambda row: f"{row['Opening'].capitalize()} opening",
        )

    blocks: list[Block] = [
        Remark(f"With a {hand_in_words(hand)}, guards are {guards} of its throws."),
        Plot(
            "throws",
            "What it throws.",
            draw_kinds,
            (8.0, 1.0 + 0.3 * len(recipe.opponents) + 0.35 * len(rows)),
        ),
        Plot(
            "rest",
            f"Where its first {MAPPED:,} stones came to rest, unless they left play.",
            lambda figure: draw_maps(figure, maps, 1, recipe.rules.physics),
            (max(6.5, 2.3 * len(maps)), 4.0),
        ),
        DataTable("throws", "Its kinds of throw", rows),
        DataTable("shot-names", "Its shots, as curlers name them", names, folded=True),
        *ban,
        f"Method: each row is {recipe.games:,} games, half from each seat, against opponents "
        f"with {opponents}. Only the agent's own "
        f"choices count, and not the random opening's. {KINDS_IN_WORDS} The intervals resample "
        "games, and a table's hold together with a chance of 95%.",
    ]
    return Section(recipe.heading, blocks, flags=flags)
