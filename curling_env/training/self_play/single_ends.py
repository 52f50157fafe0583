"""Self-play in single ends, for a search that plays to the scoreboard. Workers run this.

Whole games seldom come to three down in the last end. So each end starts from a scoreboard that is
drawn at random, under one of the guard rules. Every position before a throw is an example, the
empty sheet included, and from that the player works out its table of chances.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from curling_env.agents.base import Agent
from curling_env.agents.driver import Ply, play_out
from curling_env.agents.search.luck import expected_spreads
from curling_env.agents.search.scoreboard import ScoreboardPlayer
from curling_env.agents.search.win_table import match_score
from curling_env.game.batch import GameBatch
from curling_env.support.draws import SELF_PLAY_SCOREBOARDS
from curling_env.training.league.opponents import LeagueTask
from curling_env.training.self_play.games import (
    Decision,
    Examples,
    Explorer,
    branched,
    certain,
    folded,
    no_ends,
)
from curling_env.training.self_play.settings import SelfPlaySettings

GUARD_RULES = (
    {"free_guard_zone": 0, "no_tick": False},
    {"free_guard_zone": 4, "no_tick": False},
    {"free_guard_zone": 5, "no_tick": False},
    {"free_guard_zone": 5, "no_tick": True},
)
"""Each gets an equal share of the ends."""

_ENDS_LEFT = np.array([30, 17, 12, 9, 7, 6, 5, 5, 5, 4]) / 100
"""How often an end is the last, the last but one, and so on. Late ends differ most."""
_LEAD_SPREAD = 2.3
"""The standard deviation of the lead."""
_WITH_TIES = 0.2
"""The share of games that have no extra ends."""

_Task = LeagueTask[SelfPlaySettings]
_Part = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Features, stages and targets, as in `Examples`."""


def _deal(task: _Task, rng: np.random.Generator) -> Iterator[GameBatch]:
    """A task's ends, in a batch for each guard rule. Coral throws first in all of them."""
    shares = np.array_split(np.arange(task.settings.games_per_task), len(GUARD_RULES))
    for rule, numbers in zip(rng.permutation(len(GUARD_RULES)), shares, strict=True):
        if not len(numbers):
            continue
        rules = task.weights.header.rules.replace(
            ends=len(_ENDS_LEFT), extra_ends=rng.random() >= _WITH_TIES, **GUARD_RULES[rule]
        )
        end = rules.ends - rng.choice(rules.ends, len(numbers), p=_ENDS_LEFT)
        lead = np.rint(rng.normal(0, _LEAD_SPREAD, len(numbers)))
        games = GameBatch.new(rules, task.seed, numbers, 0, task.settings.opening)
        yield games.with_scoreboard(end, lead)


def _part(player: ScoreboardPlayer, games: GameBatch, spreads: np.ndarray) -> _Part:
    """Examples from positions, and the spreads that their throwers can expect.

    A network sees a position as the other team does, which has just thrown.
    """
    worth = 1 - match_score(player.game_chances(games))[:, ::-1]
    inputs = player.inputs(games, worth)
    return inputs.features, inputs.stages, spreads[:, ::-1]


def _main_line(
    player: ScoreboardPlayer, games: GameBatch, agent: Agent, trace: float, rng: np.random.Generator
) -> tuple[list[_Part], list[Decision]]:
    """Play an end of each game, and work back from its result.

    A position is worth what the best shot was expected to give, and a `trace` of how far the next
    position's estimate then differed from the network's. So the luck of the hand is left out.
    """
    starts = games.copy()
    decisions, delivered = [], []

    def watch(ply: Ply) -> None:
        if ply.intended is None:
            return
        best, explored, runners_up = (
            agent.found
            if isinstance(agent, Explorer)
            else (ply.intended, np.zeros(len(ply.rows), bool), ply.intended[:, None])
        )
        expected = folded(expected_spreads(player, ply.before, best, rng))
        after = games.take(ply.rows)
        decisions.append(Decision(ply.rows, ply.before, after, expected, explored, runners_up))
        delivered.append(folded(player.spreads(ply.before, ply.delivered[:, None])[:, 0]))

    play_out(games, (agent, agent), (player.hand, player.hand), watch, one_end=True)
    estimates = certain(games.lead - starts.lead)  # For the next thrower, who would be Coral.
    parts = []
    for decision, seen in zip(reversed(decisions), reversed(delivered), strict=True):
        trust = (trace * ~decision.explored)[:, None]
        surprise = estimates[decision.rows, ::-1] - seen
        estimates[decision.rows] = decision.expected + trust * surprise
        parts.append(_part(player, decision.before, estimates[decision.rows]))
    opened = np.flatnonzero(starts.random_opening)
    parts.append(_part(player, starts.take(opened), estimates[opened]))
    return parts, decisions


def _examples(player: ScoreboardPlayer, parts: Sequence[_Part]) -> Examples:
    features, stages, targets = map(np.concatenate, zip(*parts, strict=True))
    return Examples(
        features.astype(np.float16),
        stages.astype(np.int8),
        targets.astype(np.float16),
        no_ends(player),
    )


def play_ends(task: _Task) -> Examples:
    """Play a task's ends on the training budget, exploring."""
    settings = task.settings
    rng = np.random.default_rng([task.seed, SELF_PLAY_SCOREBOARDS])
    player = ScoreboardPlayer(task.weights, task.hand, budget=settings.budget)
    explorer = Explorer(player, settings, task.seed)
    parts = []
    for games in _deal(task, rng):
        line, decisions = _main_line(player, games, explorer, settings.trace, rng)
        parts += line
        _, branches = branched(task, decisions)
        if len(branches):
            best = player.search(branches)[0].shots[:, 0]
            expected = folded(expected_spreads(player, branches, best, rng))
            parts.append(_part(player, branches, expected))
    examples = _examples(player, parts)
    # Without its luck, a score's chance can fall below 0, and then the loss would have no floor.
    targets = np.maximum(examples.targets, 0)
    return examples._replace(targets=targets / targets.sum(axis=1, keepdims=True))


def play_ends_at_full_strength(task: _Task) -> Examples:
    """Play a task's ends as the finished player does. Each target is the score less its luck."""
    rng = np.random.default_rng([task.seed, SELF_PLAY_SCOREBOARDS])
    player = ScoreboardPlayer(task.weights, task.hand)
    lines = [_main_line(player, games, player, 1.0, rng)[0] for games in _deal(task, rng)]
    return _examples(player, [part for line in lines for part in line])
