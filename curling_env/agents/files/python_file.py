"""Agents named `file.py:Name`. Loading one runs its author's code."""

import inspect
import types
from pathlib import Path
from typing import Any

from curling_env.agents.base import Agent
from curling_env.agents.files.agent_files import AgentFile
from curling_env.agents.files.neighbours import imports_late
from curling_env.agents.files.private_imports import MAIN, PrivatePackage, private_package
from curling_env.game.shots import Hand
from curling_env.support.errors import InputError, show, suggest
from curling_env.support.files import PathLike


def package_of(file: AgentFile) -> PrivatePackage:
    """The modules beside a file, and the file itself if it is source code."""
    path = Path(file.path).resolve()
    modules = file.neighbours
    if file.suffix == ".py" and path.name not in (each for _, each, _ in modules):
        modules += ((MAIN, path.name, file.data),)
    return private_package(str(path.parent), modules)


def import_file(source: AgentFile | PathLike) -> types.ModuleType:
    """Run a `.py` file, once for each state of it and of its neighbours, as a private module."""
    file = source if isinstance(source, AgentFile) else AgentFile.read(source)
    if file.suffix != ".py":
        raise InputError(f"{file.path} is not a .py file.")
    package = package_of(file)
    own = Path(file.path).resolve().name
    module = next(name for name, (path, _) in package.sources.items() if path == own)
    try:
        return package.import_module(module)
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) and str(error).startswith(package.folder):
            raise
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"{file.path} failed to load ({cause}).") from error


def _find(module: types.ModuleType, path: str, name: str | None) -> Any:
    """The class, factory or object of that name in a file, or else the file's only agent."""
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
    label = file.path + file.member
    found = _find(import_file(file), file.path, file.member[1:] or None)
    if inspect.isclass(found) or (callable(found) and not hasattr(found, "choose")):
        try:
            if "hand" in inspect.signature(found).parameters:
                settings = {"hand": hand, **settings}
            with package_of(file).visible():
                found = found(**settings)
        except Exception as error:
            raise InputError(
                f"{label} failed to start ({type(error).__name__}: {error})."
            ) from error
    elif settings:
        raise InputError(f"{label} is a ready-made agent, so it takes no settings.")
    if not callable(getattr(found, "choose", None)):
        raise InputError(f"{label} is not an agent: it has no choose(state, rng) method.")
    sources = [file.data, *(source for _, _, source in file.neighbours)]
    if file.neighbours and any(map(imports_late, sources)):
        return package_of(file).around(found)
    return found
