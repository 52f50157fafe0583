"""Does it help to practise the positions that a review found? The control trains without them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from curling_env.agents.names.players import Player
from curling_env.evaluation.match import Fixture
from curling_env.evaluation.review.api import review
from curling_env.evaluation.review.effort import FEWEST_PLAY_OUTS, USUAL_PLAY_OUTS
from curling_env.evaluation.review.results import POSITIONS
from curling_env.experiments.blocks import DataTable, Section, Value
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.game.position_files import MAX_POSITIONS_BYTES, load_positions
from curling_env.game.state import GameState
from curling_env.reporting.intervals import Estimate, crossed_interval
from curling_env.support.configs import merge
from curling_env.support.errors import InputError, require_extra
from curling_env.support.fields import Count, Number, Whole
from curling_env.support.files import read_json
from curling_env.training.config import parse_config
from curling_env.training.runs import Run
from curling_env.training.seeds import train_runs
from curling_env.training.settings import TrainConfig

_OPENING = "random"
_FIRST_SEED = 1000
_FURTHER_SEED = 2000
_REVIEW_SEED = 3000
"""Each is added to the recipe's seed, on which the agents are measured and nothing is chosen."""
_ARMS = ("Before", "Control", "Practice")


class PracticeRecipe(Recipe):
    """Train an agent, review it, and train it on both with and without the review's positions.

    Attributes:
        first_steps, further_steps: of training, before the review and after it.
        position_share: the share of the practice's games that go on from a position.
        review_games, play_outs: the size of each review.
        games: in which each agent is measured.
        training: the config of every run. `network.start_from` must be able to take its policy.
    """

    TITLE = "Practising what a review found"
    QUICK: ClassVar[dict[str, Any]] = {
        "seeds": 2,
        "first_steps": 50_000,
        "further_steps": 30_000,
        "review_games": 50,
        "play_outs": 4096,
        "games": 400,
    }

    seeds: Whole = Field(3, ge=2, le=100)
    against: str = "hard"
    first_steps: Count = 400_000
    further_steps: Count = 300_000
    position_share: Number = Field(0.25, gt=0, le=1)
    review_games: SampleSize = 500
    play_outs: Whole = Field(USUAL_PLAY_OUTS, ge=FEWEST_PLAY_OUTS)
    games: SampleSize = 10_000
    training: dict[str, Any] = Field(default_factory=lambda: {"format": 2})

    def agents(self) -> list[str]:
        """The opponent."""
        return [self.against]

    def check(self) -> None:
        """Training needs torch, and a policy whose weights a second run can start from."""
        if not getattr(self.config(0, 1), "anchored", False):
            raise InputError("training must give an anchored policy, for later runs to start from.")
        require_extra("train", "Practice")

    def config(self, seed: int, steps: int, *more: dict[str, Any]) -> TrainConfig:
        """One of the runs. Only its last model is used, so it needs hardly any evaluation."""
        evaluation = {"times": 1, "games": 2, "against": [self.against], "opening": [_OPENING]}
        size = {"seed": self.seed + seed, "steps": steps}
        return parse_config(merge({"evaluation": evaluation}, self.training, size, *more))


def _train(runner: TaskRunner, name: str, configs: Sequence[TrainConfig]) -> list[Run]:
    plans = [(config, runner.run_folder(name, config)) for config in configs]
    train_runs(plans, runner.workers, show=runner.progress)
    return [Run.read(folder) for _, folder in plans]


def _review(recipe: PracticeRecipe, runner: TaskRunner, number: int, run: Run) -> Path:
    """The file of positions from a run's review, which is made unless it was made before."""
    folder = runner.folder / "reviews" / f"{run.path.parent.name}-{run.path.name}"
    if not (folder / POSITIONS).exists():
        review(
            run.last_agent,
            recipe.against,
            _OPENING,
            games=recipe.review_games,
            play_outs=recipe.play_outs,
            seed=recipe.seed + _REVIEW_SEED + number,
            hand=run.config.hand,
            rules=run.config.rules,
            workers=runner.workers,
            progress=runner.progress,
        ).save(folder)
    return folder / POSITIONS


def _positions_in(file: Path) -> tuple[GameState, ...]:
    """A very small review may find none."""
    return load_positions(file) if read_json(file, MAX_POSITIONS_BYTES)["positions"] else ()


def _scores(
    recipe: PracticeRecipe,
    runner: TaskRunner,
    arms: Sequence[Sequence[Run]],
    positions: Sequence[tuple[GameState, ...]],
) -> np.ndarray:
    """(arms, seeds, 1, games): match scores, in games that go on from each seed's positions."""
    opponent = Player.of(recipe.against)
    fixtures = {}
    for arm, runs in enumerate(arms):
        for number, (run, starts) in enumerate(zip(runs, positions, strict=True)):
            player = Player.of(run.last_agent, run.config.hand)
            games = run.config.rules, _OPENING, recipe.games, recipe.seed
            fixtures[arm, number] = Fixture(player, opponent, *games, positions=starts)
    scores = [match.scores for match in runner.matches("Measuring", fixtures).values()]
    return np.reshape(scores, (len(arms), recipe.seeds, 1, -1))


def _paired_gain(scores: np.ndarray, control: np.ndarray) -> Estimate:
    """The gain over seeds and games, where each seed's two runs began from the same agent."""
    halved = crossed_interval((1 + scores - control) / 2)
    value, low, high = (2 * number - 1 for number in halved)
    return Estimate(value, low, high, "difference")


def _row(scores: np.ndarray) -> dict[str, Value]:
    arms = {name: crossed_interval(arm) for name, arm in zip(_ARMS, scores, strict=True)}
    return {**arms, "Gain": _paired_gain(scores[2], scores[1])}


def run(recipe: PracticeRecipe, runner: TaskRunner) -> Section:
    """Train, review, train on in both ways, and measure all three agents of each seed."""
    if runner.workers.remote:
        raise InputError("The runs of this experiment share files, so use --workers and not --ray.")
    numbers = range(recipe.seeds)
    firsts = [recipe.config(_FIRST_SEED + number, recipe.first_steps) for number in numbers]
    before = _train(runner, "first", firsts)
    files = [_review(recipe, runner, number, run) for number, run in enumerate(before)]
    positions = [_positions_in(file) for file in files]
    controls = []
    practices = []
    for number, first in enumerate(before):
        size = _FURTHER_SEED + number, recipe.further_steps
        start = {"network": {"start_from": str(first.last_agent)}}
        options = {"positions": str(files[number]), "position_share": recipe.position_share}
        practice = {"env": {"options": options if positions[number] else {}}}
        controls.append(recipe.config(*size, start))
        practices.append(recipe.config(*size, start, practice))
    arms = before, _train(runner, "control", controls), _train(runner, "practice", practices)
    whole = _scores(recipe, runner, arms, [()] * recipe.seeds)
    rows = [{"Games": "Whole games", **_row(whole)}]
    if all(positions):
        practised = _scores(recipe, runner, arms, positions)
        rows.append({"Games": "From the review's positions", **_row(practised)})
    seeds = [
        {"Seed": first.config.seed, "Positions": len(positions[n]), **_row(whole[:, [n]])}
        for n, first in enumerate(before)
    ]
    method = (
        f"Each of {recipe.seeds} agents trains for {recipe.first_steps:,} steps, and is reviewed "
        f"over {recipe.review_games:,} games. It then trains for {recipe.further_steps:,} more, "
        f"twice: as before, which is the control, and with {recipe.position_share:.0%} of its "
        f"games going on from the review's positions. Each last model plays {recipe.games:,} games "
        f"against {recipe.against} from the {_OPENING} opening, on seed {recipe.seed}. The gain is "
        "the practice's match score less the control's."
    )
    return Section(
        recipe.TITLE,
        [
            method,
            DataTable("practice", "Match scores, with 95% intervals over seeds and games.", rows),
            DataTable("practice-seeds", "Each seed's whole games.", seeds),
        ],
    )
