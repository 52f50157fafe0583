"""Self-play's games, and the targets that they give the value network. Workers run this."""

from typing import NamedTuple

import numpy as np

from curling_env.agents.base import Agent, BatchAgent
from curling_env.agents.driver import Ply, play_out
from curling_env.agents.search.features import CONTEXTS, context_of
from curling_env.agents.search.inputs import inputs_of
from curling_env.agents.search.network import MOST_POINTS, OUTCOMES
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.rounds import shifted
from curling_env.agents.search.valuing import PREDICTED
from curling_env.game.batch import GameBatch
from curling_env.game.rules import MAX_ENDS_PLAYED
from curling_env.support.draws import SELF_PLAY_BRANCHES
from curling_env.training.league.opponents import LeagueTask
from curling_env.training.self_play.settings import SelfPlaySettings

_SelfPlayTask = LeagueTask[SelfPlaySettings]
_LATE = 3
"""A throw is late when at most this many are left, itself included. Its branches are cheap."""


class Examples(NamedTuple):
    """n houses just after the player's throw, and what came of them.

    Attributes:
        features, stages: the network's inputs.
        targets: (n, OUTCOMES) the spread of the end's score.
        ends: (tallies, CONTEXTS, 2, OUTCOMES) summed spreads of whole ends, without and with the
            hammer.
    """

    features: np.ndarray
    stages: np.ndarray
    targets: np.ndarray
    ends: np.ndarray


class Decision(NamedTuple):
    """One throw by the player in each of k games.

    Attributes:
        expected: (k, OUTCOMES) the spread of the end's score after the search's best shot.
        explored: (k,) whether it threw another shot than that.
        runners_up: (k, branches, shot) other shots that it considered.
    """

    rows: np.ndarray
    before: GameBatch
    after: GameBatch
    expected: np.ndarray
    explored: np.ndarray
    runners_up: np.ndarray


def folded(spreads: np.ndarray) -> np.ndarray:
    """(k, OUTCOMES) from (k, SPREAD). Scores beyond the network's range count as its outermost."""
    outcomes = spreads[:, PREDICTED].copy()
    outcomes[:, 0] += spreads[:, : PREDICTED.start].sum(axis=1)
    outcomes[:, -1] += spreads[:, PREDICTED.stop :].sum(axis=1)
    return outcomes


def _expected(player: SearchPlayer, games: GameBatch, shots: np.ndarray) -> np.ndarray:
    """The (k, OUTCOMES) spread of (k, size) intended shots."""
    return folded(player.spreads(games, shots[:, None], side=3)[:, 0])


def certain(points: np.ndarray) -> np.ndarray:
    """(k, OUTCOMES): the spreads of ends whose scores are known."""
    return np.eye(OUTCOMES)[np.clip(points, -MOST_POINTS, MOST_POINTS) + MOST_POINTS]


class Explorer(BatchAgent):
    """Plays the search's best shot, or now and then another, and keeps what the search found.

    Attributes:
        found: for its latest throws, the best shots, and a `Decision`'s last two fields.
    """

    def __init__(self, player: SearchPlayer, settings: SelfPlaySettings, seed: int) -> None:
        self._player = player
        self._settings = settings
        self._rng = np.random.default_rng(seed)

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        best, field = self._player.search(games)
        size = len(games)
        rng = self._rng
        others = np.where(np.isnan(field.shots), best.shots, field.shots)
        picks = rng.integers(others.shape[1], size=(size, self._settings.branches + 1))
        others = others[np.arange(size)[:, None], picks]
        # The search also has to judge poor houses, so half of what it explores is well off target.
        wild = rng.normal(0, self._player.design.off_target, (*picks.shape, 2))
        wild *= rng.random((*picks.shape, 1)) < 0.5
        others = games.rules.physics.shot_space.clamp(shifted(others, wild))
        last = games.throws_left == 1
        explored = (rng.random(size) < self._settings.exploration) & ~last
        self.found = (best.shots[:, 0], explored, others[:, 1:])
        return np.where(explored[:, None], others[:, 0], best.shots[:, 0])


def _turned(spreads: np.ndarray, teams: np.ndarray) -> np.ndarray:
    """From Coral's view of (k, OUTCOMES) spreads to each team's, or back."""
    return np.where(teams[:, None] == 1, spreads[:, ::-1], spreads)


def no_ends(player: SearchPlayer) -> np.ndarray:
    """An empty tally of ends, as `Examples` holds it."""
    return np.zeros((len(player.design.tallies), CONTEXTS, 2, OUTCOMES))


def new_leads(count: int) -> np.ndarray:
    """(count, ends): room for Coral's lead after each end of some games, by the end's number."""
    return np.zeros((count, MAX_ENDS_PLAYED + 2), int)


def tally_ends(ends: np.ndarray, before: GameBatch, spreads: np.ndarray) -> None:
    """Add to a tally the (k, OUTCOMES) spreads of those throws that are a team's first in an end.

    A throw of the random opening does not count as the first.
    """
    team = before.to_throw
    lead = (1 - 2 * team) * before.lead
    hammer = before.first ^ team
    opening = before.random_opening.astype(int)
    end = before.end
    for k in np.flatnonzero(before.thrown // 2 == opening):
        context = context_of(before.rules, end[k], lead[k])
        ends[opening[k] % len(ends), context, hammer[k]] += spreads[k]


def _main_line(
    task: _SelfPlayTask, player: SearchPlayer, decisions: list[Decision], leads: np.ndarray
) -> Examples:
    """Work back from each end's result, mixing in each later search's estimate."""
    parts = []
    ends = no_ends(player)
    later = np.zeros((len(leads), OUTCOMES))  # Each game's next estimate, from Coral's view.
    later_end = np.zeros(len(leads), int)  # The end that it is for.
    for rows, before, after, expected, explored, _ in reversed(decisions):
        end = before.end
        team = before.to_throw
        result = certain(leads[rows, end] - before.lead)
        has_later = later_end[rows] == end
        target = _turned(np.where(has_later[:, None], later[rows], result), team)
        end_goes_on = after.end == end
        trust = (task.settings.trace * (end_goes_on & ~explored))[:, None]
        estimate = trust * target + (1 - trust) * expected
        later[rows] = _turned(estimate, team)
        later_end[rows] = end
        kept = np.flatnonzero(end_goes_on)
        inputs = inputs_of(before.take(kept), task.hand, after.take(kept), player.design.inputs)
        parts.append((inputs.features, inputs.stages, target[kept]))
        tally_ends(ends, before, estimate)
    features, stages, targets = map(np.concatenate, zip(*parts, strict=True))
    return Examples(features, stages, targets, ends)


def branched(task: _SelfPlayTask, decisions: list[Decision]) -> tuple[GameBatch, GameBatch]:
    """Games before and after runners-up of late throws, which a search must learn to tell apart."""
    starts, shots = [], []
    for decision in decisions:
        left = decision.before.throws_left
        late = np.flatnonzero((left <= _LATE) & (left > 1))
        starts.append(decision.before.take(late.repeat(task.settings.branches)))
        shots.append(decision.runners_up[late].reshape(-1, decision.runners_up.shape[-1]))
    before = GameBatch.concatenate(starts)
    rows = np.arange(len(before))
    rng = np.random.default_rng([task.seed, SELF_PLAY_BRANCHES])
    games = before.with_keys(rng.integers(2**63, size=len(rows)))
    games.throw(rows, np.concatenate(shots), task.hand)
    return before, games


def _branches(
    task: _SelfPlayTask, player: SearchPlayer, decisions: list[Decision], opponent: Agent | None
) -> Examples:
    """Follow the runners-up of late throws."""
    before, games = branched(task, decisions)
    inputs = inputs_of(before, task.hand, games, player.design.inputs)
    if opponent is None and task.settings.targets == "reply" and len(games):
        targets = _expected(player, games, player.search(games)[0].shots[:, 0])[:, ::-1]
    else:
        play_out(games, (player, opponent or player), (task.hand, task.hand), one_end=True)
        targets = certain((1 - 2 * before.to_throw) * (games.lead - before.lead))
    return Examples(inputs.features, inputs.stages, targets, no_ends(player))


def play_task(task: _SelfPlayTask) -> Examples:
    """Play a task's games as Coral, or as both teams against `self`."""
    settings = task.settings
    hand = task.hand
    player = SearchPlayer(task.weights, hand, budget=settings.budget)
    explorer = Explorer(player, settings, task.seed)
    opponent = task.make_opponent(settings.budget)
    games = task.new_games()
    # A decision is learned from the next in its line, which has one team's decisions or both's.
    lines: list[list[Decision]] = [[]] if opponent or settings.targets == "reply" else [[], []]
    leads = new_leads(len(games))

    def watch(ply: Ply) -> None:
        leads[ply.rows, ply.before.end] = games.lead[ply.rows]
        team = ply.before.to_throw[0]
        by_the_learner = team == 0 or opponent is None
        if by_the_learner and ply.intended is not None:
            best, explored, runners_up = explorer.found
            expected = _expected(player, ply.before, best)
            after = games.take(ply.rows)
            decision = Decision(ply.rows, ply.before, after, expected, explored, runners_up)
            lines[team % len(lines)].append(decision)

    play_out(games, (explorer, opponent or explorer), (hand, hand), watch)
    parts = [_main_line(task, player, line, leads) for line in lines]
    parts.append(_branches(task, player, [each for line in lines for each in line], opponent))
    features, stages, targets, ends = zip(*parts, strict=True)
    return Examples(
        np.concatenate(features).astype(np.float16),
        np.concatenate(stages).astype(np.int8),
        np.concatenate(targets).astype(np.float16),
        np.sum(ends, axis=0),
    )
