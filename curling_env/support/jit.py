"""Compilation: the decorators for kernels and the functions that they call, and scratch memory.

Kernels work on numpy records, which numba passes as bare pointers. They allocate nothing and count
no references, so threads that share a record do not contend for it.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic, overload, register_jitable

from curling_env.support.kernel_cache import enable_cache

Record = Any
"""One element of a structured array, as a kernel sees it: fields are attributes."""

_F = TypeVar("_F", bound=Callable[..., Any])
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_KERNELS: set[Callable[..., Any]] = set()
_ABSORBED: set[Callable[..., Any]] = set()

on_compile: list[Callable[[Callable[..., Any]], None]] = []
"""Each is given a kernel's function when that is not in the cache, just before it is compiled."""


class _Announcer(event.Listener):
    def on_start(self, compiling: Any) -> None:
        if (function := compiling.data["dispatcher"].py_func) in _KERNELS:
            for callback in list(on_compile):
                callback(function)

    def on_end(self, compiling: Any) -> None:
        """There is nothing to say."""


event.register("numba:compile", _Announcer())


def kernel(function: _F) -> _F:
    """Compile an entry point that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    enable_cache(dispatcher)
    _KERNELS.add(function)
    return dispatcher


def inner(function: _F) -> _F:
    """Let kernels call a function. From Python it stays the plain function."""
    return register_jitable(**_OPTIONS)(function)


def inline(function: _F) -> _F:
    """Like `inner`, for a small function on a hot path: its callers absorb it."""
    _ABSORBED.add(function)
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def macro(function: _F) -> _F:
    """Like `inline`, for a short function that leads to a great deal of code.

    numba pastes it into its caller. Otherwise all that code is optimised once more on the way.
    """
    return numba.njit(inline="always", **_OPTIONS)(function)


def _has_field(kind: Any, field: str) -> bool:
    """Whether a type is a record with some field, at any depth."""
    names = kind.fields if isinstance(kind, numba.types.Record) else ()
    return any(name == field or _has_field(kind.typeof(name), field) for name in names)


def by_field(field: str, without: Callable[..., Any], having: Callable[..., Any]) -> Any:
    """One name for two `inner` or `inline` functions, chosen by a field of the first argument.

    The choice is made as a kernel is compiled, so the other function costs it nothing.
    """

    def chosen(*arguments: Any) -> Any:
        return (having if hasattr(arguments[0], field) else without)(*arguments)

    def offer(function: Callable[..., Any], wanted: bool) -> None:
        options = {**_OPTIONS, "forceinline": function in _ABSORBED}
        overload(chosen, jit_options=options, strict=False)(
            lambda *kinds: function if _has_field(kinds[0], field) == wanted else None
        )

    offer(without, False)
    offer(having, True)
    return chosen


def record(**fields: Any) -> np.dtype:
    """Define a record from field names and their dtypes, or (dtype, shape) pairs."""
    return np.dtype(list(fields.items()), align=True)


def _allocate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    with builder.goto_entry_block():  # numba's own alloca_once would zero it.
        slot = builder.alloca(context.get_data_type(signature.return_type))
    slot.align = 32
    return slot


def scratch(dtype: np.dtype) -> Callable[[], Record]:
    """Make a function that gives a kernel an uninitialised record on its own stack."""
    record_type = numba.from_dtype(dtype)

    def allocate(typing_context: Any) -> Any:
        return record_type(), _allocate

    return intrinsic(allocate)


def scratch_by_field(field: str, without: np.dtype, having: np.dtype) -> Callable[[Record], Record]:
    """Like `scratch`, for one of two records, chosen as in `by_field`."""

    def allocate(typing_context: Any, chooser: Any) -> Any:
        dtype = having if _has_field(chooser, field) else without
        return numba.from_dtype(dtype)(chooser), _allocate

    return intrinsic(allocate)


@intrinsic
def prefetch(typing_context: Any, item: Any) -> Any:
    """Let a kernel ask the processor to fetch a record that it will soon need."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        whole, start = ir.IntType(32), builder.bitcast(arguments[0], ir.IntType(8).as_pointer())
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
        bits, name = ir.IntType(64), "curling_env_zero"
        if (zero := builder.module.globals.get(name)) is None:
            zero = ir.GlobalVariable(builder.module, bits, name)
            zero.linkage, zero.initializer, zero.global_constant = "weak", bits(0), True
        same = builder.xor(builder.bitcast(arguments[0], bits), builder.load(zero))
        return builder.bitcast(same, arguments[0].type)

    return number(number), generate


def pack(dtype: np.dtype, **fields: Any) -> np.ndarray:
    """Build the one-element array in which a record travels to a kernel."""
    packed = np.zeros(1, dtype)
    for name, value in fields.items():
        packed[name] = value
    return packed
