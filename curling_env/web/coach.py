"""The coach: what `curling analyze` says of a position, and of each throw of a game."""

import functools

import numpy as np

from curling_env.agents.driver import seat_to_throw
from curling_env.agents.loading.players import Player, as_search
from curling_env.agents.search.analysis import analyze, best_options
from curling_env.game.batch import GameBatch
from curling_env.game.records import GameRecord
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.game.state import GameState
from curling_env.support.errors import InputError, show
from curling_env.web.limits import Limits
from curling_env.web.purposes import purpose
from curling_env.web.replays import hands_of
from curling_env.web.seated_game import EXACT, check_table
from curling_env.web.threads import ThreadPool
from curling_env.web.views import Json, shot_view

DEFAULT_COACH = "master"
_LEAST_COST = 0.01
_HANDS_KEPT = 8


class Coach:
    """A search player that allows for each thrower's hand, on threads that no game waits for."""

    def __init__(self, limits: Limits, agent: str | None = None) -> None:
        agent = DEFAULT_COACH if agent is None else agent
        self._threads, self._seconds = ThreadPool("The coach", 2), limits.thinking
        self._name = Player.unloaded(agent).short_name
        self._player = functools.lru_cache(_HANDS_KEPT)(functools.partial(as_search, agent))
        check_table(self._player(EXACT).weights.header.rules, f"The coach {show(agent)}")
        if self._player(EXACT).objective != "match":
            raise InputError(f"A coach must play to win the game, and {show(agent)} does not.")

    async def advise(self, state: GameState, hand: Hand) -> Json:
        """The best shot, its chances, and the map of values by angle and then weight."""
        return await self._threads.run(lambda: self._advise(state, hand), self._seconds)

    async def review(self, record: GameRecord) -> Json:
        """The throws that gave up some match score against the best shot, dearest first."""
        return await self._threads.run(lambda: self._review(record), self._seconds)

    def _about(self, rules: Rules) -> Json:
        return {"agent": self._name, "doubtful": rules != self._player(EXACT).weights.header.rules}

    def _advise(self, state: GameState, hand: Hand) -> Json:
        analysis = analyze(state, self._player(hand))
        best, team = analysis.options[0], state.to_throw
        return {
            **self._about(state.rules),
            "best": shot_view(best.shot),
            "purpose": purpose(state, best.shot),
            "chances": {team.value: best.win, "draw": best.draw, team.other.value: best.loss},
            "map": {
                "angles": analysis.angles.tolist(),
                "weights": analysis.weights[::2].tolist(),
                "values": analysis.values[::2].T.astype(float).round(4).tolist(),
            },
        }

    def _review(self, record: GameRecord) -> Json:
        hands = hands_of(record)
        faults: list[Json] = []
        for index, (state, throw) in enumerate(zip(record.states(), record.throws, strict=False)):
            if throw.shot is None or throw.opening:
                continue
            games = GameBatch.of([state])
            player = self._player(hands[seat_to_throw(games, len(hands))[0]])
            best = best_options(state, player, count=1)[0]
            # The recorded shot is the one that left the hand, so no more error goes on it.
            made = np.array([[[throw.shot.angle, throw.shot.weight]]])
            win, draw, _ = player.forecast(games, made)[0, 0] @ player.game_chances(games)[0]
            cost = best.value - float(win + draw / 2)
            if cost >= _LEAST_COST:
                place = {"team": state.to_throw, "end": state.end, "stone": state.thrown // 2 + 1}
                better = purpose(state, best.shot)
                faults.append({"index": index, **place, "cost": cost, "better": better})
        faults.sort(key=lambda fault: -fault["cost"])
        return {**self._about(record.start.rules), "throws": faults}
