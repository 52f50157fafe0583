"""The agents that a server offers. Pages know them only by their ids, and never see a path."""

import contextlib
import copy
import logging
import re
import secrets
import threading
import warnings
from collections.abc import Iterable

from curling_env.agents.base import Agent, check_rules, choose_shots, hand_of
from curling_env.agents.computer import LEVELS
from curling_env.agents.loading.names import split_settings
from curling_env.agents.loading.players import make_agent
from curling_env.agents.loading.registry import builtin_names, shipped_names
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import Shot
from curling_env.game.state import GameState
from curling_env.support.errors import choice, printable
from curling_env.support.files import user_path
from curling_env.web.crew import Crew
from curling_env.web.limits import Refusal
from curling_env.web.views import Json

_THREADS_EACH = 8
_log = logging.getLogger(__name__)


def short_name(name: str) -> str:
    """An agent's name without its folders: `runs/first` is "first" and `my.py:Bold` is "Bold"."""
    name, settings = split_settings(name.strip())
    if name.lower() in builtin_names():
        name = name.title()
    elif match := re.fullmatch(r".+\.py:(\w+)", name, re.IGNORECASE):
        name = match[1]
    else:
        path = user_path(name).resolve()
        name = path.name if path.is_dir() else path.stem
    numbers = {key: value for key, value in settings.items() if isinstance(value, int | float)}
    return " ".join([name, *(f"{key}={value}" for key, value in numbers.items())])


def load_agent(name: str) -> Agent:
    """The agent of a name on the command line, which may end in settings such as `@budget=300`."""
    name, settings = split_settings(name.strip())
    return make_agent(name, **settings)


class Entry:
    """One agent, with threads of its own so that it can hold up nobody else.

    Attributes:
        kind: "level", "shipped" or "own".
    """

    def __init__(self, id: str, name: str, kind: str, agent: Agent) -> None:
        self.id, self.name, self.kind, self.hand = id, name, kind, hand_of(agent, "hard")
        self._agent, self._crew = agent, Crew(name, _THREADS_EACH)
        self._mine, self._shared = threading.local(), threading.Lock()

    def offer(self, rules: Rules) -> Json | None:
        """How the page lists the agent, or None if it cannot play these rules."""
        with warnings.catch_warnings(record=True) as doubts:
            warnings.simplefilter("always")
            try:
                check_rules(self._agent, rules)
            except Exception:
                return None
        return {"id": self.id, "name": self.name, "kind": self.kind, "doubtful": bool(doubts)}

    async def choose(self, state: GameState, seconds: float) -> Shot:
        """The shot that the agent intends. If it fails, the cause is logged and not sent."""
        return await self._crew.run(lambda: self.choose_now(state), seconds)

    def choose_now(self, state: GameState) -> Shot:
        """`choose`, on the calling thread."""
        games = GameBatch.of([state], [secrets.randbits(63)])
        try:
            agent = self._for_this_thread()
            with self._shared if agent is self._agent else contextlib.nullcontext():
                return Shot(*choose_shots(agent, games)[0])
        except BaseException as error:  # The agent's code may even call sys.exit.
            _log.warning(printable(f"{self.name} failed ({type(error).__name__}: {error})."))
            message = f"{self.name} failed to choose a shot; the server's terminal says why."
            raise Refusal("agent_failed", message, 502) from None

    def _for_this_thread(self) -> Agent:
        """Agents need not be thread-safe: each thread has a copy, or all take turns at the one."""
        if not hasattr(self._mine, "agent"):
            try:
                self._mine.agent = copy.deepcopy(self._agent)
            except Exception:
                self._mine.agent = self._agent
        return self._mine.agent


class Roster:
    """The three levels, the shipped players, and the agents named on the command line."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.entries: dict[str, Entry] = {}
        standing = {**dict.fromkeys(LEVELS, "level"), **dict.fromkeys(shipped_names(), "shipped")}
        for name, kind in standing.items():
            self.add("PPO" if name == "ppo" else name.title(), make_agent(name), kind)
        for name in dict.fromkeys(names):
            if name.strip().lower() not in standing:
                agent = load_agent(name)
                self.add(short_name(name), agent)

    def add(self, name: str, agent: Agent, kind: str = "own") -> None:
        """List an agent, and number it if its name is taken."""
        name = first = printable(name)[:40]
        count = 1
        while (
            id := re.sub(r"\W+", "-", name.lower()).strip("-") or f"agent-{count}"
        ) in self.entries:
            count += 1
            name = f"{first} {count}"
        self.entries[id] = Entry(id, name, kind, agent)

    def offers(self, rules: Rules) -> list[Json]:
        """Those that can play some rules."""
        return [offer for entry in self.entries.values() if (offer := entry.offer(rules))]

    def pick(self, id: str, rules: Rules) -> Entry:
        """The agent of an id, or a refusal if there is none or it cannot play the rules."""
        entry = self.entries[choice("agent", id, self.entries)]
        if not entry.offer(rules):
            raise Refusal("bad_request", f"{entry.name} cannot play under these rules.")
        return entry
