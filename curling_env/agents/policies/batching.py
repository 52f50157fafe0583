"""Between one game's observation, action or memory and a batch of them.

Each is an array, a tensor or a number, or a dict or tuple of those.
"""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from curling_env.agents.policies.libraries import is_a


def tuple_like(model: tuple[Any, ...], parts: Iterable[Any]) -> tuple[Any, ...]:
    """Some parts as a tuple, with the names of another if that is a named one."""
    return type(model)(*parts) if hasattr(model, "_fields") else tuple(parts)


def stack(rows: Sequence[Any]) -> Any:
    """A new batch of the same structure as each of one or more rows."""
    first = rows[0]
    if isinstance(first, np.ndarray):
        return np.array(rows)
    if isinstance(first, Mapping):
        return {key: stack([row[key] for row in rows]) for key in first}
    if isinstance(first, tuple):
        return tuple_like(first, map(stack, zip(*rows, strict=True)))
    if is_a(first, "torch:Tensor"):
        return sys.modules["torch"].stack(list(rows))
    return np.array(rows)


def rows_of(batch: Any) -> list[Any]:
    """Each row of a batch: the reverse of `stack`."""
    if isinstance(batch, Mapping):
        rows = zip(*map(rows_of, batch.values()), strict=True)
        return [dict(zip(batch, row, strict=True)) for row in rows]
    if isinstance(batch, tuple):
        return [tuple_like(batch, row) for row in zip(*map(rows_of, batch), strict=True)]
    return list(batch)


def first_row(batch: Any) -> Any:
    """The first row of a batch."""
    if isinstance(batch, dict):
        return {key: first_row(part) for key, part in batch.items()}
    if isinstance(batch, tuple):
        return tuple(map(first_row, batch))
    return batch[0]


def repeated(batch: Any, count: int) -> Any:
    """A new batch in which the only row of another stands `count` times."""
    if isinstance(batch, dict):
        return {key: repeated(part, count) for key, part in batch.items()}
    if isinstance(batch, tuple):
        return tuple(repeated(part, count) for part in batch)
    if isinstance(batch, np.ndarray):
        return batch.repeat(count, axis=0)
    return batch[[0] * count]
