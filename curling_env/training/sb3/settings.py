"""The sections of a config that Stable-Baselines3's algorithms read."""

from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from curling_env.agents.networks.network import Layers
from curling_env.game.shots import HANDS, OPENINGS, HandSetting
from curling_env.support.errors import choice
from curling_env.support.fields import AnyCase, Count, Number, Rate, Share, Shares, Whole, one_of
from curling_env.support.settings import Settings
from curling_env.training.settings import TrainConfig

MAX_ROLLOUT = 10_000_000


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
    opponent: Shares = Field(default_factory=lambda: {"easy": 1.0, "normal": 2.0, "hard": 2.0})
    opponent_hand: HandSetting = HANDS["hard"]
    opening: Annotated[str, one_of("opening", OPENINGS)] = "mixed"
    first: Annotated[Literal["random", "agent", "opponent"], AnyCase] = "random"
    reward: Reward = Reward(points=0.25, win=1.0)


class NetworkSettings(Settings):
    """The policy.

    Attributes:
        policy: `auto` is `anchored` for PPO and `mlp` for the others.
        start_from: a shipped name, run folder or `.npz` with an anchored policy of these sizes.
    """

    policy: Annotated[Literal["auto", "anchored", "mlp"], AnyCase] = "auto"
    layers: Layers = (128, 128)
    stone_layers: Layers = (64, 64)
    start_from: str | None = None


class _LearnerSettings(Settings):
    """`final_share` is what is left at the last step of the learning rate and PPO's `ent_coef`."""

    learning_rate: Rate = 1e-3
    final_share: Share = 0.05
    gamma: Share = 1.0


class PPOSettings(_LearnerSettings):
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


class _OffPolicySettings(_LearnerSettings):
    """`gradient_steps` follow each step of all the games. Returns look `n_steps` ahead."""

    buffer_size: Whole = Field(300_000, ge=1, le=10_000_000)
    learning_starts: Whole = Field(5_000, ge=0)
    batch_size: Count = 256
    gradient_steps: Count = 16
    tau: Rate = 0.02
    n_steps: Whole = Field(3, ge=1, le=100)


class SACSettings(_OffPolicySettings):
    """Stable-Baselines3's arguments for SAC. The entropy's weight is tuned from `ent_coef`."""

    ent_coef: Rate = 0.05
    target_entropy: Number = -4.0


class TD3Settings(_OffPolicySettings):
    """Stable-Baselines3's arguments for TD3. `action_noise` is the spread of exploration."""

    action_noise: Share = 0.1
    policy_delay: Count = 2
    target_policy_noise: Share = 0.03
    target_noise_clip: Share = 0.1


class SB3Config(TrainConfig):
    """A run of one of Stable-Baselines3's algorithms."""

    env: EnvSettings = EnvSettings()
    network: NetworkSettings = NetworkSettings()

    @property
    def anchored(self) -> bool:
        """Whether the run trains the anchored policy."""
        return False

    @pydantic.model_validator(mode="after")
    def _network_fits(self) -> Self:
        if self.network.policy == "anchored" and not self.anchored:
            raise ValueError(f"the anchored policy is for ppo, and {self.algo} takes mlp")
        if self.network.start_from is not None and not self.anchored:
            raise ValueError("network.start_from is for ppo with the anchored policy")
        return self


class PPOConfig(SB3Config):
    """A run of PPO."""

    algo: str = "ppo"
    ppo: PPOSettings = PPOSettings()

    @property
    def anchored(self) -> bool:
        """Whether the run trains the anchored policy."""
        return self.network.policy != "mlp"

    @pydantic.model_validator(mode="after")
    def _rollout_fits(self) -> Self:
        if self.env.count * self.ppo.n_steps > MAX_ROLLOUT:
            raise ValueError(f"env.count times ppo.n_steps is over the limit of {MAX_ROLLOUT:,}")
        return self


class SACConfig(SB3Config):
    """A run of SAC."""

    algo: str = "sac"
    sac: SACSettings = SACSettings()


class TD3Config(SB3Config):
    """A run of TD3."""

    algo: str = "td3"
    td3: TD3Settings = TD3Settings()
