"""The `env` section of a config: the games that Stable-Baselines3's algorithms train on."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import gymnasium as gym
import pydantic
from gymnasium.envs.registration import EnvSpec
from pydantic import Field

from curling_env.game.shots import HANDS, OPENINGS, HandSetting
from curling_env.support.errors import InputError, choice, show, suggest
from curling_env.support.fields import AnyCase, Listed, Number, Shares, Whole
from curling_env.support.settings import Settings
from curling_env.training.references import import_home
from curling_env.training.settings import Arguments

GAME_OPTIONS = ("opponent", "opponent_hand", "opening", "first")
"""The environment's options that are keys of the `env` section."""
RUN_OPTIONS = ("rules", "hand", "threads")
"""The environment's options that are keys of the whole run."""

_PLAIN_IDS = (
    "TableCurling-v0",
    "TableCurlingBenchmark-v0",
    "IceCurling-v0",
    "IceCurlingBenchmark-v0",
)


def find_spec(env_id: str) -> EnvSpec:
    """An id's entry in Gymnasium's registry. `MODULE:ID` or `file.py:ID` imports that first."""
    home, _, name = env_id.rpartition(":")
    if home:
        import_home(home)
    if name not in gym.registry:
        ours = [key for key in gym.registry if "Curling" in key]
        raise InputError(f"Unknown environment {show(name)}; {suggest(name, ours)}")
    return gym.registry[name]


def _each_with_settings(entries: Any) -> Any:
    """`[A, {B: {x: 1}}]` as `[{A: {}}, {B: {x: 1}}]`."""
    if isinstance(entries, Mapping):
        entries = [entries]
    if not entries:
        return []
    if not isinstance(entries, list | tuple):
        return entries
    pairs = [{entry: None} if isinstance(entry, str) else entry for entry in entries]
    if not all(isinstance(pair, Mapping) for pair in pairs):
        raise ValueError("each is a name, alone or with settings, as in {CountShaping: {gamma: 1}}")
    return [{name: given or {}} for pair in pairs for name, given in pair.items()]


def _name_or_shares(value: Any, as_shares: Any) -> Any:
    if isinstance(value, str) and "," not in value:
        return choice("opening", value, OPENINGS)
    return {choice("opening", name, OPENINGS): share for name, share in as_shares(value).items()}


_Openings = Annotated[
    Shares, pydantic.WrapValidator(_name_or_shares), pydantic.PlainSerializer(lambda given: given)
]
_Wrappers = Annotated[
    tuple[dict[str, Arguments], ...],
    Field(max_length=32),
    pydantic.BeforeValidator(_each_with_settings),
    Listed,
]


class Reward(Settings):
    """What each point of an end is worth, and what a win is worth (a loss costs as much)."""

    points: Number = Field(0.0, ge=0, le=100)
    win: Number = Field(0.0, ge=0, le=100)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {choice("reward", value, ("points", "win")): 1}
        return value

    @pydantic.model_validator(mode="after")
    def _rewards_something(self) -> Self:
        if not (self.points or self.win):
            raise ValueError("points or win must be above 0, or there is nothing to learn from")
        return self


class EnvSettings(Settings):
    """The games that a Stable-Baselines3 algorithm trains on.

    Attributes:
        id: an environment of whole games. Yours is `MODULE:ID` or `file.py:ID`, which is imported
            first. It must take the game's options and leave the reward as it is. The options that
            an id was registered with become the defaults of the run's keys.
        count: how many games are played side by side. For a class that `algo` names, the default
            is 16.
        opponent: an agent's name, a mapping of weights, or a list, in which `[hard, hard, easy]`
            is 2:1. A checkpoint will do.
        opponent_hand: for opponents other than the three levels.
        opening: a name, or shares of the games, such as `{empty: 1, random: 7}`.
        first: who throws first in end 1: `agent`, `opponent` or `random`.
        reward: what each point and a win are worth. `points` or `win` alone is the environment's
            reward of that name. Wrappers see this reward.
        options: any others that the environment takes, such as `flat` or `randomize`.
        wrappers: up to 32, innermost first, each with its settings: names from `ce.wrappers`,
            Stable-Baselines3 or Gymnasium, and your own classes or functions. A wrapper of one
            environment must come before any of a `VecEnv`, and makes the run step its games one
            at a time, which is slower. `CountShaping` takes the learner's `gamma` by default.
    """

    id: str = "TableCurling-v0"
    count: Whole = Field(512, ge=1, le=65_536)
    opponent: Shares = Field(default_factory=lambda: {"easy": 1.0, "normal": 2.0, "hard": 2.0})
    opponent_hand: HandSetting = HANDS["hard"]
    opening: _Openings = "mixed"  # type: ignore[assignment]
    first: Annotated[Literal["random", "agent", "opponent"], AnyCase] = "random"
    reward: Reward = Reward(points=0.25, win=1.0)
    options: Arguments = Field(default_factory=dict)
    wrappers: _Wrappers = ()

    @pydantic.field_validator("options")
    @classmethod
    def _are_not_the_runs(cls, options: dict[str, Any]) -> dict[str, Any]:
        for key in options:
            if key in RUN_OPTIONS:
                raise ValueError(f"give {key} as a key of the whole config")
            if key in (*GAME_OPTIONS, "reward"):
                raise ValueError(f"give {key} as env.{key}")
        return options

    def opening_chances(self) -> dict[str, float]:
        """How often to set the whole batch to each opening, so that games have their shares.

        `mixed` is used as far as possible, so that the games in play at one time are of both kinds.
        """
        shares = {self.opening: 1.0} if isinstance(self.opening, str) else self.opening
        random = (shares.get("random", 0) + shares.get("mixed", 0) / 2) / sum(shares.values())
        excess = abs(2 * random - 1)
        chances = {"mixed": 1 - excess, "random" if random > 0.5 else "empty": excess}
        return {opening: chance for opening, chance in chances.items() if chance}

    @property
    def plain(self) -> bool:
        """Whether the learner is known to have the game's own observation and action."""
        only_rewards = all("CountShaping" in wrapper for wrapper in self.wrappers)
        return only_rewards and self.id.removeprefix("curling_env:") in _PLAIN_IDS
