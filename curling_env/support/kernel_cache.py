"""The kernels' cache on disk. This is the only file that reaches into numba's cache.

numba watches only a kernel's own file, so a kernel would stay stale when a function that it calls
from another file changed. It also keeps an index beside the code, and the two can come to disagree.
Here each compiled kernel is one file, named after all that went into it, and checked as it is read.
"""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core import caching, serialize, sigutils

_ROOT = Path(__file__).resolve().parents[2]
_IMPORT = re.compile(rb"^from (curling_env[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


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
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


class _KernelCache(caching.NullCache):
    """One kernel's machine code. A damaged file or a full disk costs a compile, and is no error."""

    def __init__(self, function: Callable[..., Any]) -> None:
        source = Path(function.__code__.co_filename).resolve()
        self._name = f"{source.stem}.{function.__name__}"
        self._fingerprint = _fingerprint(source)
        self._store = caching.CompileResultCacheImpl(function)

    @property
    def cache_path(self) -> str:
        """The folder of its files."""
        return str(self._store.locator.get_cache_path())

    def path(self, signature: Any, codegen: Any) -> Path:
        """Where the code for some types of argument is kept."""
        processor = codegen.magic_tuple()
        compiler = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__)
        arguments, _ = sigutils.normalize_signature(signature)
        recipe = repr((self._fingerprint, tuple(arguments), processor, compiler))
        stamp = hashlib.sha256(recipe.encode()).hexdigest()[:24]
        return Path(self.cache_path, f"{self._name}.{stamp}.kernel")

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel for some types of argument, or None if it must be compiled."""
        context.refresh()
        try:
            path = self.path(signature, context.codegen())
            stored = path.read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum != _checksum(path, code):
                return None
            return self._store.rebuild(context, pickle.loads(code))
        except Exception:
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store a compiled kernel, whole or not at all."""
        with contextlib.suppress(Exception):
            if not self._store.check_cachable(compiled):
                return
            path = self.path(signature, compiled.codegen)
            code = serialize.dumps(self._store.reduce(compiled))
            partial = path.with_suffix(f".{uuid.uuid4().hex[:8]}")
            try:
                partial.write_bytes(_checksum(path, code) + code)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)


def _checksum(path: Path, code: bytes) -> bytes:
    """A digest of the code and its file's name, so that another kernel's code is not believed."""
    return hashlib.sha256(path.name.encode() + code).digest()


def enable_cache(dispatcher: Any) -> None:
    """Cache a kernel. With nowhere to write, or a numba that works otherwise, it gets no cache."""
    with contextlib.suppress(Exception):
        dispatcher._cache = _KernelCache(dispatcher.py_func)


def is_cached(dispatcher: Any, signature: Any) -> bool:
    """Whether another process could add nothing: the kernel is in its cache, or it has no cache."""
    cache = dispatcher._cache
    if not isinstance(cache, _KernelCache):
        return True
    return cache.path(signature, dispatcher.targetctx.codegen()).exists()
