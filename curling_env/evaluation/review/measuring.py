"""Measuring what decisions cost. A shot is picked on some play-outs, and measured on fresh ones.

Whatever is picked for its luck in the first set has none of that luck in the second, so no cost is
inflated by the picking.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from curling_env.evaluation.review.blunders import Blunder
from curling_env.evaluation.review.effort import CONFIRMING, SUSPECTS, Effort
from curling_env.evaluation.review.plies import Decisions
from curling_env.evaluation.review.proposals import Proposals
from curling_env.evaluation.review.recorded import LEAST_COST
from curling_env.evaluation.review.trials import Trials
from curling_env.game.shots import shot_from
from curling_env.reporting.intervals import crossed_interval

_TRUST = 0.25
"""About this share of the gain that a search expects comes true against another opponent."""
_JUDGES_PLAY_OUTS = 8
"""Its opinion counts for as much as this many play-outs."""


class Measured(NamedTuple):
    """What k decisions cost.

    Attributes:
        shots: (k, 2, size) the agent's shot and the better one, which are the same if it was best.
        choice, hand: (k,) each one's costs. They are noisy, but right on average.
        likely: (k,) the best guess at each choice's cost, from all the evidence. It is for ranking.
    """

    shots: np.ndarray
    choice: np.ndarray
    hand: np.ndarray
    likely: np.ndarray


def _pick(
    trials: Trials, purpose: str, decisions: Decisions, proposals: Proposals, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """(k, 2, size) the agent's shots beside the best, and (k,) what the best seem to gain."""
    own = decisions.intended
    evidence = _JUDGES_PLAY_OUTS * _TRUST * proposals.gaps
    if count:
        shots = np.concatenate([own[:, None], proposals.shots], axis=1)
        scores = trials.scores(purpose, decisions, shots, count).sum(axis=2)
        evidence = evidence + scores[:, 1:] - scores[:, :1]
    is_other = ~np.isnan(proposals.shots[..., 0]) & (proposals.shots != own[:, None]).any(axis=2)
    gains = np.where(is_other, evidence / (_JUDGES_PLAY_OUTS + count), 0.0)
    best = proposals.shots[np.arange(len(own)), gains.argmax(axis=1)]
    gain = gains.max(axis=1).clip(min=0.0)
    return np.stack([own, np.where(gain[:, None] > 0, best, own)], axis=1), gain


def _gains(
    trials: Trials, purpose: str, decisions: Decisions, pairs: np.ndarray, count: int, exactly: bool
) -> np.ndarray:
    """(k,) how much more the second of each of (k, 2, size) shots scores than the first."""
    differ = (pairs[:, 0] != pairs[:, 1]).any(axis=1)
    scores = trials.scores(purpose, decisions.take(differ), pairs[differ], count, exactly)
    trials.advance(2 * count * int(np.count_nonzero(~differ)))
    gains = np.zeros(len(pairs))
    gains[differ] = (scores[:, 1] - scores[:, 0]).mean(axis=1)
    return gains


def _as_delivered_and_meant(decisions: Decisions) -> np.ndarray:
    return np.stack([decisions.delivered, decisions.intended], axis=1)


def measure(trials: Trials, decisions: Decisions, proposals: Proposals, effort: Effort) -> Measured:
    """Give every decision a few play-outs, which is enough for totals."""
    count = effort.measuring
    shots, seeming = _pick(trials, "choosing", decisions, proposals, effort.choosing)
    choice = _gains(trials, "measuring", decisions, shots, count, exactly=False)
    hand = _gains(trials, "hand", decisions, _as_delivered_and_meant(decisions), count, True)
    earlier = _JUDGES_PLAY_OUTS + effort.choosing
    return Measured(shots, choice, hand, (earlier * seeming + count * choice) / (earlier + count))


def dearest(decisions: Decisions, costs: np.ndarray, least: float = LEAST_COST) -> np.ndarray:
    """The indices of the decisions that cost at least so much, dearest first, with no repeats."""
    order = np.argsort(-costs, kind="stable")
    order = order[costs[order] >= least]
    games = decisions.take(order).positions
    stones = np.nan_to_num(games.stones).reshape(len(order), 2 * games.teams.shape[1])
    keys = np.column_stack([games.end, games.thrown, games.first, games.lead, games.teams, stones])
    return order[np.sort(np.unique(keys, axis=0, return_index=True)[1])]


def _varied(decisions: Decisions, order: np.ndarray, count: int) -> np.ndarray:
    """The first `count` of some indices, with at most half from one throw of one end.

    The game's last stone would otherwise fill the list, as it so often decides the game.
    """
    games = decisions.take(order).positions
    seen: Counter[tuple[int, int]] = Counter()
    kept = []
    for index, number in zip(order, zip(games.end, games.thrown, strict=True), strict=True):
        seen[number] += 1
        if seen[number] <= math.ceil(count / 2):
            kept.append(index)
    return np.array(kept[:count], int)


def _confirmed(
    trials: Trials, decisions: Decisions, pairs: np.ndarray, effort: Effort, cause: str
) -> tuple[Blunder, ...]:
    """Measure the throws that were picked for a list, and keep those that cost something."""
    count = CONFIRMING * max(effort.checking, 1)
    scores = trials.scores(f"listing the {cause}", decisions, pairs, count, cause == "hand")
    positions = decisions.positions
    blunders = []
    for row, game in enumerate(decisions.games.tolist()):
        cost = crossed_interval(scores[None, None, row, 1], scores[None, None, row, 0])
        cost.style = "number"
        thrown, better = map(shot_from, pairs[row].tolist())
        if cost.value >= LEAST_COST:
            blunders.append(Blunder(positions.state(row), thrown, better, cost, cause, game))
    return tuple(sorted(blunders, key=lambda blunder: -blunder.cost.value))


def worst_choices(
    trials: Trials, decisions: Decisions, proposals: Proposals, likely: np.ndarray, effort: Effort
) -> tuple[Blunder, ...]:
    """Look again at the decisions that seem dearest, with many play-outs, and list the worst."""
    rows = _varied(decisions, dearest(decisions, likely), SUSPECTS * effort.listed)
    suspects = decisions.take(rows)
    pairs, gains = _pick(trials, "checking", suspects, proposals.take(rows), effort.checking)
    worst = _varied(suspects, dearest(suspects, gains), effort.listed)
    return _confirmed(trials, suspects.take(worst), pairs[worst], effort, "choice")


def worst_slips(
    trials: Trials, decisions: Decisions, costs: np.ndarray, effort: Effort
) -> tuple[Blunder, ...]:
    """The same for the throws in which the hand's error seems dearest."""
    suspects = decisions.take(dearest(decisions, costs)[: SUSPECTS * effort.slips])
    if effort.checking:
        pairs = _as_delivered_and_meant(suspects)
        gains = _gains(trials, "checking the hand", suspects, pairs, effort.checking, exactly=True)
        suspects = suspects.take(dearest(suspects, gains))
    worst = suspects.take(np.arange(len(suspects))[: effort.slips])
    return _confirmed(trials, worst, _as_delivered_and_meant(worst), effort, "hand")
