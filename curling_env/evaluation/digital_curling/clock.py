"""How a team spends its thinking time. The server's only limit is on the whole game."""

import statistics

from curling_env.agents.search.player import DEFAULT_BUDGET
from curling_env.agents.search.rounds import MIN_BUDGET
from curling_env.game.state import GameState

USUAL_SECONDS = 219.0
"""The competition's thinking time, which stands in if a server gives none."""

MOST_BUDGET = 16 * DEFAULT_BUDGET

_QUICK_SECONDS = 0.2
"""Kept back for every throw, for the quick level and the network, unless the clock is short."""
_QUICK_SHARE = 0.25
_SPARE_THROWS = 5
"""The last throw leaves this many of those on the clock."""
_HEADROOM = 1.25
_SEARCH_SHARE = 0.5
"""A search aims at this much of an even share, as its decisions differ in cost."""


def throws_left(state: GameState) -> int:
    """The thrower's throws on the present clock, with this one. An extra end has its own clock."""
    later_ends = max(state.rules.ends - state.end, 0)
    return state.stones_left(state.to_throw) + later_ends * state.rules.stones_per_team


class Clock:
    """Shares out a team's time, by what is left and by how long its agent has taken so far."""

    def __init__(self) -> None:
        self._quick: dict[int, float] = {}
        self._taken: list[float] = []
        self._budgets = 0

    def _spare(self, state: GameState, remaining: float) -> float:
        """The time that is not needed for the quick level to finish the game."""
        throws = throws_left(state) + _SPARE_THROWS
        extra_end = max(state.end - state.rules.ends, 0)
        affordable = min(_QUICK_SECONDS, _QUICK_SHARE * remaining / throws)
        return remaining - throws * self._quick.setdefault(extra_end, affordable)

    def limit(self, state: GameState, remaining: float) -> float:
        """The seconds to wait for a throw. If they are not above 0, the agent cannot be asked.

        Each later throw keeps half an even share, or what the agent usually takes if that is more.
        An agent that is too slow for the whole game still gets its time for as long as it lasts.
        """
        spare = self._spare(state, remaining)
        throws = throws_left(state)
        usual = statistics.median(self._taken or [0.0])
        reserve = (throws - 1) * max(spare / throws / 2, _HEADROOM * usual)
        return min(max(spare - reserve, 2 * usual), spare)

    def budget(self, state: GameState, remaining: float) -> int:
        """The budget that a search can afford for a throw, at the pace that it has kept."""
        if not self._budgets:
            return DEFAULT_BUDGET
        seconds = _SEARCH_SHARE * self._spare(state, remaining) / throws_left(state)
        affordable = int(seconds * self._budgets / max(sum(self._taken), 1e-6))
        return min(max(affordable, MIN_BUDGET), MOST_BUDGET)

    def note(self, seconds: float, budget: int | None) -> None:
        """Note how long the agent took over a shot, and its budget if it was given one."""
        self._taken.append(seconds)
        self._budgets += budget or 0
