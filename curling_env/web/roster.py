"""The agents that a server offers. Pages know them only by their ids, and never see a path."""

import itertools
import re
from collections.abc import Iterable

from curling_env.agents.base import Agent
from curling_env.agents.computer import LEVELS
from curling_env.agents.names.players import Player, make_agent
from curling_env.agents.names.registry import SHIPPED
from curling_env.game.rules import Rules
from curling_env.support.errors import choice, printable
from curling_env.web.hosted import HostedAgent
from curling_env.web.limits import Refusal
from curling_env.web.views import Json


class Roster:
    """The three levels, the shipped players, and the agents named on the command line."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.agents: dict[str, HostedAgent] = {}
        for name in (*LEVELS, *SHIPPED):
            title = "PPO" if name == "ppo" else name.replace("-", " ").title()
            self.add(title, make_agent(name), "level" if name in LEVELS else "shipped")
        listed = set(self.agents)
        for name in dict.fromkeys(names):
            if name.strip().lower() not in listed:
                player = Player.unloaded(name)
                self.add(player.short_name, player.make())

    def add(self, name: str, agent: Agent, kind: str = "own") -> None:
        """List an agent, and number it if its name is taken."""
        name = printable(name)[:40]
        for number in itertools.count(1):
            shown = name if number == 1 else f"{name} {number}"
            id = re.sub(r"\W+", "-", shown.lower()).strip("-") or f"agent-{number}"
            if id not in self.agents:
                self.agents[id] = HostedAgent(id, shown, kind, agent)
                return

    def offers(self, rules: Rules) -> list[Json]:
        """How the page lists each agent that can play some rules."""
        return [offer for hosted in self.agents.values() if (offer := hosted.offer(rules))]

    def pick(self, id: str, rules: Rules) -> HostedAgent:
        """The agent of an id, or a refusal if there is none or it cannot play the rules."""
        hosted = self.agents[choice("agent", id, self.agents)]
        if not hosted.offer(rules):
            raise Refusal("bad_request", f"{hosted.name} cannot play under these rules.")
        return hosted
