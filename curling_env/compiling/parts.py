"""Parts: large functions that are compiled once, by themselves, and called by their address.

numba copies whatever a kernel calls into that kernel, and optimises it there again. A part is left
out instead. So kernels share it, parts can be compiled side by side, and one that the options never
reach is never compiled. In return, Python must `link` a kernel's parts before it calls the kernel.
"""

import ctypes
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from curling_env.support.jit import game_in, kernel_without_entry, require_compiler
from curling_env.support.kernel_cache import is_cached

_F = TypeVar("_F", bound=Callable[..., Any])
Function = Callable[..., Any]
_CONVERTED = (numba.types.Number, numba.types.UniTuple)
"""The kinds of argument that are converted for a part. Any other must have its declared type."""


class _Part(NamedTuple):
    """A part's compiler, the parts that it calls, and by game its types and its address."""

    dispatcher: Any
    calls: Sequence[Function]
    signatures: Mapping[str, Any]
    addresses: Mapping[str, ctypes.c_void_p]


_PARTS: dict[Function, _Part] = {}
_LINKED: set[tuple[str, tuple[Function, ...]]] = set()
_EXPECTED: dict[str, Sequence[Callable[[], object]]] = {}


def rows_of(dtype: np.dtype) -> Any:
    """The type of an array of some structs, as a part's argument."""
    return numba.from_dtype(dtype)[::1]


def part(
    arguments: Mapping[str, Sequence[Any]],
    returns: Any = numba.void,
    calls: Sequence[Function] = (),
) -> Callable[[_F], _F]:
    """Make a function a part. From Python it stays the plain function.

    Args:
        arguments: for each game that has the part, its arguments' types: the dtype of a struct, or
            numba's type. With more than one game, the tag of the first argument chooses.
        returns: numba's type of its result.
        calls: the parts that it calls, which are linked with it.
    """

    def declare(function: _F) -> _F:
        signatures = {game: returns(*map(_numba_type, kinds)) for game, kinds in arguments.items()}
        addresses = {game: ctypes.c_void_p() for game in signatures}
        for game, address in addresses.items():
            binding.add_symbol(_symbol(function, game), ctypes.addressof(address))
        _PARTS[function] = _Part(kernel_without_entry(function), calls, signatures, addresses)
        _let_kernels_call(function, signatures)
        return function

    return declare


def _numba_type(kind: Any) -> Any:
    return numba.from_dtype(kind) if isinstance(kind, np.dtype) else kind


def _symbol(function: Function, game: str) -> str:
    """The name under which machine code finds the place that holds a part's address."""
    return f"{function.__module__}.{function.__name__}.{game}"


def _let_kernels_call(function: Function, signatures: Mapping[str, Any]) -> None:
    def game_of(kinds: Sequence[Any]) -> str:
        return next(iter(signatures)) if len(signatures) == 1 else game_in(kinds[0])

    @functools.wraps(function)
    def signature_for(*kinds: Any) -> Any:
        signature = signatures[game_of(kinds)]
        pairs = zip(kinds, signature.args, strict=True)
        fits = all(given == wanted or isinstance(wanted, _CONVERTED) for given, wanted in pairs)
        return signature if fits else None

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention = context.call_conv
        kind = convention.get_function_type(signature.return_type, signature.args)
        name = _symbol(function, game_of(signature.args))
        place = builder.module.globals.get(name)
        if place is None:
            place = ir.GlobalVariable(builder.module, kind.as_pointer(), name)
        address = builder.load(place)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, address)):
            convention.return_user_exc(builder, RuntimeError, (f"{name} was not linked.",))
        status, result = convention.call_function(
            builder, address, signature.return_type, signature.args, arguments
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    type_callable(function)(lambda context: signature_for)
    lower_builtin(function, numba.types.VarArg(numba.types.Any))(call)


def _with_callees(game: str, functions: Iterable[Function]) -> list[Function]:
    """Those of some parts that a game has, each after the parts that it calls."""
    found = []
    for function in functions:
        if game in _PARTS[function].signatures:
            found += [*_with_callees(game, _PARTS[function].calls), function]
    return list(dict.fromkeys(found))


def _compile(function: Function, game: str) -> int:
    """Compile a part, or load it from the cache, and return its address in this process."""
    dispatcher = _PARTS[function].dispatcher
    signature = _PARTS[function].signatures[game]
    dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature.args]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@dataclass(frozen=True)
class _Compile:
    """The job of compiling a part. Two for the same part are equal."""

    function: Function
    game: str

    def __call__(self) -> int:
        return _compile(self.function, self.game)


def compile_jobs(game: str, functions: Iterable[Function] | None = None) -> list[Callable[[], int]]:
    """A job for each of some parts that is not in the cache. By default, for every part."""
    jobs: list[Callable[[], int]] = []
    for function in _with_callees(game, _PARTS if functions is None else functions):
        dispatcher, _, signatures, addresses = _PARTS[function]
        if not addresses[game] and not is_cached(dispatcher, signatures[game]):
            jobs.append(_Compile(function, game))
    return jobs


def expect(game: str, jobs: Sequence[Callable[[], object]]) -> None:
    """Name compiling that will soon be needed, for the next `link` that compiles to take on too."""
    _EXPECTED[game] = jobs


def link(game: str, *functions: Function, meanwhile: Callable[[], object] | None = None) -> None:
    """Make some parts ready for kernels to call. A game passes over those that it lacks.

    Args:
        game: the game's name.
        functions: the parts, with the longest to compile first.
        meanwhile: compiles the calling kernel here, while other processes begin on the parts.
    """
    if (game, functions) in _LINKED:
        return
    require_compiler()
    if needed := compile_jobs(game, functions):
        from curling_env.compiling.helpers import side_by_side  # Only a first run pays for this.

        # Parts take longer than other jobs, and those that are expected may be the longest.
        expected = _EXPECTED.pop(game, ())
        first = [job for job in expected if isinstance(job, _Compile)]
        jobs: list[Callable[[], object]] = list(dict.fromkeys([*first, *needed, *expected]))
        side_by_side(meanwhile or jobs.pop(0), jobs)
    for function in _with_callees(game, functions):
        _PARTS[function].addresses[game].value = _compile(function, game)
    _LINKED.add((game, functions))
