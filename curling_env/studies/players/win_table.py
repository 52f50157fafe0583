"""The chance to win by end, lead and hammer, and how the last end compares with people's."""

from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pydantic import Field

from curling_env.agents.driver import Ply, play_out
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.luck import luck_to_win
from curling_env.agents.search.positions import position_chances
from curling_env.evaluation.match import in_parts
from curling_env.experiments.blocks import Block, DataTable, Plot, Remark, Section, Value
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.game.games import GAMES
from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS
from curling_env.reporting.intervals import Estimate
from curling_env.support.fields import Whole, one_of

_HandName = Annotated[str, one_of("hand", HANDS)]
_GAMES_A_TASK = 100


class People(NamedTuple):
    """What people achieve from the start of the last end.

    Attributes:
        wins: by its lead, how often the team with the hammer wins.
        rules: where theirs differ from the game's defaults.
    """

    source: str
    wins: dict[int, float]
    rules: dict[str, int]


PEOPLE = {
    "ice": People(
        "Kevin Palmer's figures for elite men (Curl With Math, 17 November 2008), under the "
        "four-rock rule and with sweeping, which is not modelled here",
        {0: 0.75, -1: 0.38, -2: 0.10},
        {"free_guard_zone": 4},
    )
}


class WinTableRecipe(Recipe):
    """A search's own chances for each of some `hands`, up to a lead of `most_lead`.

    The last end is then really played: `games` times from each lead of -3 to 3 with the
    `checked_hand`, and on ice `people_games` times with each hand from the leads that people have
    figures for. The `agent` is the `game`'s strongest search unless one is named, and `rules`
    holds any changes to that game's own.
    """

    TITLE: ClassVar = "The chance to win"
    QUICK: ClassVar = {"games": 10, "people_games": 10}

    game: Annotated[str, one_of("game", GAMES)] = "ice"
    rules: dict[str, Any] = Field(default_factory=dict)
    agent: str | None = None
    hands: tuple[_HandName, ...] = Field(("exact", "hard", "normal", "easy"), min_length=1)
    most_lead: Whole = Field(4, ge=1, le=10)
    checked_hand: _HandName = "hard"
    games: SampleSize = 200
    people_games: SampleSize = 100

    @property
    def in_force(self) -> Rules:
        """The game's rules with the changes."""
        return Rules.over({"game": self.game}, self.rules, "rules")

    def agents(self) -> list[str]:
        """The one search that plays both teams."""
        return [self.agent or GAMES[self.game].analyst]

    def player(self, hand: str) -> Player:
        """That search with a hand."""
        return Player.of(self.agents()[0], hand)

    def check(self) -> None:
        """Refuse an agent that is no search, or is for the other game."""
        as_search(self.agents()[0]).check_rules(self.in_force)


def chances_with_hammer(player: Player, rules: Rules, leads: np.ndarray) -> np.ndarray:
    """(ends, leads, 3): a search's chances to win, draw and lose from the start of each end."""
    forecaster = as_search(player.make()).forecaster()
    games = GameBatch.new(rules, 0, np.arange(len(leads)), first=1)
    starts = (games.with_scoreboard(end + 1, leads) for end in range(rules.ends))
    return np.array([position_chances(forecaster, start) for start in starts])


class _LastEnds(NamedTuple):
    """Some play-outs from the start of the last end, where the team with the hammer has a lead."""

    player: Player
    rules: Rules
    lead: int
    seed: int
    numbers: range


def play_last_ends(task: _LastEnds) -> dict[str, np.ndarray]:
    """For the team with the hammer: its chance at the first stone, whether it won, and its luck."""
    search = as_search(task.player.make())
    forecaster = search.forecaster()
    rng = np.random.default_rng([task.seed, task.numbers.start])
    games = GameBatch.new(task.rules, task.seed, task.numbers, first=1)
    games = games.with_scoreboard(task.rules.ends, task.lead)
    given, luck = np.zeros((2, len(games)))

    def watch(ply: Ply) -> None:
        before = ply.before
        luck[ply.rows] += luck_to_win(ply, forecaster, rng)[:, 0]
        if ply.intended is not None and (before.end[0], before.thrown[0]) == (task.rules.ends, 0):
            spreads = forecaster.forecast(before, ply.intended[:, None], side=5)[:, 0]
            given[ply.rows] = (spreads * forecaster.game_chances(before)[..., 2]).sum(axis=1)

    play_out(games, (search, search), (search.hand, search.hand), watch)
    return {"given": given, "won": (games.lead > 0).astype(float), "luck": luck}


class _Played(NamedTuple):
    """The means of `play_last_ends`."""

    given: float
    won: Estimate
    less_luck: Estimate


def _play(
    recipe: WinTableRecipe,
    runner: TaskRunner,
    rules: Rules,
    cases: list[tuple[str, int]],
    games: int,
) -> dict[tuple[str, int], _Played]:
    """Play the last end from each hand and lead, each on a seed of its own."""
    groups = [
        [
            _LastEnds(recipe.player(hand), rules, lead, recipe.seed * len(cases) + number, numbers)
            for numbers in in_parts(games, _GAMES_A_TASK)
        ]
        for number, (hand, lead) in enumerate(cases)
    ]
    played = {}
    for case, parts in zip(
        cases, runner.map_groups("Last ends", play_last_ends, groups), strict=True
    ):
        given, won, luck = (
            np.concatenate([part[key] for part in parts]) for key in ("given", "won", "luck")
        )
        shares = (mean_of(results, 1, "share") for results in (won, won - luck))
        played[case] = _Played(float(given.mean()), *shares)
    return played


def _draw_hand(axes: Axes, hand: str, wins: np.ndarray, leads: np.ndarray) -> None:
    """One hand's (ends, leads) chances as a grid of percentages."""
    axes.imshow(wins.T, cmap="RdBu", vmin=-0.15, vmax=1.15, origin="lower", aspect="auto")
    for (end, lead), chance in np.ndenumerate(wins):
        colour = "white" if abs(chance - 0.5) > 0.38 else "black"
        axes.text(end, lead, f"{100 * chance:.0f}", ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(len(wins)), [str(end + 1) for end in range(len(wins))])
    axes.set_yticks(range(len(leads)), [f"{lead:+d}" if lead else "level" for lead in leads])
    axes.set(title=f"The {hand} hand", xlabel="At the start of end", ylabel="Lead, with the hammer")
    axes.grid(False)


def _whole_table(recipe: WinTableRecipe) -> list[Block]:
    leads = np.arange(-recipe.most_lead, recipe.most_lead + 1)
    rules = recipe.in_force
    tables = {hand: chances_with_hammer(recipe.player(hand), rules, leads) for hand in recipe.hands}
    rows: list[dict[str, Value]] = []
    for hand, table in tables.items():
        for hammer, chances in (("yes", table), ("no", table[:, ::-1, ::-1])):
            for end, lead in np.ndindex(chances.shape[:2]):
                place = {"Hand": hand, "Hammer": hammer, "End": end + 1, "Lead": int(leads[lead])}
                rows.append(
                    place | dict(zip(("Win", "Draw", "Loss"), chances[end, lead], strict=True))
                )
    columns = min(len(tables), 2)
    lines = -(-len(tables) // columns)

    def draw(figure: Figure) -> None:
        for number, (hand, table) in enumerate(tables.items(), 1):
            _draw_hand(figure.add_subplot(lines, columns, number), hand, table[..., 0], leads)

    whose = f"{recipe.agents()[0]}'s own chances against itself, from the empty opening."
    caption = f"The percentage of games that the team with the hammer wins. These are {whose}"
    return [
        Plot("win-table", caption, draw, (4.5 * columns, (1.0 + 0.25 * len(leads)) * lines)),
        DataTable("win-table", f"By hand, hammer, end and lead: {whose}", rows, folded=True),
    ]


def _check(recipe: WinTableRecipe, runner: TaskRunner) -> DataTable:
    hand = recipe.checked_hand
    leads = np.arange(-3, 4)
    table = chances_with_hammer(recipe.player(hand), recipe.in_force, leads)[-1]
    cases = [(hand, lead) for lead in leads.tolist()]
    played = _play(recipe, runner, recipe.in_force, cases, recipe.games)
    rows: list[dict[str, Value]] = [
        {
            "Lead": lead,
            "Games": recipe.games,
            "The table": chances[0],
            "At the first stone": result.given,
            "Won": result.won,
            "Won, less luck": result.less_luck,
        }
        for ((_, lead), result), chances in zip(played.items(), table, strict=True)
    ]
    caption = (
        f"The chance given to the team with the hammer in the last end, and how often it won, with "
        f"the {hand} hand, 95% intervals and seed {recipe.seed}. Luck is what the hand's errors "
        "added to its chance. That averages to nothing, so taking it out only narrows the interval."
    )
    return DataTable("last-end", caption, rows)


def _beside_people(recipe: WinTableRecipe, runner: TaskRunner, people: People) -> list[Block]:
    cases = [(hand, lead) for hand in recipe.hands for lead in people.wins]
    rules = recipe.in_force.replace(**people.rules, extra_ends=True, no_tick=False)
    played = _play(recipe, runner, rules, cases, recipe.people_games)
    names = {lead: f"{-lead} down" if lead else "Level" for lead in people.wins}
    theirs = {names[lead]: f"{share:.0%}" for lead, share in people.wins.items()}
    rows: list[dict[str, Value]] = []
    gaps = {}
    for hand in recipe.hands:
        shares = {lead: played[hand, lead].less_luck for lead in people.wins}
        gaps[hand] = float(
            np.mean([abs(shares[lead].value - people.wins[lead]) for lead in shares])
        )
        cells = {names[lead]: share for lead, share in shares.items()}
        rows.append({"Hand": hand, "Games": recipe.people_games, **cells, "Mean gap": gaps[hand]})
    nearest = min(gaps, key=gaps.__getitem__)
    caption = (
        "How often the team with the hammer won from the start of the last end, less luck, under "
        f"people's rules, with 95% intervals. People's are {people.source}."
    )
    answer = (
        f"The {nearest} hand is nearest to people: it differs from them by "
        f"{100 * gaps[nearest]:.0f} points on average."
    )
    first: dict[str, Value] = {"Hand": "people", "Games": None, **theirs, "Mean gap": None}
    exact = {names[lead]: share for lead, share in people.wins.items()}
    return [
        DataTable("people", caption, [first | exact, *rows], shown_rows=[first, *rows]),
        Remark(answer),
    ]


def run(recipe: WinTableRecipe, runner: TaskRunner) -> Section:
    """Give the table, check its last end by play, and set that beside people's."""
    blocks = [*_whole_table(recipe), _check(recipe, runner)]
    if recipe.game in PEOPLE:
        blocks += _beside_people(recipe, runner, PEOPLE[recipe.game])
    return Section(f"The chance to win at {GAMES[recipe.game].title}", blocks)
