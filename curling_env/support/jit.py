"""Compilation: the decorators for kernels and the functions that they call, and scratch memory.

Kernels work on numpy structs, which numba passes as bare pointers. They allocate nothing and count
no references, so threads that share a struct do not contend for it.
"""

import gc
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic, overload, register_jitable

from curling_env.support.errors import InputError
from curling_env.support.kernel_cache import enable_cache

Struct = Any
"""One element of a structured array, as a kernel sees it: fields are attributes."""

_F = TypeVar("_F", bound=Callable[..., Any])
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PATIENCE = 3.0
"""The seconds of compiling after which a program that has not been told of it says why it waits."""
_WHY_THE_WAIT = "curling-env is compiling its kernels. Later runs load them from the cache."
_TAG = "game_is_"
_VECTOR = 8
"""The widest processors hold this many numbers in a register."""
_KERNELS: set[Callable[..., Any]] = set()
_ABSORBED: set[Callable[..., Any]] = set()

on_compile: list[Callable[[Callable[..., Any]], None]] = []
"""Each is given a kernel's function when that is not in the cache, just before it is compiled."""


class _Watcher(event.Listener):
    """Hears every function that numba compiles, and acts while one of our kernels is under way."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._waited = 0.0
        self._collects = False
        self._has_spoken = False

    def on_start(self, compiling: Any) -> None:
        function = compiling.data["dispatcher"].py_func
        if function in _KERNELS:
            for callback in list(on_compile):
                callback(function)
            self._began = time.monotonic()
            # The compiler makes a great many objects, and searching them for garbage slows it.
            self._collects = gc.isenabled()
            gc.disable()
        elif self._began is not None:
            self._explain(self._waited + time.monotonic() - self._began)

    def on_end(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func in _KERNELS and self._began is not None:
            self._waited += time.monotonic() - self._began
            self._began = None
            if self._collects:
                gc.enable()

    def _explain(self, waited: float) -> None:
        if waited > _PATIENCE and not self._has_spoken and not on_compile:
            self._has_spoken = True
            print(_WHY_THE_WAIT, file=sys.stderr, flush=True)


event.register("numba:compile", _Watcher())


def require_compiler(*_: Any) -> None:
    """Refuse to go on if numba is switched off, as tools that measure coverage often have it."""
    if numba.config.DISABLE_JIT:
        raise InputError("Stones move only in compiled code, so unset NUMBA_DISABLE_JIT.")


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(**options, **_OPTIONS)(function)
    enable_cache(dispatcher)
    _KERNELS.add(function)
    return dispatcher


def kernel(function: _F) -> _F:
    """Compile an entry point that Python calls. It releases the GIL and is cached on disk."""
    if numba.config.DISABLE_JIT:
        return require_compiler  # type: ignore[return-value]
    dispatcher = _cached(function, nogil=True)
    dispatcher.__reduce_ex__ = lambda _: function.__qualname__  # Pickle it by name, as a function.
    return dispatcher


def kernel_without_entry(function: Callable[..., Any]) -> Any:
    """The compiler of a function that is cached on disk, but that only machine code calls."""
    return _cached(function, no_cpython_wrapper=True)


def compile_for(compiled: Any, arguments: Sequence[Any]) -> Callable[..., Any]:
    """Compile a kernel for some arguments. The result calls it with no check of their types."""
    require_compiler()
    return compiled.compile(tuple(map(numba.typeof, arguments)))


def inner(function: _F) -> _F:
    """Let kernels call a function. From Python it stays the plain function."""
    return register_jitable(**_OPTIONS)(function)


def inline(function: _F) -> _F:
    """Let kernels call a small function on a hot path, which they then absorb."""
    _ABSORBED.add(function)
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def macro(function: _F) -> _F:
    """Have numba paste a short function into the kernels that call it.

    It is for one that leads to a great deal of code, which would be optimised again on the way.
    """
    return numba.njit(inline="always", **_OPTIONS)(function)


def _tag_in(dtype: np.dtype) -> str | None:
    """The tag of a struct, or of the first tagged struct that it holds at any depth."""
    for name in dtype.names or ():
        tag = name.removeprefix(_TAG) if name.startswith(_TAG) else _tag_in(dtype[name])
        if tag:
            return tag
    return None


def game_in(kind: Any) -> str:
    """The game that numba's type of a struct is tagged with, at any depth."""
    return str(_tag_in(kind.dtype))


def by_game(**functions: Callable[..., Any]) -> Any:
    """One name for each game's `inner` or `inline` function, as in `by_game(table=f, ice=g)`.

    The tag of the first argument chooses, as a kernel is compiled, so the other game's function
    costs it nothing. From Python the first argument is a physics, and its `game` chooses.
    """

    def chosen(*arguments: Any) -> Any:
        return functions[arguments[0].game](*arguments)

    def offer(game: str, function: Callable[..., Any]) -> None:
        options = {**_OPTIONS, "forceinline": function in _ABSORBED}
        overload(chosen, jit_options=options, strict=False)(
            lambda *kinds: function if game_in(kinds[0]) == game else None
        )

    for game, function in functions.items():
        offer(game, function)
    return chosen


def struct(**fields: Any) -> np.dtype:
    """Define a struct from field names and their dtypes, or (dtype, shape) pairs."""
    return np.dtype(list(fields.items()), align=True)


def tagged(game: str, **fields: Any) -> np.dtype:
    """Define a struct whose type tells `by_game` which game it is for. The tag takes no room."""
    return struct(**fields, **{_TAG + game: ("u1", 0)})


def _allocate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    with builder.goto_entry_block():  # numba's own alloca_once would zero it.
        slot = builder.alloca(context.get_data_type(signature.return_type))
    slot.align = 32
    return slot


def scratch(dtype: np.dtype) -> Callable[[], Struct]:
    """Make a function that gives a kernel an uninitialised struct on its own stack."""
    struct_type = numba.from_dtype(dtype)

    def allocate(typing_context: Any) -> Any:
        return struct_type(), _allocate

    return intrinsic(allocate)


def scratch_by_game(**dtypes: np.dtype) -> Callable[[Struct], Struct]:
    """Make a function that gives a kernel an uninitialised struct of its argument's game."""

    def allocate(typing_context: Any, chooser: Any) -> Any:
        return numba.from_dtype(dtypes[game_in(chooser)])(chooser), _allocate

    return intrinsic(allocate)


@inline
def whole_vectors(count: int) -> int:
    """A count rounded up to fill vector registers, so that a loop has no slow remainder."""
    return (count + _VECTOR - 1) & -_VECTOR


@intrinsic
def prefetch(typing_context: Any, item: Any) -> Any:
    """Let a kernel ask the processor to fetch a struct that it will soon need."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        whole = ir.IntType(32)
        start = builder.bitcast(arguments[0], ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [start.type, whole, whole, whole])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
        for offset in range(0, item.size, 64):
            builder.call(fetch, [builder.gep(start, [whole(offset)]), whole(1), whole(2), whole(1)])

    return numba.void(item), generate


@intrinsic
def unmasked(typing_context: Any, number: Any) -> Any:
    """The same 64-bit number, for a vector loop to store in every lane.

    LLVM turns `a[k] = new if test else a[k]` into a masked store, which is very slow on AMD's
    processors before AVX-512. It cannot once the bits have met a zero that it does not know.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = ir.IntType(64)
        name = "curling_env_zero"
        if (zero := builder.module.globals.get(name)) is None:
            zero = ir.GlobalVariable(builder.module, bits, name)
            zero.linkage = "weak"
            zero.initializer = bits(0)
            zero.global_constant = True
        same = builder.xor(builder.bitcast(arguments[0], bits), builder.load(zero))
        return builder.bitcast(same, arguments[0].type)

    return number(number), generate


def pack(dtype: np.dtype, **fields: Any) -> np.ndarray:
    """Build the one-element array in which a struct travels to a kernel."""
    packed = np.zeros(1, dtype)
    for name, value in fields.items():
        packed[name] = value
    return packed
