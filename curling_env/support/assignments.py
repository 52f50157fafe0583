"""`KEY=VALUE` texts, as every command's `--set` takes them."""

from collections.abc import Iterable, Mapping
from typing import Any

from curling_env.support.configs import assign
from curling_env.support.errors import InputError, show
from curling_env.support.files import MAX_DEPTH
from curling_env.support.yaml_files import parse_yaml


def apply_assignments(
    texts: Iterable[str] | None, data: Mapping[str, Any] | None = None, fold: bool = False
) -> dict[str, Any]:
    """A copy of `data` with texts such as `ppo.learning_rate=3e-4` applied in order.

    Values are YAML, and dots nest. With `fold`, a hyphen in a key stands for an underscore.
    """
    changed = dict(data or {})
    for text in texts or ():
        key, value = parse_assignment(text)
        if fold:
            key = key.replace("-", "_")
        changed = assign(changed, key, value)
    return changed


def parse_assignment(text: str) -> tuple[str, Any]:
    """The dotted key and the value of a text such as `ppo.learning_rate=3e-4`."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (equals and value and all(key.split("."))) or key.count(".") >= MAX_DEPTH:
        raise InputError(f"Expected KEY=VALUE, not {show(text)}.")
    return key, parse_yaml(value, f"The value of {show(key)}")
