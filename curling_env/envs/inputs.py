"""What callers hand to `reset` and `step`, checked before anything moves."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from curling_env.game.actions import refuse_shots
from curling_env.support.draws import check_seed, child_keys, seed_key
from curling_env.support.errors import InputError, show, suggest


class GameOver(gym.error.ResetNeeded, RuntimeError, InputError):
    """A step or a position was asked for with no game in progress."""


class UnexpectedKeyword(InputError, TypeError):
    """An option that a library offers to every environment, and withdraws on this very error."""


def check_number(what: str, value: object, least: float, most: float) -> float:
    """Return a number within limits as a float, or refuse it."""
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (real and least <= value <= most):  # type: ignore[operator]
        raise InputError(f"{what} must be a number from {least:g} to {most:g}, not {show(value)}.")
    return float(value)  # type: ignore[arg-type]


def refuse_unknown(given: Iterable[str], known: Sequence[str]) -> None:
    """Refuse an unknown option, naming the nearest."""
    for key in given:
        if key in ("frameskip", "from_pixels"):  # TorchRL looks for Python's own words.
            raise UnexpectedKeyword(f"The environment got an unexpected keyword argument {key!r}.")
        if key not in known:
            raise InputError(f"Unknown option {show(key)}; {suggest(key, known)}")


def read_actions(actions: Any, shape: tuple[int, ...]) -> np.ndarray:
    """One action or a row of them for each environment, as finite float32. It may not be a copy."""
    refuse_shots(actions)
    try:
        array = np.asarray(actions)
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.dtype.kind not in "fiu" or array.shape != shape:
        wanted = "An action" if len(shape) == 1 else f"The actions of {shape[0]} environments"
        found = f"shape {array.shape}" if array.dtype.kind in "fiu" else show(actions)
        raise InputError(f"{wanted} must be numbers of shape {shape}, not {found}.")
    finite = np.isfinite(array)
    if np.count_nonzero(finite) < finite.size:  # Quicker than all().
        row = int(np.argmin(finite)) // shape[-1]
        which = "The action" if len(shape) == 1 else f"The action in row {row}"
        raise InputError(f"{which} must be finite, but is {np.atleast_2d(array)[row].tolist()}.")
    # A huge float64 would otherwise overflow to infinity.
    return array if array.dtype == np.float32 else np.clip(array.astype(float), -1, 1).astype("f4")


def random_roots(count: int) -> np.ndarray:
    """The keys of environments that were given no seed."""
    return np.random.default_rng().integers(2**64, size=count, dtype=np.uint64)


def read_seeds(seed: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Which of `count` environments get a seed, and its key. One seed becomes `seed + i`."""
    if seed is None:
        return np.zeros(count, bool), np.zeros(count, np.uint64)
    if not isinstance(seed, Sequence | np.ndarray) or isinstance(seed, str):
        first = check_seed(seed)
        if first + count <= 2**64:
            seeds = np.arange(count, dtype=np.uint64) + np.uint64(first)
            return np.ones(count, bool), child_keys(seeds, 0)
        seed = range(first, first + count)
    if len(seed) != count:
        raise InputError(f"Expected {count} seeds, one for each environment, but got {len(seed)}.")
    roots = [0 if each is None else seed_key(each) for each in seed]
    return np.array([each is not None for each in seed]), np.array(roots, np.uint64)


def read_mask(mask: Any, count: int) -> np.ndarray:
    """A `reset_mask` as a new bool array."""
    array = np.array(mask)
    if array.dtype != bool or array.shape != (count,):
        raise InputError(f"reset_mask must be {count} bools, not {show(mask)}.")
    return array
