"""The forms in which the program's results are stored, and how each form is compared."""

import hashlib
import json
import re
from collections.abc import Mapping

import numpy as np


def plain(value):
    """As JSON holds it. Floats keep every bit."""
    return json.loads(json.dumps(value, default=lambda item: item.tolist()))


def digest(value):
    """A short hash of nested arrays, with their types and shapes, to be matched bit for bit."""

    def text(item):
        if isinstance(item, Mapping):
            return repr([(key, text(item[key])) for key in sorted(item)])
        if isinstance(item, list | tuple):
            return repr([text(part) for part in item])
        array = np.asarray(item)
        if array.dtype.kind in "OU":
            return text(array.tolist()) if array.ndim else repr(array.item())
        return f"{array.dtype}{array.shape}{hashlib.sha256(array.tobytes()).hexdigest()}"

    return hashlib.sha256(text(value).encode()).hexdigest()[:16]


def near(value, tolerance=1e-5):
    """For results of numpy, scipy or torch, whose last bits depend on the processor."""
    return {"near": value, "tolerance": tolerance}


def at_least(items):
    """For a list that later releases may add to, anywhere in it."""
    return {"at least": list(items)}


def numbers_in(text):
    """For text that people read. Its words may change, but not its figures."""
    return at_least(re.findall(r"\d+(?:[.,]\d+)*", text))


def differences(found, expected, where="", tolerance=0.0):
    """A sentence for each place where `found` departs from `expected`."""
    if isinstance(expected, dict) and isinstance(found, dict):
        if "near" in expected:
            yield from differences(found["near"], expected["near"], where, expected["tolerance"])
        elif "at least" in expected:
            rest = iter(found["at least"])
            if lost := [item for item in expected["at least"] if item not in rest]:
                yield f"{where} has lost {lost[0]!r}, or has it out of order"
        else:
            for key, value in expected.items():
                if key in found:
                    yield from differences(found[key], value, f"{where}/{key}", tolerance)
                else:
                    yield f"{where}/{key} is missing"
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for index, pair in enumerate(zip(found, expected, strict=True)):
            yield from differences(*pair, f"{where}/{index}", tolerance)
    else:
        close = isinstance(expected, float) and isinstance(found, int | float)
        if not (found == expected or (close and abs(found - expected) <= tolerance)):
            yield f"{where} is {found!r}, and was {expected!r}"
