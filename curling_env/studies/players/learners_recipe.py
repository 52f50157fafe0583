"""The recipe of the comparison of learners: who trains, for how long, and how they are measured."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import pydantic
from pydantic import Field

from curling_env.agents.base import check_rules
from curling_env.agents.names.players import Player
from curling_env.experiments.comparison.entrants import MAX_ENTRANTS, check_names, shared_rules
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.migrations.learners_recipe import upgrade
from curling_env.support.configs import merge
from curling_env.support.errors import InputError, require_extra, show, suggest
from curling_env.support.fields import AnyCase, Listed, Number, Whole
from curling_env.support.yaml_files import read_yaml
from curling_env.training.config import BUDGETS, parse_config
from curling_env.training.run import check_config
from curling_env.training.settings import TrainConfig

GUARD_STRATEGY = "agents/guard.py:Guard"
"""A baseline that is in a clone and not in the wheel. The comparison can go on without it."""

STOCK = {
    "Anchored PPO": "ppo_anchored.yaml",
    "Aimed PPO": "ppo_aimed.yaml",
    "Aimed DQN": "dqn_aimed.yaml",
    "PPO": "ppo_plain.yaml",
    "SAC": "sac.yaml",
    "TD3": "td3.yaml",
    "Default recipe": "default.yaml",
}
"""Our own learners and their configs."""

_IN_A_WHEEL = Path(__file__).with_name("configs")
STOCK_FOLDER = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else Path(__file__).parents[3] / "configs"
"""Where our learners' configs are. The build copies them from configs/ into the wheel."""


def _is_file(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def _spelt(word: object, names: Iterable[str]) -> str:
    """The learner that a word names, whatever its case and joints, as in `aimed_ppo`."""
    folded = {re.sub(r"[\W_]", "", name.lower()): name for name in names}
    name = folded.get(re.sub(r"[\W_]", "", str(word).lower()))
    if name is None:
        raise InputError(f"Unknown learner {show(word)}; {suggest(word, folded.values())}")
    return name


def _as_mapping(given: Any) -> Any:
    """Names and paths, alone or under labels, become `{label: {"from": name}}`."""
    if isinstance(given, list | tuple):
        labels = [Path(n).stem if _is_file(str(n)) else _spelt(n, STOCK) for n in given]
        check_names(labels)
        given = dict(zip(labels, given, strict=True))
    if not isinstance(given, Mapping):
        return given
    return {
        label: {"from": value or label} if isinstance(value, str | None) else value
        for label, value in given.items()
    }


def _read_config(name: str) -> dict[str, Any]:
    """The keys of a config file, or of one of our learners."""
    config = read_yaml(name if _is_file(name) else STOCK_FOLDER / STOCK[_spelt(name, STOCK)])
    parse_config(config, name)  # So that a file's own mistakes are reported as the file's.
    return config


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Configs laid over each other. A later budget, in either unit, replaces an earlier one."""
    config: dict[str, Any] = {}
    for layer in layers:
        if layer.keys() & BUDGETS:
            config = {key: value for key, value in config.items() if key not in BUDGETS}
        config = merge(config, layer)
    return config


_Learners = Annotated[
    dict[str, dict[str, Any]],
    Field(min_length=1, max_length=MAX_ENTRANTS),
    pydantic.BeforeValidator(_as_mapping),
    Listed,
]
_Trials = Annotated[tuple[dict[str, Any], ...], Field(min_length=1, max_length=100)]


class LearnersRecipe(Recipe):
    """Several learners, each trained on several seeds under one budget.

    Attributes:
        learners: a list of our learners' names and of config files, or a mapping from a label to
            either, or to a config's keys. `from` among those keys starts from one of ours.
        seeds: runs of each learner, with training seeds from `seed` + 1.
        cpu_minutes: each run's budget, in place of its config's. A learner's own keys in the recipe
            may give another, and the report then says so.
        steps: a budget in steps, in place of `cpu_minutes`.
        trials: for a learner, a list of changes such as `{sac: {tau: 0.01}}`. Each is trained once
            on `seed`, and the one with the best mean goes on to every seed. Tuned learners must
            have equally many.
        tuning_games: in each cell, for a trial.
        points: evaluations along a curve, on `seed` + 1. They also choose the best model.
        curve_games: in each cell, for a point of a curve.
        games: in each cell, for the table, on `seed`.
        model: which of a run's models the table measures, `best` or `last`.
        baselines: agents to set beside the learners.
    """

    TITLE: ClassVar[str] = "Learners compared"
    QUICK: ClassVar[dict[str, Any]] = {"seeds": 2, "points": 2, "curve_games": 20, "games": 100}

    learners: _Learners = Field(default_factory=lambda: _as_mapping(list(STOCK)))
    seeds: Whole = Field(5, ge=2, le=1000)
    cpu_minutes: Annotated[Number, Field(gt=0, le=1_000_000)] | None = 5.0
    steps: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    trials: dict[str, _Trials] = Field(default_factory=dict)
    tuning_games: SampleSize = 200
    points: Whole = Field(10, ge=1, le=1000)
    curve_games: SampleSize = 200
    games: SampleSize = 2000
    model: Annotated[Literal["best", "last"], AnyCase] = "best"
    baselines: Annotated[tuple[str, ...], Listed] = (GUARD_STRATEGY, "normal", "hard")

    @pydantic.model_validator(mode="before")
    @classmethod
    def _steps_replace_the_default_budget(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and given.get("steps") is not None:
            return {"cpu_minutes": None, **given}
        return given

    @pydantic.field_validator("trials")
    @classmethod
    def _tunes_fairly(cls, trials: dict[str, Any], info: pydantic.ValidationInfo) -> dict[str, Any]:
        if len({len(some) for some in trials.values()}) > 1:
            raise ValueError("each learner that is tuned must have the same number of trials")
        names = info.data.get("learners", trials)
        spelt = [_spelt(name, names) for name in trials]
        check_names(spelt)
        return dict(zip(spelt, trials.values(), strict=True))

    @pydantic.model_validator(mode="after")
    def _has_one_budget(self) -> Self:
        if (self.steps is None) == (self.cpu_minutes is None):
            raise ValueError("give either steps or cpu_minutes")
        return self

    @classmethod
    def quick_defaults(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """A few seconds a run, unless a budget is given."""
        return cls.QUICK if given.get("steps") else cls.QUICK | {"cpu_minutes": 0.1}

    @classmethod
    def read(cls, given: Mapping[str, Any], source: object, quick: bool = False) -> Self:
        """Validate a user's keys, as any release wrote them."""
        return super().read(upgrade(given, quick), source, quick)

    @staticmethod
    def has_own_budget(learner: Mapping[str, Any]) -> bool:
        """Whether a learner's own keys take it out of the common budget."""
        return bool(learner.keys() & BUDGETS)

    def agents(self) -> list[str]:
        """The baselines that are to hand."""
        in_clone = Path(GUARD_STRATEGY.partition(":")[0]).is_file()
        return [name for name in self.baselines if name != GUARD_STRATEGY or in_clone]

    def check(self) -> None:
        """Refuse, before hours of training, whatever would stop the comparison after them."""
        require_extra("train", "Comparing learners")
        check_names([*self.learners, *self.agents()])
        configs = [
            (name, self.config(name, trial, 0))
            for name in self.learners
            for trial in self.trials.get(name, [{}])
        ]
        rules = shared_rules([(name, config.rules) for name, config in configs])
        for name in self.agents():
            check_rules(Player.of(name).make(), rules)
        for _, config in configs:
            check_config(config)

    def config(self, name: str, trial: Mapping[str, Any], number: int | None) -> TrainConfig:
        """The run of a numbered seed, or with None a tuning trial, which has a seed of its own."""
        own = _merged(self.learners[name], trial)
        source = f"The learner {show(name)}"
        if "seed" in own:
            raise InputError(f"{source} may not have a seed, as the recipe gives each run its own.")
        if not own.keys() & {"from", "algo"}:
            raise InputError(f"{source} needs the key 'algo', or 'from' with a config to change.")
        start = str(own.pop("from", ""))
        base = _read_config(start) if start else {}
        return parse_config(_merged(base, self._common_keys(number), own), source)

    def _common_keys(self, number: int | None) -> dict[str, Any]:
        """The budget, seed and evaluations of a numbered seed's runs, or with None a trial's."""
        if number is None:
            seed = self.seed
            evaluation = {"times": 1, "games": self.tuning_games}
        else:
            seed = self.seed + number + 1
            evaluation = {"times": self.points, "games": self.curve_games}
        budget = {"steps": self.steps} if self.steps else {"cpu_minutes": self.cpu_minutes}
        return budget | {"seed": seed, "evaluation": {**evaluation, "seed": self.seed + 1}}
