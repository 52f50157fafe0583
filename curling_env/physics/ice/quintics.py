"""Two quintics and their slopes at once, in the four lanes of one vector.

Following a path is mostly this. The compiler cannot find the four lanes by itself, and gathering
the coefficients of four paths instead is slower than no vector at all on many processors.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

_FOUR = ir.VectorType(ir.DoubleType(), 4)
_INDEX = ir.IntType(32)


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    numbers = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    h = _FOUR(ir.Undefined)
    for lane in range(4):
        h = builder.insert_element(h, arguments[1], _INDEX(lane))
    square = builder.fmul(h, h)

    def coefficients(power: int) -> Any:
        """Those of both quintics, and then of their slopes, which come from the next power."""
        place = builder.bitcast(builder.gep(numbers, [_INDEX(2 * power)]), _FOUR.as_pointer())
        factor = (power + 1.0) % 6.0  # A slope has no fifth power.
        return builder.fmul(builder.load(place, align=8), _FOUR([1.0, 1.0, factor, factor]))

    def line(power: int) -> Any:
        return builder.fadd(coefficients(power), builder.fmul(coefficients(power + 1), h))

    tail = builder.fadd(line(2), builder.fmul(square, line(4)))
    total = builder.fadd(line(0), builder.fmul(square, tail))
    results = [builder.extract_element(total, _INDEX(lane)) for lane in range(4)]
    return context.make_tuple(builder, signature.return_type, results)


@intrinsic
def quintics(typing_context: Any, coefficients: Any, h: Any) -> Any:
    """Let a kernel find two quintics at h, and then their two slopes.

    `coefficients` is a contiguous (7, 2) array, by power from the constant. The last row is zeros.
    """
    return numba.types.UniTuple(numba.float64, 4)(coefficients, numba.float64), _generate
