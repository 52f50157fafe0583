"""PPO in plain PyTorch on the batched environment: one file to copy and change.

python agents/torch_learner.py
python agents/torch_learner.py --env TableCurlingShot-v0 --steps 40000
"""

import argparse
import itertools
from collections.abc import Callable
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import curling_env as ce

ENVS, HORIZON, EPOCHS, MINIBATCH = 256, 16, 4, 512
LEARNING_RATE, GAMMA, LAMBDA, CLIP = 1e-3, 1.0, 0.8, 0.2


def layers(*widths: int) -> nn.Sequential:
    """Linear layers with ReLU between them, whose output starts near zero."""
    linears = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
    for parameter in linears[-1].parameters():
        parameter.data *= 0.01
    return nn.Sequential(*[part for linear in linears for part in (linear, nn.ReLU())][:-1])


class Policy(nn.Module):
    """A Gaussian over actions, and the value of the position."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.actor, self.critic = layers(inputs, 128, 128, 2), layers(inputs, 128, 128, 1)
        # Nearly every useful throw lies in the middle third of the action's range.
        self.log_spread = nn.Parameter(torch.full((2,), -1.8))

    def forward(self, observations: torch.Tensor) -> torch.distributions.Normal:
        return torch.distributions.Normal(self.actor(observations), self.log_spread.exp(), False)

    def value(self, observations: torch.Tensor) -> torch.Tensor:
        """The expected reward still to come."""
        return self.critic(observations)[..., 0]

    @torch.no_grad()
    def act(self, observations: np.ndarray) -> np.ndarray:
        """The mean action, for one observation or many."""
        return self.actor(torch.from_numpy(observations)).numpy()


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
    steps, successes = [], []
    for _ in range(HORIZON):
        choice = policy(observation)
        action = choice.sample()
        following, reward, finished, _, info = envs.step(action.numpy())
        if finished.any():
            successes += info["final_info"]["is_success"][finished].tolist()
        outcome = (torch.from_numpy(reward).float(), torch.from_numpy(~finished))
        steps.append((observation, action, choice.log_prob(action).sum(-1), *outcome))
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
            log_chances = policy(part.observations).log_prob(part.actions).sum(-1)
            ratio = (log_chances - part.log_chances).exp()
            loss = -torch.min(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain).mean()
            loss += 0.5 * (policy.value(part.observations) - part.returns).square().mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(policy.parameters(), 1.0)
            optimiser.step()


def train(env_id: str, steps: int, seed: int, say: Callable[[str], None] = print) -> Policy:
    """Learn for at least `steps` steps."""
    torch.manual_seed(seed)
    envs = gym.make_vec(env_id, ENVS, autoreset_mode="same_step")
    observation = torch.from_numpy(envs.reset(seed=seed * ENVS)[0])
    policy = Policy(observation.shape[1])
    optimiser = torch.optim.Adam(policy.parameters())
    for update, done in enumerate(range(0, steps, ENVS * HORIZON)):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / steps)
        rollout, observation, successes = collect(envs, policy, observation)
        improve(policy, optimiser, rollout)
        if update % 10 == 0:
            say(f"{done:>11,} steps: success in {np.mean(successes):.0%} of episodes")
    return policy


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="PPO in plain PyTorch.")
    names = ("TableCurlingBenchmark-v0", "TableCurling-v0", "TableCurlingShot-v0")
    parser.add_argument("--env", choices=names, default=names[0])
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=2000, help="in each cell of the evaluation")
    given = parser.parse_args(arguments)
    if min(given.steps, given.seed) < 0 or given.games < 2 or given.games % 2:
        parser.error("--steps and --seed must be 0 or more, and --games even and at least 2")
    torch.set_num_threads(1)  # More only slow a network this small.
    policy = train(given.env, given.steps, given.seed)
    if given.env != "TableCurlingShot-v0":
        agent = ce.agent_from_policy(policy.act, batched=True)
        # Training used the ENVS seeds from seed * ENVS, so this one is new to the policy.
        print(ce.evaluate(agent, games=given.games, seed=(given.seed + 1) * ENVS, progress=True))


if __name__ == "__main__":
    main()
