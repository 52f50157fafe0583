"""The shots that a judge proposes in place of the agent's own."""

from typing import NamedTuple

import numpy as np

from curling_env.agents.names.players import Player
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.rounds import Found
from curling_env.agents.sides import ask_once
from curling_env.evaluation.match import in_parts, naming_faults
from curling_env.evaluation.review.plies import Decisions
from curling_env.game.batch import GameBatch
from curling_env.game.games import game_of
from curling_env.parallel.workers import Workers

IDEAS = 3
"""How many shots a search proposes. Any other judge has only its own choice to offer."""

_DECISIONS_A_TASK = 50
_ERRORS_A_SIDE = 5
_ASSUMED_GAP = 0.1


class Proposals(NamedTuple):
    """What a judge would throw at k decisions.

    Attributes:
        shots: (k, n, size), with NaN where it has no more ideas.
        gaps: (k, n) how much more match score it expects of each than of the agent's shot.
    """

    shots: np.ndarray
    gaps: np.ndarray

    def take(self, which: np.ndarray) -> "Proposals":
        """Those of some decisions."""
        return Proposals(self.shots[which], self.gaps[which])


def _of_search(search: SearchPlayer, games: GameBatch, own: np.ndarray) -> Proposals:
    best, field = search.search(games)
    choice = Found(search.decide(games, best, field)[:, None], np.full((len(games), 1), np.inf))
    ideas = choice.joined(field).best(IDEAS, np.array(game_of(games.rules).other_idea)).shots
    shots = np.concatenate([own[:, None], np.where(np.isnan(ideas), own[:, None], ideas)], axis=1)
    spreads = search.spreads(games, shots, _ERRORS_A_SIDE)
    values = (spreads * search.payoffs(games)[:, None]).sum(axis=-1)
    return Proposals(ideas, values[:, 1:] - values[:, :1])


def _propose(task: tuple[Player, GameBatch, np.ndarray]) -> Proposals:
    judge, games, own = task
    agent = judge.make()
    if isinstance(agent, SearchPlayer):
        return _of_search(agent, games, own)
    with naming_faults(judge):
        shots = ask_once(agent, games)
    return Proposals(shots[:, None], np.full((len(games), 1), _ASSUMED_GAP))


def propose(judge: Player, decisions: Decisions, workers: Workers) -> Proposals:
    """Ask a judge about each decision."""
    parts = map(decisions.take, in_parts(len(decisions), _DECISIONS_A_TASK))
    found = workers.map(_propose, ((judge, part.positions, part.intended) for part in parts))
    return Proposals(*map(np.concatenate, zip(*found, strict=True)))
