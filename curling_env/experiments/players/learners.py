"""PPO, SAC and TD3 under one budget, and what training on Hard alone teaches."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import pydantic
from pydantic import Field

from curling_env.agents.loading.players import Player
from curling_env.agents.loading.registry import agent_from_weights
from curling_env.agents.networks.network import Layers
from curling_env.evaluation.benchmark import OPPONENTS, evaluate
from curling_env.evaluation.match import Fixture
from curling_env.experiments.blocks import Section
from curling_env.experiments.players.learners_report import CELLS, TrainedLearner, report
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Rules
from curling_env.support.errors import require_extra
from curling_env.support.fields import Names, Number, Whole
from curling_env.support.settings import Settings
from curling_env.training.config import parse_config
from curling_env.training.folder import Progress
from curling_env.training.run import learn
from curling_env.training.sb3.settings import (
    EnvSettings,
    NetworkSettings,
    PPOSettings,
    Reward,
    SACSettings,
    TD3Settings,
)
from curling_env.training.settings import TrainConfig

SB3_ALGOS = ("ppo", "sac", "td3")
GUARD_STRATEGY = "agents/guard.py:Guard"
"""It is in a clone and not in the wheel, so the comparison goes on without it if need be."""

_ROTE = {"opponent": "hard", "opening": "empty"}


_Trials = Annotated[tuple[dict[str, Number], ...], Field(min_length=1, max_length=100)]


class Trials(Settings):
    """What each tuning trial changes in a learner's section: its rate, and its exploration."""

    ppo: _Trials = (
        {"learning_rate": 1e-3, "log_std_init": -2.5},
        {"learning_rate": 3e-3, "log_std_init": -2.0},
    )
    sac: _Trials = (
        {"learning_rate": 1e-3, "ent_coef": 0.02},
        {"learning_rate": 3e-3, "ent_coef": 0.05},
    )
    td3: _Trials = (
        {"learning_rate": 1e-3, "action_noise": 0.1},
        {"learning_rate": 3e-3, "action_noise": 0.3},
    )

    @pydantic.model_validator(mode="after")
    def _are_equally_many(self) -> Self:
        if not len(self.ppo) == len(self.sac) == len(self.td3):
            raise ValueError("ppo, sac and td3 must have the same number of trials")
        return self


class LearnersRecipe(Recipe):
    """The budget, the reward and the tuning, which are the same for every learner.

    Attributes:
        trials: the one with the best mean of the six cells is then trained on every seed.
        points, curve_games: evaluations along a curve, and the games in each of their cells.
        tuning_games, games: in each cell, to judge a trial and to measure a last policy.
        anchored, anchored_steps: for the ablation, which uses PPO with the anchored policy.
    """

    TITLE: ClassVar[str] = "PPO, SAC and TD3 compared"
    QUICK: ClassVar[dict[str, Any]] = {
        "seeds": 2,
        "steps": 10_000,
        "anchored_steps": 10_000,
        "trials": {algo: [{}] for algo in SB3_ALGOS},
        "points": 2,
        "curve_games": 20,
        "tuning_games": 20,
        "games": 100,
    }

    seeds: Whole = Field(5, ge=2, le=1000)
    steps: Whole = Field(80_000, ge=1, le=10**12)
    trials: Trials = Trials()
    points: Whole = Field(4, ge=1, le=1000)
    curve_games: SampleSize = 40
    tuning_games: SampleSize = 200
    games: SampleSize = 500
    baselines: Names = ("random", GUARD_STRATEGY, *OPPONENTS)
    env: EnvSettings = EnvSettings(count=128, reward=Reward(points=1))
    layers: Layers = (64, 64)
    ppo: PPOSettings = PPOSettings(gamma=0.9, batch_size=256, n_epochs=6, ent_coef=0.0)
    sac: SACSettings = SACSettings(gamma=0.9, gradient_steps=3)
    td3: TD3Settings = TD3Settings(gamma=0.9, gradient_steps=3)
    anchored: PPOSettings = PPOSettings(gamma=0.9, batch_size=256)
    anchored_steps: Whole = Field(40_000, ge=1, le=10**12)

    def agents(self) -> list[str]:
        """The baselines that are to hand."""
        in_clone = Path(GUARD_STRATEGY.partition(":")[0]).is_file()
        return [name for name in self.baselines if name != GUARD_STRATEGY or in_clone]

    def check(self) -> None:
        """Training needs torch, and each trial must make a config."""
        require_extra("train", "Comparing learners")
        for algo, trials in self.trials:
            for trial in trials:
                self.config(algo, trial, None)

    def config(self, algo: str, trial: Mapping[str, float], number: int | None) -> TrainConfig:
        """The run of a numbered seed, or with None a tuning trial, which has a seed of its own."""
        tuning = number is None
        fields = {
            "algo": algo,
            "steps": self.steps,
            "seed": self.seed + (0 if number is None else number + 1),
            "env": self.env,
            "network": {"policy": "mlp", "layers": self.layers},
            algo: {**dict(getattr(self, algo)), **trial},
            "evaluation": {
                "times": 1 if tuning else self.points,
                "games": self.tuning_games if tuning else self.curve_games,
                "seed": self.seed + 1,
            },
        }
        return parse_config(fields, "In trials")


@dataclass(frozen=True)
class _LearnerTask:
    config: TrainConfig
    games: int
    seed: int


def _trial(config: TrainConfig) -> float:
    return learn(config)[0].points[-1].mean


def _train_and_measure(task: _LearnerTask) -> dict[str, Any]:
    """The last policy is measured, not the best, so that no games are spent on choosing."""
    progress, players = learn(task.config)
    agent = agent_from_weights(players[progress.steps])
    results = evaluate(agent, games=task.games, seed=task.seed)
    return {"progress": progress.model_dump(), "scores": [results[c].score for c in CELLS]}


def _tune(recipe: LearnersRecipe, runner: TaskRunner) -> list[tuple[str, dict[str, float], float]]:
    """Each learner's trials, with their scores."""
    pairs = [(algo, trial) for algo, trials in recipe.trials for trial in trials]
    scores = runner.map("Tuning", _trial, [recipe.config(*pair, None) for pair in pairs])
    return [(*pair, score) for pair, score in zip(pairs, scores, strict=True)]


def run(recipe: LearnersRecipe, runner: TaskRunner) -> Section:
    """Tune each learner, train it on every seed, and measure it beside the baselines."""
    trials, plans = _tune(recipe, runner), {}
    for algo in SB3_ALGOS:
        _, best, _ = max((t for t in trials if t[0] == algo), key=lambda trial: trial[2])
        plans[algo.upper()] = [recipe.config(algo, best, n) for n in range(recipe.seeds)]
    anchored = {"steps": recipe.anchored_steps, "network": NetworkSettings()}
    mixed = [config.replace(ppo=recipe.anchored, **anchored) for config in plans["PPO"]]
    rote = [config.replace(env=recipe.env.replace(**_ROTE)) for config in mixed]
    plans |= {"Anchored PPO": mixed, "Anchored PPO, by rote": rote}
    tasks = [
        _LearnerTask(c, recipe.games, recipe.seed) for configs in plans.values() for c in configs
    ]
    results = iter(runner.map("Training", _train_and_measure, tasks))
    arms = []
    for name, configs in plans.items():
        runs = [next(results) for _ in configs]
        curves = [Progress.parse(one["progress"]) for one in runs]
        arms.append(TrainedLearner(name, configs, curves, [one["scores"] for one in runs]))

    baselines = {}
    for name in recipe.agents():
        player, same = Player.of(name), (recipe.games, recipe.seed)
        fixtures = {c: Fixture(player, Player.of(c[0]), Rules(), c[1], *same) for c in CELLS}
        baselines[name] = [m.tally for m in runner.matches("Baselines", fixtures).values()]
    learners, ablation = arms[: len(SB3_ALGOS)], arms[len(SB3_ALGOS) :]
    conditions = (
        f"PPO, SAC and TD3 each train the same plain network for {recipe.steps:,} steps on "
        f"{recipe.seeds} seeds, with the best of {len(recipe.trials.ppo)} tuning trials. "
        "Anchored PPO, for the ablation, is outside that comparison and has "
        f"{recipe.anchored_steps:,} steps. Each last policy plays {recipe.games:,} games a cell "
        f"on seed {recipe.seed}, with Hard's hand. The ranking holds for this budget only."
    )
    if len(baselines) < len(set(recipe.baselines)):
        conditions += f" {GUARD_STRATEGY} is left out, as it is only in a clone of the project."
    return report(learners, ablation, trials, baselines, conditions)
