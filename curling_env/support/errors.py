"""The errors that users can cause, and the wording they share."""

import difflib
import importlib.util
import reprlib
from collections.abc import Iterable

_EXTRAS = {
    "train": ("stable_baselines3", "torch", "tensorboard", "matplotlib"),
    "plot": ("matplotlib",),
    "multiagent": ("pettingzoo",),
    "window": ("pygame",),
    "web": ("fastapi", "uvicorn", "websockets"),
    "cluster": ("ray",),
    "onnx": ("onnxruntime",),
    "minari": ("minari", "h5py"),
}

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 60


class InputError(ValueError):
    """A mistake in what the user gave. The message is one sentence that names the cause."""


class MissingExtraError(ImportError):
    """A feature needs an optional dependency. The message says which extra to install."""


def require_extra(extra: str, feature: str) -> None:
    """Refuse `feature`, a phrase such as "Plotting", unless the extra is installed."""
    if any(importlib.util.find_spec(module) is None for module in _EXTRAS[extra]):
        raise MissingExtraError(
            f'{feature} needs the [{extra}] extra: run pip install ".[{extra}]" '
            "in the curling-env folder."
        )


def show(value: object) -> str:
    """Quote a user's value for a message: short, on one line, with control codes escaped."""
    try:
        return _SHORT.repr(value)
    except ValueError:  # An integer of thousands of digits.
        return "a huge number"


def printable(text: str) -> str:
    """Escape whatever would move a terminal's cursor or change its state."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def suggest(word: object, choices: Iterable[str]) -> str:
    """End a sentence with the nearest choice, or with all of them where none is near."""
    options = list(choices)
    folded = {option.lower(): option for option in options}
    near = difflib.get_close_matches(str(word)[:100].lower(), folded, n=1)
    if near:
        return f"did you mean {folded[near[0]]!r}?"
    return f"the choices are {', '.join(options)}."


def choice(what: str, word: object, choices: Iterable[str]) -> str:
    """Return the choice that `word` names, in any letter case, or refuse it as a `what`."""
    options = list(choices)
    if isinstance(word, str) and word.strip().lower() in options:
        return word.strip().lower()
    raise InputError(f"Unknown {what} {show(word)}; {suggest(word, options)}")
