"""Self-play PPO in plain PyTorch: one network throws for both teams, and never meets the computer.

python agents/self_play.py --out runs/self-play.agent
curling evaluate runs/self-play.agent
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import curling_env as ce

STEPS = 2_000_000
ENVS = 512
HORIZON = 16  # Throws in each game between two updates.
EPOCHS = 2
MINIBATCH = 1024
WIDTH = 128
LEARNING_RATE = 2e-3
LAMBDA = 0.7
CLIP = 0.2
ENTROPY = 0.02


def make_envs() -> Any:
    """Games in which a step is one throw, by whichever team is next, aimed at a target."""
    envs = gym.make_vec(
        "TableCurlingSelfPlay-v0",
        ENVS,
        autoreset_mode="same_step",
        hand="hard",
        opening="mixed",
        reward="win",
    )
    return ce.wrappers.StoneFeatures(ce.wrappers.AimedActions(ce.wrappers.Mirror(envs, "best")))


class Policy(nn.Module):
    """Chances for each part of the action, and the value of the position to the thrower."""

    def __init__(self, inputs: int, choices: list[int]) -> None:
        super().__init__()
        self.choices = choices  # How many targets, offsets and weights there are.
        self.trunk = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )
        self.head = nn.Linear(WIDTH, sum(choices) + 1)
        self.head.weight.data *= 0.01

    def forward(self, observations: torch.Tensor) -> tuple[list[torch.Tensor], torch.Tensor]:
        """The log-probabilities of each part's choices, and the value."""
        *logits, value = self.head(self.trunk(observations)).split([*self.choices, 1], dim=-1)
        return [part.log_softmax(-1) for part in logits], value[..., 0]

    @torch.no_grad()
    def act(self, observations: np.ndarray) -> np.ndarray:
        """The likeliest action for each observation."""
        parts, _ = self(torch.from_numpy(observations))
        return torch.stack([part.argmax(-1) for part in parts], dim=-1).numpy()


def log_probability(parts: list[torch.Tensor], actions: torch.Tensor) -> torch.Tensor:
    """The log-probability of each whole action, whose parts are drawn independently."""
    chosen = [part.gather(1, actions[:, i, None]) for i, part in enumerate(parts)]
    return torch.cat(chosen, dim=1).sum(1)


class Rollout(NamedTuple):
    """Throws to learn from, each from the side of the team that made it."""

    observations: torch.Tensor
    actions: torch.Tensor
    log_probabilities: torch.Tensor
    advantages: torch.Tensor
    returns: torch.Tensor


def advantages_of(rewards: torch.Tensor, values: torch.Tensor, carry: torch.Tensor) -> torch.Tensor:
    """Generalised advantages for two teams, by step and game. `values` has one more step.

    The game is zero-sum, so what follows a throw is worth as much to its team if that team throws
    next (`carry` is 1), the opposite if the other does (-1), and nothing after the finish (0).
    """
    advantages = rewards + carry * values[1:] - values[:-1]
    for t in reversed(range(len(rewards) - 1)):
        advantages[t] += LAMBDA * carry[t] * advantages[t + 1]
    return advantages


@torch.no_grad()
def play(envs: Any, policy: Policy, seen: np.ndarray, team: np.ndarray) -> tuple[Rollout, Any, Any]:
    """Make `HORIZON` throws in every game. Also returns the next observations, and whose."""
    steps = []
    for _ in range(HORIZON):
        observations = torch.from_numpy(seen)
        parts, value = policy(observations)
        actions = torch.cat([torch.multinomial(part.exp(), 1) for part in parts], dim=1)
        seen, reward, finished, _, info = envs.step(actions.numpy())
        # Teams do not simply alternate: one that scores with an end's last stone leads the next.
        carry = np.where(info["team"] == team, 1, -1)
        carry[finished] = 0
        team = info["team"]
        outcome = (torch.from_numpy(array).float() for array in (reward, carry))
        steps.append((observations, actions, log_probability(parts, actions), value, *outcome))
    *throws, values, rewards, carries = map(torch.stack, zip(*steps, strict=True))
    last_value = policy(torch.from_numpy(seen))[1]
    advantages = advantages_of(rewards, torch.cat([values, last_value[None]]), carries)
    fields = (*throws, advantages, advantages + values)
    return Rollout(*(field.flatten(0, 1) for field in fields)), seen, team


def improve(policy: Policy, optimiser: torch.optim.Optimizer, rollout: Rollout) -> None:
    """Take PPO's clipped steps on one rollout."""
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(rollout.actions)).split(MINIBATCH):
            batch = Rollout(*(field[rows] for field in rollout))
            parts, values = policy(batch.observations)
            gain = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
            ratio = (log_probability(parts, batch.actions) - batch.log_probabilities).exp()
            loss = -torch.min(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain)
            loss += 0.5 * (values - batch.returns).square()
            loss += ENTROPY * sum((part.exp() * part).sum(1) for part in parts)
            optimiser.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(policy.parameters(), 1.0)
            optimiser.step()


def train(steps: int, seed: int, say: Callable[[str], None] = print) -> ce.Agent:
    """Learn from at least `steps` throws, and return the last policy under its wrappers."""
    torch.manual_seed(seed)
    envs = make_envs()
    # Rows take consecutive seeds. These lie far from the small ones that evaluations use.
    seen, info = envs.reset(seed=2**32 + seed * ENVS)
    team = info["team"]
    policy = Policy(seen.shape[1], envs.single_action_space.nvec.tolist())
    optimiser = torch.optim.Adam(policy.parameters(), fused=True)
    for update, done in enumerate(range(0, steps, ENVS * HORIZON)):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / steps)
        rollout, seen, team = play(envs, policy, seen, team)
        improve(policy, optimiser, rollout)
        if update % 50 == 0:
            entropy = -rollout.log_probabilities.mean()
            say(f"{done:>11,} of {steps:,} throws: the policy's entropy is {entropy:.2f}")
    return ce.agent_from_policy(policy.act, env=envs, batched=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Self-play PPO in plain PyTorch.")
    parser.add_argument("--out", type=Path, default=Path("runs/self-play.agent"))
    parser.add_argument("--steps", type=float, default=STEPS, help="throws, by both teams")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args(arguments)
    if not (1 <= given.steps < 1e12 and 0 <= given.seed < 2**32):
        parser.error("--steps must be from 1 to 1e12, and --seed from 0 to 2**32")
    if given.out.suffix != ".agent" or given.out.exists():
        parser.error(f"--out must be a new file that ends in .agent, and {given.out} is not")
    torch.set_num_threads(1)  # More only slow a network this small.
    ce.save_agent(train(int(given.steps), given.seed), given.out)
    print(f"Wrote {given.out}. Measure it with: curling evaluate {given.out}")


if __name__ == "__main__":
    main()
