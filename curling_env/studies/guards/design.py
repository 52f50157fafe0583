"""The study's cells, each a kind of play and a hand, and running one comparison in all of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from curling_env.agents.names.names import split_settings
from curling_env.agents.names.players import Player
from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.evaluation.match import Match
from curling_env.experiments.blocks import DataTable, Verdict
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.choosing import Effort
from curling_env.experiments.method.positions import Positions, Situation, set_out
from curling_env.experiments.method.shown_shots import chosen_shots
from curling_env.experiments.method.trials import Trial, TrialResult, run_trials
from curling_env.experiments.method.verdicts import Weighed, verdict_on
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hand_in_words, hand_name
from curling_env.game.grids import ComputerSettings
from curling_env.game.rules import Rules, Team
from curling_env.game.shots import Hand
from curling_env.game.state import GameState, Score, Stone
from curling_env.studies.guards.recipe import GuardStudy, Size

COMPUTER, SEARCH = PLAYS = ("Against the computer", "Between search players")
SPOTS = {"button": (0.0, 0.0), "front": (0.0, -70.0), "back": (0.0, 70.0), "side": (70.0, 0.0)}
"""Where a lone stone is set out."""

Objective = Literal["points", "match"]


class StudyCell(NamedTuple):
    """A kind of play and a hand."""

    play: str
    hand: Hand

    @property
    def columns(self) -> dict[str, Any]:
        """The columns that start this cell's row in a table."""
        return {"Play": self.play, "Hand": hand_name(self.hand)}

    @property
    def chosen_for(self) -> str:
        """The line under a diagram of this cell's shots."""
        return f"Chosen for a {hand_in_words(self.hand)}, {self.play.lower()}"


def shots_table(name: str, cases: Mapping[str, Mapping[StudyCell, TrialResult]]) -> DataTable:
    """The chosen shots of some comparisons, each of which was made in every cell."""
    labelled = [
        (cell.columns | {"Comparison": case}, result)
        for case, results in cases.items()
        for cell, result in results.items()
    ]
    return chosen_shots(f"{name}-shots", labelled)


def verdicts(claim: str, findings: Mapping[tuple[StudyCell, str], Weighed]) -> list[Verdict]:
    """A claim's verdict for each kind of play, from its finding in each cell and case."""
    by_play: dict[str, dict[tuple[Hand, str], Weighed]] = {play: {} for play in PLAYS}
    for (cell, case), finding in findings.items():
        by_play[cell.play][cell.hand, case] = finding
    return [verdict_on(claim, play, own) for play, own in by_play.items()]


@dataclass(frozen=True)
class StudyDesign:
    """The conditions of play. Only the sensitivity analysis and the other rules change them.

    Attributes:
        computer: the name of the computer level that plays, with any settings.
        bell: errors are triangular within their bounds, and not uniform.
        search_plays_on: a search, and not the computer, throws for the advised team against it.
        only: the cells to run, if not all of the recipe's.
        share: how much of the recipe's positions and games to use.
        effort: how many times the recipe's play-outs choose a shot.
    """

    recipe: GuardStudy
    runner: TaskRunner
    rules: Rules = field(default_factory=Rules)
    computer: str = "hard"
    search_plays_on: bool = False
    bell: bool = False
    only: Sequence[StudyCell] = ()
    share: float = 1.0
    effort: int = 1

    @property
    def cells(self) -> Sequence[StudyCell]:
        """Each kind of play with each hand."""
        return self.only or [StudyCell(play, hand) for play in PLAYS for hand in self.recipe.hands]

    @property
    def drawn(self) -> StudyCell:
        """The cell whose shots the diagrams show."""
        return StudyCell(COMPUTER, self.recipe.hands[len(self.recipe.hands) // 2])

    @property
    def computer_settings(self) -> ComputerSettings:
        """The settings that the name of the computer level gives."""
        return ComputerSettings.parse(split_settings(self.computer)[1])

    def search(self, objective: Objective, budget: int | None = None) -> str:
        """The name of a search player, with its budget."""
        players = self.recipe.players
        return f"{getattr(players, objective)}@budget={budget or players.budget}"

    def fixture(
        self, cell: StudyCell, objective: Objective, games: int = 1, **how: Any
    ) -> AdvisedFixture:
        """Who plays in a cell. Players for points play only the one end."""
        search = self.search(objective)
        player = search if cell.play == SEARCH or self.search_plays_on else self.computer
        opponent = search if cell.play == SEARCH else self.computer
        names = player, opponent
        how |= {"bell": self.bell, "one_end": objective == "points"}
        return AdvisedFixture.of(names, cell.hand, self.rules, games, self.recipe.seed, **how)

    def times(self, cell: StudyCell) -> int:
        """How many times the recipe's games and play-outs a cell gets."""
        cheap = cell.play == COMPUTER and not self.search_plays_on
        return self.recipe.computer_factor if cheap else 1

    def choosing(self, cell: StudyCell) -> Effort:
        """The work that goes into each of a cell's shots."""
        usual = self.recipe.choosing
        times = self.times(cell)
        return usual.model_copy(
            update={
                "play_outs": usual.play_outs * times * self.effort,
                "times": usual.times * self.effort,
                "later_ends": usual.later_ends * times,
            }
        )

    def position(
        self, throw: int = 1, stones: Sequence[Stone] = (), end: int = 1, lead: int = 0
    ) -> GameState:
        """Coral to make an end's throw of this number, so with the hammer if it is even."""
        first = Team.CORAL if throw % 2 else Team.MINT
        score = Score(max(lead, 0), max(-lead, 0))
        return GameState(self.rules, end, first, throw - 1, score, tuple(stones))

    def matches(
        self, label: str, objective: Objective, games: int, **how: Any
    ) -> dict[StudyCell, Match]:
        """Play a match in each cell. `how` has more fields of its `AdvisedFixture`."""
        games = math.ceil(games * self.share / 2) * 2
        fixtures = {c: self.fixture(c, objective, games * self.times(c), **how) for c in self.cells}
        return self.runner.matches(label, fixtures)

    def real_play(self, objective: Objective) -> dict[StudyCell, Match]:
        """From the empty opening, seats alternating: first ends for points, or whole games."""
        games = self.recipe.real_ends if objective == "points" else self.recipe.real_games
        return self.matches(f"Real play for {objective}", objective, games, describe=classify)

    def pick(self, situation: Situation, size: Size) -> dict[StudyCell, Positions]:
        """Each cell's positions of one kind, from its own real play for points."""
        return {
            cell: situation.pick(self.fixture(cell, "points"), match, size.positions)
            for cell, match in self.real_play("points").items()
        }

    def compare(
        self,
        label: str,
        objective: Objective,
        positions: Sequence[GameState] | Mapping[StudyCell, Positions],
        arms: Mapping[str, Arm],
        size: Size,
    ) -> dict[StudyCell, TrialResult]:
        """Force each arm and a free choice, in the same set positions or in each cell's own."""
        if not isinstance(positions, Mapping):
            positions = dict.fromkeys(self.cells, set_out(positions, size.positions))
        search = self.search(objective, self.recipe.players.shot_budget)
        trials = [
            Trial(
                self.fixture(cell, objective, purpose=label),
                positions[cell].first(math.ceil(size.positions * self.share)),
                arms,
                Player.of(search, cell.hand),
                size.play_outs * self.times(cell),
                self.choosing(cell),
            )
            for cell in self.cells
        ]
        return dict(zip(self.cells, run_trials(self.runner, label, trials), strict=True))
