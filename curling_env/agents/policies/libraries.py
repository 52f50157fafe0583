"""Knowing another library's class by its name, so that the library need not be imported."""

import functools

_KNOWN = ("gymnasium.", "stable_baselines3.", "sb3_contrib.", "pettingzoo.", "curling_env.")


def library_name(cls: type) -> str:
    """A class's library and name, without its module, such as `stable_baselines3:VecNormalize`."""
    return f"{str(cls.__module__).partition('.')[0]}:{cls.__name__}"


def ancestry(cls: type) -> tuple[str, ...]:
    """The `library_name` of a class and of each that it derives from, nearest first."""
    return _library_names(cls.__mro__)


@functools.lru_cache(maxsize=1024)
def _library_names(classes: tuple[type, ...]) -> tuple[str, ...]:
    return tuple(map(library_name, classes))


def is_a(value: object, name: str) -> bool:
    """`isinstance`, for a class given by its `library_name`."""
    return name in ancestry(type(value))


def is_stock(code: object) -> bool:
    """Whether a class or a function is ours, or from one of the libraries that we work with."""
    return str(getattr(code, "__module__", None)).startswith(_KNOWN)
