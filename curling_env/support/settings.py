"""Validated, immutable settings whose mistakes read as one sentence."""

import types
import typing
from collections.abc import Mapping
from typing import Any, Self

import pydantic

from curling_env.support.errors import InputError, printable, show, suggest


class _OneSentence(type(pydantic.BaseModel)):  # type: ignore[misc]
    """A metaclass that words the mistake in a direct call, such as `Rules(ends=0)`.

    An `__init__` that did so would run for nested models too, and lose the path to the key.
    """

    def __call__(cls, /, *args: Any, **fields: Any) -> Any:
        try:
            return super().__call__(*args, **fields)
        except pydantic.ValidationError as error:
            raise InputError(f"{cls.__name__}: {explain(error, cls)}") from None


_METACLASS: dict[str, Any] = {"metaclass": _OneSentence}  # Named outright, it confuses mypy.


class Settings(pydantic.BaseModel, **_METACLASS):
    """A frozen model that refuses unknown keys and non-finite numbers with an `InputError`."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )

    @classmethod
    def parse(cls, data: Any, source: object = None) -> Self:
        """Validate a mapping, or pass an instance through. Errors begin with `source`."""
        if isinstance(data, cls):
            return data
        try:
            return cls.model_validate(data)
        except pydantic.ValidationError as error:
            raise InputError(f"{source or cls.__name__}: {explain(error, cls)}") from None

    @classmethod
    def or_default(cls, given: Any) -> Self:
        """Validate an optional argument. None, and only None, stands for the defaults."""
        return cls.parse({} if given is None else given)

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})

    def changed(self) -> dict[str, Any]:
        """The fields that differ from their defaults, ready for JSON."""
        return self.model_dump(mode="json", exclude_defaults=True)


def explain(error: pydantic.ValidationError, model: Any) -> str:
    """Word the most telling of a model's validation errors."""
    problems = error.errors(include_url=False)
    # A misspelt key also shows up as a missing one, and the misspelling is the cause.
    problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
    path = problem["loc"]
    key = printable(".".join(str(part)[:60] for part in path if _is_key(part)))
    if problem["type"] == "extra_forbidden":
        return f"unknown key {key!r}; {suggest(path[-1], _keys_beside(model, path))}"
    if problem["type"] == "missing":
        return f"the key {key!r} is missing."
    if problem["type"] == "value_error":
        reason = str(problem["ctx"]["error"])
        if not reason.endswith((".", "?")):
            reason += "."
        return f"{key}: {reason}" if key else reason
    reason = problem["msg"].removeprefix("Input ").split(", unable to")[0]
    if problem["type"] in ("model_type", "model_attributes_type", "dict_type"):
        reason = "should be a mapping of keys to values"
    if not reason.startswith("should"):
        reason = f"is not valid ({reason[0].lower()}{reason[1:]})"
    return f"{key or 'it'} {reason}, but is {show(problem['input'])}."


def _is_key(part: int | str) -> bool:
    """False for the labels that pydantic puts in a path to tell a union's members apart."""
    return isinstance(part, int) or not ("[" in part or part in ("str", "int", "float", "bool"))


def _models_in(annotation: Any) -> list[type[pydantic.BaseModel]]:
    """The models that a type mentions, at any depth of unions, lists and mappings."""
    if isinstance(annotation, types.GenericAlias) or typing.get_origin(annotation):
        return [model for part in typing.get_args(annotation) for model in _models_in(part)]
    is_model = isinstance(annotation, type) and issubclass(annotation, pydantic.BaseModel)
    return [annotation] if is_model else []


def _keys_beside(model: Any, path: tuple[int | str, ...]) -> list[str]:
    """The keys that are allowed where the last key of a path stands."""
    models = _models_in(model)
    for part in path[:-1]:
        fields = [one.model_fields[str(part)] for one in models if part in one.model_fields]
        nested = [one for field in fields for one in _models_in(field.annotation)]
        if nested:  # A list's index or a union's label names no field, and is passed over.
            models = nested
    return [field.alias or name for one in models for name, field in one.model_fields.items()]


def check_format(data: Any, newest: int, source: object) -> int:
    """Return the `format` of a stored mapping, 1 where it has none, or refuse a newer one."""
    if not isinstance(data, Mapping):
        raise InputError(f"{source}: expected a mapping of keys to values, not {show(data)}.")
    version = data.get("format", 1)
    if isinstance(version, str) and version.strip() in map(str, range(100)):
        version = int(version)
    if isinstance(version, bool) or version not in range(1, newest + 1):
        raise InputError(
            f"{source}: format {show(version)} is not one that this version of curling-env "
            f"reads (the newest is {newest}); a later version may."
        )
    return int(version)
