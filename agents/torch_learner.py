"""PPO in plain PyTorch on the batched environment: one file to copy and change.

python agents/torch_learner.py
python agents/torch_learner.py --env TableCurlingShot-v0 --steps 40000
"""

import argparse
import itertools
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import curling_env as ce
from curling_env.wrappers import AimedActions, Mirror, StoneFeatures

ENVS = 256
HORIZON = 16  # Steps in each environment between two updates.
EPOCHS = 4
MINIBATCH = 512
LEARNING_RATE = 2e-3
GAMMA = 1.0
LAMBDA = 0.5
CLIP = 0.2
ENTROPY = 0.02
SHOT_TASK = "TableCurlingShot-v0"


def make_envs(env_id: str, **options: Any) -> Any:
    """A batch with aimed actions. Around the benchmark, these wrappers are TableCurlingAimed-v0."""
    envs = gym.make_vec(env_id, ENVS, autoreset_mode="same_step", **options)
    return StoneFeatures(AimedActions(Mirror(envs, "best")))


def layers(*widths: int) -> nn.Sequential:
    """Linear layers with ReLU between them, whose output starts near zero."""
    linears = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
    for parameter in linears[-1].parameters():
        parameter.data *= 0.01
    network = nn.Sequential(linears[0])
    for linear in linears[1:]:
        network.extend([nn.ReLU(), linear])
    return network


class Policy(nn.Module):
    """Separate choices of a target, an offset and a weight, and the value of the position."""

    def __init__(self, envs: Any) -> None:
        super().__init__()
        inputs = envs.single_observation_space.shape[0]
        self.sizes = envs.single_action_space.nvec.tolist()
        self.actor = layers(inputs, 128, 128, sum(self.sizes))
        self.critic = layers(inputs, 128, 128, 1)

    def forward(self, observations: torch.Tensor) -> list[Categorical]:
        logits = self.actor(observations).split(self.sizes, dim=1)
        return [Categorical(logits=part, validate_args=False) for part in logits]

    def value(self, observations: torch.Tensor) -> torch.Tensor:
        """The expected reward still to come."""
        return self.critic(observations)[..., 0]

    @torch.no_grad()
    def act(self, observations: np.ndarray) -> np.ndarray:
        """The likeliest action for each observation."""
        return np.stack([choice.mode for choice in self(torch.from_numpy(observations))], axis=1)


def log_chance(choices: list[Categorical], actions: torch.Tensor) -> torch.Tensor:
    """The log-probability of each row of (k, 3) actions."""
    return torch.stack([choice.log_prob(actions[:, i]) for i, choice in enumerate(choices)]).sum(0)


class Rollout(NamedTuple):
    """Steps to learn from, each field with a row a step."""

    observations: torch.Tensor
    actions: torch.Tensor
    log_chances: torch.Tensor
    advantages: torch.Tensor
    returns: torch.Tensor


@torch.no_grad()
def collect(
    envs: gym.vector.VectorEnv, policy: Policy, observation: torch.Tensor
) -> tuple[Rollout, torch.Tensor, list[bool]]:
    """Play `HORIZON` steps. Also returns the next observation, and each finished game's success."""
    steps = []
    successes = []
    for _ in range(HORIZON):
        choices = policy(observation)
        action = torch.stack([choice.sample() for choice in choices], dim=1)
        following, reward, finished, _, info = envs.step(action.numpy())
        if finished.any():
            successes += info["final_info"]["is_success"][finished].tolist()
        outcome = (torch.from_numpy(reward).float(), torch.from_numpy(~finished))
        steps.append((observation, action, log_chance(choices, action), *outcome))
        observation = torch.from_numpy(following)
    observations, actions, log_chances, rewards, going = map(torch.stack, zip(*steps, strict=True))
    values = policy.value(torch.cat([observations, observation[None]]))
    # A game is never cut short, so nothing carries over a finish.
    advantages = rewards + GAMMA * going * values[1:] - values[:-1]
    for t in reversed(range(HORIZON - 1)):
        advantages[t] += GAMMA * LAMBDA * going[t] * advantages[t + 1]
    fields = (observations, actions, log_chances, advantages, advantages + values[:-1])
    return Rollout(*(field.flatten(0, 1) for field in fields)), observation, successes


def improve(policy: Policy, optimiser: torch.optim.Optimizer, rollout: Rollout) -> None:
    """Take PPO's clipped steps on one rollout."""
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(rollout.actions)).split(MINIBATCH):
            part = Rollout(*(field[rows] for field in rollout))
            gain = (part.advantages - part.advantages.mean()) / (part.advantages.std() + 1e-8)
            choices = policy(part.observations)
            ratio = (log_chance(choices, part.actions) - part.log_chances).exp()
            loss = -torch.min(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain).mean()
            loss -= ENTROPY * sum(choice.entropy().mean() for choice in choices)
            loss += 0.5 * (policy.value(part.observations) - part.returns).square().mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(policy.parameters(), 1.0)
            optimiser.step()


def train(
    envs: gym.vector.VectorEnv, policy: Policy, steps: int, seed: int
) -> Iterator[tuple[int, float]]:
    """Learn for at least `steps` steps. Each update yields the steps so far, and its successes."""
    observation = torch.from_numpy(envs.reset(seed=seed * ENVS)[0])
    optimiser = torch.optim.Adam(policy.parameters())
    for done in range(0, steps, ENVS * HORIZON):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / steps)
        rollout, observation, successes = collect(envs, policy, observation)
        improve(policy, optimiser, rollout)
        yield done + ENVS * HORIZON, float(np.mean(successes))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="PPO in plain PyTorch.")
    names = ("TableCurlingBenchmark-v0", "TableCurling-v0", SHOT_TASK)
    parser.add_argument("--env", choices=names, default=names[0])
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=2000, help="in each cell of the evaluation")
    parser.add_argument("--out", default=time.strftime("runs/torch-%Y%m%d-%H%M%S"))
    given = parser.parse_args(arguments)
    if min(given.steps, given.seed) < 0 or given.games < 2 or given.games % 2:
        parser.error("--steps and --seed must be 0 or more, and --games even and at least 2")
    torch.set_num_threads(1)  # More only slow a network this small.
    torch.manual_seed(given.seed)
    whole_games = given.env != SHOT_TASK
    envs = make_envs(given.env, reward="win" if whole_games else "points")
    policy = Policy(envs)
    agent = ce.agent_from_policy(policy.act, env=envs, batched=True)
    # Training uses the ENVS seeds from seed * ENVS, so the next two are new to the policy.
    unseen = (given.seed + 1) * ENVS
    evaluation = {"games": min(given.games, 200), "seed": unseen + 1}
    with ce.Recorder(
        given.out, max(given.steps, 1), seed=given.seed, name="torch_learner", evaluation=evaluation
    ) as recorder:
        recorder.record(0, agent)
        for done, success in train(envs, policy, given.steps, given.seed):
            if recorder.record(done, agent, {"success": success}):
                print(f"{done:>11,} steps: success in {success:.0%} of episodes")
    print(f"The run is in {given.out}")
    if whole_games:
        print(ce.evaluate(agent, games=given.games, seed=unseen, progress=True))


if __name__ == "__main__":
    main()
