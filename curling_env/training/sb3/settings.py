"""The whole config of each Stable-Baselines3 algorithm, and the checks across its sections."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import pydantic

from curling_env.game.games import game_of
from curling_env.game.rules import Rules
from curling_env.support.configs import merge
from curling_env.support.settings import Settings
from curling_env.training.references import references_in
from curling_env.training.sb3.env_settings import GAME_OPTIONS, EnvSettings, find_spec
from curling_env.training.sb3.sections import (
    OUR_POLICIES,
    AnyArguments,
    NetworkSettings,
    PPOSettings,
    SACSettings,
    TD3Settings,
    policy_name,
)
from curling_env.training.settings import Goal, TrainConfig

MAX_ROLLOUT = 10_000_000


def _section(data: Mapping[str, Any], name: str) -> dict[str, Any] | None:
    """The keys that were given in a section, or None for one that validation will refuse."""
    section = data.get(name, {})
    return dict(section) if isinstance(section, Mapping | Settings) else None


def _over_registered(given: Mapping[str, Any], env_id: str) -> dict[str, Any]:
    """A config over the options that its environment was registered with."""
    registered = find_spec(env_id).kwargs
    defaults: dict[str, Any] = {
        key: registered[key] for key in ("rules", "hand") if key in registered
    }
    defaults["env"] = {key: registered[key] for key in GAME_OPTIONS if key in registered}
    merged = merge(defaults, given)
    if "rules" in given:  # They are the user's alone, not a mix with those registered.
        merged["rules"] = given["rules"]
    if registered.get("default_rules"):
        merged["rules"] = Rules.over(registered["default_rules"], merged.get("rules"), "rules")
    return merged


class SB3Config(TrainConfig):
    """A run of one of Stable-Baselines3's algorithms. Its own section is the last."""

    SETS_LAYERS: ClassVar[bool] = True
    """Whether a plain policy gets our default layers, and not its own."""

    env: EnvSettings = EnvSettings()
    network: NetworkSettings = NetworkSettings()

    @classmethod
    def with_implied_keys(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """The given keys, and the defaults that follow from the environment and the policy."""
        given = super().with_implied_keys(given)
        env, network, own = (_section(given, key) for key in ("env", "network", cls.own_section()))
        if env is None or network is None or own is None:
            return given
        # A stored config has every key, and so is read without importing the user's environment.
        complete = {*env, *given} >= {*GAME_OPTIONS, "rules", "hand"}
        if isinstance(env.get("id"), str) and not complete:
            given = _over_registered(given, env["id"])
        implied: dict[str, Any] = {}
        policy = policy_name(network.get("policy", "auto"))
        takes_our_layers = policy == "anchored" or (cls.SETS_LAYERS and policy in OUR_POLICIES)
        keywords = own.get("policy_kwargs")
        if not takes_our_layers or (isinstance(keywords, Mapping) and "net_arch" in keywords):
            implied["network"] = {"layers": None}
        if policy not in OUR_POLICIES and cls.own_section() == "ppo":
            implied["ppo"] = {"log_std_init": None}
        return merge(implied, given)

    @pydantic.model_validator(mode="after")
    def _network_fits(self) -> Self:
        network = self.network
        obstacle = self._obstacle_to_anchors()
        if self.anchored and obstacle:
            raise ValueError(f"the anchored policy cannot be used with {obstacle}; mlp can")
        if network.start_from is not None and not self.anchored:
            raise ValueError("network.start_from is for ppo with the anchored policy")
        keywords = self.learner_keys().get("policy_kwargs") or {}
        if not isinstance(keywords, Mapping):
            raise ValueError("policy_kwargs should be a mapping of keys to values")
        if network.layers is not None and "net_arch" in keywords:
            raise ValueError("give network.layers or policy_kwargs.net_arch, but not both")
        return self

    def _obstacle_to_anchors(self) -> str | None:
        keys = self.learner_keys()
        obstacles = {
            f"the {self.rules.game} game": game_of(self.rules).curls,
            "use_sde": keys.get("use_sde"),
            "policy_kwargs": keys.get("policy_kwargs"),
            "another device": keys.get("device", "cpu") != "cpu",
            "no network.layers": self.network.layers is None,
            self.algo: "buffer_size" in keys,
        }
        return next((name for name, present in obstacles.items() if present), None)

    def learner_keys(self) -> dict[str, Any]:
        """The keys and values of the algorithm's own section."""
        return dict(getattr(self, self.own_section()))

    @property
    def anchored(self) -> bool:
        """Whether the run trains the anchored policy."""
        return self.network.policy == "anchored"

    @property
    def plain_policy(self) -> bool:
        """Whether the run trains the algorithm's stock policy."""
        return not self.anchored and self.network.policy in OUR_POLICIES

    @property
    def exportable(self) -> bool:
        """Whether the policy can play from its weights alone, without torch."""
        keys = self.learner_keys()
        sized = self.SETS_LAYERS and self.network.layers
        stock = self.plain_policy and not (keys.get("use_sde") or keys.get("policy_kwargs"))
        return self.env.plain and bool(self.anchored or (stock and sized))

    def goal(self) -> Goal:
        """The reward in the training games."""
        env = self.env
        return Goal(
            env.opponent,
            env.opening_chances(),
            env.opponent_hand,
            points=env.reward.points,
            win=env.reward.win,
            randomize=env.options.get("randomize"),
        )

    def agent_names(self) -> list[str]:
        """The opponents in training and in the evaluations."""
        return [*super().agent_names(), *self.env.opponent]

    def data_names(self) -> list[str]:
        """Any file of positions."""
        positions = self.env.options.get("positions")
        return [positions] if isinstance(positions, str) else []

    def code_names(self) -> list[str]:
        """The classes and functions, and any module that registers the environment."""
        env = self.env
        parts = [self.algo, self.network.policy, self.learner_keys(), env.wrappers, env.options]
        names = list(references_in(parts))
        if ":" in env.id:
            names.append(env.id)
        return names


_PPO_ON_ICE = {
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
        "batch_size": 512,
        "n_epochs": 4,
        "gamma": 0.95,
        "gae_lambda": 0.6,
        "ent_coef": 0.01,
        "vf_coef": 0.5,
        "final_share": 0.2,
        "optimizer": "adam",
        "overlap": False,
    },
}


class PPOConfig(SB3Config):
    """A run of PPO."""

    DEFAULTS: ClassVar[dict[str, Any]] = {
        "steps": 1_200_000,
        "evaluation": {"times": 4, "games": 500},
        "env": {
            "opponent": {"easy": 1, "normal": 3, "hard": 10},
            "opening": {"empty": 1, "random": 7},
            "reward": {"points": 0.05, "win": 1},
        },
    }
    RECIPES: ClassVar[dict[Any, dict[str, Any]]] = {"ice": _PPO_ON_ICE}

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

    DEFAULTS: ClassVar[dict[str, Any]] = {"env": {"count": 16}}
    """A class's defaults are made for a few games, and would hardly ever update with hundreds."""
    SETS_LAYERS: ClassVar[bool] = False

    arguments: AnyArguments = AnyArguments()

    @property
    def name(self) -> str:
        """The name of the algorithm's class."""
        return self.algo.rpartition(":")[2]
