"""The types of settings' fields, so that one kind of value is read one way in every file."""

import collections
from collections.abc import Iterable
from typing import Annotated, Any

import pydantic
from pydantic import Field

from curling_env.support.errors import choice, show


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _not_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"it should be a number, not {value}")
    return value


def _listed(value: Any) -> Any:
    """Text with commas, or a lone number, as a list. Anything else stays as it is."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [value] if isinstance(value, int | float) else value


def _counted(value: Any) -> Any:
    """A list of names as a mapping from each name to how often it is listed."""
    names = _listed(value)
    if not isinstance(names, list | tuple):
        return names
    if not all(isinstance(name, str) for name in names):
        raise ValueError(f"it should list names, but is {show(value)}")
    return dict(collections.Counter(names))


def _has_a_share(shares: dict[str, float]) -> dict[str, float]:
    if not any(shares.values()):
        raise ValueError("at least one share must be above 0")
    return shares


def one_of(what: str, choices: Iterable[str]) -> pydantic.BeforeValidator:
    """Annotate a `str` with this to take one of some names, and suggest the nearest otherwise."""
    return pydantic.BeforeValidator(lambda word: choice(what, word, choices))


AnyCase = pydantic.BeforeValidator(_lower_case)
"""Annotate a `Literal` or enum with this to accept `Hard` for `hard`."""

Listed = pydantic.BeforeValidator(_listed)
"""Annotate a tuple with this to accept one value, or text with commas, for a list."""

Whole = Annotated[int, pydantic.BeforeValidator(_not_bool)]
"""An `int` that refuses true and false, which pydantic would take for 1 and 0."""
Number = Annotated[float, pydantic.BeforeValidator(_not_bool)]
"""A `float` that refuses true and false."""

Count = Annotated[Whole, Field(ge=1, le=1_000_000)]
Share = Annotated[Number, Field(ge=0, le=1)]
Rate = Annotated[Number, Field(gt=0, le=1)]
Names = Annotated[tuple[str, ...], Listed, Field(min_length=1)]

Shares = Annotated[
    dict[str, Annotated[Number, Field(ge=0)]],
    pydantic.BeforeValidator(_counted),
    Field(min_length=1, max_length=100),
    pydantic.AfterValidator(_has_a_share),
]
"""Names and their shares. In a list each mention is one share: `[hard, hard, easy]` is 2:1."""
