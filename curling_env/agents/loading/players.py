"""An agent as a match knows it: its name, hand and settings, in a form that can travel."""

import functools
import hashlib
import json
import os
import sys
import traceback
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cloudpickle

from curling_env.agents.base import Agent, hand_of
from curling_env.agents.loading.agent_files import AgentFile
from curling_env.agents.loading.registry import as_agent, builtin_names, make_agent, split_settings
from curling_env.game.shots import Hand, HandLike
from curling_env.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Player:
    """One side of a match. Make it with `of`. It pickles, with its file if it has one.

    Attributes:
        name: for tables and records.
        hand: what it throws with.
        settings: whatever is not its default, ready for JSON.
        source: a built-in name, a file, or the agent itself.
        arguments: for `make_agent`.
    """

    name: str
    hand: Hand
    settings: dict[str, Any]
    source: "str | AgentFile | Agent"
    arguments: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        agent: Any,
        hand: HandLike = "hard",
        settings: Mapping[str, Any] | None = None,
        name: str | None = None,
    ) -> "Player":
        """The player of an agent or its name, which is loaded now so that a mistake shows now.

        A name may end in settings, as in `champion@budget=2000`. A `Player` passes through.
        """
        if isinstance(agent, str | os.PathLike):
            player = cls.unloaded(agent, hand, settings)
            made = player.make()
        elif settings:
            raise InputError("Settings go with an agent's name; this agent is already made.")
        elif isinstance(agent, Player):
            return replace(agent, name=name or agent.name)
        else:
            made = as_agent(agent)
            player = cls(getattr(made, "made_as", type(made).__name__), Hand.parse(hand), {}, made)
            _pickle_by_value_if_from_a_file(made)
        return replace(player.described_by(made), name=name or player.name)

    @classmethod
    def unloaded(
        cls,
        name: str | os.PathLike[str],
        hand: HandLike = "hard",
        settings: Mapping[str, Any] | None = None,
    ) -> "Player":
        """The player of a name, without running any code from its file."""
        label = os.fspath(name).strip()
        text, inline = split_settings(label) if isinstance(name, str) else (label, {})
        arguments = {**inline, **(settings or {})}
        for reserved in {"hand", "name"} & arguments.keys():
            raise InputError(f"{reserved!r} is not one of an agent's settings.")
        builtin = isinstance(name, str) and text.lower() in builtin_names()
        file = None if builtin else AgentFile.read(text)
        if builtin:
            label, text = text.lower() + label[len(text) :], text.lower()
        elif file is None:
            make_agent(text if isinstance(name, str) else name)  # It raises, saying what is wrong.
        return cls(label, Hand.parse(hand), _plain(arguments), file or text, arguments)

    def described_by(self, agent: Agent) -> "Player":
        """This player with the hand and the settings that its agent declares."""
        declared = getattr(agent, "settings", None)
        settings = _plain(declared) if isinstance(declared, Mapping) else self.settings
        return replace(self, hand=hand_of(agent, self.hand), settings=settings)

    def make(self) -> Agent:
        """The agent. One from a `.py` file is new each time, so that no state carries over."""
        if isinstance(self.source, AgentFile) and self.source.is_python:
            return self.source.load(self.hand, self.arguments)
        if not isinstance(self.source, str | AgentFile):
            return self.source
        return _cached(_Keyed((self.source, self.hand, repr(self.arguments)), self))

    @property
    def sha256(self) -> str | None:
        """Of its file, if it has one."""
        file = self.source
        return hashlib.sha256(file.data).hexdigest() if isinstance(file, AgentFile) else None

    def line_of(self, error: BaseException) -> int | None:
        """The last line of the player's own `.py` file that an exception passed through."""
        if not (isinstance(self.source, AgentFile) and self.source.is_python):
            return None
        lines = [
            line
            for frame, line in traceback.walk_tb(error.__traceback__)
            if _is_agent_module(frame.f_globals.get("__name__"))
            and Path(frame.f_code.co_filename).name == self.source.name
        ]
        return lines[-1] if lines else None

    def to_dict(self) -> dict[str, Any]:
        """What a result records about it."""
        stored = {"name": self.name, "hand": str(self.hand), "settings": self.settings}
        return {**stored, "sha256": self.sha256} if self.sha256 else stored


def unused_name(name: str, pattern: str, taken: Container[str]) -> str:
    """A name, or if that is taken the first free `pattern.format(name, number)` from 2."""
    candidate, number = name, 1
    while candidate in taken:
        candidate = pattern.format(name, number := number + 1)
    return candidate


def distinct(players: Iterable[Player]) -> list[Player]:
    """The players, with a number after any name that is already taken."""
    named: dict[str, Player] = {}
    for player in players:
        name = unused_name(player.name, "{} ({})", named)
        named[name] = replace(player, name=name)
    return list(named.values())


@dataclass(frozen=True)
class _Keyed:
    key: tuple[Any, ...]
    player: Player = field(compare=False)


@functools.lru_cache(maxsize=16)
def _cached(keyed: _Keyed) -> Agent:
    player = keyed.player
    if isinstance(player.source, AgentFile):
        return player.source.load(player.hand, player.arguments)
    return make_agent(str(player.source), player.hand, **player.arguments)


def _plain(settings: Mapping[Any, Any]) -> dict[str, Any]:
    text = json.dumps({str(key): value for key, value in settings.items()}, default=str)
    return json.loads(text, parse_constant=str)


def _is_agent_module(name: object) -> bool:
    return str(name).startswith("curling_agent_")


def _pickle_by_value_if_from_a_file(agent: Agent) -> None:
    """No worker could import the module that `make_agent` made from a `.py` file."""
    if _is_agent_module(type(agent).__module__):
        cloudpickle.register_pickle_by_value(sys.modules[type(agent).__module__])
