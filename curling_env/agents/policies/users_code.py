"""Which modules are the user's own, and which of them a function imports only when it runs."""

import builtins
import contextlib
import dis
import functools
import importlib.metadata
import importlib.util
import sys
from collections.abc import Container, Iterator
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from curling_env.agents.own_modules import is_installed

IMPORT_FUNCTIONS = ("import_module", "__import__")
_LOADS_A_NAME = ("LOAD_GLOBAL", "LOAD_FAST", "LOAD_FAST_BORROW", "LOAD_ATTR", "LOAD_METHOD")


class _Import(NamedTuple):
    """`from module import members`. The module may start with dots, and is None if computed."""

    module: str | None
    members: tuple[str, ...] = ()


def is_users(top: str) -> bool:
    """Whether a top-level module is neither Python's, nor a package's, nor compiled."""
    file = getattr(sys.modules.get(top), "__file__", None)
    compiled = isinstance(file, str) and not file.endswith(".py")
    return not (compiled or _is_from_a_package(top))


@functools.cache
def _is_from_a_package(top: str) -> bool:
    return is_installed(top) or any(importlib.metadata.distributions(name=top))


def late_imports(function: FunctionType, stored: Container[str]) -> dict[str, Any]:
    """By name, the user's modules that a function would import. They are imported now.

    Args:
        stored: the modules that came with the function, if it was itself unpickled.
    """
    if _importer_of(function) is not builtins.__import__:
        stored = ()  # It is from an agent's file, and its modules are live.
    modules: dict[str, Any] = {}
    for module, members in _imports(function.__code__):
        if not module:
            continue
        with contextlib.suppress(ImportError):  # The function may well allow for that.
            name = importlib.util.resolve_name(module, function.__globals__.get("__package__"))
            top = name.partition(".")[0]
            if top not in stored and is_users(top):
                imported = _import_as(function, name, members)
                if is_users(top):  # Only now does it show whether the module is compiled.
                    modules |= imported
    return modules


def computes_imports(function: FunctionType) -> bool:
    """Whether a function imports a module whose name is not written out in it."""
    return any(each.module is None for each in _imports(function.__code__))


def _importer_of(function: Any) -> Any:
    """The `__import__` that a function's own import statements call."""
    return function.__builtins__["__import__"]


def _import_as(function: FunctionType, name: str, members: tuple[str, ...]) -> dict[str, Any]:
    """A module and the packages above it. A function from an agent's file has its own importer."""
    importer = _importer_of(function)
    modules = {name: importer(name, function.__globals__, None, members or ["__name__"])}
    while name := name.rpartition(".")[0]:
        modules[name] = importer(name, function.__globals__, None, ["__name__"])
    return modules


def _imports(code: CodeType) -> Iterator[_Import]:
    """Each import in some code and in the functions inside it, read from the bytecode."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant)
    padding = ("EXTENDED_ARG", "PUSH_NULL")
    steps = [step for step in dis.get_instructions(code) if step.opname not in padding]
    for index, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":  # The number of dots and the members are loaded first.
            dots, members = (earlier.argval for earlier in steps[index - 2 : index])
            yield _Import("." * dots + step.argval, members or ())
        elif step.opname in _LOADS_A_NAME and step.argval in IMPORT_FUNCTIONS:
            yield _Import(_only_argument(steps[index + 1 : index + 3]))


def _only_argument(steps: list[dis.Instruction]) -> str | None:
    """The text that two steps load and make a call with, if that is what they do."""
    match steps:
        case [load, call] if load.opname == "LOAD_CONST" and "CALL" in call.opname:
            return str(load.argval)
    return None
