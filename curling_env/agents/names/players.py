"""From a name or an object to an agent, and to a `Player`: an agent that can travel."""

import functools
import json
import os
import pickle
import traceback
import weakref
from collections.abc import Container, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from curling_env.agents.base import Agent, BatchAgent, hand_of
from curling_env.agents.files.agent_files import RUN_MODELS, AgentFile
from curling_env.agents.files.pickling import pickle_agent
from curling_env.agents.names.names import resolve, split_settings
from curling_env.agents.names.registry import load_agent
from curling_env.agents.policies.from_policy import agent_from_policy
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.sb3_policy import is_model
from curling_env.game.shots import Hand, HandLike
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike

if TYPE_CHECKING:
    from curling_env.agents.search.player import SearchPlayer

_origins: "weakref.WeakKeyDictionary[Any, tuple[str | AgentFile, dict[str, Any]]]"
_origins = weakref.WeakKeyDictionary()


def make_agent(name: PathLike, hand: HandLike = "hard", **settings: Any) -> Agent:
    """Make an agent from its name.

    Args:
        name: `random`, `easy`, `normal`, `hard`, a shipped player, a run folder, exported `.npz`
            weights, a saved `.agent`, a Stable-Baselines3 `.zip`, or `file.py:Name`. The last
            three run code from the file. A built-in name wins over a folder of that name, which
            is then `./name`. Settings may follow it, as in `champion@budget=300`.
        hand: the hand to allow for. Whoever runs the game applies it.
        settings: such as the computer's grid and bonuses, or a search's `budget`.
    """
    source, inline = resolve(name)
    agent = load_agent(source, Hand.parse(hand), inline | settings)
    if isinstance(agent, BatchAgent) and name_of(agent) in (type(agent).__name__, PolicyAgent.name):
        vars(agent)["name"] = split_settings(os.fspath(name).strip())[0]
    if _has_origin(agent):
        _origins[agent] = source, inline | settings
    return agent


def _has_origin(agent: object) -> bool:
    """Whether an agent is of a class of ours, which is stored as what it was made from."""
    ours = type(agent).__module__.startswith("curling_env.")
    return ours and isinstance(agent, Hashable) and not isinstance(agent, PolicyAgent)


def name_of(agent: Agent) -> str:
    """What results call an agent object: its `name`, or else its class's."""
    name = getattr(agent, "name", None)
    return name if isinstance(name, str) and name.strip() else type(agent).__name__


def as_agent(agent: Any, hand: HandLike = "hard") -> Agent:
    """Pass an agent through, or make one from its name or from a Stable-Baselines3 model."""
    if isinstance(agent, str | os.PathLike):
        return make_agent(agent, hand)
    if is_model(agent) and not hasattr(agent, "choose"):
        return agent_from_policy(agent)
    if isinstance(agent, type) or not callable(getattr(agent, "choose", None)):
        raise InputError(
            "Expected an agent's name, a Stable-Baselines3 model or an object with choose(state, "
            f"rng), not {show(agent)}; wrap a function of observations with agent_from_policy."
        )
    return agent


def as_search(agent: Any, hand: HandLike = "hard") -> "SearchPlayer":
    """Pass a search player through or make one from its name, and refuse any other agent."""
    from curling_env.agents.search.player import SearchPlayer

    player = as_agent(agent, hand)
    if not isinstance(player, SearchPlayer):
        raise InputError(f"This needs a search player, such as champion, and {show(agent)} is not.")
    return player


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
            player = cls(name_of(made), Hand.parse(hand), {}, made)
        return replace(player.described_by(made), name=name or player.name)

    @classmethod
    def unloaded(
        cls, name: PathLike, hand: HandLike = "hard", settings: Mapping[str, Any] | None = None
    ) -> "Player":
        """The player of a name, without running any code from its file."""
        source, inline = resolve(name)
        label, arguments = os.fspath(name).strip(), {**inline, **(settings or {})}
        for reserved in {"hand", "name"} & arguments.keys():
            raise InputError(f"{reserved!r} is not one of an agent's settings.")
        if isinstance(source, str):
            label = source + label[len(source) :]
        return cls(label, Hand.parse(hand), _plain(arguments), source, arguments)

    def __reduce__(self) -> Any:
        return _unpickle_player, (pickle_agent(vars(self)),)

    def described_by(self, agent: Agent) -> "Player":
        """This player with the hand and the settings that its agent declares."""
        declared = getattr(agent, "settings", None)
        settings = _plain(declared) if isinstance(declared, Mapping) else self.settings
        return replace(self, hand=hand_of(agent, self.hand), settings=settings)

    def make(self) -> Agent:
        """The agent. One that may hold a user's code is new each time, so no state carries over."""
        if not isinstance(self.source, str | AgentFile):
            return self.source
        if self.file and self.file.suffix in (".py", ".agent"):
            return load_agent(self.file, self.hand, self.arguments)
        return _load_once(self.source, self.hand, pickle_agent(self.arguments))

    @property
    def file(self) -> AgentFile | None:
        """The file that it comes from, if any."""
        return self.source if isinstance(self.source, AgentFile) else None

    @property
    def sha256(self) -> str | None:
        """Of its file and all that belongs with it, if it has a file."""
        return self.file.sha256 if self.file else None

    @property
    def short_name(self) -> str:
        """A name for pages, with no path: `runs/first` is "first" and `my.py:Bold` is "Bold"."""
        if not self.file:
            name = self.source.title() if isinstance(self.source, str) else self.name
        elif (path := Path(self.file.path)).name in RUN_MODELS and path.name not in self.name:
            name = path.parent.name
        else:
            name = self.file.member[1:] or path.stem
        numbers = [f"{k}={v}" for k, v in self.arguments.items() if isinstance(v, int | float)]
        return " ".join([name, *numbers])

    def line_of(self, error: BaseException) -> int | None:
        """The last line of the player's own `.py` file that an exception passed through."""
        lines = [
            line
            for frame, line in traceback.walk_tb(error.__traceback__)
            if self.file and Path(frame.f_code.co_filename) == Path(self.file.path).resolve()
        ]
        return lines[-1] if lines else None

    def to_dict(self) -> dict[str, Any]:
        """What a result records about it."""
        stored = {"name": self.name, "hand": str(self.hand), "settings": self.settings}
        if self.file:
            stored["sha256"] = self.file.sha256
            stored |= {"beside": beside} if (beside := self.file.beside) else {}
        return stored


def _unpickle_player(fields: bytes) -> Player:
    return Player(**pickle.loads(fields))


def origin_of(player: Player) -> tuple[str | AgentFile | Agent, dict[str, Any]]:
    """A player's source and settings, which for an agent of ours are what it was made from."""
    ours = _has_origin(player.source) and not player.file
    return (ours and _origins.get(player.source)) or (player.source, player.arguments)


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


@functools.lru_cache(maxsize=16)
def _load_once(source: str | AgentFile, hand: Hand, pickled_settings: bytes) -> Agent:
    return load_agent(source, hand, pickle.loads(pickled_settings))


def _plain(settings: Mapping[Any, Any]) -> dict[str, Any]:
    text = json.dumps({str(key): value for key, value in settings.items()}, default=str)
    return json.loads(text, parse_constant=str)
