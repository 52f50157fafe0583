"""The one way to merge configs, and the one way to compare them. A config is a nested mapping."""

from collections.abc import Mapping
from typing import Any, NamedTuple


def merge(*layers: Mapping[str, Any], depth: int = 2) -> dict[str, Any]:
    """Lay each config over those before it, and change none of them.

    Args:
        depth: how many levels are merged key by key. Anything deeper is replaced whole. By default
            that is the config's own keys and those of its sections, so `env: {opponent: {hard: 1}}`
            keeps the rest of `env`, and none of the earlier opponents.
    """
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            earlier = merged.get(key)
            if depth > 1 and isinstance(earlier, Mapping) and isinstance(value, Mapping):
                merged[key] = merge(earlier, value, depth=depth - 1)
            else:
                merged[key] = value
    return merged


def assign(config: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy of a config with a value put at a dotted key, such as `ppo.learning_rate`."""
    names = key.split(".")
    for name in reversed(names):
        value = {name: value}
    return merge(config, value, depth=len(names))


class Difference(NamedTuple):
    """A dotted key, and its values in two configs. A config that lacks the key has None."""

    key: str
    first: Any
    second: Any


def differences(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[Difference]:
    """Wherever two configs differ, at any depth, in the order of their keys."""
    found = []
    for key in {**first, **second}:
        one, other = first.get(key), second.get(key)
        if isinstance(one, Mapping) and isinstance(other, Mapping):
            for inner in differences(one, other):
                found.append(inner._replace(key=f"{key}.{inner.key}"))
        elif one != other:
            found.append(Difference(str(key), one, other))
    return found
