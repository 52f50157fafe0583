"""The coach: what `curling analyze` says of a position, and of each throw of a game."""

import functools
from collections.abc import Iterable

import numpy as np

from curling_env.agents.base import batch_of_one
from curling_env.agents.driver import seat_to_throw
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.analysis import Option, analyze, best_options, judge
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.rounds import ShotSearch
from curling_env.agents.search.valuing import POINTS
from curling_env.evaluation.chances import unchecked
from curling_env.game import shot_kinds
from curling_env.game.batch import GameBatch
from curling_env.game.purposes import purpose
from curling_env.game.records import GameRecord
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand, Shot
from curling_env.game.state import GameState
from curling_env.support.errors import InputError, show
from curling_env.web.limits import Limits
from curling_env.web.replays import hands_of
from curling_env.web.seated_game import EXACT, check_table
from curling_env.web.threads import ThreadPool
from curling_env.web.views import Json, shot_view

DEFAULT_COACH = "master"
_LOST = 0.05
"""The match score under which the coach plays for points."""
_LOST_IN_THE_LAST_END = 0.01
"""The match score under which the coach plays for points when only a long shot can still win."""
_LEAST_COST = 0.01
"""The least match score that a review counts as a fault."""
_LEAST_POINTS = 0.25
"""The least points that a review counts as a fault, where the coach plays for points."""
_POINTS_A_STONE_LYING = 0.1
_HANDS_KEPT = 8


class Coach:
    """A search player that allows for each thrower's hand, on threads that no game waits for."""

    def __init__(self, limits: Limits, agent: str | None = None) -> None:
        agent = DEFAULT_COACH if agent is None else agent
        self._threads = ThreadPool("The coach", 2)
        self._seconds = limits.thinking
        self._who = Player.of(agent)
        self._player = functools.lru_cache(_HANDS_KEPT)(functools.partial(as_search, agent))
        self._scorer = functools.lru_cache(_HANDS_KEPT)(functools.partial(as_search, "points"))
        check_table(self._player(EXACT).weights.header.rules, f"The coach {show(agent)}")
        if self._player(EXACT).objective != "match":
            raise InputError(f"A coach must play to win the game, and {show(agent)} does not.")

    def warm_up(self) -> None:
        """Load or compile its kernels now, so that nobody who asks it waits for them."""
        self._advise(GameState.new(), EXACT)

    async def advise(self, state: GameState, hand: Hand) -> Json:
        """The best shot, its chances, and the map of values, 0 to 1, by angle and then weight."""
        return await self._threads.run(lambda: self._advise(state, hand), self._seconds)

    async def review(self, record: GameRecord) -> Json:
        """The throws that gave up match score, dearest first, then those that gave up points."""
        return await self._threads.run(lambda: self._review(record), self._seconds)

    def _about(self, rules: Rules, hands: Iterable[Hand]) -> Json:
        """Whose chances these are, and any words on what they were not checked for."""
        doubt = unchecked(self._who, rules, hands)
        return {"agent": self._who.short_name, "doubtful": bool(doubt), "unchecked": doubt}

    def _plan(self, state: GameState, hand: Hand) -> tuple[SearchPlayer, Option]:
        """The player whose shot to advise, and what that player expects of it.

        Where the game is all but lost between search players, the shot with most chance left is
        often a stone wasted. A learner's opponent does slip, so the advice is to play for points.
        """
        player = self._player(hand)
        best = best_options(state, player, count=1)[0]
        if best.value >= (_LOST if state.end < state.rules.ends else _LOST_IN_THE_LAST_END):
            return player, best
        player = self._scorer(hand)
        return player, judge(state, _shot_for_points(state, player), player)

    def _advise(self, state: GameState, hand: Hand) -> Json:
        player, option = self._plan(state, hand)
        for_points = player.objective == "points"
        team = state.to_throw
        # The chances are the coach's own, and for the shot that is shown.
        best = judge(state, option.shot, self._player(hand)) if for_points else option
        analysis = analyze(state, player, count=1)
        angles = analysis.angles
        weights = analysis.weights[::2]
        values = analysis.values[::2].T.astype(float)
        if for_points:
            grid = np.stack(np.meshgrid(angles, weights, indexing="ij"), axis=-1).reshape(1, -1, 2)
            values += _lying_bonus(GameBatch.of([state]), grid).reshape(values.shape)
            values = np.clip((values - POINTS[0]) / np.ptp(POINTS), 0, 1)
        return {
            **self._about(state.rules, [hand]),
            "best": shot_view(best.shot),
            "purpose": purpose(state, best.shot),
            "for_points": for_points,
            "chances": {team.value: best.win, "draw": best.draw, team.other.value: best.loss},
            "map": {
                "angles": angles.tolist(),
                "weights": weights.tolist(),
                "values": values.round(4).tolist(),
            },
        }

    def _fault(self, state: GameState, shot: Shot, hand: Hand) -> Json | None:
        """What a delivered shot cost against the advice, in match score or else in points."""
        player, best = self._plan(state, hand)
        for_points = player.objective == "points"
        cost = best.value - _worth(state, shot, player)
        if cost < (_LEAST_POINTS if for_points else _LEAST_COST):
            return None
        if for_points:  # Giving up points for a better chance in the game is no fault.
            coach = self._player(hand)
            if _worth(state, shot, coach) - judge(state, best.shot, coach).value >= _LEAST_COST:
                return None
        place = {"team": state.to_throw, "end": state.end, "stone": state.thrown // 2 + 1}
        better = purpose(state, best.shot)
        return {**place, "cost": cost, "for_points": for_points, "better": better}

    def _review(self, record: GameRecord) -> Json:
        hands = hands_of(record)
        faults: list[Json] = []
        for index, (state, throw) in enumerate(zip(record.states(), record.throws, strict=False)):
            if not isinstance(throw.shot, Shot) or throw.opening:
                continue
            hand = hands[seat_to_throw(GameBatch.of([state]), len(hands))[0]]
            if fault := self._fault(state, throw.shot, hand):
                faults.append({"index": index, **fault})
        faults.sort(key=lambda fault: (fault["for_points"], -fault["cost"]))
        return {**self._about(record.start.rules, hands), "throws": faults}


def _lying_bonus(games: GameBatch, shots: np.ndarray) -> np.ndarray:
    """(k, m): a little for each stone that the thrower would lie, and less for the other team's."""
    legal = games.rules.physics.shot_space.clamp(np.nan_to_num(shots))
    return _POINTS_A_STONE_LYING * shot_kinds.foresee(games, legal)["lies"]


def _shot_for_points(state: GameState, player: SearchPlayer) -> Shot:
    """The shot for most points. Of those nearly equal, it lies best if the other team misses."""
    games = batch_of_one(state, np.random.default_rng(0))

    def value(batch: GameBatch, shots: np.ndarray) -> np.ndarray:
        return player.values(batch, shots) + _lying_bonus(batch, shots)

    search = ShotSearch(games, value, player.hand, player.budget, player.design.plan)
    best, _ = search.narrow(search.explore())
    return Shot(*best.shots[0, 0])


def _worth(state: GameState, shot: Shot, player: SearchPlayer) -> float:
    """The match score or the points after a shot that has left the hand, so with no more error."""
    games = GameBatch.of([state])
    made = np.array([[[shot.angle, shot.weight]]])
    player = player.forecaster()
    return float(player.forecast(games, made)[0, 0] @ player.payoffs(games, tie_break=False)[0])
