"""The sections of a config that PPO, SAC and TD3 read."""

from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from curling_env.agents.networks.network import Layers
from curling_env.game.shots import HANDS, HandSetting
from curling_env.support.errors import choice, show
from curling_env.support.fields import AnyCase, Number, Whole
from curling_env.support.settings import Settings

Share = Annotated[Number, Field(ge=0, le=1)]
Rate = Annotated[Number, Field(gt=0, le=1)]
Count = Annotated[Whole, Field(ge=1, le=1_000_000)]


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [value] if isinstance(value, int) else value


Names = Annotated[tuple[str, ...], pydantic.BeforeValidator(_listed), Field(min_length=1)]
"""A list of names, or text that has commas between them."""
Widths = Annotated[Layers, pydantic.BeforeValidator(_listed)]


def _shares(opponent: Any) -> Any:
    opponent = _listed(opponent)
    if not isinstance(opponent, list | tuple):
        return opponent
    if not all(isinstance(name, str) for name in opponent):
        raise ValueError(f"it should list agents' names, but is {show(opponent)}")
    return {name: opponent.count(name) for name in opponent}


Opponents = Annotated[
    dict[str, Annotated[Number, Field(ge=0)]],
    pydantic.BeforeValidator(_shares),
    Field(min_length=1, max_length=100),
]


class Reward(Settings):
    """What each point of an end is worth, and what a win is worth (a loss costs as much)."""

    points: Number = Field(0.0, ge=0, le=100)
    win: Number = Field(0.0, ge=0, le=100)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {choice("reward", value, ("points", "win")): 1} if isinstance(value, str) else value

    @pydantic.model_validator(mode="after")
    def _rewards_something(self) -> Self:
        if not (self.points or self.win):
            raise ValueError("points or win must be above 0, or there is nothing to learn from")
        return self


class EnvSettings(Settings):
    """The `count` games that the learner plays side by side. The rest are their options."""

    count: Whole = Field(512, ge=1, le=65_536)
    opponent: Opponents = Field(default_factory=lambda: {"easy": 1.0, "normal": 2.0, "hard": 2.0})
    opponent_hand: HandSetting = HANDS["hard"]
    opening: Annotated[Literal["empty", "random", "mixed"], AnyCase] = "mixed"
    first: Annotated[Literal["random", "agent", "opponent"], AnyCase] = "random"
    reward: Reward = Reward(points=0.25, win=1.0)


class NetworkSettings(Settings):
    """The policy.

    Attributes:
        policy: `auto` is `anchored` for PPO and `mlp` for the others.
        start_from: a shipped name, run folder or `.npz` with an anchored policy of these sizes.
    """

    policy: Annotated[Literal["auto", "anchored", "mlp"], AnyCase] = "auto"
    layers: Widths = (128, 128)
    stone_layers: Widths = (64, 64)
    start_from: str | None = None


class _Learner(Settings):
    """`final_share` is what is left at the last step of the learning rate and PPO's `ent_coef`."""

    learning_rate: Rate = 1e-3
    final_share: Share = 0.05
    gamma: Share = 1.0


class PPOSettings(_Learner):
    """Stable-Baselines3's arguments for PPO. `log_std_init` is for the plain policy."""

    learning_rate: Rate = 2e-3
    n_steps: Whole = Field(16, ge=2, le=10_000)
    batch_size: Whole = Field(1024, ge=2, le=1_000_000)
    n_epochs: Whole = Field(2, ge=1, le=100)
    gae_lambda: Share = 0.7
    clip_range: Rate = 0.25
    ent_coef: Share = 0.02
    vf_coef: Number = Field(0.5, gt=0, le=100)
    max_grad_norm: Number = Field(1.0, gt=0)
    log_std_init: Number = Field(-2.0, ge=-10, le=2)


class _OffPolicy(_Learner):
    """`gradient_steps` follow each step of all the games. Returns look `n_steps` ahead."""

    buffer_size: Whole = Field(300_000, ge=1, le=10_000_000)
    learning_starts: Whole = Field(5_000, ge=0)
    batch_size: Count = 256
    gradient_steps: Count = 16
    tau: Rate = 0.02
    n_steps: Whole = Field(3, ge=1, le=100)


class SACSettings(_OffPolicy):
    """Stable-Baselines3's arguments for SAC. The entropy's weight is tuned from `ent_coef`."""

    ent_coef: Rate = 0.05
    target_entropy: Number = -4.0


class TD3Settings(_OffPolicy):
    """Stable-Baselines3's arguments for TD3. `action_noise` is the spread of exploration."""

    action_noise: Share = 0.1
    policy_delay: Count = 2
    target_policy_noise: Share = 0.03
    target_noise_clip: Share = 0.1
