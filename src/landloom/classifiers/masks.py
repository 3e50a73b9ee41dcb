"""A set of 512 pixels as one value inside Numba kernels: a bit for each pixel.

Numba does not turn loops over eight words into vector instructions reliably, so these operations
are stated as LLVM vectors, which LLVM lowers to whatever the processor has (AVX-512, AVX2, NEON).
Nothing here checks bounds. Numba's cache does not notice an edit to this file: touch its users.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

WORDS = 8
BLOCK = 64 * WORDS

_WORD, _INDEX = ir.IntType(64), ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, WORDS)
_SHORTS = ir.VectorType(ir.IntType(16), 64)
_BITS = ir.VectorType(ir.IntType(1), 64)


class _MaskType(types.Type):
    def __init__(self) -> None:
        super().__init__("PixelMask")


_MASK = _MaskType()


@register_model(_MaskType)
class _MaskModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def rows(count: int, dtype: type[np.generic] = np.uint64, width: int = WORDS) -> NDArray[Any]:
    """Return a zeroed (count, width) array that starts on a cache line: masks, by default."""
    size = count * width * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(count, width)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, item: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, item.as_pointer()), [index])


def _short_groups(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> list[Any]:
    """Return the addresses of each 64 values in a row of BLOCK uint16 values."""
    first = _address(context, builder, array_type, array, builder.mul(row, _WORD(WORDS)), _SHORTS)
    return [builder.gep(first, [_WORD(word)]) for word in range(WORDS)]


def _repeat(builder: Any, short: Any) -> Any:
    first = builder.insert_element(_SHORTS(None), short, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, 64)(None))


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """Return the mask in a row of an array made by `rows`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args[0], args[1], _VECTOR), align=8)

    return _MASK(array, types.int64), build


@intrinsic
def store(typing: Any, array: Any, row: Any, mask: Any) -> Any:
    """Put a mask in a row of an array made by `rows`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1], _VECTOR)
        builder.store(args[2], address, align=8)

    return types.void(array, types.int64, _MASK), build


@intrinsic
def nobody(typing: Any) -> Any:
    """Return the mask of no pixels."""
    return _MASK(), lambda *_: _VECTOR(None)


@intrinsic
def anybody(typing: Any, mask: Any) -> Any:
    """Return whether a mask holds any pixel."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        reduce = builder.module.declare_intrinsic(
            f"llvm.vector.reduce.or.v{WORDS}i64", fnty=ir.FunctionType(_WORD, [_VECTOR])
        )
        return builder.icmp_unsigned("!=", builder.call(reduce, args), _WORD(0))

    return types.boolean(_MASK), build


@intrinsic
def without_bit(typing: Any, values: Any, row: Any, bit: Any) -> Any:
    """Return the pixels for which `values[row] & bit` is zero; a row is BLOCK uint16 values."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        mask, bits = _VECTOR(None), _repeat(builder, args[2])
        for word, address in enumerate(_short_groups(context, builder, values, args[0], args[1])):
            picked = builder.and_(builder.load(address, align=2), bits)
            clear = builder.icmp_unsigned("==", picked, _SHORTS(None))
            mask = builder.insert_element(mask, builder.bitcast(clear, _WORD), _INDEX(word))
        return mask

    return _MASK(values, types.int64, types.uint16), build


@intrinsic
def add_where(typing: Any, values: Any, row: Any, mask: Any, amount: Any) -> Any:
    """Add to `values[row]` at the pixels of a mask; a row is BLOCK uint16 values."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        amounts = _repeat(builder, args[3])
        for word, address in enumerate(_short_groups(context, builder, values, args[0], args[1])):
            chosen = builder.bitcast(builder.extract_element(args[2], _INDEX(word)), _BITS)
            added = builder.select(chosen, amounts, _SHORTS(None))
            builder.store(builder.add(builder.load(address, align=2), added), address, align=2)

    return types.void(values, types.int64, _MASK, types.uint16), build


def _define(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, first: Any, second: Any) -> Any:
        return _MASK(_MASK, _MASK), lambda _, builder, __, args: getattr(builder, instruction)(
            *args
        )

    @overload(symbol)
    def choose(first, second):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        if first == second == _MASK:
            return lambda first, second: apply(first, second)


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
