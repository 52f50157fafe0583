"""Agents named `file.py:Name`. Loading one runs its author's code."""

import contextlib
import hashlib
import inspect
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cloudpickle

from curling_env.agents.base import Agent
from curling_env.agents.loading.agent_files import AgentFile
from curling_env.game.shots import Hand
from curling_env.support.errors import InputError, show, suggest
from curling_env.support.files import decode

MAX_SOURCE_BYTES = 20_000_000


@contextlib.contextmanager
def _beside(path: Path) -> Iterator[None]:
    """Let a file import its neighbours while it loads.

    They are forgotten afterwards, as the next entry's `helper.py` is another file.
    """
    folder, known = path.resolve().parent, set(sys.modules)
    if str(folder) in sys.path:
        yield
        return
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - known:
            top, file = name.split(".")[0], Path(str(getattr(sys.modules[name], "__file__", "")))
            if top not in known and (file == folder / f"{top}.py" or folder / top in file.parents):
                del sys.modules[name]


def _run(path: Path, data: bytes) -> types.ModuleType:
    if len(data) > MAX_SOURCE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_SOURCE_BYTES:,} bytes.")
    source = decode(data, path)
    digest = hashlib.sha256(f"{path}\n{source}".encode()).hexdigest()[:16]
    name = f"curling_agent_{digest}"
    if name not in sys.modules:
        # Dataclasses and pickle look a class's module up by name.
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(path.resolve())
        try:
            with _beside(path):
                exec(compile(source, path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise InputError(f"{path} failed to load ({type(error).__name__}: {error}).") from error
        cloudpickle.register_pickle_by_value(module)  # No worker could import it.
    return sys.modules[name]


def _find(module: types.ModuleType, path: Path, name: str | None) -> Any:
    own = {
        key: value
        for key, value in vars(module).items()
        if hasattr(value, "choose") and getattr(value, "__module__", None) == module.__name__
    }
    if name is None and hasattr(vars(module).get("agent"), "choose"):
        return module.agent
    if name is None and len(own) == 1:
        return next(iter(own.values()))
    if name is not None and hasattr(module, name):
        return getattr(module, name)
    if not own:
        raise InputError(f"{path} defines no class with a choose(state, rng) method.")
    if name is None:
        raise InputError(f"{path} holds several agents; name one, as in {path}:{next(iter(own))}.")
    raise InputError(f"{path} has no agent {show(name)}; {suggest(name, own)}")


def load_python_agent(file: AgentFile, hand: Hand, settings: dict[str, Any]) -> Agent:
    """Make the agent that a file defines as a class, a factory or a ready object.

    A class or factory is given the settings, and `hand` if it has a parameter of that name.
    """
    path, label = Path(file.path), file.path + file.member
    found = _find(_run(path, file.data), path, file.member[1:] or None)
    if inspect.isclass(found) or (callable(found) and not hasattr(found, "choose")):
        try:
            if "hand" in inspect.signature(found).parameters:
                settings = {"hand": hand, **settings}
            found = found(**settings)
        except Exception as error:
            raise InputError(
                f"{label} failed to start ({type(error).__name__}: {error})."
            ) from error
    elif settings:
        raise InputError(f"{label} is a ready-made agent, so it takes no settings.")
    if not callable(getattr(found, "choose", None)):
        raise InputError(f"{label} is not an agent: it has no choose(state, rng) method.")
    return found
