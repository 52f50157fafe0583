"""Loading or compiling each game's kernels beside the running server, so the page opens at once."""

import functools
import gc
import logging
import queue
import random
import threading
from collections.abc import Callable

from curling_env.agents.computer import choose_from_grid
from curling_env.compiling.parts import link
from curling_env.game import engine
from curling_env.game.rules import Rules
from curling_env.game.state import GameState
from curling_env.physics.throws import trace_shot
from curling_env.web.coach import Coach
from curling_env.web.roster import Roster
from curling_env.web.seated_game import SeatedGame
from curling_env.web.sheets import free_throws
from curling_env.web.views import throw_view

_COMPUTER = 0
_COACH = 2
_log = logging.getLogger(__name__)


def warm_up(roster: Roster, rules: Rules, kind: str = "level") -> None:
    """Load or compile the kernels of a game against one kind of agent, so that no player waits."""
    game = SeatedGame(GameState.new(rules), 2, random.Random(0))
    trace = functools.partial(trace_shot, [], rules.physics.shot_space.high, rules.physics)
    link(rules.game, choose_from_grid, engine.play_into, meanwhile=trace)
    free_throws(rules.physics)
    for agent in roster.agents.values():
        if agent.kind == kind and agent.offer(rules):
            throw_view(game.play(agent.choose_now(game.state), agent.hand))


class Readiness:
    """Gets a game ready once it is asked for: its computer, then the other players and the coach.

    One thread does it all, and any game's computer goes before the rest.
    """

    def __init__(self, roster: Roster, coach: Coach) -> None:
        self._roster = roster
        self._coach = coach
        self._done: dict[str, list[threading.Event]] = {}
        self._jobs: queue.PriorityQueue[tuple[int, str, Callable[[], None]]] = queue.PriorityQueue()
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def busy(self) -> bool:
        """Whether anything is still being got ready."""
        return not all(stages[-1].is_set() for stages in self._done.values())

    def can_play(self, game: str) -> bool:
        """Whether a game's stones can be moved yet. The first call begins to get it ready."""
        return self._stages(game)[_COMPUTER].is_set()

    def can_coach(self, game: str) -> bool:
        """Whether the coach is ready for a game."""
        return self._stages(game)[_COACH].is_set()

    def _stages(self, game: str) -> list[threading.Event]:
        if game not in self._done:
            rules = Rules.parse({"game": game})
            jobs: tuple[Callable[[], None], ...] = (
                functools.partial(warm_up, self._roster, rules),
                functools.partial(warm_up, self._roster, rules, "shipped"),
                functools.partial(self._coach.warm_up, rules),
                _settle,
            )
            self._done[game] = [threading.Event() for _ in jobs]
            for stage, job in enumerate(jobs):
                self._jobs.put((stage, game, job))
        return self._done[game]

    def _work(self) -> None:
        while True:
            stage, game, job = self._jobs.get()
            try:
                job()
            except Exception:  # Whoever needs it meets the same fault, and is not kept waiting.
                _log.exception("Getting a game ready failed.")
            self._done[game][stage].set()


def _settle() -> None:
    """A full collection would walk numba's many objects, and stall every room while it did."""
    gc.collect()
    gc.freeze()
