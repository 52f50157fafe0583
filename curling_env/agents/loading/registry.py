"""Names to agents. A name means the same in Python, in configs and on the command line."""

import importlib
import os
import re
from pathlib import Path
from typing import Any

from curling_env.agents.base import Agent, BatchAgent
from curling_env.agents.computer import LEVELS, Computer, RandomAgent
from curling_env.agents.loading.python_file import load_python_agent
from curling_env.agents.weights import Weights
from curling_env.game.shots import Hand, HandLike
from curling_env.support.errors import InputError, choice, show, suggest
from curling_env.support.files import user_path
from curling_env.support.yaml_files import parse_yaml

RUN_WEIGHTS = "best.npz"
"""The file by which a run folder plays."""

_SHIPPED = Path(__file__).parents[1] / "shipped"
_SETTING = re.compile(r"@(\w+)=([^@/\\]*)$")
_PYTHON_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)

# Each of these modules has `load(weights, hand, **settings)`, and is imported when first needed.
_KINDS = {
    "network": "curling_env.agents.networks.network",
    "search": "curling_env.agents.search.player",
    "policy": "curling_env.agents.networks.distilled",
}


def shipped_names() -> list[str]:
    """The learned players that come with the package."""
    return sorted(path.stem for path in _SHIPPED.glob("*.npz"))


def builtin_names() -> list[str]:
    """Every name that needs no file."""
    return ["random", *LEVELS, *shipped_names()]


def agent_from_weights(weights: Weights, hand: HandLike = "hard", **settings: Any) -> Agent:
    """The player of whichever kind the weights are for."""
    try:
        module = _KINDS[choice("kind of player", weights.header.kind, _KINDS)]
    except InputError as error:
        raise InputError(f"{weights.source}: {error}") from None
    return importlib.import_module(module).load(weights, Hand.parse(hand), **settings)


def split_settings(name: str) -> tuple[str, dict[str, Any]]:
    """Take the settings off `hard@angles=41@guard_bonus=0`, unless it is a path."""
    settings: dict[str, Any] = {}
    while not os.path.exists(name) and (match := _SETTING.search(name)):  # noqa: PTH110
        if match[1] in settings:
            raise InputError(f"The setting {show(match[1])} is given twice; keep one.")
        settings = {match[1]: parse_yaml(match[2], f"The setting {match[1]}"), **settings}
        name = name[: match.start()]
    return name, settings


def refuse_settings(name: object, settings: dict[str, Any]) -> None:
    """Refuse any setting given to an agent that has none."""
    if settings:
        raise InputError(f"{name} has no settings, but was given {show(next(iter(settings)))}.")


def make_agent(name: str | os.PathLike[str], hand: HandLike = "hard", **settings: Any) -> Agent:
    """Make an agent from its name.

    Args:
        name: `random`, `easy`, `normal`, `hard`, a shipped player, a run folder, exported `.npz`
            weights, a Stable-Baselines3 `.zip`, or `file.py:Name`. The last two run code from the
            file. A built-in name wins over a folder of that name, which is then `./name`.
            Settings may follow it, as in `champion@budget=300`.
        hand: the hand to allow for. Whoever runs the game applies it.
        settings: such as the computer's grid and bonuses, or a search's `budget`.
    """
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"An agent's name is text or a path, not {show(name)}.")
    text, is_text = os.fspath(name).strip(), isinstance(name, str)
    text, inline = split_settings(text) if is_text else (text, {})
    agent = _make(text, text.lower() if is_text else None, Hand.parse(hand), inline | settings)
    if isinstance(agent, BatchAgent):
        vars(agent)["made_as"] = text  # For results to call it by.
    return agent


def _make(text: str, word: str | None, bounds: Hand, settings: dict[str, Any]) -> Agent:
    """`word` is the text as a built-in name, or None if it can only be a path."""
    if word == "random":
        refuse_settings(word, settings)
        return RandomAgent()
    if word is not None and word in LEVELS:
        return Computer(word, **settings)
    if word in shipped_names():
        return agent_from_weights(Weights.load(_SHIPPED / f"{word}.npz"), bounds, **settings)
    if match := _PYTHON_FILE.fullmatch(text):
        return load_python_agent(user_path(match[1]), match[2], bounds, settings)
    path = user_path(text)
    if path.suffix.lower() == ".zip":
        from curling_env.agents.loading.sb3_model import load_sb3_model

        refuse_settings(text, settings)
        return load_sb3_model(path)
    if text and os.path.isdir(path):  # noqa: PTH112 (Path's own raises for an overlong name)
        if not (path / RUN_WEIGHTS).is_file():
            raise InputError(f"{text} is not a run with a saved model: it has no {RUN_WEIGHTS}.")
        path /= RUN_WEIGHTS
    elif path.suffix.lower() != ".npz":
        if os.path.isfile(path):  # noqa: PTH113
            raise InputError(f"{text} is not an agent: those are .npz, .zip or .py files.")
        if len(path.parts) > 1:
            raise InputError(f"There is no run folder or agent file at {text}.")
        raise InputError(f"Unknown agent {show(text)}; {suggest(text, builtin_names())}")
    return agent_from_weights(Weights.load(path), bounds, **settings)


def as_agent(agent: Any, hand: HandLike = "hard") -> Agent:
    """Pass an agent through, or make one from its name."""
    if isinstance(agent, str | os.PathLike):
        return make_agent(agent, hand)
    if isinstance(agent, type) or not callable(getattr(agent, "choose", None)):
        raise InputError(
            f"Expected an agent's name or an object with choose(state, rng), not {show(agent)}; "
            "wrap a function of observations with agent_from_policy."
        )
    return agent
