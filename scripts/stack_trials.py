"""What check_stacks.py runs inside each stack's environment: its lines in docs/how-to/libraries.md.

It writes in the working folder.
"""

import contextlib
import os
import re
import runpy
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import torch

import curling_env as ce

ROOT = Path(__file__).resolve().parents[1]


def example(heading: str) -> str:
    """The first block of code under a heading of the manual."""
    section = (ROOT / "docs/how-to/libraries.md").read_text("utf-8").split(f"# {heading}\n")[1]
    return section.split("```")[1].partition("\n")[2]


def report_score(name: str, agent: Any) -> None:
    """Print an agent's scores, and insist that it beats Normal from both openings."""
    seconds = time.process_time()
    results = ce.evaluate(agent)
    print(f"{name}, at {seconds:.0f} CPU-seconds\n{results}", flush=True)
    if any(results["normal", opening].interval[0] <= 0.5 for opening in ("empty", "random")):
        sys.exit(f"{name} did not beat Normal from both openings.")


def run_example(heading: str) -> dict[str, Any]:
    """Run a Python example, scored by `report_score`, and return its variables."""
    variables: dict[str, Any] = {}
    exec(example(heading).removesuffix("print(ce.evaluate(agent))\n"), variables)
    report_score(heading, variables["agent"])
    return variables


def zoo() -> None:
    """The Zoo's own command, with each of our configs."""

    for line in re.findall(r"rl_zoo3\.train .*", example("RL Zoo")):
        sys.argv = [str(ROOT / word) if "/" in word else word for word in line.split()]
        algo, env_id = (sys.argv[sys.argv.index(flag) + 1] for flag in ("--algo", "--env"))
        sys.argv += ["--verbose", "0"]
        runpy.run_module("rl_zoo3.train", run_name="__main__")
        report_score(f"RL Zoo {algo}", f"logs/{algo}/{env_id}_1")


def torchrl() -> None:
    """The example on the batch, and then its policy through `GymEnv`, which builds an id."""
    from torchrl.envs import GymEnv, check_env_specs

    trained = run_example("TorchRL")
    check_env_specs(GymEnv("TableCurling-v0"))
    env = GymEnv("TableCurlingAimed-v0", flat=True, categorical_action_encoding=True)
    env.set_seed(0)
    with torch.no_grad():
        steps = trained["advantage"](env.rollout(400, trained["actor"], break_when_any_done=False))
    trained["loss"](steps)["loss_objective"].backward()
    points = float(steps["next", "reward"].sum() / steps["next", "done"].sum())
    print(f"Through GymEnv it gains {points:.2f} points a game")
    if not points > 0:
        sys.exit("The policy lost its strength in GymEnv.")


def tianshou() -> None:
    """Tianshou's trainer on single environments."""
    run_example("Tianshou")


def d3rlpy() -> None:
    """The example, and then its data set through Minari, whose spec d3rlpy reads."""
    from d3rlpy.datasets import get_minari

    run_example("d3rlpy")
    os.environ["MINARI_DATASETS_PATH"] = str(Path("minari").resolve())
    data = ce.collect("ppo", games=4)
    data.to_minari("curling/ppo-v0")
    buffer, env = get_minari("curling/ppo-v0")
    env.reset(seed=int(data.seeds[0]))
    steps = [env.step(action) for action in buffer.episodes[0].actions]
    if buffer.transition_count != len(data) or steps[-1][2:4] != (True, False):
        sys.exit("Through Minari, d3rlpy lost steps or cut a game short.")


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
    print(f"gymnasium {gym.__version__}")
    run_example("RLlib")["algorithm"].stop()


if __name__ == "__main__":
    torch.set_num_threads(1)
    trials: dict[str, Callable[[], None]] = {
        trial.__name__: trial for trial in (zoo, rllib, torchrl, tianshou, d3rlpy)
    }
    trials[sys.argv[1]]()
