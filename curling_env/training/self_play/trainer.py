"""Fitting the search's value network to the results of its own games."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from curling_env.agents.names.players import as_search
from curling_env.agents.search.designs import DESIGNS, Design
from curling_env.agents.search.features import CONTEXTS, STAGES
from curling_env.agents.search.hands import nearest_hand
from curling_env.agents.search.network import OUTCOMES
from curling_env.agents.search.player import SearchModel
from curling_env.agents.weights import Header, Weights
from curling_env.game.shots import HANDS
from curling_env.parallel.workers import Workers
from curling_env.support.errors import InputError
from curling_env.training.algorithms import Iteration
from curling_env.training.league.opponents import LeagueTask, stratified_sample
from curling_env.training.league.trainer import LeagueTrainer, random_layer
from curling_env.training.self_play.calibration import (
    LAYERS,
    CalibrationGames,
    play_at_full_strength,
)
from curling_env.training.self_play.games import play_task
from curling_env.training.self_play.settings import SelfPlayConfig, SelfPlaySettings
from curling_env.training.self_play.single_ends import play_ends, play_ends_at_full_strength

_KEEP = 0.9
"""The share of the tally of ends that outlives an iteration."""


def _chances(tally: np.ndarray) -> np.ndarray:
    """A tally of ends as chances of each score.

    A context seldom met borrows from that hand's other contexts, and those from all hands.
    """
    ends = np.full(OUTCOMES, 1 / OUTCOMES)
    for pooled in ((0, 1), (1,), ()):
        ends = tally.sum(axis=pooled, keepdims=True) + 3 * ends
        ends = ends / ends.sum(axis=-1, keepdims=True)
    return ends.astype(np.float32)


class _ValueNetwork(torch.nn.Module):
    """The network that the search runs inside its compiled kernel. Each bias is row 0."""

    def __init__(self, design: Design, widths: tuple[int, int], seed: int) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        self.first = random_layer(design.inputs + 1, widths[0], generator=generator)
        self.second = random_layer(widths[0] + 1, widths[1], generator=generator)
        self.heads = random_layer(STAGES, widths[1] + 1, OUTCOMES, generator=generator, gain=0.1)
        for name in design.tallies:
            self.register_buffer(name, torch.zeros(len(HANDS), CONTEXTS, 2, OUTCOMES))

    def forward(self, features: torch.Tensor, stages: torch.Tensor) -> torch.Tensor:
        hidden = torch.relu(torch.addmm(self.first[0], features, self.first[1:]))
        hidden = torch.relu(torch.addmm(self.second[0], hidden, self.second[1:]))
        heads = self.heads.transpose(0, 1).flatten(1)
        every = torch.addmm(heads[0], hidden, heads[1:]).view(-1, STAGES, OUTCOMES)
        return every.gather(1, stages.view(-1, 1, 1).expand(-1, 1, OUTCOMES))[:, 0]


def _start_from(name: str, network: _ValueNetwork, settings: SelfPlaySettings) -> None:
    """Put a named search player's weights into a fresh network that is at least as large.

    A larger design has the same first inputs. Its further inputs and units do not count at first.
    """
    search = as_search(name)
    weights = search.weights
    wanted = DESIGNS[settings.design]
    if search.design.game != wanted.game or search.design.inputs > wanted.inputs:
        design = SearchModel.parse(weights.header.model, weights.source).design
        raise InputError(f"To start from {weights.source}, set self_play.design to {design}.")
    if np.greater(search.widths, settings.widths).any():
        raise InputError(
            f"To start from {weights.source}, set self_play.widths to {search.widths} or more."
        )
    for layer_name in LAYERS:
        layer = getattr(network, layer_name).data
        known = torch.tensor(weights.arrays[layer_name]).float()
        rows, columns = known.shape[-2:]
        layer[..., :columns] = 0.0
        layer[..., :rows, :columns] = known


class SelfPlayTrainer(LeagueTrainer):
    """Policy iteration: the search improves on the network, which then learns its results."""

    network: _ValueNetwork

    def __init__(self, config: SelfPlayConfig, workers: Workers) -> None:
        settings = config.self_play
        self._own = settings
        self._design = DESIGNS[settings.design]
        network = _ValueNetwork(self._design, settings.widths, config.seed_for(0))
        if settings.start_from is not None:
            _start_from(settings.start_from, network, settings)
        super().__init__(config, settings, network, workers)
        self._calibration = CalibrationGames(self._design)
        self._shares = {HANDS[name]: share for name, share in settings.other_hands.items()}
        rest = 1 - sum(self._shares.values())
        self._shares[config.hand] = self._shares.get(config.hand, 0.0) + rest

    def advance(self, done: int, total: int) -> Iteration:
        """Play and learn, or in the run's last games only play, for the calibration."""
        training = total - self._own.calibration_games
        if done < training:
            self._calibration = CalibrationGames(self._design)  # An extended run starts it anew.
            return super().advance(done, training)
        weights = self._trained()
        seed_for = self.config.seed_for
        rng = np.random.default_rng(seed_for(done))
        hands = stratified_sample(self._shares, self.tasks_for(total - done), rng)
        tasks = [
            LeagueTask(self._own, weights, None, hand, seed_for(index))
            for index, hand in enumerate(hands, done)
        ]
        play = play_ends_at_full_strength if self._design.scoreboard else play_at_full_strength
        for hand, played in zip(hands, self.workers.map(play, tasks), strict=True):
            self._calibration.add(hand, played)
        return Iteration(len(tasks) * self._own.games_per_task, {})

    def snapshot(self) -> Weights:
        """The player as it stands."""
        weights = self._trained()
        return replace(weights, arrays=weights.arrays | self._calibration.arrays(weights))

    def save(self, folder: Path) -> None:
        """Write the learner, and any games played for the calibration."""
        super().save(folder)
        self._calibration.save(folder)

    def restore(self, folder: Path, done: int) -> None:
        """Read the learner and the calibration's games back."""
        super().restore(folder, done)
        self._calibration.restore(folder)

    def _trained(self) -> Weights:
        """The player as it stands, without the calibration."""
        arrays = {n: getattr(self.network, n).detach().numpy().astype(np.float16) for n in LAYERS}
        names = self._design.tallies
        tallies = [self.network.get_buffer(name).numpy() for name in names]
        # An opening that training leaves out borrows the other's tally.
        arrays |= {
            name: _chances(tally if tally.any() else np.sum(tallies, axis=0))
            for name, tally in zip(names, tallies, strict=True)
        }
        model = SearchModel(objective=self._own.objective, design=self._own.design).changed()
        return Weights(Header(kind="search", rules=self.config.rules, model=model), arrays)

    def play(self, tasks: list[LeagueTask], rng: np.random.Generator) -> list[Sequence[np.ndarray]]:
        """Play the tasks, some with other hands, and tally how their ends finished."""
        game = self.config.rules.game
        shares = self._shares
        hands = stratified_sample(shares, len(tasks), rng)
        tasks = [task._replace(hand=hand) for task, hand in zip(tasks, hands, strict=True)]
        results = self.workers.map(play_ends if self._design.scoreboard else play_task, tasks)
        for opening, name in enumerate(self._design.tallies):
            tally = self.network.get_buffer(name).numpy()
            # A rare hand meets one opponent an iteration, so its tally must reach further back.
            for hand, share in shares.items():
                tally[nearest_hand(hand, game)] *= _KEEP**share
            for hand, examples in zip(hands, results, strict=True):
                tally[nearest_hand(hand, game)] += examples.ends[opening]
        return [(examples.features, examples.stages, examples.targets) for examples in results]

    def loss(self, *columns: torch.Tensor) -> torch.Tensor:
        """The cross-entropy of the end's score."""
        features, stages, targets = columns
        logits = self.network(features.float(), stages.long())
        return torch.nn.functional.cross_entropy(logits, targets.float())
