"""An agent against a clock that does not stop for it."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from curling_env.agents.names.players import Player
from curling_env.agents.sides import PastThrow
from curling_env.evaluation.tournament.entry_process import (
    EXIT,
    LOAD_SECONDS,
    TIME,
    EntryProcess,
    ForfeitError,
)
from curling_env.game.batch import GameBatch
from curling_env.game.shots import AnyShot
from curling_env.support.errors import InputError


class _Copy:
    """An agent in a process of its own. A thread talks to it, so that a restart holds nobody up."""

    def __init__(self) -> None:
        self._process = EntryProcess()
        self._thread = ThreadPoolExecutor(1)

    def load(self, player: Player, rehearsal: list[PastThrow], seed: int) -> None:
        """Make the agent and rehearse with it, so that nothing loads or compiles on the clock."""
        self._task = player, rehearsal[0][0].rules, seed
        self._rehearsal = rehearsal
        try:
            self._load()
        except ForfeitError as fault:
            raise InputError(f"{player.name} cannot play: {fault.args[1].rstrip('.')}.") from None

    def _load(self) -> None:
        self._process.load(*self._task)
        for team in range(2):
            history: list[PastThrow] = []
            for thrown in (team, len(self._rehearsal) - 2 + team):  # Its first and last stones.
                history += self._rehearsal[len(history) : thrown]
                game = GameBatch.of([self._rehearsal[thrown][0]])
                with contextlib.suppress(ForfeitError):  # It may do better in the game.
                    self._process.shot(game, history, LOAD_SECONDS)
                if not self._process.running:
                    self._process.load(*self._task)
                    return

    def _ask(
        self, game: GameBatch, history: list[PastThrow], seconds: float, budget: int | None
    ) -> AnyShot:
        if budget is not None:
            self._process.set_budget(budget, seconds)
        return self._process.shot(game, history, seconds)

    def shot(
        self, game: GameBatch, history: list[PastThrow], seconds: float, budget: int | None
    ) -> AnyShot:
        """The shot that it intends in a batch of one game, in time, or a `ForfeitError`."""
        asked = self._thread.submit(self._ask, game, history, seconds, budget)
        try:
            return asked.result(seconds)
        except TimeoutError:
            why = "it was still restarting after" if asked.cancel() else "no answer within"
            raise ForfeitError(TIME, f"{why} {seconds:.3g} s") from None
        finally:
            self._thread.submit(self._restart_if_lost)

    def finish(self, history: list[PastThrow], seconds: float) -> None:
        """Tell it how the game finished. A fault is passed over, as it can cost nothing now."""
        with contextlib.suppress(ForfeitError, TimeoutError):
            self._thread.submit(self._process.finish, history, seconds).result(seconds)

    def _restart_if_lost(self) -> None:
        if not self._process.running:
            self._load()

    def stop(self) -> None:
        """End its process."""
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._process.stop()
        self._thread.shutdown()
        self._process.stop()  # A restart may have been under way.


class TimedAgent:
    """Two copies of an agent. When one's process is lost, the other plays while it restarts.

    A copy that takes over is first told of all the game's throws.
    """

    def __init__(self) -> None:
        self._copies = [_Copy(), _Copy()]

    def load(self, player: Player, rehearsal: list[PastThrow], seed: int) -> None:
        """Make the agent in both processes, ready to throw."""
        for copy in self._copies:
            copy.load(player, rehearsal, seed)

    def shot(
        self, game: GameBatch, history: list[PastThrow], seconds: float, budget: int | None = None
    ) -> AnyShot:
        """The shot that it intends in a batch of one game, in time, or a `ForfeitError`.

        A `budget` is for an `UnhurriedSearch`.
        """
        try:
            return self._copies[0].shot(game, history, seconds, budget)
        except ForfeitError as fault:
            if fault.args[0] in (TIME, EXIT):
                self._copies.reverse()
            raise

    def finish(self, history: list[PastThrow], seconds: float) -> None:
        """Tell the copy that is playing how the game finished."""
        self._copies[0].finish(history, seconds)

    def stop(self) -> None:
        """End both copies' processes."""
        for copy in self._copies:
            copy.stop()
