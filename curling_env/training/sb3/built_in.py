"""PPO, SAC and TD3, with defaults that suit the game and a learning rate that falls."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import torch
from stable_baselines3 import PPO, SAC, TD3
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.noise import ActionNoise, VectorizedActionNoise
from stable_baselines3.common.utils import ConstantSchedule

from curling_env.agents.names.players import Player
from curling_env.training.algorithms import Iteration
from curling_env.training.sb3.iterations import IterationCallback
from curling_env.training.sb3.settings import SB3Config
from curling_env.training.sb3.trainer import UPDATES_AN_ITERATION, SB3Trainer
from curling_env.training.soap import SOAP


class BatchNoise(VectorizedActionNoise):
    """Gaussian noise in one draw. Stable-Baselines3 would keep and call a copy for each game."""

    def __init__(self, spread: float, count: int, shape: tuple[int, ...]) -> None:
        ActionNoise.__init__(self)
        self._spread = spread
        self._count = count
        self._shape = shape

    def __call__(self) -> Any:
        return self._spread * torch.randn(self._count, *self._shape).numpy()

    def reset(self, indices: Any = None) -> None:
        """Do nothing, as the noise has no memory."""

    def __repr__(self) -> str:
        return f"Gaussian noise with a spread of {self._spread}"


class _BuiltInTrainer(SB3Trainer):
    """One of our algorithms, whose learning rate falls in a straight line."""

    ALGORITHM: ClassVar[type[BaseAlgorithm]]
    ADAM_SETTINGS: ClassVar[dict[str, Any]] = {"fused": True}

    @property
    def settings(self) -> Any:
        return getattr(self.config, self.config.algo)

    def algorithm(self) -> type[BaseAlgorithm]:
        return self.ALGORITHM

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        del arguments["final_share"]
        spread = arguments.get("action_noise")
        if spread is not None:
            shape = self.env.action_space.shape
            arguments["action_noise"] = BatchNoise(spread, self.env.num_envs, shape)
        policy_kwargs = arguments["policy_kwargs"]
        if self.config.plain_policy and "optimizer_class" not in policy_kwargs:
            given = policy_kwargs.get("optimizer_kwargs", {})
            policy_kwargs["optimizer_kwargs"] = self.ADAM_SETTINGS | given
        return arguments

    def iteration_steps(self, total: int) -> int:
        updates = self.settings.gradient_steps
        rounds = UPDATES_AN_ITERATION // (updates if updates > 0 else self.env.num_envs)
        return max(1, rounds) * self.env.num_envs

    def advance(self, done: int, total: int) -> Iteration:
        """Train for one iteration, with the rates that are due after `done` steps."""
        self.set_rates(1 - (1 - self.settings.final_share) * done / total)
        return super().advance(done, total)

    def set_rates(self, share: float) -> None:
        """Set whatever falls during the run to a share of its first value."""
        self.model.lr_schedule = ConstantSchedule(share * self.settings.learning_rate)


class SACTrainer(_BuiltInTrainer):
    """SAC, which tunes the weight of its entropy."""

    ALGORITHM = SAC

    def arguments(self) -> dict[str, Any]:
        start = self.settings.ent_coef
        ent_coef = start if isinstance(start, str) else f"auto_{start}"
        return super().arguments() | {"ent_coef": ent_coef}


class TD3Trainer(_BuiltInTrainer):
    """TD3, which explores by Gaussian noise."""

    ALGORITHM = TD3


class PPOTrainer(_BuiltInTrainer):
    """PPO. An iteration is one rollout and one update.

    With `overlap`, a second model, the actor, plays the next rollout during each update, with the
    weights from before that update. The actor draws from torch's generator and the learner from
    numpy's, so the threads' timing changes nothing. The user's own code might draw from either, so
    a run that has any takes the same turns on one thread.
    """

    ALGORITHM = PPO
    ADAM_SETTINGS: ClassVar[dict[str, Any]] = {"fused": True, "eps": 1e-5}

    def __init__(self, config: SB3Config, workers: object = None) -> None:
        super().__init__(config)
        if self.settings.overlap:
            self._actor = self.make_model(PPO)
            self._has_rollout = False
            files = [Player.unloaded(name).file for name in config.env.opponent]
            foreign = any(file is not None and file.suffix != ".npz" for file in files)
            self._threaded = not (foreign or config.code_names())

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        settings = self.settings
        del arguments["optimizer"], arguments["overlap"]
        if settings.optimizer == "soap":
            arguments["policy_kwargs"].pop("optimizer_kwargs", None)
            arguments["policy_kwargs"]["optimizer_class"] = SOAP
        spread = arguments.pop("log_std_init")
        if spread is not None and not self.config.anchored:
            arguments["policy_kwargs"].setdefault("log_std_init", spread)
        arguments["batch_size"] = min(settings.batch_size, self.env.num_envs * settings.n_steps)
        return arguments

    def iteration_steps(self, total: int) -> int:
        return 1

    def set_rates(self, share: float) -> None:
        super().set_rates(share)
        self.model.ent_coef = share * self.settings.ent_coef

    def _play(self, callback: IterationCallback) -> None:
        actor = self._actor
        actor.collect_rollouts(actor.get_env(), callback, actor.rollout_buffer, actor.n_steps)

    def learn(self, total: int, callback: IterationCallback) -> None:
        if not self.settings.overlap:
            return super().learn(total, callback)
        actor, model = self._actor, self.model
        actor.policy.load_state_dict(model.policy.state_dict())
        actor.num_timesteps = 0  # So that the callback never ends its rollout.
        callback.init_callback(actor)
        if not self._has_rollout:
            actor.learn(0)  # This only starts the games.
            self._play(callback)
            actor.num_timesteps = 0
            self._has_rollout = True
        actor.rollout_buffer, model.rollout_buffer = model.rollout_buffer, actor.rollout_buffer
        with ThreadPoolExecutor(1, initializer=torch.init_num_threads) as pool:
            playing = pool.submit(self._play, callback)
            if not self._threaded:
                playing.result()
            model.train()
            playing.result()
        model.num_timesteps += model.n_steps * model.n_envs
        # A `.zip` shows by its last observations whether it was trained on normalised ones.
        for name, value in vars(actor).items():
            if name.startswith("_last_"):
                setattr(model, name, value)
