"""Whether the chances that `curling analyze` reports come true, and agree from throw to throw."""

from typing import Annotated, ClassVar

import numpy as np
from matplotlib.figure import Figure
from pydantic import Field

from curling_env.agents.base import hand_of
from curling_env.agents.driver import Ply
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.luck import luck_to_win
from curling_env.agents.search.valuing import POINTS
from curling_env.evaluation.match import Fixture
from curling_env.experiments.blocks import DataTable, Plot, Section, Value
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.recipe import Recipe
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hands_of
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import OPENINGS
from curling_env.reporting.intervals import Estimate
from curling_env.reporting.plots import error_bars
from curling_env.support.draws import child_keys
from curling_env.support.fields import Whole, one_of

_FIELD = "the whole field"
_SIGNS = np.array([1, -1])
"""Turns Coral's lead into each team's own."""

Forecasts = dict[str, np.ndarray]
"""Columns with a row for each throw that was forecast, and each team that it was forecast for.

`wins` and `scores` are the team's chances to win the game and to score in this end, and `won` and
`scored` whether it did. `won` may be the share of play-outs that it won, or have its luck taken
out. `move` is how far `wins` then moved by the next throw's forecast or the result, and NaN where
that is unknown or the opening threw in between. Extra ends are played, and have no rows.
"""


class Calibration(Recipe):
    """A search's forecasts in some `games` against each opponent.

    A chance of 10% to 90% is rare in the table's last end, so each is checked by `play_outs` of its
    throw. With `less_luck`, a game's result is instead counted less the luck of the throws that
    followed the forecast, which needs far fewer games for the same interval.
    """

    TITLE: ClassVar = "Calibration"
    QUICK: ClassVar = {"games": {"master": 40}, "play_outs": 4}

    agent: str = "master"
    games: dict[str, Whole] = Field({"master": 8000}, min_length=1)
    play_outs: Whole = Field(40, ge=1, le=1000)
    less_luck: bool = False
    rules: Rules = Rules()
    opening: Annotated[str, one_of("opening", OPENINGS)] = "mixed"

    def agents(self) -> list[str]:
        """Everyone who plays."""
        return [self.agent, *self.games]

    def check(self) -> None:
        """Refuse an agent that is no search, or is for the other game."""
        as_search(self.agent).check_rules(self.rules)


def shares_won(fixture: Fixture, before: GameBatch, shots: np.ndarray, times: int) -> np.ndarray:
    """(k, 2): how often each team wins when the player throws these shots and both play on."""
    rows, repeats = np.divmod(np.arange(len(before) * times), times)
    games = before.take(rows).with_keys(child_keys(before.keys[rows], repeats))
    hand = hand_of(fixture.player.make(), fixture.player.hand)
    games.throw(np.arange(len(games)), shots[rows], hand)
    fixture.play(games, lambda _: None)
    return (games.lead.reshape(-1, times, 1) * _SIGNS > 0).mean(axis=1)


class _Forecaster:
    """Watches a fixture's games, and notes what its player expects of each throw.

    Attributes:
        wins, scores: (games, ends, throws, teams) a team's chances to win the game and to score in
            that end, or NaN where none was given.
        played_out: in the same shape, the share of play-outs that it won, where there were any.
        leads: (games, ends + 1) Coral's lead at the start and after each end.
        luck: (games, teams) what the errors of the player's hand have added to each chance to win.
        luck_before: in the shape of `wins`, the `luck` as it stood before each throw.
    """

    def __init__(self, fixture: Fixture, games: GameBatch, play_outs: int | None) -> None:
        """With None as `play_outs`, luck is noted in their place."""
        self._fixture, self._games, self._play_outs = fixture, games, play_outs
        self._player = as_search(fixture.player.make()).forecaster()
        self.plays_itself = fixture.opponent.name == fixture.player.name
        rules = fixture.rules
        shape = len(games), rules.ends, 2 * rules.stones_per_team, 2
        self.wins, self.scores, self.played_out = np.full((3, *shape), np.nan)
        self.leads = np.zeros((len(games), rules.ends + 1), int)
        self.luck, self.luck_before = np.zeros((len(games), 2)), np.zeros(shape)

    def watch(self, ply: Ply) -> None:
        """Note the forecasts of one throw."""
        before = ply.before
        team = before.to_throw[0]
        regular = before.end <= before.rules.ends
        rows = ply.rows[regular]
        self.leads[rows, before.end[regular]] = self._games.lead[rows]
        if ply.intended is None or not (self.plays_itself or team == 0):
            return
        if len(rows):
            self._note(rows, before.take(regular), ply.intended[regular])
        if self._play_outs is None:
            self.luck[ply.rows] += luck_to_win(ply, self._player, before.rng(0))

    def _note(self, rows: np.ndarray, before: GameBatch, shots: np.ndarray) -> None:
        team = before.to_throw[0]
        spreads = self._player.forecast(before, shots[:, None], side=5)[:, 0]
        win, _, loss = (spreads[..., None] * self._player.game_chances(before)).sum(axis=1).T
        throw = rows, before.end - 1, before.thrown
        self.luck_before[throw] = self.luck[rows]
        self.wins[*throw, team] = win
        self.scores[*throw, team] = spreads[:, POINTS > 0].sum(axis=1)
        if self.plays_itself:
            self.wins[*throw, 1 - team] = loss
            self.scores[*throw, 1 - team] = spreads[:, POINTS < 0].sum(axis=1)
        in_doubt = (np.abs(self.wins[throw] - 0.5) <= 0.4).any(axis=1)
        rare = np.flatnonzero(in_doubt & (before.end == self._fixture.rules.ends))
        if len(rare) and self._play_outs:
            shares = shares_won(self._fixture, before.take(rare), shots[rare], self._play_outs)
            self.played_out[rows[rare], -1, before.thrown[rare]] = shares


def forecasts(task: tuple[Fixture, range, int | None]) -> Forecasts:
    """What the player expects of each of its throws, and of the other team's if that is itself."""
    fixture, numbers, play_outs = task
    games = fixture.deal(numbers)
    told = _Forecaster(fixture, games, play_outs)
    fixture.play(games, told.watch)
    won = games.lead[:, None] * _SIGNS > 0
    moves = np.full(told.wins.shape, np.nan)
    if told.plays_itself:
        in_order = told.wins.reshape(len(games), -1, 2)
        moves = np.abs(np.diff(in_order, axis=1, append=won[:, None])).reshape(moves.shape)
    given = np.nonzero(~np.isnan(told.wins))
    game, end, _, team = given
    played_out = told.played_out[given]
    later_luck = told.luck[game, team] - told.luck_before[given]
    return {
        "game": game + numbers.start,
        "end": end + 1,
        "random": games.random_opening[game],
        "wins": told.wins[given],
        "won": np.where(np.isnan(played_out), won[game, team] - later_luck, played_out),
        "scores": told.scores[given],
        "scored": np.diff(told.leads)[game, end] * _SIGNS[team] > 0,
        "move": moves[given],
    }


def reliability(
    chances: np.ndarray, happened: np.ndarray, games: np.ndarray
) -> list[tuple[float, int, Estimate]]:
    """For each tenth of the range that has forecasts: their mean, games, and the share true."""
    tenths = np.minimum((10 * chances).astype(int), 9)
    groups = []
    for tenth in np.unique(tenths):
        rows = tenths == tenth
        share = mean_of(happened.astype(float), 1, "share", games, rows)
        groups.append((float(chances[rows].mean()), len(np.unique(games[rows])), share))
    return groups


def _events(found: Forecasts, among: np.ndarray) -> dict[str, list[tuple[float, int, Estimate]]]:
    end = found["end"]
    last = end.max()
    half = last // 2
    stages = {"an earlier end": end < last, "the last end": end == last}
    if half > 2:
        stages = {
            f"ends 1 to {half}": end <= half,
            f"ends {half + 1} to {last - 1}": (end > half) & (end < last),
            "the last end": end == last,
        }
    events = {f"Wins, from {name}": ("wins", "won", among & rows) for name, rows in stages.items()}
    events["Scores in this end"] = ("scores", "scored", among)
    return {
        event: reliability(found[chance][rows], found[outcome][rows], found["game"][rows])
        for event, (chance, outcome, rows) in events.items()
    }


def _rows(events: dict[str, list[tuple[float, int, Estimate]]]) -> list[dict[str, Value]]:
    return [
        {"Event": event, "Chance given": told, "Games": size, "Share that did": share}
        for event, groups in events.items()
        for told, size, share in groups
    ]


def _joined(parts: list[Forecasts]) -> Forecasts:
    return {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}


def _summary(name: str, found: Forecasts) -> dict[str, Value]:
    games, moves = found["game"], found["move"]
    return {
        "Against": name,
        "Games": len(np.unique(games)),
        "Chance to win": float(found["wins"].mean()),
        "Share won": mean_of(found["won"].astype(float), 1, "share", games),
        "Mean move": mean_of(moves, 1, "number", games, ~np.isnan(moves)),
    }


def run(recipe: Calibration, runner: TaskRunner) -> Section:
    """Set the chances beside what happened, against the field and against each opponent."""
    player = Player.of(recipe.agent)
    found = {}
    played = 0
    play_outs = None if recipe.less_luck else recipe.play_outs
    for number, (name, games) in enumerate(recipe.games.items()):
        seed = recipe.seed * len(recipe.games) + number
        fixture = Fixture(player, Player.of(name), recipe.rules, recipe.opening, games, seed)
        tasks = [(fixture, numbers, play_outs) for numbers in fixture.chunks()]
        found[name] = _joined(runner.map(f"Against {name}", forecasts, tasks))
        found[name]["game"] += played
        played += games
    every = _joined(list(found.values()))
    field = _events(every, np.ones(len(every["game"]), bool))

    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, len(field))
        for axes, (event, groups) in zip(panels, field.items(), strict=True):
            share, errors = error_bars([estimate for _, _, estimate in groups])
            axes.plot((0, 1), (0, 1), color="grey", linestyle=":")
            axes.errorbar([told for told, _, _ in groups], share, errors, fmt="o", capsize=3)
            axes.set(title=event, xlabel="Chance given", ylabel="Share that did")

    by_opening = [
        {"Opening": opening, **row}
        for kind, opening in enumerate(("empty", "random"))
        for row in _rows(_events(every, every["random"] == kind))
    ]
    hands = hands_of(map(Player.of, recipe.agents()))
    checked = f"In the last end, a chance of 10% to 90% is checked by {play_outs} play-outs."
    if recipe.less_luck:
        checked = "Wins are counted less the luck of the later throws, which averages to nothing."
    caption = (
        f"What {recipe.agent} forecast at each throw, by tenths of the range, and what happened. "
        f"{checked} The 95% intervals resample whole games. {recipe.opening.title()} openings, "
        f"{hands}, seed {recipe.seed}."
    )
    moves = (
        "The search is not told who its opponent is. The mean move is how far one team's chance to "
        "win changes from one throw to the next, which needs the search on both sides."
    )
    each = [_summary(name, part) for name, part in {_FIELD: every, **found}.items()]
    return Section(
        "Do the chances come true?",
        [
            Plot("calibration", caption, draw, (3.0 * len(field), 3.1)),
            DataTable("calibration", caption, _rows(field)),
            DataTable(
                "calibration-by-opening",
                "The forecasts and what happened, for each opening.",
                by_opening,
                folded=True,
            ),
            DataTable("calibration-by-opponent", moves, each),
        ],
    )
