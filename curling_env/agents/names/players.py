"""From a name or an object to an agent, and to a `Player`: an agent as one value."""

import copy
import functools
import hashlib
import json
import os
import pickle
import traceback
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cloudpickle

from curling_env.agents.base import Agent, BatchAgent, hand_of
from curling_env.agents.files.agent_files import RUN_MODELS, AgentFile
from curling_env.agents.names.names import resolve, split_settings
from curling_env.agents.names.registry import SHIPPED, load_agent
from curling_env.agents.origin import origin_of
from curling_env.agents.policies.from_policy import agent_from_policy
from curling_env.agents.policies.pickling import pickle_for_worker, unpickle, unpickle_agent
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.sb3_policy import is_model
from curling_env.game.shots import Hand, HandLike
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike

if TYPE_CHECKING:
    from curling_env.agents.search.player import SearchPlayer


def make_agent(name: PathLike, hand: HandLike = "hard", **settings: Any) -> Agent:
    """Make an agent from its name.

    Args:
        name: `random`, `easy`, `normal`, `hard`, a shipped player, a run folder, exported `.npz`
            weights, an `.onnx` network, a saved `.agent`, a Stable-Baselines3 `.zip`, or
            `file.py:Name`. The last three run code from the file. A built-in name wins over a
            folder of that name, which is then `./name`. Settings may follow it, as in
            `champion@budget=300` or `model.onnx@env=TableCurlingAimed-v0`.
        hand: the hand to allow for. Whoever runs the game applies it.
        settings: such as the computer's grid and bonuses, or a search's `budget`.
    """
    source, inline = resolve(name)
    agent = load_agent(source, hand, inline | settings)
    unnamed = name_of(agent) in (agent.__class__.__name__, PolicyAgent.name)
    if unnamed and isinstance(agent, BatchAgent):
        vars(agent)["name"] = split_settings(os.fspath(name).strip())[0]
    return agent


def name_of(agent: Agent) -> str:
    """What results call an agent object: its `name`, or else its class's."""
    name = getattr(agent, "name", None)
    return name if isinstance(name, str) and name.strip() else agent.__class__.__name__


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
    """One side of a match, as one value. Make it with `of`.

    This is what plays, what workers are sent, what `save_agent` stores and what results record.

    Attributes:
        name: for tables and records.
        hand: what it throws with.
        settings: whatever is not its default, ready for JSON.
        source: a built-in name, a file as it was read, or an agent of the user's own.
        arguments: the settings that a name or a file is given.
        made_for: the hand that it allows for, if one of our agents was given as an object.
        changes: the attributes that had been set on that object since it was made.
        folder: where a process of its own should work, if it has one.
    """

    name: str
    hand: Hand
    settings: dict[str, Any]
    source: "str | AgentFile | Agent"
    arguments: dict[str, Any] = field(default_factory=dict)
    made_for: Hand | None = None
    changes: dict[str, Any] = field(default_factory=dict)
    folder: str | None = None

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
        elif settings:
            raise InputError("Settings go with an agent's name; this agent is already made.")
        elif isinstance(agent, Player):
            return replace(agent, name=name or agent.name)
        else:
            player = cls._of_object(as_agent(agent), Hand.parse(hand))
        return replace(player.described_by(player.make()), name=name or player.name)

    @classmethod
    def _of_object(cls, agent: Agent, hand: Hand) -> "Player":
        """One of our own agents becomes what it was made from, and what was changed since."""
        origin = origin_of(agent)
        if origin is None:
            return cls(name_of(agent), hand, {}, agent)
        made_for = Hand.parse(origin.hand)
        changes = origin.changes(agent)
        return cls(name_of(agent), hand, {}, origin.source, origin.settings, made_for, changes)

    @classmethod
    def unloaded(
        cls, name: PathLike, hand: HandLike = "hard", settings: Mapping[str, Any] | None = None
    ) -> "Player":
        """The player of a name, without running any code from its file."""
        source, inline = resolve(name)
        arguments = {**inline, **(settings or {})}
        if reserved := {"hand", "name"} & arguments.keys():
            raise InputError(f"{min(reserved)!r} is not one of an agent's settings.")
        label = os.fspath(name).strip()
        if isinstance(source, str):
            label = source + label[len(source) :]
        return cls(label, Hand.parse(hand), _plain(arguments), source, arguments)

    def __reduce__(self) -> Any:
        fields = dict(vars(self))
        source = fields.pop("source")
        return _unpickle_player, (pickle_for_worker(source), pickle_for_worker(fields))

    def described_by(self, agent: Agent) -> "Player":
        """This player with the hand that its agent throws with, and all its settings for results.

        They include `hand` where the agent allows for another than it throws with.
        """
        hand = hand_of(agent, self.hand)
        declared = getattr(agent, "settings", None)
        settings = dict(declared if isinstance(declared, Mapping) else self.settings)
        for name, value in self.changes.items():
            if name not in ("hand", "own_hand"):
                settings[name] = value if isinstance(value, Real | str | None) else "changed"
        allowed_for = getattr(agent, "hand", None)
        if isinstance(allowed_for, Hand) and allowed_for != hand:
            settings["hand"] = str(allowed_for)
        return replace(self, hand=hand, settings=_plain(settings))

    def make(self) -> Agent:
        """The agent. One from a file of code is new each time, so that no state carries over."""
        if not isinstance(self.source, str | AgentFile):
            return self.source
        hand = self.made_for or self.hand
        if self.file and self.file.suffix in (".py", ".agent"):
            return load_agent(self.file, hand, self.arguments)
        agent = _load_once(self.source, hand, cloudpickle.dumps(self.arguments))
        if self.changes:
            agent = copy.copy(agent)
            vars(agent).update(self.changes)
        return agent

    @property
    def file(self) -> AgentFile | None:
        """The file that it comes from, if any."""
        return self.source if isinstance(self.source, AgentFile) else None

    @property
    def sha256(self) -> str | None:
        """The checksum of its file with all that belongs to it, or of its shipped weights."""
        if isinstance(self.source, str) and self.source in SHIPPED:
            return _shipped_sha256(self.source)
        return self.file.sha256 if self.file else None

    @property
    def fingerprint(self) -> str:
        """A digest of all that decides its play, and so not of its name or its file's path.

        It cannot notice a data file that the agent opens, or an installed package.
        """
        source = self.file.member if self.file else self.source
        hands = [str(self.hand), str(self.made_for or self.hand)]
        parts = [self.sha256, source, hands, self.arguments, self.changes]
        text = json.dumps(parts, sort_keys=True, default=lambda part: pickle_for_worker(part).hex())
        return hashlib.sha256(text.encode()).hexdigest()

    @property
    def short_name(self) -> str:
        """A name for pages, with no path: `runs/first` is "first" and `my.py:Bold` is "Bold"."""
        if isinstance(self.source, str):
            name = self.source.title()
        elif not self.file:
            name = self.name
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
            if self.file.beside:
                stored["beside"] = self.file.beside
        return stored


def _unpickle_player(pickled_source: bytes, pickled_fields: bytes) -> Player:
    fields, _ = unpickle(pickled_fields)
    return Player(source=unpickle_agent(pickled_source), **fields)


def unused_name(name: str, pattern: str, taken: Container[str]) -> str:
    """A name, or if that is taken the first free `pattern.format(name, number)` from 2."""
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = pattern.format(name, number)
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


@functools.cache
def _shipped_sha256(name: str) -> str:
    return AgentFile.read(SHIPPED[name]).sha256


def _plain(settings: Mapping[Any, Any]) -> dict[str, Any]:
    text = json.dumps({str(key): value for key, value in settings.items()}, default=str)
    return json.loads(text, parse_constant=str)
