"""Fitting a finished search's forecasts to what happens when it plays itself at full strength.

Training searches on a small budget, so its network knows the chances of weaker play. That is enough
to choose throws by, but not to report. The arrays fitted here change no throw.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from curling_env.agents.driver import Ply, play_out
from curling_env.agents.search.designs import Design
from curling_env.agents.search.hands import nearest_hand
from curling_env.agents.search.inputs import inputs_of
from curling_env.agents.search.loading import load
from curling_env.agents.search.player import FORECAST
from curling_env.agents.weights import Weights
from curling_env.game.shots import HANDS, Hand
from curling_env.training.league.opponents import LeagueTask
from curling_env.training.self_play.games import Examples, certain, new_leads, no_ends, tally_ends
from curling_env.training.self_play.settings import SelfPlaySettings

LAYERS = ("first", "second", "heads")
_RIDGES = (1.0, 30.0, 600.0)
"""How firmly a head's bias, its scaling and its single weights are held to the trained ones."""
_PRIOR_ENDS = 10
"""The trained spread of an end's score counts as this many ends."""


def play_at_full_strength(task: LeagueTask[SelfPlaySettings]) -> Examples:
    """Play a task's games as the finished player does. Each target is the end's real score."""
    player = load(task.weights, task.hand)
    games = task.new_games()
    leads = new_leads(len(games))
    plies = []

    def watch(ply: Ply) -> None:
        leads[ply.rows, ply.before.end] = games.lead[ply.rows]
        if ply.intended is not None:
            plies.append((ply.rows, ply.before, games.take(ply.rows)))

    play_out(games, (player, player), (task.hand, task.hand), watch)
    parts = []
    ends = no_ends(player)
    for rows, before, after in plies:
        sign = 1 - 2 * before.to_throw
        targets = certain(sign * (leads[rows, before.end] - before.lead))
        kept = np.flatnonzero(after.end == before.end)
        inputs = inputs_of(before.take(kept), task.hand, after.take(kept), player.design.inputs)
        parts.append((inputs.features.astype(np.float16), inputs.stages, targets[kept]))
        tally_ends(ends, before, targets)
    features, stages, targets = map(np.concatenate, zip(*parts, strict=True))
    return Examples(features, stages, targets, ends)


def _refit(head: torch.Tensor, hidden: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Matrix scaling of a head's logits, and a small change to each of its weights.

    Scaling does most of the work, as it also holds for throws that these games never saw.
    """
    logits = head - head.mean(dim=1, keepdim=True)
    basis = torch.column_stack([torch.eye(len(head))[0], logits])  # The first moves the bias.
    scaling = torch.zeros(basis.shape[1], head.shape[1], requires_grad=True)
    change = torch.zeros_like(head, requires_grad=True)
    optimiser = torch.optim.LBFGS([scaling, change], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        fitted = head + basis @ scaling + change
        errors = torch.nn.functional.cross_entropy(hidden @ fitted, targets)
        sizes = (scaling[0], scaling[1:], change)
        ridge = sum(firm * size.square().sum() for firm, size in zip(_RIDGES, sizes, strict=True))
        total = errors + ridge / len(hidden)
        total.backward()
        return total

    optimiser.step(loss)
    return (head + basis @ scaling + change).detach()


def _joined(arrays: Iterable[np.ndarray]) -> torch.Tensor:
    return torch.tensor(np.concatenate(list(arrays))).float()


class CalibrationGames:
    """The games that a finished network has played at full strength, and what they teach."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._played: list[tuple[int, Examples]] = []  # With the number of each one's hand.

    def add(self, hand: Hand, examples: Examples) -> None:
        """Keep a task's games."""
        self._played.append((nearest_hand(hand, self._design.game), examples))

    def arrays(self, weights: Weights) -> dict[str, np.ndarray]:
        """The forecasts' arrays for the weights that played, or none before any game."""
        if not self._played:
            return {}
        first, second, trained = (torch.tensor(weights.arrays[n]).float() for n in LAYERS)
        heads = trained.repeat(len(HANDS), 1, 1, 1)
        for hand in {row for row, _ in self._played}:
            played = [examples for row, examples in self._played if row == hand]
            hidden = _joined(examples.features for examples in played)
            stages = _joined(examples.stages for examples in played)
            targets = _joined(examples.targets for examples in played)
            for layer in (first, second):
                hidden = torch.relu(torch.addmm(layer[0], hidden, layer[1:]))
            hidden = torch.nn.functional.pad(hidden, (1, 0), value=1.0)
            for stage in stages.unique().long():
                rows = stages == stage
                heads[hand, stage] = _refit(trained[stage], hidden[rows], targets[rows])
        fitted = {"heads": heads.numpy().astype(np.float16)}
        for opening, name in enumerate(self._design.tallies):
            tally = _PRIOR_ENDS * weights.arrays[name].astype(float)
            for row, examples in self._played:
                tally[row] += examples.ends[opening]
            fitted[name] = (tally / tally.sum(axis=-1, keepdims=True)).astype(np.float32)
        return {FORECAST + name: array for name, array in fitted.items()}

    def save(self, folder: Path) -> None:
        """Write the games, if there are any."""
        if self._played:
            played = [(row, [*map(torch.from_numpy, examples)]) for row, examples in self._played]
            torch.save(played, folder / "calibration.pt")

    def restore(self, folder: Path) -> None:
        """Read the games back, if any were written."""
        path = folder / "calibration.pt"
        if path.exists():
            played = torch.load(path, weights_only=True)
            self._played = [(row, Examples(*(c.numpy() for c in each))) for row, each in played]
