"""What the reference's templates read from the package: docstrings, defaults and flags."""

import dataclasses
import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import griffe
import pydantic
import typer

from curling_env.cli.main import COMMANDS
from curling_env.game.shots import Hand
from curling_env.web.limits import RateLimit

_LISTS = (griffe.DocstringSectionParameters, griffe.DocstringSectionAttributes)


class Entry(NamedTuple):
    """A function, class or property.

    Attributes:
        parts: the descriptions of its arguments or attributes, by name.
        others: a record's fields that its docstring leaves to their names.
    """

    signature: str
    text: str
    parts: dict[str, str]
    others: list[str]


class Key(NamedTuple):
    """A setting or a flag."""

    name: str
    default: str
    limits: str
    text: str


def find(path: str) -> Any:
    """The object at a path within the package, such as `wrappers:Mirror` or `:GameState.play`."""
    module, _, name = path.partition(":")
    return pkgutil.resolve_name(f"curling_env.{module}".rstrip(".") + f":{name}")


def _parsed(docstring: str) -> tuple[str, dict[str, str]]:
    texts = []
    parts = {}
    for section in griffe.Docstring(docstring).parse("google", warnings=False):
        if isinstance(section, _LISTS):
            for part in section.value:  # Griffe reads "a, b:" as a name and its type.
                more = f" {part.annotation}" if part.name.endswith(",") else ""
                parts[part.name + more] = part.description
        elif isinstance(section, griffe.DocstringSectionReturns):
            texts.append("**Returns:** " + " ".join(part.description for part in section.value))
        elif isinstance(section, griffe.DocstringSectionText):
            texts.append(section.value)
        else:
            raise ValueError(f"The reference has no form for a docstring's {section.kind.value}.")
    return "\n\n".join(texts), {name: " ".join(text.split()) for name, text in parts.items()}


def _signature(target: Any) -> str:
    """The arguments with their defaults. Types are left out, as most take several forms."""
    if not callable(target) or (isinstance(target, type) and not _has_own_init(target)):
        return ""
    given = inspect.signature(target.__init__ if isinstance(target, type) else target)  # type: ignore[misc]
    parameters = [p for p in given.parameters.values() if p.name != "self"]
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))


def _has_own_init(kind: type) -> bool:
    made_for_it = dataclasses.is_dataclass(kind) or Protocol in kind.__bases__
    return "__init__" in vars(kind) and not made_for_it


def entry(path: str) -> Entry:
    """What a name's docstring says. A name without one is an error."""
    target = find(path)
    if not (docstring := inspect.getdoc(target)):
        raise ValueError(f"{path} is in the reference, so it needs a docstring.")
    text, parts = _parsed(docstring)
    is_record = bool(dataclasses.is_dataclass(target))
    fields = inspect.get_annotations(target) if is_record else {}
    described = ", ".join(parts).split(", ")
    others = [name for name in fields if name not in described and not name.startswith("_")]
    return Entry(_signature(target), text, parts, others)


def _shown(value: Any) -> str:
    """A default as a config would have it."""
    if isinstance(value, Hand | str):
        return str(value)
    if isinstance(value, RateLimit):
        return f"{value.burst} at once, then {value.per_second:g} a second"
    if isinstance(value, pydantic.BaseModel):
        value = value.model_dump(exclude_defaults=True)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_shown(part)}" for key, part in value.items()) + "}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_shown, value))}]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return f"{value:.10g}" if isinstance(value, int | float) else "{}"


def _fields(kind: Any) -> Iterator[tuple[str, str, str]]:
    if dataclasses.is_dataclass(kind):
        yield from ((field.name, _shown(field.default), "") for field in dataclasses.fields(kind))
        return
    for name, field in kind.model_fields.items():
        ends = [
            getattr(each, e) for e in ("ge", "le") for each in field.metadata if hasattr(each, e)
        ]
        default = (
            "" if field.is_required() else _shown(field.get_default(call_default_factory=True))
        )
        telling = len(ends) == 2 and ends[0] != -ends[1]
        yield name, default, "{:,.10g} to {:,.10g}".format(*ends) if telling else ""


def keys(path: str) -> list[Key]:
    """The fields of some settings, as its docstring and those of its bases describe them."""
    kind = find(path)
    texts = dict[str, str]()
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("curling_env"):
            for names, text in _parsed(inspect.cleandoc(base.__doc__ or ""))[1].items():
                texts |= dict.fromkeys(names.split(", "), text)
    return [
        Key(name, default, limits, texts.get(name, "")) for name, default, limits in _fields(kind)
    ]


def _flag(parameter: Any) -> Key:
    if parameter.param_type_name == "argument":
        return Key(parameter.metavar or parameter.name.upper(), "", "", parameter.help)
    if parameter.is_flag:
        return Key(parameter.opts[0], "", "", parameter.help)
    default = (
        parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    )
    name = f"{parameter.opts[0]} {parameter.metavar or parameter.name.upper()}"
    return Key(name, "" if default is None else _shown(default), "", parameter.help)


def commands() -> dict[str, tuple[str, list[Key]]]:
    """Each command's help and flags. A group stands for its subcommands."""
    found: dict[str, Any] = {}
    for name in COMMANDS:
        command = typer.main.get_command(importlib.import_module(f"curling_env.cli.{name}").app)
        inside = getattr(command, "commands", {"": command})
        found |= {f"{name} {word}".strip(): each for word, each in inside.items()}
    return {name: (each.help, [*map(_flag, each.params)]) for name, each in found.items()}
