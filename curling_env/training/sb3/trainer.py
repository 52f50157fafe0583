"""Stable-Baselines3's algorithms as trainers."""

import abc
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO, SAC, TD3
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.noise import ActionNoise, VectorizedActionNoise
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.utils import ConstantSchedule, set_random_seed

from curling_env.agents.loading.sb3_model import stamp
from curling_env.agents.weights import Weights
from curling_env.reporting.intervals import Tally
from curling_env.training.algorithms import Iteration
from curling_env.training.sb3.anchored_policy import AnchoredPolicy
from curling_env.training.sb3.env import make_env
from curling_env.training.sb3.export import export, start_from
from curling_env.training.sb3.settings import SB3Config

_REPLAY = ("observations", "next_observations", "actions", "rewards", "dones")
_UPDATES_AN_ITERATION = 64


class BatchNoise(VectorizedActionNoise):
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


class SB3Trainer(abc.ABC):
    """An iteration is one of PPO's rollouts and its update, or some dozens of SAC's or TD3's."""

    def __init__(self, config: SB3Config, workers: object = None) -> None:
        self.config, self.settings = config, getattr(config, config.algo)
        self.env = make_env(config)
        self._seed(0)
        plain = {"net_arch": list(config.network.layers), "activation_fn": torch.nn.ReLU}
        plain["optimizer_kwargs"] = {"fused": True}
        arguments = dict(self.settings, policy="MlpPolicy", policy_kwargs=plain, device="cpu")
        del arguments["final_share"]
        self.model = self.make_model(dict(arguments, env=self.env))
        self.model.action_space.seed(config.seed_for(0))
        self.model.set_logger(Logger(None, []))
        stamp(self.model, config.rules)
        if config.network.start_from is not None:
            start_from(self.model, config, config.network.start_from)

    @abc.abstractmethod
    def make_model(self, arguments: dict[str, Any]) -> Any:
        """An untrained model, from its section's keys and those of a plain policy."""

    def _seed(self, done: int) -> None:
        seed = self.config.seed_for(done)
        set_random_seed(seed % 2**32)
        self.env.seed(seed)

    def advance(self, done: int, total: int) -> Iteration:
        """Train for one iteration, with the rates that are due after `done` steps."""
        model, settings = self.model, self.settings
        share = 1 - (1 - settings.final_share) * done / total
        # `learn` knows only of this iteration, so its own schedules would start again each time.
        model.lr_schedule = ConstantSchedule(share * settings.learning_rate)
        if isinstance(model, PPO):
            model.ent_coef, rounds = share * settings.ent_coef, settings.n_steps
        else:
            rounds = max(1, _UPDATES_AN_ITERATION // settings.gradient_steps)
        steps = min(rounds * self.env.num_envs, total - done)
        leads: list[int] = []

        def note_results(step: dict[str, Any], _: object) -> bool:
            leads.extend(i["score"][0] - i["score"][1] for i in step["infos"] if "episode" in i)
            return True

        model.learn(steps, note_results, log_interval=None, reset_num_timesteps=False)
        metrics = {name: float(value) for name, value in model.logger.name_to_value.items()}
        if leads:
            metrics["rollout/match score"] = Tally.of(np.array(leads)).score
        return Iteration(model.num_timesteps - done, metrics)

    def weights(self) -> Weights:
        """The policy as it stands."""
        return export(self.model, self.config)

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
        self.model.action_space.seed(self.config.seed_for(done))


class PPOTrainer(SB3Trainer):
    """PPO, with the anchored policy or a plain one."""

    def make_model(self, arguments: dict[str, Any]) -> PPO:
        config, plain = self.config, arguments["policy_kwargs"]
        plain["log_std_init"] = arguments.pop("log_std_init")
        plain["optimizer_kwargs"]["eps"] = 1e-5
        rollout = config.env.count * self.settings.n_steps
        arguments["batch_size"] = min(self.settings.batch_size, rollout)
        if config.anchored:
            sizes = {"layers": config.network.layers, "stone_layers": config.network.stone_layers}
            arguments["policy"] = AnchoredPolicy
            arguments["policy_kwargs"] = {"rules": config.rules.to_dict(), **sizes}
        return PPO(**arguments)


class SACTrainer(SB3Trainer):
    """SAC, which tunes the weight of its entropy."""

    def make_model(self, arguments: dict[str, Any]) -> SAC:
        return SAC(**arguments | {"ent_coef": f"auto_{self.settings.ent_coef}"})


class TD3Trainer(SB3Trainer):
    """TD3, which explores by Gaussian noise."""

    def make_model(self, arguments: dict[str, Any]) -> TD3:
        noise = BatchNoise(self.settings.action_noise, self.env.num_envs)
        return TD3(**arguments | {"action_noise": noise})
