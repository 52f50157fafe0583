"""An agent against a clock that does not stop for it."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from typing import cast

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
from curling_env.game.rules import Rules
from curling_env.game.shots import IceShot
from curling_env.support.errors import InputError


class _Copy:
    """An agent in a process of its own. A thread talks to it, so that a restart holds nobody up."""

    def __init__(self) -> None:
        self._process = EntryProcess()
        self._thread = ThreadPoolExecutor(1)

    def load(self, player: Player, rules: Rules, seed: int) -> None:
        """Make the agent and ask it for a throw, so that nothing compiles on the clock."""
        self._task = player, rules, seed
        try:
            self._load()
        except ForfeitError as fault:
            raise InputError(f"{player.name} cannot play: {fault.args[1].rstrip('.')}.") from None

    def _load(self) -> None:
        player, rules, seed = self._task
        self._process.load(player, rules, seed)
        try:
            self._process.shot(GameBatch.start(1, rules), [], LOAD_SECONDS)
        except ForfeitError:  # It may do better in the game, where a fault costs one stone.
            self._process.load(player, rules, seed)

    def shot(self, game: GameBatch, history: list[PastThrow], seconds: float) -> IceShot:
        """The shot that it intends in a batch of one game, in time, or a `ForfeitError`."""
        asked = self._thread.submit(self._process.shot, game, history, seconds)
        try:
            return cast(IceShot, asked.result(seconds))
        except TimeoutError:
            why = "it was still restarting after" if asked.cancel() else "no answer within"
            raise ForfeitError(TIME, f"{why} {seconds:.2g} s") from None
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

    def load(self, player: Player, rules: Rules, seed: int) -> None:
        """Make the agent in both processes, ready to throw."""
        for copy in self._copies:
            copy.load(player, rules, seed)

    def shot(self, game: GameBatch, history: list[PastThrow], seconds: float) -> IceShot:
        """The shot that it intends in a batch of one game, in time, or a `ForfeitError`."""
        try:
            return self._copies[0].shot(game, history, seconds)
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
