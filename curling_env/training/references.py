"""Python objects that a config names, as `module:Name` or `file.py:Name`.

Reading a config imports none of them. Training does, and so runs their author's code.
"""

import contextlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pydantic

from curling_env.agents.files.python_file import import_file
from curling_env.support.errors import InputError, printable, show, suggest
from curling_env.support.files import user_path
from curling_env.support.settings import Settings

_REFERENCE = re.compile(r"(.+\.py|(?!\d)[\w.]+):((?!\d)[\w.]+)", re.IGNORECASE)
_CALL = "call"


def split_reference(text: object) -> tuple[str, str] | None:
    """The file or module and the name in a reference, or None for any other value."""
    match = _REFERENCE.fullmatch(text.strip()) if isinstance(text, str) else None
    return (match[1], match[2]) if match else None


def references_in(value: Any) -> Iterator[str]:
    """Every reference among the keys and values of nested mappings and lists."""
    if isinstance(value, Mapping):
        yield from references_in(list(value.items()))
    elif isinstance(value, list | tuple):
        for part in value:
            yield from references_in(part)
    elif split_reference(value):
        yield value


def as_references(value: Any) -> Any:
    """A copy of nested mappings and lists with each class or function given as its reference.

    A path, such as a run, becomes text. It is absolute, as a bare `ppo` names a shipped player.
    Settings, such as `Rules`, become mappings, so that a dotted key can change one of theirs.
    """
    if isinstance(value, Settings):
        return value.model_dump(mode="json")
    if isinstance(value, os.PathLike):
        return str(user_path(value).absolute())
    if isinstance(value, Mapping):
        return {as_references(key): as_references(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_references(part) for part in value]
    if not (inspect.isclass(value) or inspect.isfunction(value)):
        return value
    if "<" in value.__qualname__:
        raise InputError(
            f"A run records its classes and functions by name, so define {value.__qualname__} "
            "at the top level of a module."
        )
    return f"{value.__module__}:{value.__qualname__}"


@contextlib.contextmanager
def reported_as(failure: str) -> Iterator[None]:
    """Turn whatever a library or a user's code raises into one sentence that begins `failure`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = printable(" ".join(str(error).split()))[:300].rstrip(".")
        raise InputError(f"{failure} ({type(error).__name__}: {reason}).") from error


def import_home(home: str) -> Any:
    """The module of a name or a `.py` file."""
    if home.lower().endswith(".py"):
        return import_file(user_path(home))
    if home not in sys.modules and Path(f"{home}.py").is_file() and not find_spec(home):
        raise InputError(f"Cannot import {home}; for the file of that name, write {home}.py.")
    with reported_as(f"Cannot import {home}"):
        return import_module(home)


def load_reference(text: str) -> Any:
    """The object that a reference names."""
    parts = split_reference(text)
    if parts is None:
        raise InputError(f"Expected MODULE:NAME or file.py:Name, not {show(text)}.")
    home, name = parts
    found = import_home(home)
    for part in name.split("."):
        if not hasattr(found, part):
            known = [key for key, value in vars(found).items() if callable(value)]
            hint = f"; {suggest(part, known)}" if known else "."
            raise InputError(f"{home} has no {show(name)}{hint}")
        found = getattr(found, part)
    return found


def build(value: Any) -> Any:
    """A config's value with each reference loaded, and each `{call: REFERENCE, ...}` called."""
    if isinstance(value, list | tuple):
        return [build(part) for part in value]
    if not isinstance(value, Mapping):
        return load_reference(value) if split_reference(value) else value
    if _CALL not in value:
        return {key: build(part) for key, part in value.items()}
    arguments = dict(value)
    name = arguments.pop(_CALL)
    function = load_reference(name)
    with reported_as(f"Calling {name} failed"):
        return function(**checked_arguments(name, function, arguments))


def _parameters(function: Callable[..., Any]) -> dict[str, Any] | None:
    """Each keyword's type, through `**kwargs` to a class's bases. None if any name will do."""
    classes = function.__mro__[:-1] if inspect.isclass(function) else ()  # All but `object`.
    constructors = [vars(each)["__init__"] for each in classes if "__init__" in vars(each)]
    found: dict[str, Any] = {}
    for maker in constructors or [function]:
        try:
            signature = inspect.signature(maker)
        except (TypeError, ValueError):  # Compiled functions may have none.
            return None
        with contextlib.suppress(NameError):  # A name that is imported only for type checkers.
            signature = inspect.signature(maker, eval_str=True)
        parameters = signature.parameters.values()
        named = (p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
        found = {p.name: p.annotation for p in named if p.name != "self"} | found
        if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters):
            return found
    return None


def checked_arguments(name: str, function: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Built arguments as the types that a class or function declares, so that `1e6` is an int."""
    known = _parameters(function)
    checked = {}
    for key, given in arguments.items():
        if known is not None and key not in known:
            raise InputError(f"{name} takes no argument {show(key)}; {suggest(key, known)}")
        checked[key] = build(given)
        kind = (known or {}).get(key, inspect.Parameter.empty)
        if kind is inspect.Parameter.empty or isinstance(kind, str) or callable(checked[key]):
            continue
        try:
            # In a tuple, as a type that has a config of its own may not be given another.
            adapter = pydantic.TypeAdapter(tuple[kind], config={"arbitrary_types_allowed": True})  # type: ignore[valid-type]
            (checked[key],) = adapter.validate_python((checked[key],))
        except pydantic.ValidationError:
            wanted = inspect.formatannotation(kind)
            raise InputError(f"{name} takes {wanted} as {key}, not {show(given)}.") from None
        except (pydantic.PydanticUserError, NameError):
            pass  # A type that pydantic cannot check is left to the class.
    return checked
