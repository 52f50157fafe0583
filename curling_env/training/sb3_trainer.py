"""PPO, SAC and TD3 from Stable-Baselines3, on the natively batched environment."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO, SAC, TD3
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.noise import ActionNoise, VectorizedActionNoise
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.utils import ConstantSchedule, set_random_seed
from stable_baselines3.common.vec_env import VecEnv

from curling_env.agents.loading.sb3_model import stamp
from curling_env.agents.weights import Weights
from curling_env.training.anchored_policy import AnchoredPolicy
from curling_env.training.config import TrainConfig
from curling_env.training.export import export, start_from
from curling_env.training.games import TrainingGames
from curling_env.training.trainer import Slice

_REPLAY = ("observations", "next_observations", "actions", "rewards", "dones")
_UPDATES_IN_A_SLICE = 64


class _BatchNoise(VectorizedActionNoise):
    """Gaussian noise in one draw. Stable-Baselines3 would keep and call a copy for each game."""

    def __init__(self, spread: float, count: int) -> None:
        ActionNoise.__init__(self)
        self._spread, self._count = spread, count

    def __call__(self) -> np.ndarray:
        return self._spread * torch.randn(self._count, 2).numpy()

    def reset(self, indices: Any = None) -> None:
        """It has no memory."""

    def __repr__(self) -> str:
        return f"Gaussian noise with a spread of {self._spread}"


def make_model(config: TrainConfig, env: VecEnv) -> BaseAlgorithm:
    """An untrained model."""
    arguments: dict[str, Any] = dict(getattr(config, config.algo), env=env, device="cpu")
    del arguments["final_share"]
    network = config.network
    plain: dict[str, Any] = {"net_arch": list(network.layers), "activation_fn": torch.nn.ReLU}
    plain["optimizer_kwargs"] = {"fused": True}
    if config.algo == "sac":
        arguments["ent_coef"] = f"auto_{config.sac.ent_coef}"
        return SAC("MlpPolicy", policy_kwargs=plain, **arguments)
    if config.algo == "td3":
        arguments["action_noise"] = _BatchNoise(config.td3.action_noise, env.num_envs)
        return TD3("MlpPolicy", policy_kwargs=plain, **arguments)
    plain["log_std_init"] = arguments.pop("log_std_init")
    plain["optimizer_kwargs"]["eps"] = 1e-5
    arguments["batch_size"] = min(config.ppo.batch_size, env.num_envs * config.ppo.n_steps)
    if not config.anchored:
        return PPO("MlpPolicy", policy_kwargs=plain, **arguments)
    sizes = {"layers": network.layers, "stone_layers": network.stone_layers}
    arguments["policy_kwargs"] = {"rules": config.rules.to_dict(), **sizes}
    return PPO(AnchoredPolicy, **arguments)  # type: ignore[arg-type]


class SB3Trainer:
    """A slice is one of PPO's rollouts and its update, or some dozens of SAC's or TD3's updates."""

    def __init__(self, config: TrainConfig, workers: object = None) -> None:
        self._config = config
        self.env = TrainingGames(config)
        self._seed(0)
        self.model = make_model(config, self.env)
        self.model.action_space.seed(config.seed_for(0))
        self.model.set_logger(Logger(None, []))
        stamp(self.model, config.rules)
        if config.network.start_from is not None:
            start_from(self.model, config, config.network.start_from)

    def _seed(self, done: int) -> None:
        seed = self._config.seed_for(done)
        set_random_seed(seed % 2**32)
        self.env.seed(seed)

    def advance(self, done: int) -> Slice:
        """Train for one slice, with the rates that are due after `done` steps."""
        config, model = self._config, self.model
        settings = getattr(config, config.algo)
        share = 1 - (1 - settings.final_share) * done / config.steps
        # `learn` knows only of this slice, so its own schedules would start again each time.
        model.lr_schedule = ConstantSchedule(share * settings.learning_rate)
        if isinstance(model, PPO):
            model.ent_coef, rounds = share * settings.ent_coef, settings.n_steps
        else:
            rounds = max(1, _UPDATES_IN_A_SLICE // settings.gradient_steps)
        steps = min(rounds * config.env.count, config.steps - done)
        model.learn(steps, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        figures = {name: float(value) for name, value in model.logger.name_to_value.items()}
        if (tally := self.env.take_tally()).games:
            figures["rollout/match score"] = tally.score
        return Slice(model.num_timesteps - done, figures)

    def weights(self) -> Weights:
        """The policy as it stands."""
        return export(self.model, self._config)

    def save(self, folder: Path) -> None:
        """Write the model as Stable-Baselines3 does, and the replay buffer if it has one."""
        self.model.save(folder / "model.zip")
        if (buffer := getattr(self.model, "replay_buffer", None)) is not None:
            filled = {name: getattr(buffer, name)[: buffer.size()] for name in _REPLAY}
            np.savez(folder / "replay.npz", position=buffer.pos, **filled)

    def restore(self, folder: Path, done: int) -> None:
        """Go on in fresh games. Only tensors and arrays are read, so no pickle runs."""
        with (folder / "model.zip").open("rb") as stream:
            _, parameters, variables = load_from_zip_file(stream, load_data=False, device="cpu")
        self.model.set_parameters(parameters, device="cpu")
        for name, value in (variables or {}).items():
            getattr(self.model, name).data = value.data
        if (buffer := getattr(self.model, "replay_buffer", None)) is not None:
            with np.load(folder / "replay.npz") as stored:
                for name in _REPLAY:
                    rows = stored[name]
                    getattr(buffer, name)[: len(rows)] = rows
                buffer.pos, buffer.full = int(stored["position"]), len(rows) == buffer.buffer_size
        self.model.num_timesteps = done
        self._seed(done)
        self.model.action_space.seed(self._config.seed_for(done))
