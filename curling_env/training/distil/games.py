"""Distillation's games, and the teacher's verdict on each throw in them. Workers run this."""

import numpy as np

from curling_env.agents.base import BatchAgent
from curling_env.agents.driver import play_out
from curling_env.agents.networks.distilled import DistilledPolicy
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.weights import Weights
from curling_env.game.batch import GameBatch
from curling_env.training.distil.settings import DistilSettings
from curling_env.training.league.opponents import LeagueTask

_MOST_REGRET = 1.0


class _Student(BatchAgent):
    """Throws by the policy's own chances, and keeps how much each throw would have cost."""

    def __init__(self, task: LeagueTask, teacher: Weights) -> None:
        self._policy = DistilledPolicy(task.weights)
        self._teacher = SearchPlayer(teacher, task.hand)
        self._rng = np.random.default_rng(task.seed)
        self.features: list[np.ndarray] = []
        self.regrets: list[np.ndarray] = []

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        inputs, shots, logits = self._policy.consider(games)
        # One error of the hand a throw is enough, as learning averages over many positions.
        errors = self._rng.uniform(-1, 1, shots.shape) * self._teacher.hand
        values = self._teacher.values(games, shots + errors)
        self.features.append(inputs.features)
        self.regrets.append(np.minimum(values.max(axis=1, keepdims=True) - values, _MOST_REGRET))
        picks = (logits + 0.5 * self._rng.gumbel(size=logits.shape)).argmax(axis=1)
        return shots[np.arange(len(games)), picks]


def play_task(teacher: Weights, task: LeagueTask[DistilSettings]) -> tuple[np.ndarray, np.ndarray]:
    """Play a task's games, and return (n, INPUTS) features and (n, REPERTOIRE) regrets."""
    student = _Student(task, teacher)
    opponent = task.make_opponent(task.settings.budget)
    play_out(task.new_games(), (student, opponent or student), (task.hand, task.hand))
    features, regrets = np.concatenate(student.features), np.concatenate(student.regrets)
    return features.astype(np.float16), regrets.astype(np.float16)
