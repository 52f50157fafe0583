"""Every kind of agent that a name can stand for. A new kind is one module and one row here."""

import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from curling_env.agents.base import Agent
from curling_env.agents.computer import LEVELS, Computer, RandomAgent
from curling_env.agents.files.agent_files import AgentFile
from curling_env.agents.files.onnx_model import load_onnx_model
from curling_env.agents.files.python_file import load_python_agent
from curling_env.agents.files.saved_agent import load_saved_agent
from curling_env.agents.files.sb3_model import load_sb3_model
from curling_env.agents.origin import Origin
from curling_env.agents.trained import refuse_settings
from curling_env.agents.weights import Weights
from curling_env.game.shots import Hand, HandLike
from curling_env.support.errors import InputError, choice

SHIPPED = {path.stem: path for path in sorted(Path(__file__).parents[1].glob("shipped/*.npz"))}
"""The weights of the learned players that come with the package."""

WEIGHTS_KINDS = {
    "network": "curling_env.agents.networks.network",
    "search": "curling_env.agents.search.loading",
    "policy": "curling_env.agents.networks.distilled",
}
"""By the `kind` in a header, the module with `load(weights, hand, **settings)`."""


def agent_from_weights(weights: Weights, hand: HandLike = "hard", /, **settings: Any) -> Agent:
    """The player of whichever kind the weights are for. Its module is imported only now."""
    try:
        module = WEIGHTS_KINDS[choice("kind of player", weights.header.kind, WEIGHTS_KINDS)]
    except InputError as error:
        raise InputError(f"{weights.source}: {error}") from None
    return importlib.import_module(module).load(weights, Hand.parse(hand), **settings)


def _random(hand: Hand, settings: dict[str, Any]) -> Agent:
    refuse_settings("random", settings)
    return RandomAgent()


def _level(level: str, hand: Hand, settings: dict[str, Any]) -> Agent:
    return Computer(level, **settings)


def _shipped(path: Path, hand: Hand, settings: dict[str, Any]) -> Agent:
    return agent_from_weights(Weights.load(path), hand, **settings)


def _weights_file(file: AgentFile, hand: Hand, settings: dict[str, Any]) -> Agent:
    return agent_from_weights(Weights.from_bytes(file.data, file.path), hand, **settings)


def _saved(file: AgentFile, hand: Hand, settings: dict[str, Any]) -> Agent:
    return load_saved_agent(load_agent, file, hand, settings)


BUILT_IN: dict[str, Callable[[Hand, dict[str, Any]], Agent]] = {
    "random": _random,
    **{level: partial(_level, level) for level in LEVELS},
    **{name: partial(_shipped, path) for name, path in SHIPPED.items()},
}
"""By a name that needs no file, what makes the agent from a hand and settings."""

FILE_TYPES: dict[str, Callable[[AgentFile, Hand, dict[str, Any]], Agent]] = {
    ".py": load_python_agent,
    ".npz": _weights_file,
    ".zip": load_sb3_model,
    ".onnx": load_onnx_model,
    ".agent": _saved,
}
"""By suffix, what makes the agent from a file, a hand and settings."""


def load_agent(source: str | AgentFile, hand: HandLike, settings: dict[str, Any]) -> Agent:
    """A new agent from a built-in name or a file. Stored agents name this function."""
    hand = Hand.parse(hand)
    if isinstance(source, str):
        agent = BUILT_IN[source](hand, settings)
    else:
        agent = FILE_TYPES[source.suffix](source, hand, settings)
    if isinstance(source, str) or source.suffix == ".npz":
        Origin(load_agent, source, str(hand), dict(settings), type(agent)).mark(agent)
    return agent
