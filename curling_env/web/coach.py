"""The coach: what `curling analyze` says of a position, and of each throw of a game."""

import functools

from curling_env.agents.loading.players import as_search
from curling_env.agents.search.analysis import analyze, best_options, judge
from curling_env.agents.search.player import SearchPlayer
from curling_env.game.records import GameRecord
from curling_env.game.rules import Rules
from curling_env.game.state import GameState
from curling_env.web.limits import Limits
from curling_env.web.threads import ThreadPool
from curling_env.web.views import Json, shot_view

_AGENT = "champion"
_LEAST_COST = 0.01


class Coach:
    """The champion with Hard's hand, on threads that no game waits for."""

    def __init__(self, limits: Limits) -> None:
        self._threads, self._seconds = ThreadPool("The coach", 2), limits.thinking

    @functools.cached_property
    def _player(self) -> SearchPlayer:
        return as_search(_AGENT)

    async def advise(self, state: GameState) -> Json:
        """The best shot, its chances, and the map of values by angle and then weight."""
        return await self._threads.run(lambda: self._advise(state), self._seconds)

    async def review(self, record: GameRecord) -> Json:
        """The throws that gave up some match score against the best shot, dearest first."""
        return await self._threads.run(lambda: self._review(record), self._seconds)

    def _about(self, rules: Rules) -> Json:
        return {"agent": _AGENT.title(), "doubtful": rules != self._player.weights.header.rules}

    def _advise(self, state: GameState) -> Json:
        analysis = analyze(state, self._player)
        best = analysis.options[0]
        return {
            **self._about(state.rules),
            "best": shot_view(best.shot),
            "chances": {"win": best.win, "draw": best.draw, "loss": best.loss},
            "map": {
                "angles": analysis.angles.tolist(),
                "weights": analysis.weights[::2].tolist(),
                "values": analysis.values[::2].T.astype(float).round(3).tolist(),
            },
        }

    def _review(self, record: GameRecord) -> Json:
        faults: list[Json] = []
        for index, (state, throw) in enumerate(zip(record.states(), record.throws, strict=False)):
            if throw.shot is None or throw.opening:
                continue
            best = best_options(state, self._player, count=1)[0]
            cost = best.value - judge(state, throw.shot, self._player).value
            if cost >= _LEAST_COST:
                place = {"team": state.to_throw, "end": state.end, "stone": state.thrown // 2 + 1}
                faults.append({"index": index, **place, "cost": cost})
        faults.sort(key=lambda fault: -fault["cost"])
        return {**self._about(record.start.rules), "throws": faults}
