"""Whole numbers, read one way in every command and every function: 1e3 is a thousand."""

import contextlib
import decimal
import numbers

from curling_env.support.errors import InputError, show

_MAX_EXPONENT = 30


def check_count(what: str, count: object, most: int | None = None, least: int = 1) -> int:
    """Return a whole number within limits as an int, or refuse it. A float may be whole."""
    if isinstance(count, numbers.Real) and not isinstance(count, bool):
        with contextlib.suppress(ValueError, OverflowError):  # NaN and infinity.
            whole = int(count)  # type: ignore[call-overload]
            if whole == count and least <= whole and (most is None or whole <= most):
                return whole
    limits = f", {least} or more" if most is None else f" from {least} to {most:,}"
    raise InputError(f"{what} must be a whole number{limits}, not {show(count)}.")


def parse_whole(text: str) -> int:
    """The number in a text such as `1000`, `1_000` or `1e3`, with no rounding."""
    with contextlib.suppress(ValueError):
        return int(text, 0)
    with contextlib.suppress(decimal.InvalidOperation):
        number = decimal.Decimal(text)
        if number.is_finite() and number.adjusted() <= _MAX_EXPONENT and number == int(number):
            return int(number)
    raise InputError(f"Expected a whole number, such as 1000, 1_000 or 1e3, not {show(text)}.")
