"""A run's recipe. Reading one loads no torch, so a mistake is reported at once."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

import pydantic
import yaml
from pydantic import Field

from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS, HandSetting, check_opening
from curling_env.support.draws import child_keys, seed_key
from curling_env.support.errors import InputError, choice, show
from curling_env.support.fields import Whole
from curling_env.support.files import MAX_DEPTH, PathLike
from curling_env.support.settings import Settings, check_format
from curling_env.support.yaml_files import parse_yaml, read_yaml
from curling_env.training.sb3_settings import (
    EnvSettings,
    Names,
    NetworkSettings,
    PPOSettings,
    SACSettings,
    TD3Settings,
)
from curling_env.training.search_settings import DistilSettings, SelfPlaySettings
from curling_env.training.trainer import TRAINERS

CONFIG_FORMAT = 1
SB3_ALGOS = ("ppo", "sac", "td3")
MAX_ROLLOUT = 10_000_000


class EvaluationSettings(Settings):
    """How a run measures itself, to draw its curve and to choose its best model.

    Attributes:
        times: evaluations after the untrained one, evenly spaced. Each is a checkpoint too.
        games: in each cell.
        seed: never 0, which is kept for published figures.
        agent: settings for the player being measured, such as a search's `budget`.
    """

    times: Whole = Field(10, ge=1, le=1000)
    games: Whole = Field(200, ge=2, le=1_000_000)
    against: Names = ("easy", "normal", "hard")
    opening: Names = ("empty", "random")
    seed: Whole = Field(1, ge=0)
    agent: dict[str, Any] = Field(default_factory=dict)

    @pydantic.field_validator("seed")
    @classmethod
    def _not_the_published_seed(cls, seed: int) -> int:
        if seed == 0:
            raise ValueError("seed 0 is kept for published figures, so it may not choose a model")
        return seed


class TrainConfig(Settings):
    """Every setting of a run. docs/training.md describes each key."""

    format: Whole = CONFIG_FORMAT
    algo: Annotated[str, pydantic.BeforeValidator(lambda a: choice("algo", a, TRAINERS))] = "ppo"
    steps: Whole = Field(800_000, ge=1, le=10**12)
    seed: Whole = Field(0, ge=0, lt=2**64)
    threads: Whole = Field(1, ge=1, le=256)
    rules: Rules = Rules()
    hand: HandSetting = HANDS["hard"]
    evaluation: EvaluationSettings = EvaluationSettings()
    env: EnvSettings = EnvSettings()
    network: NetworkSettings = NetworkSettings()
    ppo: PPOSettings = PPOSettings()
    sac: SACSettings = SACSettings()
    td3: TD3Settings = TD3Settings()
    self_play: SelfPlaySettings = SelfPlaySettings()
    distil: DistilSettings = DistilSettings()

    @pydantic.model_validator(mode="after")
    def _sections_agree(self) -> Self:
        for opening in self.evaluation.opening:
            check_opening(opening, self.rules)
        if self.algo not in SB3_ALGOS:
            check_opening(getattr(self, self.algo).opening, self.rules)
            return self
        check_opening(self.env.opening, self.rules)
        if self.network.policy == "anchored" and self.algo != "ppo":
            raise ValueError(f"the anchored policy is for ppo, and {self.algo} takes mlp")
        if self.network.start_from is not None and not self.anchored:
            raise ValueError("network.start_from is for ppo with the anchored policy")
        if self.algo == "ppo" and self.env.count * self.ppo.n_steps > MAX_ROLLOUT:
            raise ValueError(f"env.count times ppo.n_steps is over the limit of {MAX_ROLLOUT:,}")
        return self

    @property
    def anchored(self) -> bool:
        """Whether the run trains the anchored policy."""
        return self.algo == "ppo" and self.network.policy != "mlp"

    def seed_for(self, index: int) -> int:
        """The `index`-th seed for this run's games. It is above 2**62, so no evaluation has it."""
        return 2**62 + int(child_keys(seed_key(self.seed), index)[0]) // 8

    def resolved(self) -> dict[str, Any]:
        """Every key that bears on the run, ready for YAML or JSON."""
        unused = {name for name in TRAINERS if name != self.algo}
        if self.algo not in SB3_ALGOS:
            unused |= {"env", "network"}
        return self.model_dump(mode="json", exclude=unused)

    def to_yaml(self) -> str:
        """A config file that gives this run again, whatever the defaults become."""
        return yaml.safe_dump(self.resolved(), sort_keys=False, allow_unicode=True)


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """The dotted keys and the values of texts such as `ppo.learning_rate=3e-4`."""
    changes: dict[str, Any] = {}
    for text in assignments:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value) or key.count(".") > MAX_DEPTH:
            raise InputError(f"--set takes KEY=VALUE, such as env.opening=empty, not {show(text)}.")
        changes.pop(key, None)  # The last one wins, also over a section given in between.
        changes[key] = parse_yaml(value, f"The value of {show(key)}")
    return changes


def _assign(data: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    section = dict(data) if isinstance(data, Mapping) else {}
    return {**section, path[0]: _assign(section.get(path[0]), path[1:], value)}


def with_changes(config: TrainConfig, changes: Mapping[str, Any], source: object) -> TrainConfig:
    """A config with values put at dotted keys. Errors begin with `source`."""
    data = config.model_dump(mode="json")
    for key, value in changes.items():
        data = _assign(data, key.split("."), value)
    return _parse(data, source)


def _parse(data: Any, source: object) -> TrainConfig:
    check_format(data, CONFIG_FORMAT, source)
    # A section whose keys are all commented out reads as null.
    defaults = {name: field.default for name, field in TrainConfig.model_fields.items()}
    sections = {name: value for name, value in defaults.items() if isinstance(value, Settings)}
    given = {key: value for key, value in data.items() if value is not None or key not in sections}
    for key in (key for key in given if key not in TrainConfig.model_fields):
        homes = [name for name in sections if key in type(sections[name]).model_fields]
        if homes:
            home = next((name for name in homes if name == given.get("algo")), homes[0])
            raise InputError(f"{source}: unknown key {key!r}; did you mean '{home}.{key}'?")
    return TrainConfig.parse(given, source)


def load_config(path: PathLike) -> TrainConfig:
    """Read a YAML config. Keys that it leaves out take their defaults."""
    data = read_yaml(path)
    if data is None:
        raise InputError(f"{path} is empty; leave it out to train with the defaults.")
    return _parse(data, path)


def differences(config: TrainConfig, other: TrainConfig) -> list[str]:
    """The dotted keys at which two runs differ."""

    def walk(mine: Any, theirs: Any, key: str) -> list[str]:
        if not (isinstance(mine, dict) and isinstance(theirs, dict)):
            return [key[1:]] * (mine != theirs)
        parts = {**mine, **theirs}
        return [k for p in parts for k in walk(mine.get(p), theirs.get(p), f"{key}.{p}")]

    return walk(config.resolved(), other.resolved(), "")
