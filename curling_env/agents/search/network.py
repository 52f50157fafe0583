"""The value network: from a house just after a throw to the spread of the end's score.

It runs inside the search's kernel, and reads only the weights of units that
are not zero, which few are. A result never depends on the batch.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from curling_env.agents.search.combinations import COMBINATION_INPUTS
from curling_env.agents.search.features import INPUTS, STAGES, WIDTH
from curling_env.agents.weights import Weights
from curling_env.support.errors import InputError
from curling_env.support.jit import Struct, inline, scratch, struct

MOST_POINTS = 4
OUTCOMES = 2 * MOST_POINTS + 1
"""The end's score for the team that just threw, from -4 or worse to 4 or better."""
BLOCK = 64
"""A hidden layer's width is a multiple of this, which fills a processor's vector registers."""
MAX_WIDTH = 512
MAX_INPUTS = 448

_ALL_OUTCOMES = 16
_FLOAT = ir.FloatType()
_INT = ir.IntType(32)
_LONG = ir.IntType(64)
_FUSED = ["contract"]
_HIDDEN = ("f4", (WIDTH, MAX_WIDTH + 16))  # The 16 keep rows from competing for one cache line.
new_units = scratch(
    struct(
        inputs=("f4", (WIDTH, MAX_INPUTS)),
        first=_HIDDEN,
        second=_HIDDEN,
        logits=("f4", (WIDTH, _ALL_OUTCOMES)),
        chances=("f4", (OUTCOMES, WIDTH)),
    )
)
_new_softmax = scratch(struct(top=("f4", WIDTH), total=("f8", WIDTH)))


def _packed(array: np.ndarray) -> np.ndarray:
    """Round float32 to its top 16 bits, and put each row's halves side by side in 32-bit words.

    The network's speed is that of reading its weights, and packed they fit the fastest cache.
    """
    low, high = np.split((np.ascontiguousarray(array).view(np.uint32) + 0x8000) >> 16, 2, axis=-1)
    room = np.empty(low.size + 16, np.uint32)
    start = -room.ctypes.data % 64 // 4  # On a cache line, so that no vector straddles two.
    words = room[start : start + low.size].reshape(low.shape)
    words[:] = low | high << 16
    return words


class Layers(NamedTuple):
    """Weights in blocks of outputs, with the bias as row 0. Packing halves each last axis.

    Attributes:
        first: (width / 64, 1 + inputs padded to whole blocks, 64).
        second: (next width / 64, 1 + width, 64).
        heads: (STAGES, 1 + next width, 16), one for each number of throws left.
    """

    first: np.ndarray
    second: np.ndarray
    heads: np.ndarray

    @classmethod
    def read(cls, weights: Weights, inputs: int) -> "Layers":
        """Lay out a file's `first`, `second` and `heads`, or refuse shapes that do not fit."""
        first = np.pad(weights.array("first", inputs + 1, None), ((0, -inputs % BLOCK), (0, 0)))
        second = weights.array("second", first.shape[1] + 1, None)
        heads = weights.array("heads", STAGES, second.shape[1] + 1, OUTCOMES)
        if any(m.shape[1] not in range(BLOCK, MAX_WIDTH + 1, BLOCK) for m in (first, second)):
            raise InputError(f"{weights.source} is damaged: a layer has an impossible width.")
        blocks = [m.reshape(len(m), -1, BLOCK).swapaxes(0, 1) for m in (first, second)]
        blocks.append(np.pad(heads, ((0, 0), (0, 0), (0, _ALL_OUTCOMES - OUTCOMES))))
        return cls(*map(_packed, blocks))


def predict_plainly(weights: Weights, inputs: np.ndarray, stage: int) -> np.ndarray:
    """(k, OUTCOMES): each outcome's chance from a few rows of inputs, outside any kernel."""
    units = inputs.astype(float)
    for name in ("first", "second"):
        layer = weights.arrays[name].astype(float)
        units = np.maximum(layer[0] + units @ layer[1:], 0.0)
    head = weights.arrays["heads"][stage].astype(float)
    logits = head[0] + units @ head[1:]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _vector(builder: Any, array: Any, start: Any, element: Any, length: int) -> Any:
    pointer = ir.VectorType(element, length).as_pointer()
    return builder.load(builder.bitcast(builder.gep(array.data, [start]), pointer), align=4)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(order))(order))


def _row(builder: Any, rows: Any, index: Any, width: int) -> Any:
    """One row of packed weights, as floats."""
    words = _vector(builder, rows, builder.mul(index, _LONG(width // 2)), _INT, width // 2)
    low = builder.shl(words, words.type([16] * (width // 2)))
    high = builder.and_(words, words.type([-0x10000] * (width // 2)))
    return builder.bitcast(
        _shuffle(builder, low, high, list(range(width))), ir.VectorType(_FLOAT, width)
    )


def _layer(width: int, rectified: bool) -> Any:
    """Make `out[:width] = rows[0] + inputs[: len(rows) - 1] @ rows[1:]`, with ReLU if rectified.

    numba cannot say that the sums should stay in vector registers, so this says it to LLVM.
    With plain loops that also skip the zeros, `champion` takes 1.5 times as long over a decision
    (1.97 ms against 1.29 ms, in turns on one AMD EPYC core).
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pairs = zip(signature.args, arguments, strict=True)
        rows, inputs, out = (context.make_array(t)(context, builder, a) for t, a in pairs)
        total = cgutils.alloca_once_value(builder, _row(builder, rows, _LONG(0), width))
        count = builder.sub(builder.extract_value(rows.shape, 0), _LONG(1))
        with cgutils.for_range_slice(builder, _LONG(0), count, _LONG(BLOCK)) as (start, _):
            block = _vector(builder, inputs, start, _FLOAT, BLOCK)
            live = builder.bitcast(builder.fcmp_ordered("!=", block, block.type(None)), _LONG)
            left = cgutils.alloca_once_value(builder, live)
            with cgutils.for_range(builder, builder.ctpop(live)):
                bits = builder.load(left)
                builder.store(builder.and_(bits, builder.sub(bits, _LONG(1))), left)
                unit = builder.add(start, builder.cttz(bits, cgutils.true_bit))
                value = _vector(builder, inputs, unit, _FLOAT, 1)
                row = _row(builder, rows, builder.add(unit, _LONG(1)), width)
                term = builder.fmul(_shuffle(builder, value, value, [0] * width), row, flags=_FUSED)
                builder.store(builder.fadd(builder.load(total), term, flags=_FUSED), total)
        sums = builder.load(total)
        if rectified:
            zero = sums.type(None)
            sums = builder.select(builder.fcmp_ordered(">", sums, zero), sums, zero)
        builder.store(sums, builder.bitcast(out.data, sums.type.as_pointer()), align=4)

    def layer(context: Any, rows: Any, inputs: Any, out: Any) -> Any:
        return types.none(rows, inputs, out), generate

    return intrinsic(layer)


_hidden, _head = _layer(BLOCK, rectified=True), _layer(_ALL_OUTCOMES, rectified=False)


@inline
def input_count(layers: tuple[np.ndarray, ...]) -> int:
    """How many inputs a network reads, which is a whole number of blocks."""
    return layers[0].shape[1] - 1


@inline
def sees_combinations(layers: tuple[np.ndarray, ...]) -> bool:
    """Whether a network has the inputs of `combinations`."""
    return input_count(layers) >= INPUTS + COMBINATION_INPUTS


@inline
def predict(layers: tuple[np.ndarray, ...], stage: int, units: Struct, count: int) -> None:
    """From some rows of `units.inputs`, write each outcome's chance into `units.chances`."""
    first, second, heads = layers
    for block in range(len(first)):  # A block's weights stay in the fastest cache.
        for k in range(count):
            _hidden(first[block], units.inputs[k], units.first[k, block * BLOCK :])
    for block in range(len(second)):
        for k in range(count):
            _hidden(second[block], units.first[k], units.second[k, block * BLOCK :])
    for k in range(count):
        _head(heads[stage], units.second[k], units.logits[k])
    chances = units.chances
    sums = _new_softmax()
    for k in range(count):
        sums.top[k] = -np.inf
        sums.total[k] = 0.0
        for i in range(OUTCOMES):
            chances[i, k] = units.logits[k, i]
    for i in range(OUTCOMES):
        for k in range(count):
            sums.top[k] = max(sums.top[k], chances[i, k])
    for i in range(OUTCOMES):
        for k in range(count):
            # exp as a short series raised to the 32nd power, which is quicker than the library's.
            x = max(chances[i, k] - sums.top[k], -24.0) * (1 / 32)
            chances[i, k] = power = (1.0 + x * (1.0 + x * (0.5 + x * (1 / 6)))) ** 32
            sums.total[k] += power
    for k in range(count):
        sums.total[k] = 1.0 / sums.total[k]
    for i in range(OUTCOMES):
        for k in range(count):
            chances[i, k] *= sums.total[k]
