"""What check_stacks.py runs inside each stack's environment. It writes in the working folder."""

import contextlib
import os
import runpy
import secrets
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch

import curling_env as ce

CONFIGS = Path(__file__).resolve().parents[1] / "configs"
GAME, SHOT = "TableCurlingBenchmark-v0", "TableCurlingShot-v0"
LEARNED = 0.75
"""A draw's reward is 1 on the button. An untrained policy's mean action earns about 0.69."""


def judge(name: str, env_id: str, act: Callable[[Any], Any], env: gym.Env) -> None:
    """Score a policy of the game, or insist that one of the draw has learned it."""
    if env_id == GAME:
        (cell,) = ce.evaluate(ce.agent_from_policy(act, env=env), "easy", "empty", games=40)
        print(f"{name}, {env_id}: trained, and scored {cell.score:.2f} in 40 games against Easy")
        return
    reward = float(env.step(act(env.reset(seed=0)[0]))[1])
    print(f"{name}, {env_id}: reward {reward:.2f}")
    if reward < LEARNED:
        sys.exit(f"{name} did not learn the draw.")


def zoo() -> None:
    """The Zoo's own command, with each of our configs, on the draw and on the game."""
    import stable_baselines3

    for algo, env_id, steps in [
        ("ppo", SHOT, 10_000),
        ("ppo", GAME, 4096),
        ("dqn", SHOT, 10_000),
        ("dqn", GAME, 2000),
    ]:
        sys.argv = (
            f"train --algo {algo} --env {env_id} --gym-packages curling_env -n {steps} --seed 0 "
            f"--verbose 0 --log-folder logs --eval-freq {steps} --conf-file"
        ).split()
        sys.argv.append(str(CONFIGS / f"zoo_{algo}.yml"))
        runpy.run_module("rl_zoo3.train", run_name="__main__")
        saved = f"logs/{algo}/{env_id}_1/{env_id}.zip"
        model = getattr(stable_baselines3, algo.upper()).load(saved)
        if model.num_timesteps < steps:
            sys.exit(f"The Zoo's {algo} stopped after {model.num_timesteps} steps.")
        env = gym.make(env_id)
        env = ce.wrappers.DiscreteActions(env) if algo == "dqn" else env

        def act(observation: np.ndarray, model: Any = model) -> np.ndarray:
            return model.predict(observation, deterministic=True)[0]

        judge(f"RL Zoo {algo}", env_id, act, env)


@contextlib.contextmanager
def local_ray() -> Iterator[None]:
    """One Ray node that keeps to the loopback. RLlib needs its object store."""
    os.environ.update(
        RAY_ENABLE_AUTO_CONNECT="0",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # On any system, this means the loopback only.
        RAY_USAGE_STATS_ENABLED="0",
        RAY_AUTH_TOKEN=secrets.token_hex(),  # Or Ray would store one in the home folder.
    )
    import ray
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # Even with usage statistics off, this process asks clouds' metadata addresses where it is.
    assert callable(Node.start_api_server)
    Node.start_api_server = lambda *_, **__: None
    cluster = Cluster()
    try:
        quiet = {"include_dashboard": False, "no_monitor": True, "include_log_monitor": False}
        cluster.add_node(num_cpus=0, node_ip_address="127.0.0.1", **quiet)
        ray.init(cluster.address, _node_ip_address="127.0.0.1")
        yield
    finally:
        ray.shutdown()
        cluster.shutdown()


@local_ray()
def rllib() -> None:
    """RLlib's PPO on the native batch, with its env runner in this process."""
    from ray.rllib.algorithms.ppo import PPOConfig

    print(f"gymnasium {gym.__version__}")
    for env_id, iterations in [(SHOT, 8), (GAME, 2)]:
        algorithm = (
            PPOConfig()
            .environment(f"curling_env:{env_id}")
            .env_runners(
                num_env_runners=0,
                num_envs_per_env_runner=16,
                gym_env_vectorize_mode="vector_entry_point",
            )
            .training(train_batch_size_per_learner=512, num_epochs=8, lr=1e-3, gamma=1.0)
            .debugging(seed=0)
            .build_algo()
        )
        module = algorithm.get_module()
        before = torch.nn.utils.parameters_to_vector(module.parameters()).clone()
        for _ in range(iterations):
            result = algorithm.train()["env_runners"]
            print(f"  mean return {result['episode_return_mean']:.3f}")
        if torch.equal(before, torch.nn.utils.parameters_to_vector(module.parameters())):
            sys.exit("RLlib did not change the policy.")

        def act(observation: np.ndarray, module: Any = module) -> torch.Tensor:
            outputs = module.forward_inference({"obs": torch.from_numpy(observation)[None]})
            return outputs["action_dist_inputs"][0, :2]  # The means, and then their spreads.

        judge("RLlib ppo", env_id, act, gym.make(env_id))
        algorithm.stop()


if __name__ == "__main__":
    torch.set_num_threads(1)
    trials: dict[str, Callable[[], None]] = {"zoo": zoo, "rllib": rllib}
    trials[sys.argv[1]]()
