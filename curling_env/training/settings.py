"""The keys that every run has. An algorithm subclasses `TrainConfig` to add its own sections."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import pydantic
from pydantic import Field

from curling_env.game.games import DEFAULT_GAME, game_of
from curling_env.game.randomize import Randomization
from curling_env.game.rules import Rules, defaults_of
from curling_env.game.shots import HANDS, Hand, HandSetting, check_opening
from curling_env.migrations.configs import CONFIG_FORMAT, upgrade_config
from curling_env.support.configs import merge
from curling_env.support.draws import child_keys, seed_key
from curling_env.support.errors import show
from curling_env.support.fields import Names, Number, Whole
from curling_env.support.settings import Settings
from curling_env.training.progress import Point, Progress

MAX_STEPS = 10**12
ITSELF = "<itself>"
"""Among a `Goal`'s opponents, the run's own latest model."""


def _plain(value: Any) -> Any:
    try:
        return json.loads(json.dumps(value, allow_nan=False, default=lambda part: part.tolist()))
    except (AttributeError, TypeError, ValueError):
        raise ValueError(
            f"a config cannot store {show(value)}; give finite numbers, text, lists and mappings, "
            "and an object as {call: MODULE:NAME, ...}"
        ) from None


Plain = Annotated[Any, pydantic.AfterValidator(_plain)]
"""Any value that comes back from YAML as it was."""
Arguments = dict[str, Plain]


class EvaluationSettings(Settings):
    """How a run measures itself, to draw its curve and to choose its best model.

    Attributes:
        times: evaluations after the untrained one, evenly spaced. Each is a checkpoint too.
        games: in each cell, and in a play-off between two of its models.
        against: the opponents.
        opening: the openings. A cell is one opponent and one opening.
        seed: never 0, which is kept for published figures.
        agent: settings for the player being measured, such as a search's `budget`.
        randomize: what to draw anew for each game, as `evaluate` takes it. By default it is what
            the training games draw.
        hidden: the player is not shown what was drawn.
    """

    times: Whole = Field(10, ge=1, le=1000)
    games: Whole = Field(200, ge=2, le=1_000_000)
    against: Names = ("easy", "normal", "hard")
    opening: Names = ("empty", "random")
    seed: Whole = Field(1, ge=0)
    agent: dict[str, Any] = Field(default_factory=dict)
    randomize: Arguments | None = None
    hidden: bool = False

    @pydantic.field_validator("seed")
    @classmethod
    def _not_the_published_seed(cls, seed: int) -> int:
        if seed == 0:
            raise ValueError("seed 0 is kept for published figures, so it may not choose a model")
        return seed


class Goal(NamedTuple):
    """What a run trains for.

    Attributes:
        opponents, openings: each one's share of the games.
        points, win: what each point of the final lead is worth, and what a win is worth.
        randomize: what is drawn anew for each game.
    """

    opponents: Mapping[str, float]
    openings: Mapping[str, float]
    opponent_hand: Hand = HANDS["hard"]
    points: float = 0.0
    win: float = 1.0
    randomize: Mapping[str, Any] | None = None


class TrainConfig(Settings):
    """The keys that every run has.

    Attributes:
        format: the version of the config's layout and defaults. A config without it has 1.
        algo: `ppo`, `sac`, `td3`, `self_play`, `distil`, or a Stable-Baselines3 class as
            `MODULE:CLASS` or `file.py:Class`.
        steps: how long to train. A step is one throw by the learner, but in `self_play` and
            `distil` it is a game. PPO finishes its last rollout, so it may take a few more.
        cpu_minutes: a budget of CPU time, in place of `steps`. It counts all of the run's threads
            and workers, and leaves out evaluations and compiling. Such a run does not repeat bit
            for bit.
        seed: fixes every random draw.
        threads: for torch, and for the batch of games.
        rules: any fields of `Rules`, with `physics` among them.
        hand: the learner's error, in training and in its evaluations.
    """

    DEFAULTS: ClassVar[dict[str, Any]] = {}
    """The algorithm's own defaults for keys that it shares with others."""
    RECIPES: ClassVar[dict[Any, dict[str, Any]]] = {}
    """By game, what stands in for the config file where the defaults do not suit that game."""

    format: Whole = CONFIG_FORMAT
    algo: str
    steps: Annotated[Whole, Field(ge=1, le=MAX_STEPS)] | None = 800_000
    cpu_minutes: Annotated[Number, Field(gt=0, le=1e6)] | None = None
    seed: Whole = Field(0, ge=0, lt=2**64)
    threads: Whole = Field(1, ge=1, le=256)
    rules: Rules = Rules()
    hand: HandSetting = HANDS["hard"]
    evaluation: EvaluationSettings = EvaluationSettings()

    @classmethod
    def with_implied_keys(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """The given keys, and those whose defaults follow from them."""
        if given.get("cpu_minutes") is not None:
            return {"steps": None, **given}
        return given

    @classmethod
    def with_defaults(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given keys in today's format, over every default that is not a field's own."""
        algo = given.get("algo", cls.model_fields["algo"].default)
        upgraded = upgrade_config(cls.with_implied_keys(given), algo, cls.model_fields)
        return merge(cls.DEFAULTS, upgraded)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        return cls.with_defaults(given)

    @pydantic.model_validator(mode="after")
    def _has_one_budget(self) -> Self:
        if (self.steps is None) == (self.cpu_minutes is None):
            raise ValueError("give either steps or cpu_minutes")
        return self

    @pydantic.model_validator(mode="after")
    def _openings_fit_the_rules(self) -> Self:
        for _, section in self:
            openings = getattr(section, "opening", ())
            if isinstance(openings, str):
                openings = [openings]
            for opening in openings:
                check_opening(opening, self.rules)
        return self

    @classmethod
    def own_section(cls) -> str:
        """The name of the section that only this algorithm reads."""
        return list(cls.model_fields)[-1]

    @property
    def name(self) -> str:
        """What to call the learner."""
        return self.algo

    def parts_done(self, point: Point | Progress, parts: int) -> int:
        """How many of some equal parts of the budget have been spent."""
        if self.cpu_minutes is not None:
            return int(point.cpu_seconds / (60 * self.cpu_minutes) * parts)
        return point.steps * parts // (self.steps or MAX_STEPS)

    def is_finished(self, progress: Point | Progress) -> bool:
        """Whether the whole budget has been spent."""
        return self.parts_done(progress, 1) >= 1

    def total_steps(self, progress: Progress) -> int:
        """`steps`, or as many as `cpu_minutes` would come to at the pace so far."""
        if self.cpu_minutes is None or not (progress.steps and progress.cpu_seconds):
            return self.steps or MAX_STEPS
        return int(progress.steps * 60 * self.cpu_minutes / progress.cpu_seconds) + 1

    def goal(self) -> Goal:
        """What the run trains for. Unless an algorithm knows better, it is the evaluations."""
        plan = self.evaluation
        opponents = dict.fromkeys(plan.against, 1.0)
        return Goal(opponents, dict.fromkeys(plan.opening, 1.0), randomize=plan.randomize)

    def evaluation_draws(self) -> dict[str, Any]:
        """What the run's evaluations draw anew for each game."""
        drawn = self.evaluation.randomize
        return Randomization.parse(self.goal().randomize if drawn is None else drawn).to_dict()

    def evaluation_conditions(self) -> str:
        """What the run's evaluations are played under, for a caption."""
        parts = []
        game = game_of(self.rules)
        if game is not DEFAULT_GAME:
            parts.append(game.place)
        benchmark = Rules.over(defaults_of(game.name), None)
        if self.rules != benchmark:
            parts.append("the run's own rules")
        draws = self.evaluation_draws()
        if "hand" not in draws:
            parts.append(f"{self.hand} hand")
        drawn = " and ".join(draws)
        if drawn and self.evaluation.hidden:
            parts.append(f"{drawn} drawn and hidden")
        elif drawn:
            parts.append(f"{drawn} drawn")
        parts.append(f"{self.evaluation.games:,} games a cell")
        parts.append(f"seed {self.evaluation.seed}")
        return ", ".join(parts)

    def agent_names(self) -> list[str]:
        """The agents that the run depends on, for resuming to notice if their files change."""
        return list(self.evaluation.against)

    def data_names(self) -> list[str]:
        """The other files that the run reads, for resuming to notice if they change."""
        return []

    def code_names(self) -> list[str]:
        """The code that the config names, as `MODULE:NAME` or `file.py:Name`."""
        return []

    def seed_for(self, index: int) -> int:
        """The `index`-th seed for this run's games. It is above 2**62, so no evaluation has it."""
        return 2**62 + int(child_keys(seed_key(self.seed), index)[0]) // 8

    def resolved(self) -> dict[str, Any]:
        """Every key, ready for YAML or JSON. It gives this run again whatever the defaults are."""
        return self.model_dump(mode="json")


class RecordedSettings(Settings):
    """What a user's own loop says of itself."""

    name: str = Field("learner", min_length=1, max_length=200)
    settings: Arguments = Field(default_factory=dict)


class RecordedConfig(TrainConfig):
    """A run that a `Recorder` wrote. It can be read, but there is no trainer for it."""

    algo: str = "recorded"
    recorded: RecordedSettings = RecordedSettings()

    @property
    def name(self) -> str:
        """What the loop calls its learner."""
        return self.recorded.name
