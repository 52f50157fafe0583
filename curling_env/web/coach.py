"""The coach: a search's view of a position, and of each throw of a game."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from curling_env.agents.base import batch_of_one
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.analysis import judge
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.rounds import ShotSearch
from curling_env.agents.search.valuing import POINTS
from curling_env.evaluation.chances import unchecked
from curling_env.evaluation.review.outlook import Chances, outlook
from curling_env.evaluation.review.recorded import LEAST_COST, JudgedThrow, review_record
from curling_env.game import shot_kinds
from curling_env.game.batch import GameBatch
from curling_env.game.games import GAMES
from curling_env.game.purposes import purpose
from curling_env.game.records import GameRecord
from curling_env.game.rules import Rules
from curling_env.game.shots import AnyShot, Hand, shot_from
from curling_env.game.state import GameState
from curling_env.support.errors import InputError, show
from curling_env.web.limits import Limits
from curling_env.web.seated_game import EXACT
from curling_env.web.threads import ThreadPool
from curling_env.web.value_maps import ShownMap, shown_map
from curling_env.web.views import Json, shot_view

_SCORER = "points"
"""The search that plays for an end's points. In its game it advises a team that is all but lost."""
_LOST = 0.05
"""The match score under which the coach plays for points."""
_LOST_IN_THE_LAST_END = 0.01
"""The match score under which the coach plays for points when only a long shot can still win."""
_LEAST_POINTS = 0.25
"""The least points that a review counts as a fault, where the coach plays for points."""
_POINTS_A_STONE_LYING = 0.1
_SEARCHES_KEPT = 24


class Coach:
    """A search player that allows for each thrower's hand, on threads that no game waits for.

    Each game's own analyst coaches it, unless `agent` names another search for that game.
    """

    def __init__(self, limits: Limits, agent: str | None = None) -> None:
        self._threads = ThreadPool("The coach", 2)
        self._seconds = limits.thinking
        self._search = functools.lru_cache(_SEARCHES_KEPT)(as_search)
        self._names = {name: game.analyst for name, game in GAMES.items()}
        if agent is not None:
            named = self._search(agent, EXACT)
            if named.objective != "match":
                raise InputError(f"A coach must play to win the game, and {show(agent)} does not.")
            self._names[named.design.game] = agent
        self._players = {game: Player.of(name) for game, name in self._names.items()}

    def warm_up(self, rules: Rules) -> None:
        """Load or compile its kernels for a game now, so that nobody who asks it waits for them."""
        self._advise(GameState.new(rules), EXACT)

    async def advise(self, state: GameState, hand: Hand) -> Json:
        """The shot to play and its purpose, the position's chances, and the map of values."""
        return await self._threads.run(lambda: self._advise(state, hand), self._seconds)

    async def review(self, record: GameRecord, hands: Sequence[Hand] = ()) -> Json:
        """The throws that gave up match score, dearest first, then those that gave up points.

        `hands` are by seat, in place of those that the record names.
        """
        return await self._threads.run(lambda: self._review(record, hands), self._seconds)

    def plan(self, state: GameState, hand: Hand) -> tuple[AnyShot, Chances, SearchPlayer]:
        """The shot to advise, the position's chances, and the search whose shot it is."""
        search = self._search(self._names[state.rules.game], hand)
        best, chances = outlook(state, search)
        assert best is not None
        if scorer := self._scorer(state, chances, hand):
            return _shot_for_points(state, scorer), chances, scorer
        return best, chances, search

    def _scorer(self, state: GameState, chances: Chances, hand: Hand) -> SearchPlayer | None:
        """The search that plays for points, if it should advise in this position.

        Where the game is all but lost between search players, the shot with most chance left is
        often a stone wasted. A learner's opponent does slip, so the advice is to play for points.
        """
        lost = _LOST if state.end < state.rules.ends else _LOST_IN_THE_LAST_END
        if chances.score(state.to_throw) >= lost:
            return None
        scorer = self._search(_SCORER, hand)
        return scorer if scorer.design.game == state.rules.game else None

    def _about(self, rules: Rules, hands: Iterable[Hand]) -> Json:
        """Whose chances these are, and any words on what they were not checked for."""
        who = self._players[rules.game]
        doubt = unchecked(who, rules, hands)
        return {"agent": who.short_name, "doubtful": bool(doubt), "unchecked": doubt}

    def _advise(self, state: GameState, hand: Hand) -> Json:
        shot, chances, search = self.plan(state, hand)
        for_points = search.objective == "points"
        values = shown_map(state, search, shot)
        return {
            **self._about(state.rules, [hand]),
            "best": shot_view(shot),
            "purpose": purpose(state, shot),
            "for_points": for_points,
            "chances": chances._asdict(),
            "map": (_points_map(state, values) if for_points else values).view(),
        }

    def _fault(self, throw: JudgedThrow) -> Json | None:
        """What a throw cost against the advice, in match score or else in points."""
        if not throw.is_choice or throw.shot is None:
            return None
        state = throw.state
        better = throw.better
        cost = throw.cost
        if scorer := self._scorer(state, throw.before, throw.hand):
            better = _shot_for_points(state, scorer)
            cost = judge(state, better, scorer).value - _points_after(state, throw.shot, scorer)
            # Giving up points for a better chance in the game is no fault.
            if cost < _LEAST_POINTS or throw.foreseen <= -LEAST_COST:
                return None
        elif not throw.is_fault:
            return None
        return {
            "index": throw.index,
            "team": throw.team,
            "label": throw.number.heading,
            "before": throw.before.score(throw.team),
            "after": throw.after.score(throw.team),
            "cost": cost,
            "for_points": scorer is not None,
            "better": purpose(state, better),
        }

    def _review(self, record: GameRecord, hands: Sequence[Hand]) -> Json:
        rules = record.start.rules
        search_for = functools.partial(self._search, self._names[rules.game])
        throws = review_record(record, search_for, hands)
        faults = list(filter(None, map(self._fault, throws)))
        faults.sort(key=lambda fault: (fault["for_points"], -fault["cost"]))
        return {**self._about(rules, [throw.hand for throw in throws]), "throws": faults}


def _lying_bonus(games: GameBatch, shots: np.ndarray) -> np.ndarray:
    """(k, m): a little for each stone that the thrower would lie, and less for the other team's."""
    legal = games.rules.physics.shot_space.clamp(np.nan_to_num(shots))
    return _POINTS_A_STONE_LYING * shot_kinds.foresee(games, legal)["lies"]


def _points_map(state: GameState, points: ShownMap) -> ShownMap:
    """A map of expected points, with the bonus for lying, on a scale from 0 to 1."""
    shots = points.shots.reshape(1, -1, points.shots.shape[-1])
    bonus = _lying_bonus(GameBatch.of([state]), shots).reshape(points.values.shape)
    values = (points.values + bonus - POINTS[0]) / np.ptp(POINTS)
    return points._replace(values=np.clip(values, 0, 1))


def _shot_for_points(state: GameState, player: SearchPlayer) -> AnyShot:
    """The shot for most points. Of those nearly equal, it lies best if the other team misses."""
    games = batch_of_one(state, np.random.default_rng(0))

    def value(batch: GameBatch, shots: np.ndarray) -> np.ndarray:
        return player.values(batch, shots) + _lying_bonus(batch, shots)

    search = ShotSearch(games, value, player.bounds, player.budget, player.design.plan)
    best, _ = search.narrow(search.explore())
    return shot_from(best.shots[0, 0])


def _points_after(state: GameState, shot: AnyShot, player: SearchPlayer) -> float:
    """The end's expected points after a shot that has left the hand, so with no more error."""
    games = GameBatch.of([state])
    return float(player.forecaster().forecast(games, np.array([[tuple(shot)]]))[0, 0] @ POINTS)
