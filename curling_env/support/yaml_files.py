"""YAML as people type it: `3e-4` is a number, `010` is ten, and a repeated key is a mistake.

Neither version of the standard does that alone: 1.1 misses `3e-4`, and 1.2 reads `no` and `off` as
text, which an agent's setting would take for true. So PyYAML is given other patterns for numbers.
"""

import re
from typing import Any, ClassVar

import yaml

from curling_env.support.errors import InputError, printable, show
from curling_env.support.files import MAX_DEPTH, PathLike, read_text

MAX_YAML_BYTES = 100_000
MAX_VALUES = 20_000
"""The most values in a YAML file, counted with every alias expanded."""

_TAG = "tag:yaml.org,2002:"
_KEPT_TAGS = ("bool", "null", "merge")
_DIGITS = r"[0-9]+(?:_[0-9]+)*"


class _Loader(yaml.SafeLoader):
    # PyYAML's own patterns read 1:30 as ninety and 2026-01-01 as a date, and miss 1e6.
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in rules if tag.removeprefix(_TAG) in _KEPT_TAGS]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


_Loader.add_implicit_resolver(f"{_TAG}int", re.compile(rf"[-+]?{_DIGITS}$"), list("-+0123456789"))
_Loader.add_implicit_resolver(
    f"{_TAG}float",
    re.compile(rf"[-+]?(?:{_DIGITS}(?:\.[0-9_]*)?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?$"),
    list("-+.0123456789"),
)
_Loader.add_constructor(f"{_TAG}int", lambda loader, node: int(node.value))


def _check(root: yaml.Node) -> None:
    """Refuse repeated keys, and aliases that expand past the limits, before anything is built."""
    pending = [(root, 1)]
    count = 0
    while pending:
        node, depth = pending.pop()
        count += 1
        if count > MAX_VALUES or depth > MAX_DEPTH:
            raise InputError(f"it expands past {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        if isinstance(node, yaml.SequenceNode):
            pending += [(child, depth + 1) for child in node.value]
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                line = key.start_mark.line + 1
                if not isinstance(key, yaml.ScalarNode):
                    raise InputError(f"the key on line {line} is not a plain name")
                if key.value in seen:
                    raise InputError(f"the key {show(key.value)} is repeated on line {line}")
                seen.add(key.value)
                pending.append((value, depth + 1))


def parse_yaml(text: str, source: object) -> Any:
    """Parse one YAML document. An empty one is None."""
    try:
        loader = _Loader(text.replace("\N{NO-BREAK SPACE}", " "))
        root = loader.get_single_node()
        if root is None:
            return None
        _check(root)
        return loader.construct_document(root)
    except InputError as error:
        raise InputError(f"{source}: {error}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = printable(str(error.problem))[:200]
        if "'\\t'" in problem:
            problem = "a tab, where YAML needs spaces"
        raise InputError(f"{source} is not valid YAML (line {line}: {problem}).") from None
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError, IndexError):
        raise InputError(f"{source} holds a character or value that YAML does not allow.") from None


def read_yaml(path: PathLike) -> Any:
    """Read a YAML file of at most `MAX_YAML_BYTES`."""
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path)
