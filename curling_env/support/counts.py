"""Whole numbers, read one way in every command and every function: 1e3 is a thousand."""

import contextlib
import decimal
import numbers

from curling_env.support.errors import InputError, show

_MAX_EXPONENT = 30


def check_count(what: str, count: object, most: int, least: int = 1) -> int:
    """Return a whole number within limits as an int, or refuse it. A float may be whole."""
    real = isinstance(count, numbers.Real) and not isinstance(count, bool)
    if real and least <= count <= most and count == int(count):  # type: ignore[operator, call-overload]
        return int(count)  # type: ignore[call-overload]
    raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {show(count)}.")


def parse_whole(text: str) -> int:
    """The number in a text such as `1000`, `1_000` or `1e3`, with no rounding."""
    with contextlib.suppress(ValueError):
        return int(text, 0)
    with contextlib.suppress(decimal.InvalidOperation):
        number = decimal.Decimal(text)
        if number.is_finite() and number.adjusted() <= _MAX_EXPONENT and number == int(number):
            return int(number)
    raise InputError(f"Expected a whole number, such as 1000, 1_000 or 1e3, not {show(text)}.")
