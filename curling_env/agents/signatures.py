"""Telling a mistake in how a user's function is declared, before Python's own traceback does."""

import inspect
from collections.abc import Callable
from typing import Any


def can_take(function: Callable[..., Any], count: int, *keywords: str) -> bool:
    """Whether a function takes `count` arguments and some keywords, or hides its signature."""
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return True
    try:
        signature.bind(*[None] * count, **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True
