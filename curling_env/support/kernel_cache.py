"""The kernels' cache on disk. This is the only file that reaches into numba's cache.

numba watches only a kernel's own file, so a kernel would stay stale when a function that it calls
from another file changed. Here its cache files are named after all the modules that it imports.
"""

import contextlib
import functools
import hashlib
import re
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).resolve().parents[2]
_IMPORT = re.compile(rb"^from (curling_env[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _digest_and_imports(path: Path) -> tuple[bytes, list[Path]]:
    source = path.read_bytes()
    modules = []
    for package, names in _IMPORT.findall(source):
        base = _ROOT.joinpath(*package.decode().split("."))
        modules.append(base.with_suffix(".py"))
        modules += [base / f"{name.decode()}.py" for name in re.findall(rb"\w+", names)]
    return hashlib.sha256(source).digest(), [module for module in modules if module.is_file()]


@functools.cache
def _fingerprint(path: Path) -> str:
    """Hash a module together with every module of this package that it imports, however deep."""
    digests: dict[Path, bytes] = {}
    pending = [path]
    while pending:
        module = pending.pop()
        if module not in digests:
            digests[module], imports = _digest_and_imports(module)
            pending += imports
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()[:16]


@functools.cache
def _cache_class() -> type:
    from numba.core.caching import FunctionCache

    class ForgivingCache(FunctionCache):
        """A damaged file or a full disk costs a compile, and is no error."""

        def load_overload(self, *arguments: Any) -> Any:
            try:
                return super().load_overload(*arguments)
            except Exception:
                with contextlib.suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, *arguments: Any) -> None:
            with contextlib.suppress(Exception):
                super().save_overload(*arguments)

    return ForgivingCache


def enable_cache(dispatcher: Any) -> None:
    """Cache a kernel. With nowhere to write, or a numba that works otherwise, it gets no cache."""
    with contextlib.suppress(Exception):
        function = dispatcher.py_func
        stamp = _fingerprint(Path(function.__code__.co_filename).resolve())
        function.__qualname__ += f"_{stamp}"
        cache = _cache_class()(function)
        if stamp in cache._impl.filename_base:
            dispatcher._cache = cache
