"""Running an agent's modules so that its `helper.py` is never another agent's.

Each agent's modules form a package of their own, named after their contents. They answer to
their plain names only while that agent loads, imports or unpickles something.
"""

import ast
import contextlib
import contextvars
import hashlib
import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from curling_env.agents.files.neighbours import (
    IMPORT_FUNCTIONS,
    Neighbour,
    called_name,
    is_installed,
    parse_source,
)

MAIN = "__agent__"
"""The module's name for an agent's own file, unless one of its neighbours imports it."""

_PREFIX = "curling_agent_"
_GLOBAL = "__neighbours__"
_MAY_IMPORT = (*IMPORT_FUNCTIONS, "load", "loads")  # A pickle names its classes' modules.

_packages: dict[str, "PrivatePackage"] = {}
_visible: contextvars.ContextVar[tuple["PrivatePackage", set[str]] | None]
_visible = contextvars.ContextVar("visible", default=None)
_lock = threading.RLock()


class PrivatePackage:
    """An agent's modules, from sources held in memory. Get it from `private_package`."""

    def __init__(self, name: str, folder: str, modules: tuple[Neighbour, ...]) -> None:
        self.name, self.folder, self.modules = name, folder, modules
        self.sources = {module: (file, source) for module, file, source in modules}
        split = [module.split(".") for module in self.sources]
        self.names = {".".join(parts[: n + 1]) for parts in split for n in range(len(parts))}

    def __reduce__(self) -> Any:
        return private_package, (self.folder, self.modules)

    def import_module(self, module: str) -> ModuleType:
        """One of the modules, which is run the first time."""
        with self.visible():
            return importlib.import_module(f"{self.name}.{module}")

    @contextlib.contextmanager
    def visible(self) -> Iterator[None]:
        """Let the plain names stand for these modules, and then for what they did before."""
        with _lock:
            hidden = {name: sys.modules.pop(name) for name in self.names if name in sys.modules}
            served: set[str] = set()
            token = _visible.set((self, served))
            try:
                yield
            finally:
                _visible.reset(token)
                for name in served:
                    sys.modules.pop(name, None)
                sys.modules.update(hidden)

    def visible_in(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, with these modules visible while it runs."""
        return self.visible()(function)

    def spec(self, full_name: str) -> ModuleSpec | None:
        """How to import the package or one of its modules."""
        module = full_name.partition(".")[2]
        if module in self.sources:
            path = str(Path(self.folder, self.sources[module][0]))
            return spec_from_file_location(full_name, path, loader=_Source(full_name, path))
        if module and module not in self.names:
            return None
        spec = ModuleSpec(full_name, None, is_package=True)  # A folder with no __init__.py.
        spec.submodule_search_locations = [str(Path(self.folder, *module.split(".")))]
        return spec


def private_package(folder: str, modules: tuple[Neighbour, ...]) -> PrivatePackage:
    """The package of some sources. Pickles name this function, so it must stay here."""
    name = _PREFIX + hashlib.sha256(repr((folder, modules)).encode()).hexdigest()[:16]
    with _lock:
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        if name not in _packages:
            _packages[name] = PrivatePackage(name, folder, modules)
            # No other process could import it by name.
            cloudpickle.register_pickle_by_value(importlib.import_module(name))
    return _packages[name]


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in _packages:
            return _packages[top].spec(name)
        if not (visible := _visible.get()):
            return None
        package, served = visible
        spec: ModuleSpec | None
        if top in package.names:
            spec = ModuleSpec(name, _Alias(f"{package.name}.{name}"))
        else:  # Compiled, or named only in a data file, so that no reading of the code found it.
            spec = PathFinder.find_spec(name, path if top in served else [package.folder])
            if not (spec and spec.origin and (top == name or top in served)) or is_installed(top):
                return None
        served.add(name)
        return spec


class _Alias(Loader):
    def __init__(self, target: str) -> None:
        self.target = target

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        del sys.modules[name]  # An import in a circle must not find this empty module.
        sys.modules[name] = sys.modules.get(self.target) or importlib.import_module(self.target)


class _Source(SourceFileLoader):
    def __reduce__(self) -> Any:
        return SourceFileLoader, (self.name, self.path)

    def get_code(self, fullname: str | None) -> CodeType:
        top, _, module = self.name.partition(".")
        tree = parse_source(_packages[top].sources[module][1], self.path)
        if len(_packages[top].sources) > 1:
            tree = ast.fix_missing_locations(_LateImports(_packages[top].names).visit(tree))
        return compile(tree, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        package = vars(module)[_GLOBAL] = _packages[self.name.partition(".")[0]]
        with package.visible():
            exec(self.get_code(None), vars(module))


class _LateImports(ast.NodeTransformer):
    """Makes the neighbours visible to each import, which may run long after loading.

    This is written into the code, so that it also holds for a function pickled for a worker.
    """

    def __init__(self, names: set[str]) -> None:
        self.names = names

    def _visibly(self, node: ast.stmt, modules: list[str]) -> ast.stmt:
        if not any(module.partition(".")[0] in self.names for module in modules):
            return node
        return ast.copy_location(ast.With([ast.withitem(_call("visible", node))], [node]), node)

    def visit_Import(self, node: ast.Import) -> ast.stmt:
        return self._visibly(node, [alias.name for alias in node.names])

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        return self._visibly(node, list(self.names) if node.level else [str(node.module)])

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        if called_name(node) in _MAY_IMPORT:
            node.func = _call("visible_in", node, node.func)
        return node


def _call(method: str, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(_GLOBAL, ast.Load()), method, ast.Load())
    return ast.copy_location(ast.Call(function, list(arguments), []), place)
