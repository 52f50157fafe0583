"""An agent that plays in the server's games, on threads of its own."""

import contextlib
import copy
import logging
import secrets
import threading
import warnings
import weakref
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from curling_env.agents.base import Agent, check_rules, hand_of
from curling_env.agents.sides import OneGame, PastThrow, ask_once, side_of
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules, Team
from curling_env.game.shots import AnyShot, shot_from
from curling_env.game.state import GameState
from curling_env.support.errors import printable
from curling_env.web.limits import Refusal
from curling_env.web.threads import ThreadPool
from curling_env.web.views import Json

_THREADS_EACH = 8
_log = logging.getLogger(__name__)


def doubts_of(agent: Agent, rules: Rules) -> int | None:
    """How many warnings an agent gives about some rules, or None if it refuses them."""
    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always")
        try:
            check_rules(agent, rules)
        except Exception:
            return None
    return len(doubts)


class GameSoFar(Protocol):
    """A game in progress: its position, and every throw that led there."""

    state: GameState
    history: list[PastThrow]


class _Copy(NamedTuple):
    """An agent, with the lock of whichever thread is using it."""

    agent: Agent
    lock: threading.Lock


class _Memory:
    """An agent as one team of one game. It hears of the throws when it is next needed."""

    def __init__(self, agent: Agent, lock: threading.Lock) -> None:
        self._player = OneGame(agent)
        self._lock = lock
        self._key = secrets.randbits(63)
        self._told = 0

    def choose(self, history: list[PastThrow], state: GameState) -> AnyShot:
        with self._lock:
            self._catch_up(history)
            return self._player.choose_in(GameBatch.of([state], [self._key]))

    def finish(self, history: list[PastThrow]) -> None:
        with self._lock:
            self._catch_up(history)
            self._player.end()

    def _catch_up(self, history: list[PastThrow]) -> None:
        for throw in history[self._told :]:
            self._told += 1
            self._player.inform(*throw)


class HostedAgent:
    """One agent, with threads of its own so that it can hold up nobody else.

    Where it fails, the cause is logged and not sent.

    Attributes:
        kind: "level", "shipped" or "own".
    """

    def __init__(self, id: str, name: str, kind: str, agent: Agent) -> None:
        self.id = id
        self.name = name
        self.kind = kind
        self.hand = hand_of(agent, "hard")
        self._original = _Copy(agent, threading.Lock())
        self._remembers = side_of(agent).remembers
        self._threads = ThreadPool(name, _THREADS_EACH)
        self._mine = threading.local()
        # An abandoned game's memories go when the game itself does.
        self._memories: weakref.WeakKeyDictionary[GameSoFar, dict[Team, _Memory]]
        self._memories = weakref.WeakKeyDictionary()

    def offer(self, rules: Rules) -> Json | None:
        """How the page lists the agent, or None if it cannot play these rules."""
        if (doubts := doubts_of(self._original.agent, rules)) is None:
            return None
        return {"id": self.id, "name": self.name, "kind": self.kind, "doubtful": bool(doubts)}

    async def choose(self, state: GameState, seconds: float) -> AnyShot:
        """The shot that the agent intends in a lone position, as a game that starts there."""
        return await self._threads.run(lambda: self.choose_now(state), seconds)

    def choose_now(self, state: GameState) -> AnyShot:
        """The shot that the agent intends in a lone position, worked out on the calling thread."""
        games = GameBatch.of([state], [secrets.randbits(63)])
        agent, lock = self._for_this_thread()
        with self._refusing_faults(), lock:
            return shot_from(ask_once(agent, games)[0])

    async def choose_in(self, game: GameSoFar, seconds: float) -> AnyShot:
        """The shot that the agent intends at a game's next throw. Partners share one memory."""
        if not self._remembers:
            return await self.choose(game.state, seconds)
        state = game.state
        history = game.history.copy()
        memories = self._memories.setdefault(game, {})

        def choose() -> AnyShot:
            with self._refusing_faults():
                if state.to_throw not in memories:
                    memories[state.to_throw] = _Memory(*self._for_this_thread())
                return memories[state.to_throw].choose(history, state)

        return await self._threads.run(choose, seconds)

    def remembers(self, game: GameSoFar) -> bool:
        """Whether it holds a memory of a game."""
        return game in self._memories

    async def finish(self, game: GameSoFar, seconds: float) -> None:
        """Tell the agent of a finished game's last throws, and free its memory of that game."""
        memories = list(self._memories.pop(game, {}).values())

        def finish() -> None:
            with self._refusing_faults():
                for memory in memories:
                    memory.finish(game.history)

        if memories:
            with contextlib.suppress(Refusal):
                await self._threads.run(finish, seconds)

    @contextlib.contextmanager
    def _refusing_faults(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # The agent's code may even call sys.exit.
            _log.warning(printable(f"{self.name} failed ({type(error).__name__}: {error})."))
            message = f"{self.name} failed to choose a shot; the server's terminal says why."
            raise Refusal("agent_failed", message, 502) from None

    def _for_this_thread(self) -> _Copy:
        """Agents need not be thread-safe: each thread has a copy, or all take turns at the one."""
        if not hasattr(self._mine, "copy"):
            try:
                self._mine.copy = _Copy(copy.deepcopy(self._original.agent), threading.Lock())
            except Exception:
                self._mine.copy = self._original
        return self._mine.copy
