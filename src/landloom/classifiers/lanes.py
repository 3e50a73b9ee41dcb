"""64 pixels' float32 values as one number inside Numba kernels, so that sums stay in registers.

Lanes take `+ - * /` with each other and with plain numbers. As in `masks`, they are LLVM vectors,
nothing checks bounds, and Numba's cache does not notice an edit to this file: touch its users.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_jitable, register_model
from numpy.typing import NDArray

from landloom.classifiers.masks import rows

LANES = 64

_INDEX, _WORD = ir.IntType(32), ir.IntType(64)
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INDEX, LANES)
_ROUNDER = 1.5 * 2**23  # adding it leaves a float32 no bits for a fraction
_SERIES = tuple(math.log(2) ** n / math.factorial(n) for n in range(7))
_FARTHEST = 1e6  # standard deviations; a stray value then overflows nothing

inlined: Any = register_jitable(forceinline=True, error_model="numpy", _nrt=False)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("PixelLanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def lane_rows(count: int) -> NDArray[np.float32]:
    """Return zeroed room for this many lanes, for `get` and `put`."""
    return rows(count, np.float32, LANES)


def are_floats(*pairs: tuple[NDArray[Any], tuple[int, ...]]) -> bool:
    """Return whether each array is finite float32, of the shape that is paired with it."""
    return all(
        array.shape == shape and array.dtype == np.float32 and np.isfinite(array).all()
        for array, shape in pairs
    )


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [row], source_etype=_FLOATS)


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


@intrinsic
def get(typing: Any, array: Any, row: Any) -> Any:
    """Return the `row`-th run of 64 values of a contiguous array."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=4)

    return _LANES(array, types.int64), build


@intrinsic
def put(typing: Any, array: Any, row: Any, values: Any) -> Any:
    """Store what `get` returns."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return types.void(array, types.int64, _LANES), build


@intrinsic
def every(typing: Any, value: Any) -> Any:
    """Return one number in every lane."""
    return _LANES(types.float32), lambda _, builder, __, args: _repeat(builder, args[0])


@intrinsic
def add_at(typing: Any, values: Any, word: Any, amount: Any) -> Any:
    """Add a number in the lanes whose bit is set."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        chosen = builder.bitcast(args[1], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(chosen, builder.fadd(args[0], _repeat(builder, args[2])), args[0])

    return _LANES(_LANES, types.uint64, types.float32), build


@intrinsic
def tagged(typing: Any, values: Any, keep: Any, tag: Any) -> Any:
    """Return the values' bits `& keep | tag`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        kept = builder.and_(builder.bitcast(args[0], _INTEGERS), _repeat(builder, args[1]))
        return builder.bitcast(builder.or_(kept, _repeat(builder, args[2])), _FLOATS)

    return _LANES(_LANES, types.int32, types.int32), build


def _binary(work: Callable[..., Any], result: Any = _LANES, view: Any = _FLOATS) -> Any:
    """Make an operation on two lanes or numbers, whose bits `work` sees as `view`."""

    @intrinsic
    def apply(typing: Any, first: Any, second: Any) -> Any:
        kinds = [kind if kind == _LANES else types.float32 for kind in (first, second)]

        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            both = [arg if arg.type == _FLOATS else _repeat(builder, arg) for arg in args]
            made = work(builder, *(builder.bitcast(arg, view) for arg in both))
            return builder.bitcast(made, context.get_value_type(result))

        return result(*kinds), build

    return apply


def _define(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    apply = _binary(lambda b, x, y: getattr(b, instruction)(x, y, flags=["contract"]))

    @overload(symbol)
    def choose(first, second):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        if _LANES in (first, second):
            return lambda first, second: apply(first, second)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

# Where the first is not a number, these two give the second.
larger = _binary(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
smaller = _binary(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
one_if_above = _binary(
    lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), _FLOATS(1.0), _FLOATS(0.0))
)
# Keys are lanes ordered by their bits, as integers: so are floats from 0 up, tagged or not.
later = _binary(lambda b, x, y: b.select(b.icmp_signed(">", x, y), x, y), view=_INTEGERS)
earlier = _binary(lambda b, x, y: b.select(b.icmp_signed("<", x, y), x, y), view=_INTEGERS)
are_before = _binary(lambda b, x, y: b.icmp_signed("<", x, y), types.uint64, _INTEGERS)
are_same = _binary(lambda b, x, y: b.icmp_signed("==", x, y), types.uint64, _INTEGERS)
_scaled = _binary(lambda b, x, y: b.add(x, b.shl(y, _INTEGERS(23))), view=_INTEGERS)


@inlined
def exp2(power: Any) -> Any:
    """Return 2 ** power to float32's precision. It stops at ±80, short of slow subnormals."""
    power = smaller(larger(power, -80), 80)
    rounded = power + _ROUNDER
    rest = power - (rounded - _ROUNDER)
    tail = _SERIES[3] + rest * (_SERIES[4] + rest * (_SERIES[5] + rest * _SERIES[6]))
    return _scaled(1 + rest * (_SERIES[1] + rest * (_SERIES[2] + rest * tail)), rounded)


@inlined
def take(pixels: Any, valid: Any, start: int, scaling: Any, block: Any) -> bool:
    """Standardise the pixels from `start` into `block`, unless none of them is valid."""
    wanted, some = False, valid[start : start + LANES]
    for i in range(len(some)):
        wanted |= some[i]
    for band in range(len(pixels) if wanted else 0):
        source, target = pixels[band, start : start + LANES], block[band]
        for i in range(len(source)):
            target[i] = source[i]
        standard = (get(block, band) - scaling[0, band]) * scaling[1, band]
        put(block, band, smaller(larger(standard, -_FARTHEST), _FARTHEST))
    return wanted


@inlined
def choose(scores: Any, first: int, step: int, classes: int) -> Any:
    """Return the position of the highest of some rows, the first on a tie."""
    best, leader = get(scores, first), every(0)
    for label in range(1, classes):
        score = get(scores, first + label * step)
        leader = larger(one_if_above(score, best) * label, leader)
        best = larger(score, best)
    return leader


@inlined
def hand_over(values: Any, spare: Any, target: Any, start: int) -> None:
    """Write lanes into a row of any type from `start`, as far as it goes."""
    put(spare, 0, values)
    source, some = spare[0], target[start : start + LANES]
    for i in range(len(some)):
        some[i] = source[i]
