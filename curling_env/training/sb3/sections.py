"""The sections of a config that Stable-Baselines3's algorithms read."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import pydantic
from pydantic import Field

from curling_env.agents.networks.network import Layers
from curling_env.support.fields import AnyCase, Count, Number, Rate, Share, Whole
from curling_env.support.settings import Settings
from curling_env.training.settings import Arguments, Plain

OUR_POLICIES = ("auto", "anchored", "mlp")
_SET_BY_THE_RUN = {
    "policy": "network.policy",
    "env": "the section env",
    "seed": "the key seed",
    "tensorboard_log": "--out, whose folder holds the logs",
}
_Positive = Annotated[Number, Field(gt=0)]


def policy_name(name: Any) -> Any:
    """One of our policies in its usual spelling, or anything else as it is."""
    folded = name.strip().lower() if isinstance(name, str) else name
    if folded == "mlppolicy":
        return "mlp"
    return folded if folded in OUR_POLICIES else name


def _auto_or(kind: Any) -> Any:
    """A number, or one of Stable-Baselines3's words such as `auto_0.1`."""

    def read(value: Any, as_number: Any) -> Any:
        return value if isinstance(value, str) and value.startswith("auto") else as_number(value)

    return Annotated[kind, pydantic.WrapValidator(read), pydantic.PlainSerializer(lambda x: x)]


_RateOrAuto = _auto_or(Rate)
_NumberOrAuto = _auto_or(Number)


class NetworkSettings(Settings):
    """The policy.

    Attributes:
        policy: `anchored`, `mlp`, a name that the algorithm knows, or a reference to a class.
            `auto` is `anchored` for PPO on the game's own observation and action, unless `use_sde`,
            `policy_kwargs` or `device` is set. Otherwise it is the algorithm's stock policy.
        layers: the widths of the ReLU layers. None leaves them to the policy's class, which is
            the default for a class that `algo` names.
        stone_layers: the part of the anchored policy that all the stones share.
        anchors: the shots that the anchored policy starts from, `fine` or `rough`. `auto` is those
            of `start_from`, or else `fine`.
        start_from: a shipped name, run folder or `.npz` with an anchored policy of these sizes.
    """

    policy: Annotated[str, pydantic.BeforeValidator(policy_name)] = "auto"
    layers: Layers | None = (128, 128)
    stone_layers: Layers = (64, 64)
    anchors: Annotated[Literal["auto", "fine", "rough"], AnyCase] = "auto"
    start_from: str | None = None


class _Constructor(Settings):
    """A constructor's arguments, less those that the run gives it."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _leaves_the_runs_own(cls, given: Any) -> Any:
        for key, setter in _SET_BY_THE_RUN.items():
            if isinstance(given, Mapping) and key in given:
                raise ValueError(f"{key} is set by {setter}")
        return given


class AnyArguments(_Constructor):
    """The arguments of a class that `algo` names. They are checked once it is imported."""

    model_config = pydantic.ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Plain]


class _LearnerSettings(_Constructor):
    """What PPO, SAC and TD3 share.

    Attributes:
        learning_rate: at the start. It falls in a straight line.
        final_share: what is left at the last step of the learning rate, and of PPO's `ent_coef`.
    """

    learning_rate: Rate = 1e-3
    final_share: Share = 0.05
    gamma: Share = 1.0
    policy_kwargs: Arguments | None = None
    device: str = "cpu"
    verbose: Whole = Field(0, ge=0, le=2)
    stats_window_size: Count = 100


class _StateDependentNoise(Settings):
    use_sde: bool = False
    sde_sample_freq: Whole = Field(-1, ge=-1)


class PPOSettings(_StateDependentNoise, _LearnerSettings):
    """Stable-Baselines3's arguments for PPO, and a few of our own.

    Attributes:
        log_std_init: for any policy but the anchored one. None leaves it to the policy's class,
            which is the default for a class of your own.
        optimizer: `adam`, or `soap`, which is Adam in the eigenbasis of each layer's gradients.
        overlap: play each rollout on a second thread, during the update on the one before. The
            policy that plays is always exactly one update old, so timing changes no result. A run
            that names your own code takes the same turns on one thread, as that code might share
            a random generator with the learner.
    """

    learning_rate: Rate = 1.5e-3
    n_steps: Whole = Field(8, ge=2, le=10_000)
    batch_size: Whole = Field(1024, ge=2, le=1_000_000)
    n_epochs: Whole = Field(2, ge=1, le=100)
    gae_lambda: Share = 0.4
    clip_range: Rate = 0.25
    clip_range_vf: _Positive | None = None
    normalize_advantage: bool = True
    ent_coef: Share = 0.07
    vf_coef: Number = Field(2.0, gt=0, le=100)
    max_grad_norm: _Positive = 1.0
    target_kl: _Positive | None = None
    rollout_buffer_class: str | None = None
    rollout_buffer_kwargs: Arguments | None = None
    log_std_init: Annotated[Number, Field(ge=-10, le=2)] | None = -2.0
    optimizer: Annotated[Literal["adam", "soap"], AnyCase] = "soap"
    overlap: bool = True


class _OffPolicySettings(_LearnerSettings):
    """What SAC and TD3 share.

    Attributes:
        gradient_steps: after each `train_freq` steps of all the games.
        n_steps: how many steps a return spans.
    """

    buffer_size: Whole = Field(300_000, ge=1, le=10_000_000)
    learning_starts: Whole = Field(5_000, ge=0)
    batch_size: Count = 256
    train_freq: Count | tuple[Count, Literal["step", "episode"]] = 1
    gradient_steps: Whole = Field(16, ge=-1, le=1_000_000)
    tau: Rate = 0.02
    n_steps: Whole = Field(3, ge=1, le=100)
    replay_buffer_class: str | None = None
    replay_buffer_kwargs: Arguments | None = None
    optimize_memory_usage: bool = False

    @pydantic.field_validator("gradient_steps")
    @classmethod
    def _learns(cls, count: int) -> int:
        if not count:
            raise ValueError("it should be at least 1, or -1 for as many as the steps played")
        return count


class SACSettings(_StateDependentNoise, _OffPolicySettings):
    """Stable-Baselines3's arguments for SAC.

    Attributes:
        ent_coef: where the tuning of the entropy's weight starts.
    """

    ent_coef: _RateOrAuto = 0.05  # type: ignore[valid-type]
    target_entropy: _NumberOrAuto = -4.0  # type: ignore[valid-type]
    target_update_interval: Count = 1
    action_noise: Share | None = None
    use_sde_at_warmup: bool = False


class TD3Settings(_OffPolicySettings):
    """Stable-Baselines3's arguments for TD3.

    Attributes:
        action_noise: the spread of exploration.
    """

    action_noise: Share = 0.1
    policy_delay: Count = 2
    target_policy_noise: Share = 0.03
    target_noise_clip: Share = 0.1
