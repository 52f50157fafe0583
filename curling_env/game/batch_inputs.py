"""What callers hand to a batch of games, checked before anything moves: rows and shots."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curling_env.game.rules import Rules
from curling_env.physics.interface import read_shots, shot_array
from curling_env.support.errors import InputError, show

MAX_GAMES = 20_000_000
"""The most games in a batch that `start` or `play` makes. A game takes about 350 bytes."""


def read_rows(rows: Any, count: int) -> np.ndarray:
    """Indices from 0 into `count` games, from indices, a slice or a mask, in time for the rows."""
    if isinstance(rows, slice):
        return np.arange(*rows.indices(count))
    try:
        given = np.asarray(rows)
    except ValueError:
        given = np.asarray(None)
    if not given.size:
        return np.empty(0, np.int64)
    if given.dtype == bool and given.shape == (count,):
        return np.flatnonzero(given)
    if given.dtype.kind not in "iu" or given.min() < -count or given.max() >= count:
        raise InputError(f"{show(rows)} are not rows of {count:,} games.")
    indices = given.astype(np.int64).reshape(-1)
    indices[indices < 0] += count
    return indices


def shots_for_each(rules: Rules, shots: Any, count: int) -> tuple[np.ndarray, int]:
    """Read one shot for each of k games, or m for each. Returns (k * m, size) shots, and m."""
    size = rules.physics.shot_space.size
    wanted = f"({count}, {size}) or ({count}, m, {size})"
    try:
        array = np.asarray(shots)
    except ValueError:
        raise InputError(f"The shots must have shape {wanted}, not {show(shots)}.") from None
    if array.ndim not in (2, 3) or len(array) != count or array.shape[-1] != size:
        raise InputError(f"The shots must have shape {wanted}, not {array.shape}.")
    each = array.shape[1] if array.ndim == 3 else 1
    if count * each > MAX_GAMES:
        raise InputError(f"That makes {count * each:,} games, past {MAX_GAMES:,}.")
    return shot_array(rules.physics, array.reshape(-1, size)), each


def checked_shots(rules: Rules, shots: ArrayLike, count: int) -> np.ndarray:
    """Return an agent's answer for `count` games as an array of legal shots, or refuse it."""
    rows = shot_array(rules.physics, shots)
    if len(rows) == 1:  # Games that are played one at a time come here at every throw.
        rules.physics.check_shot(tuple(rows[0].tolist()))
    else:
        read_shots(rules.physics, rows)
    if len(rows) != count:
        raise InputError(f"Expected {count} shots, one for each game, but got {len(rows)}.")
    return rows
