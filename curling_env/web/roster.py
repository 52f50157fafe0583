"""The agents that a server offers. Pages know them only by their ids, and never see a path."""

import contextlib
import copy
import logging
import re
import secrets
import threading
import warnings
from collections.abc import Iterable

from curling_env.agents.base import Agent, check_rules, hand_of
from curling_env.agents.computer import LEVELS
from curling_env.agents.names.players import Player, make_agent
from curling_env.agents.names.registry import SHIPPED
from curling_env.agents.sides import ask_once
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import Shot
from curling_env.game.state import GameState
from curling_env.support.errors import choice, printable, show
from curling_env.web.limits import Refusal
from curling_env.web.seated_game import check_table
from curling_env.web.threads import ThreadPool
from curling_env.web.views import Json

_THREADS_EACH = 8
_log = logging.getLogger(__name__)


def _doubts(agent: Agent, rules: Rules) -> int | None:
    """How many warnings an agent gives about some rules, or None if it refuses them."""
    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always")
        try:
            check_rules(agent, rules)
        except Exception:
            return None
    return len(doubts)


def _plays(agent: Agent, rules: Rules) -> bool:
    return _doubts(agent, rules) is not None


class HostedAgent:
    """One agent, with threads of its own so that it can hold up nobody else.

    Attributes:
        kind: "level", "shipped" or "own".
    """

    def __init__(self, id: str, name: str, kind: str, agent: Agent) -> None:
        self.id, self.name, self.kind, self.hand = id, name, kind, hand_of(agent, "hard")
        self._agent, self._threads = agent, ThreadPool(name, _THREADS_EACH)
        self._mine, self._shared = threading.local(), threading.Lock()

    def offer(self, rules: Rules) -> Json | None:
        """How the page lists the agent, or None if it cannot play these rules."""
        if (doubts := _doubts(self._agent, rules)) is None:
            return None
        return {"id": self.id, "name": self.name, "kind": self.kind, "doubtful": bool(doubts)}

    async def choose(self, state: GameState, seconds: float) -> Shot:
        """The shot that the agent intends. If it fails, the cause is logged and not sent."""
        return await self._threads.run(lambda: self.choose_now(state), seconds)

    def choose_now(self, state: GameState) -> Shot:
        """`choose`, on the calling thread."""
        games = GameBatch.of([state], [secrets.randbits(63)])
        try:
            agent = self._for_this_thread()
            with self._shared if agent is self._agent else contextlib.nullcontext():
                return Shot(*ask_once(agent, games)[0])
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
    """The three levels, the shipped table players, and the agents named on the command line."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.agents: dict[str, HostedAgent] = {}
        standing = {**dict.fromkeys(LEVELS, "level"), **dict.fromkeys(SHIPPED, "shipped")}
        for name, kind in standing.items():
            if _plays(agent := make_agent(name), Rules()):
                self.add("PPO" if name == "ppo" else name.title(), agent, kind)
        listed = set(self.agents)
        for name in dict.fromkeys(names):
            if name.strip().lower() not in listed:
                player = Player.unloaded(name)
                if not _plays(agent := player.make(), Rules()) and _plays(agent, Rules.ice()):
                    check_table(Rules.ice(), f"The agent {show(name)}")
                self.add(player.short_name, agent)

    def add(self, name: str, agent: Agent, kind: str = "own") -> None:
        """List an agent, and number it if its name is taken."""
        name = first = printable(name)[:40]
        count = 1
        while (
            id := re.sub(r"\W+", "-", name.lower()).strip("-") or f"agent-{count}"
        ) in self.agents:
            count += 1
            name = f"{first} {count}"
        self.agents[id] = HostedAgent(id, name, kind, agent)

    def offers(self, rules: Rules) -> list[Json]:
        """Those that can play some rules."""
        return [offer for hosted in self.agents.values() if (offer := hosted.offer(rules))]

    def pick(self, id: str, rules: Rules) -> HostedAgent:
        """The agent of an id, or a refusal if there is none or it cannot play the rules."""
        hosted = self.agents[choice("agent", id, self.agents)]
        if not hosted.offer(rules):
            raise Refusal("bad_request", f"{hosted.name} cannot play under these rules.")
        return hosted
