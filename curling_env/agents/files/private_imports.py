"""Running the modules of an agent's folder so that its `helper.py` is never another agent's.

They form a package of their own, named after their contents, and run as they were written. Their
`import` statements go to an `__import__` of their own, in which the plain names mean that package.
"""

import builtins
import contextlib
import hashlib
import importlib
import sys
from collections.abc import Iterator
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from curling_env.agents.files.neighbours import Neighbour, parse_source
from curling_env.agents.own_modules import OwnModules, is_installed

MAIN = "__agent__"
"""The module's name for an agent's own file, unless one of its neighbours imports it."""

_packages: dict[str, "PrivatePackage"] = {}
_visible: list["PrivatePackage"] = []
"""The last of these is the one whose modules the plain names now mean."""


class PrivatePackage(OwnModules):
    """An agent's modules, from sources held in memory. Get it from `private_package`."""

    def __init__(self, name: str, folder: str, sources: tuple[Neighbour, ...]) -> None:
        super().__init__({})
        self.name = name
        self.folder = folder
        self.sources = {module: (file, source) for module, file, source in sources}
        for module in self.sources:
            while module:
                self.names.add(module)
                module = module.rpartition(".")[0]

    def __reduce__(self) -> Any:
        sources = tuple((module, *source) for module, source in self.sources.items())
        return private_package, (self.folder, sources)

    def import_module(self, module: str) -> ModuleType:
        """One of the modules, which is run the first time."""
        with self.visible():
            return importlib.import_module(f"{self.name}.{module}")

    @contextlib.contextmanager
    def visible(self) -> Iterator[None]:
        """Let the plain names stand for these modules, each of which is run when first imported."""
        with super().visible():
            _visible.append(self)
            try:
                yield
            finally:
                _visible.pop()

    def own_import(self, name: str, *args: Any, **options: Any) -> ModuleType:
        """The `__import__` of these modules."""
        if _visible[-1:] == [self] or name.partition(".")[0] not in self.names:
            return builtins.__import__(name, *args, **options)
        with self.visible():
            return builtins.__import__(name, *args, **options)

    def private_spec(self, full_name: str) -> ModuleSpec | None:
        """How to import the package, or one of its modules by its name in the package."""
        module = full_name.partition(".")[2]
        if module in self.sources:
            path = str(Path(self.folder, self.sources[module][0]))
            return spec_from_file_location(full_name, path, loader=_Source(full_name, path))
        if module and module not in self.names:
            return None
        spec = ModuleSpec(full_name, None, is_package=True)  # A folder with no __init__.py.
        spec.submodule_search_locations = [str(Path(self.folder, *module.split(".")))]
        return spec

    def plain_spec(self, name: str, path: Any) -> ModuleSpec | None:
        """How to import a module by its plain name, if it is one of the agent's."""
        top = name.partition(".")[0]
        if any(module.partition(".")[0] == top for module in self.sources):
            spec = ModuleSpec(name, _Alias(f"{self.name}.{name}"))
        else:  # Compiled, or named only in a data file, so that no reading of the code found it.
            if name != top and top not in self.names:
                return None
            found = PathFinder.find_spec(name, path or [self.folder])
            if not (found and found.origin) or is_installed(top):
                return None
            spec = found
        self.names.add(name)
        return spec


def private_package(folder: str, sources: tuple[Neighbour, ...]) -> PrivatePackage:
    """The package of some sources. Stored agents name this function."""
    name = "curling_agent_" + hashlib.sha256(repr((folder, sources)).encode()).hexdigest()[:16]
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    package = _packages.setdefault(name, PrivatePackage(name, folder, sources))
    # No other process could import it by name.
    cloudpickle.register_pickle_by_value(importlib.import_module(name))
    return package


class _Finder:
    """Finds every private package's modules, and the visible one's by their plain names too."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if package := _packages.get(name.partition(".")[0]):
            return package.private_spec(name)
        if innermost := _visible[-1:]:  # Read once, as any thread may be importing.
            return innermost[0].plain_spec(name, path)
        return None


class _Alias(Loader):
    """Makes a plain name stand for a private module."""

    def __init__(self, target: str) -> None:
        self.target = target

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        del sys.modules[name]  # An import in a circle must not find this empty module.
        sys.modules[name] = sys.modules.get(self.target) or importlib.import_module(self.target)


class _Source(SourceFileLoader):
    """Runs a private module from the source in memory, whatever has become of its file."""

    def __reduce__(self) -> Any:
        return SourceFileLoader, (self.name, self.path)

    def get_code(self, fullname: str | None) -> CodeType:
        top, _, module = self.name.partition(".")
        _, source = _packages[top].sources[module]
        return compile(parse_source(source, self.path), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        package = _packages[self.name.partition(".")[0]]
        if len(package.sources) > 1:
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": package.own_import}
        with package.visible():
            exec(self.get_code(None), vars(module))
