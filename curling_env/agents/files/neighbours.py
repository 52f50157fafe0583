"""Finding the modules that a file imports from beside it, without running any of them."""

import ast
import base64
import contextlib
import glob
import importlib.util
import io
import json
import os
import pickletools
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from curling_env.agents.own_modules import RESERVED_NAMES, is_installed
from curling_env.agents.policies.users_code import IMPORT_FUNCTIONS
from curling_env.support.errors import InputError
from curling_env.support.files import decode, read_bytes

MAX_SOURCE_BYTES = 20_000_000
"""The limit for one `.py` file, and for all its neighbours together."""
MAX_NEIGHBOURS = 1000

_MAY_IMPORT = (*IMPORT_FUNCTIONS, "load", "loads")  # A pickle names its classes' modules.

Neighbour = tuple[str, str, bytes]
"""A module's name, its path from the agent's folder, and its source."""


def parse_source(source: bytes, path: str) -> ast.Module:
    """Parse a file as Python reads it, or else as an editor may have saved it."""
    if len(source) > MAX_SOURCE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_SOURCE_BYTES:,} bytes.")
    with contextlib.suppress(SyntaxError, ValueError):
        return ast.parse(importlib.util.decode_source(source), path)
    return ast.parse(decode(source, path), path)


def _called_name(call: ast.Call) -> str | None:
    """`load` for both `load(...)` and `torch.load(...)`."""
    return getattr(call.func, "attr", getattr(call.func, "id", None))


def imports_late(source: bytes) -> bool:
    """Whether any function in some source code may import a module, or unpickle something."""
    tree = _parsed(source)
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    functions = (node for node in ast.walk(tree) if isinstance(node, kinds))
    return any(_may_import(node) for function in functions for node in ast.walk(function))


def _may_import(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return _called_name(node) in _MAY_IMPORT
    return isinstance(node, ast.Import | ast.ImportFrom)


def _parsed(source: bytes) -> ast.Module:
    """The tree of some source code. It is empty if that is faulty: running it will say why."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return parse_source(source, "")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _texts(tree: ast.AST) -> list[str]:
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [value for value in constants if isinstance(value, str)]


def _imports(tree: ast.Module, package: list[str]) -> Iterator[str]:
    """Each name that the code may import. One that is computed ends in `*`."""

    def absolute(name: str) -> str:
        dots = len(name) - len(name.lstrip("."))
        parents = package[: max(0, len(package) + 1 - dots)] if dots else []
        return ".".join(filter(None, [*parents, name[dots:]]))

    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (absolute(start + alias.name) for alias in node.names)
        elif isinstance(node, ast.Call) and _called_name(node) in IMPORT_FUNCTIONS and node.args:
            texts = _texts(node.args[0])
            if isinstance(node.args[0], ast.Constant):
                yield from map(absolute, texts)
            else:
                yield from (absolute(text + "*") for text in texts)
                yield "*"


class _Search:
    """Follows imports through a file's folder, and any subfolder that it may put on `sys.path`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.roots = [path.parent]
        self.found: dict[str, Neighbour] = {}
        self.waiting: list[str] = []

    def scan(self, source: bytes, package: list[str]) -> None:
        """Note what the source of a module in a package imports."""
        tree = _parsed(source)
        if b"sys.path" in source:
            for text in _texts(tree):
                folder = self.path.parent / text.strip("/")
                if ".." not in folder.parts and os.path.isdir(folder):  # noqa: PTH112
                    self.roots.append(folder)
        self.waiting += _imports(tree, package)

    def finish(self) -> tuple[Neighbour, ...]:
        """Follow every import that is waiting, and return the modules that were found."""
        followed = set()
        while self.waiting:
            name = self.waiting.pop()
            if (name, len(self.roots)) not in followed:  # A new root may have it.
                followed.add((name, len(self.roots)))
                self._follow(name)
        return tuple(sorted(self.found.values()))

    def _follow(self, name: str) -> None:
        *parents, last = name.split(".")
        if not all(part.isidentifier() for part in (*parents, last.rstrip("*") or "any")):
            return
        for root in self.roots:
            if last.endswith("*"):
                matches = glob.glob(last, root_dir=root.joinpath(*parents))  # noqa: PTH207
                stems = sorted({match.removesuffix(".py") for match in matches})
                self.waiting += [".".join([*parents, s]) for s in stems if s.isidentifier()]
            if files := dict(_files(root, name.split("."))):
                self._keep(files)
                return

    def _keep(self, files: dict[str, Path]) -> None:
        for module, file in files.items():
            if module in self.found:
                continue
            top = module.partition(".")[0]
            if is_installed(top):
                if top not in RESERVED_NAMES and file != self.path:
                    message = f"{file} is not used, as an installed package is called {top} too."
                    warnings.warn(message, stacklevel=1)
                return
            source = read_bytes(file, MAX_SOURCE_BYTES)
            self.found[module] = module, file.relative_to(self.path.parent).as_posix(), source
            self._check_limits()
            parts = module.split(".")
            self.scan(source, parts if file.name == "__init__.py" else parts[:-1])

    def _check_limits(self) -> None:
        size = sum(len(source) for _, _, source in self.found.values())
        if len(self.found) > MAX_NEIGHBOURS or size > MAX_SOURCE_BYTES:
            raise InputError(
                f"{self.path} imports more from beside it than the limit of "
                f"{MAX_NEIGHBOURS:,} files or {MAX_SOURCE_BYTES:,} bytes."
            )


def _files(root: Path, parts: list[str]) -> Iterator[tuple[str, Path]]:
    """The modules and files that importing a dotted name from a folder would run."""
    for count in range(1, len(parts) + 1):
        stem = root.joinpath(*parts[:count])
        for file in (stem / "__init__.py", Path(f"{stem}.py")):
            if os.path.isfile(file):  # noqa: PTH113 (Path's own raises for an overlong name)
                yield ".".join(parts[:count]), file
                break


def neighbours_of_source(path: Path, source: bytes) -> tuple[Neighbour, ...]:
    """What a `.py` file imports from beside it, however indirectly and wherever in the code."""
    search = _Search(path.resolve())
    search.scan(source, [])
    return search.finish()


def neighbours_of_model(path: Path, data: bytes) -> tuple[Neighbour, ...]:
    """The modules beside a Stable-Baselines3 `.zip` that its policy's classes come from."""
    search = _Search(path.resolve())
    with contextlib.suppress(Exception):  # Loading it will say what is wrong.
        search.waiting += _modules_in_model(data)
    return search.finish()


def _modules_in_model(data: bytes) -> Iterable[str]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("data") as stream:
        stored = json.loads(stream.read(10 * MAX_SOURCE_BYTES))
    for key in ("policy_class", "policy_kwargs"):
        pickled = base64.b64decode(stored[key].get(":serialized:", ""))
        if not pickled:
            continue
        texts: list[str] = []
        for operation, argument, _ in pickletools.genops(pickled):
            if isinstance(argument, str):
                texts.append(argument)
            elif operation.name == "STACK_GLOBAL":  # It follows a module's name and a member's.
                yield from texts[-2:-1]
