"""The sections of a config that Stable-Baselines3's algorithms read."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

import pydantic
from pydantic import Field

from curling_env.agents.networks.network import Layers
from curling_env.game.rules import Rules
from curling_env.support.fields import AnyCase, Count, Number, Rate, Share, Whole
from curling_env.support.settings import Settings
from curling_env.training.references import references_in
from curling_env.training.sb3.env_settings import GAME_OPTIONS, EnvSettings, find_spec
from curling_env.training.settings import Arguments, Plain, TrainConfig

MAX_ROLLOUT = 10_000_000

_OUR_POLICIES = ("auto", "anchored", "mlp")
_SET_BY_THE_RUN = {
    "policy": "network.policy",
    "env": "the section env",
    "seed": "the key seed",
    "tensorboard_log": "--out, whose folder holds the logs",
}
_Positive = Annotated[Number, Field(gt=0)]


def _policy_name(name: Any) -> Any:
    folded = name.strip().lower() if isinstance(name, str) else name
    return "mlp" if folded == "mlppolicy" else folded if folded in _OUR_POLICIES else name


def _auto_or(kind: Any) -> Any:
    """A number, or one of Stable-Baselines3's words such as `auto_0.1`."""

    def read(value: Any, as_number: Any) -> Any:
        return value if isinstance(value, str) and value.startswith("auto") else as_number(value)

    return Annotated[kind, pydantic.WrapValidator(read), pydantic.PlainSerializer(lambda x: x)]


_RateOrAuto, _NumberOrAuto = _auto_or(Rate), _auto_or(Number)


class NetworkSettings(Settings):
    """The policy.

    Attributes:
        policy: `anchored`, `mlp`, a name that the algorithm knows, or a reference to a class.
            `auto` is `anchored` for PPO on the game's own observation and action, unless `use_sde`,
            `policy_kwargs` or `device` is set. Otherwise it is the algorithm's stock policy.
        layers: the widths of the ReLU layers. None leaves them to the policy's class, which is
            the default for a class that `algo` names.
        stone_layers: the part of the anchored policy that all the stones share.
        start_from: a shipped name, run folder or `.npz` with an anchored policy of these sizes.
    """

    policy: Annotated[str, pydantic.BeforeValidator(_policy_name)] = "auto"
    layers: Layers | None = (128, 128)
    stone_layers: Layers = (64, 64)
    start_from: str | None = None


class _Constructor(Settings):
    """A constructor's arguments, less those that the run gives it."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _leaves_the_runs_own(cls, given: Any) -> Any:
        for key in given.keys() & _SET_BY_THE_RUN.keys() if isinstance(given, Mapping) else ():
            raise ValueError(f"{key} is set by {_SET_BY_THE_RUN[key]}")
        return given


class AnyArguments(_Constructor):
    """Those of a class that `algo` names. They are checked once it has been imported."""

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

    learning_rate: Rate = 2e-3
    n_steps: Whole = Field(16, ge=2, le=10_000)
    batch_size: Whole = Field(1024, ge=2, le=1_000_000)
    n_epochs: Whole = Field(2, ge=1, le=100)
    gae_lambda: Share = 0.7
    clip_range: Rate = 0.25
    clip_range_vf: _Positive | None = None
    normalize_advantage: bool = True
    ent_coef: Share = 0.02
    vf_coef: Number = Field(0.5, gt=0, le=100)
    max_grad_norm: _Positive = 1.0
    target_kl: _Positive | None = None
    rollout_buffer_class: str | None = None
    rollout_buffer_kwargs: Arguments | None = None
    log_std_init: Annotated[Number, Field(ge=-10, le=2)] | None = -2.0
    optimizer: Annotated[Literal["adam", "soap"], AnyCase] = "adam"
    overlap: bool = False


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


def _section(data: Mapping[str, Any], name: str) -> dict[str, Any] | None:
    """The keys that were given in a section, or None for one that validation will refuse."""
    section = data.get(name, {})
    if isinstance(section, Settings):
        return section.model_dump(exclude_unset=True)
    return dict(section) if isinstance(section, Mapping) else None


class SB3Config(TrainConfig):
    """A run of one of Stable-Baselines3's algorithms. Its own section is the last."""

    ENV_DEFAULTS: ClassVar[dict[str, Any]] = {}
    SETS_LAYERS: ClassVar[bool] = True
    """Whether a plain policy gets our default layers, and not its own."""

    env: EnvSettings = EnvSettings()
    network: NetworkSettings = NetworkSettings()

    @pydantic.model_validator(mode="before")
    @classmethod
    def _defaults_that_depend_on_other_keys(cls, data: Any) -> Any:
        names = ("env", "network", cls.own_section())
        env, network, own = (_section(data, name) for name in names)
        if env is None or network is None or own is None:
            return data
        given = {*env, *data}
        if isinstance(env.get("id"), str) and not given >= {*GAME_OPTIONS, "rules", "hand"}:
            registered = find_spec(env["id"]).kwargs
            env = {key: registered[key] for key in GAME_OPTIONS if key in registered} | env
            data = {key: registered[key] for key in ("rules", "hand") if key in registered} | data
            if defaults := registered.get("default_rules"):
                data["rules"] = Rules.over(defaults, data.get("rules"), "rules")
        policy, keywords = _policy_name(network.get("policy", "auto")), own.get("policy_kwargs")
        ours = policy == "anchored" or (cls.SETS_LAYERS and policy in _OUR_POLICIES)
        if not ours or (isinstance(keywords, Mapping) and "net_arch" in keywords):
            network = {"layers": None} | network
        if policy not in _OUR_POLICIES and "ppo" in names:
            data = {**data, "ppo": {"log_std_init": None} | own}
        return {**data, "env": cls.ENV_DEFAULTS | env, "network": network}

    @pydantic.model_validator(mode="after")
    def _network_fits(self) -> Self:
        network, keys = self.network, self.learner_keys()
        if self.anchored and (obstacle := self._obstacle_to_anchors()):
            raise ValueError(f"the anchored policy cannot be used with {obstacle}; mlp can")
        if network.start_from is not None and not self.anchored:
            raise ValueError("network.start_from is for ppo with the anchored policy")
        if not isinstance(keywords := keys.get("policy_kwargs") or {}, Mapping):
            raise ValueError("policy_kwargs should be a mapping of keys to values")
        if network.layers is not None and "net_arch" in keywords:
            raise ValueError("give network.layers or policy_kwargs.net_arch, but not both")
        return self

    def _obstacle_to_anchors(self) -> str | None:
        keys = self.learner_keys()
        obstacles = {
            "the ice game": self.rules.game == "ice",
            "use_sde": keys.get("use_sde"),
            "policy_kwargs": keys.get("policy_kwargs"),
            "another device": keys.get("device", "cpu") != "cpu",
            "no network.layers": self.network.layers is None,
            self.algo: "buffer_size" in keys,
        }
        return next((name for name, present in obstacles.items() if present), None)

    def learner_keys(self) -> dict[str, Any]:
        """The algorithm's own section."""
        return dict(getattr(self, self.own_section()))

    @property
    def anchored(self) -> bool:
        """Whether the run trains the anchored policy."""
        return self.network.policy == "anchored"

    @property
    def plain_policy(self) -> bool:
        """Whether the run trains the algorithm's stock policy."""
        return not self.anchored and self.network.policy in _OUR_POLICIES

    @property
    def exportable(self) -> bool:
        """Whether the policy can play from its weights alone, without torch."""
        keys, sized = self.learner_keys(), self.SETS_LAYERS and self.network.layers
        stock = self.plain_policy and not (keys.get("use_sde") or keys.get("policy_kwargs"))
        return self.env.plain and bool(self.anchored or (stock and sized))

    def agent_names(self) -> list[str]:
        """The opponents in training and in the evaluations."""
        return [*super().agent_names(), *self.env.opponent]

    def code_names(self) -> list[str]:
        """The classes and functions, and any module that registers the environment."""
        env = self.env
        parts = [self.algo, self.network.policy, self.learner_keys(), env.wrappers, env.options]
        return [*references_in(parts), *[env.id] * (":" in env.id)]


class PPOConfig(SB3Config):
    """A run of PPO."""

    DEFAULT_RUN: ClassVar[dict[str, Any]] = {
        "steps": 1_300_000,
        "evaluation": {"times": 6, "games": 500},
        "env": {
            "opponent": {"easy": 1, "normal": 3, "hard": 8},
            "opening": {"empty": 1, "random": 7},
            "reward": "win",
        },
        "ppo": {
            "n_steps": 8,
            "gae_lambda": 0.4,
            "ent_coef": 0.05,
            "optimizer": "soap",
            "overlap": True,
        },
    }
    """It may improve. The keys' own defaults may not, as stored configs rest on them."""
    ICE_RUN: ClassVar[dict[str, Any]] = {
        "steps": 200_000,
        "evaluation": {"times": 2, "games": 100, "against": "normal", "opening": "mixed"},
        "env": {
            "id": "IceCurlingAimed-v0",
            "count": 256,
            "opponent": "normal",
            "reward": {"points": 0.25},
        },
        "network": {"policy": "mlp"},
        "ppo": {
            "learning_rate": 1.5e-3,
            "n_steps": 8,
            "batch_size": 512,
            "n_epochs": 4,
            "gamma": 0.95,
            "gae_lambda": 0.6,
            "ent_coef": 0.01,
            "final_share": 0.2,
        },
    }

    algo: str = "ppo"
    ppo: PPOSettings = PPOSettings()

    @property
    def anchored(self) -> bool:
        """Whether the run trains the anchored policy."""
        suits = self.env.plain and not self._obstacle_to_anchors()
        return super().anchored or (self.network.policy == "auto" and suits)

    @pydantic.model_validator(mode="after")
    def _ppo_fits(self) -> Self:
        if self.env.count * self.ppo.n_steps > MAX_ROLLOUT:
            raise ValueError(f"env.count times ppo.n_steps is over the limit of {MAX_ROLLOUT:,}")
        keywords = self.ppo.policy_kwargs or {}
        if self.ppo.optimizer != "adam" and {"optimizer_class", "optimizer_kwargs"} & {*keywords}:
            raise ValueError("to give the optimiser in policy_kwargs, set ppo.optimizer to adam")
        return self


class SACConfig(SB3Config):
    """A run of SAC."""

    algo: str = "sac"
    sac: SACSettings = SACSettings()


class TD3Config(SB3Config):
    """A run of TD3."""

    algo: str = "td3"
    td3: TD3Settings = TD3Settings()


class AnyClassConfig(SB3Config):
    """A run of the class that `algo` names, with the class's own defaults."""

    ENV_DEFAULTS: ClassVar[dict[str, Any]] = {"count": 16}
    """Those defaults are made for a few games, and would hardly ever update with hundreds."""
    SETS_LAYERS: ClassVar[bool] = False

    arguments: AnyArguments = AnyArguments()

    @property
    def name(self) -> str:
        """The class's."""
        return self.algo.rpartition(":")[2]
