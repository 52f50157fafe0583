"""Compilation: the two decorators for kernels, their cache, and scratch memory.

Kernels work on numpy records, which numba passes as bare pointers. They allocate nothing and count
no references, so threads that share a record do not contend for it.
"""

import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import caching, codegen, compiler
from numba.extending import intrinsic, register_jitable

Record = Any
"""One element of a structured array, as a kernel sees it: fields are attributes."""

_F = TypeVar("_F", bound=Callable[..., Any])
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_ROOT = Path(__file__).resolve().parents[2]
_IMPORT = re.compile(rb"^from (curling_env[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

on_compile: list[Callable[[], None]] = []
"""Each is called when a kernel is not in the cache, just before it is compiled."""


def kernel(function: _F) -> _F:
    """Compile an entry point that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        try:
            dispatcher._cache = _DependencyCache(function)
        except (RuntimeError, OSError):  # Nowhere to write: compile in memory.
            dispatcher._cache = _NoCache()
    return dispatcher


class _LinkOnly(codegen.JITCodeLibrary):
    """Code that is only ever linked into a kernel, which optimises and assembles it as a whole.

    numba would also do both for every function on the way, which is a third of the compile time.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        return

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InnerCompiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = _LinkOnly(self.state.targetctx.codegen(), "inner")
        self.state.flags.no_compile = True
        return super().define_pipelines()

    def compile_extra(self, function: Any) -> Any:
        # With no machine code there is no entry point, but numba files the function under one.
        result = super().compile_extra(function)._replace(entry_point=[].copy)
        context = result.target_context
        context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


def _for_kernels(**options: Any) -> Callable[[_F], _F]:
    # The quick compiler leans on numba's internals, so other versions take the ordinary way.
    if numba.version_info.short == (0, 68):
        options["pipeline_class"] = _InnerCompiler
    return register_jitable(**options, **_OPTIONS)


def inner(function: _F) -> _F:
    """Let kernels call a function. From Python it stays the plain function."""
    return _for_kernels()(function)


def inline(function: _F) -> _F:
    """Like `inner`, for a small function on a hot path: its callers absorb it."""
    return _for_kernels(forceinline=True)(function)


def record(**fields: Any) -> np.dtype:
    """Define a record from field names and their dtypes, or (dtype, shape) pairs."""
    return np.dtype(list(fields.items()), align=True)


def scratch(dtype: np.dtype) -> Callable[[], Record]:
    """Make a function that gives a kernel an uninitialised record on its own stack."""
    record_type = numba.from_dtype(dtype)

    def allocate(typing_context: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            with builder.goto_entry_block():  # numba's own alloca_once would zero it.
                slot = builder.alloca(context.get_data_type(record_type))
            slot.align = 32
            return slot

        return record_type(), generate

    return intrinsic(allocate)


def pack(dtype: np.dtype, **fields: Any) -> np.ndarray:
    """Build the one-element array in which a record travels to a kernel."""
    packed = np.zeros(1, dtype)
    for name, value in fields.items():
        packed[name] = value
    return packed


@functools.cache
def _source_and_imports(path: Path) -> tuple[bytes, list[Path]]:
    source = path.read_bytes()
    modules = []
    for package, names in _IMPORT.findall(source):
        base = _ROOT.joinpath(*package.decode().split("."))
        if base.is_dir():
            modules += [base / f"{name.decode()}.py" for name in re.findall(rb"\w+", names)]
        else:
            modules.append(base.with_suffix(".py"))
    return hashlib.sha256(source).digest(), [module for module in modules if module.is_file()]


@functools.cache
def _fingerprint(path: Path) -> str:
    """Hash a module together with every module of this package that it imports, however deep."""
    digests: dict[Path, bytes] = {}
    pending = [path]
    while pending:
        module = pending.pop()
        if module not in digests:
            digests[module], imports = _source_and_imports(module)
            pending += imports
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


def _announce() -> None:
    for callback in on_compile:
        callback()


class _NoCache(caching.NullCache):
    def load_overload(self, signature: Any, context: Any) -> None:
        _announce()


class _DependencyCache(caching.FunctionCache):
    """numba's cache watches only a kernel's own file. This one watches all that it imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._stamp = _fingerprint(Path(function.__code__.co_filename).resolve())
        self._cache_file = caching.IndexDataCacheFile(
            self._cache_path, self._impl.filename_base, self._stamp
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            stamp, payload = self._cache_file.load(self._index_key(signature, context.codegen()))
        except Exception:  # Absent or damaged: either way it is compiled afresh.
            stamp = payload = None
        # The index and the code are separate files, so the code carries the stamp too: processes
        # that straddle an upgrade could otherwise pair a new index with old code.
        if stamp != self._stamp:
            _announce()
            return None
        context.refresh()
        return self._impl.rebuild(context, payload)

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self._impl.check_cachable(result):
            return
        key = self._index_key(signature, result.codegen)
        try:
            self._impl.locator.ensure_cache_path()
            self.flush()  # A kernel has one signature, and this also mends a damaged index.
            self._cache_file.save(key, (self._stamp, self._impl.reduce(result)))
        except OSError:
            return
