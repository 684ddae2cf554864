"""Instructions for kernels: popcount, maximum and minimum, aligned arrays, and sixteen 16-bit scores as one value.

With lanes, one instruction adds a column of sixteen matrices. The operations are LLVM's portable ones: one AVX2
register holds the value, or two NEON registers.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16

_VECTOR = ir.VectorType(ir.IntType(16), LANES)


def aligned(shape: tuple[int, ...], kind: Any) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    space = np.empty(size + 64, np.uint8)
    start = -space.ctypes.data % 64
    return space[start : start + size].view(kind).reshape(shape)


class Vector(types.Type):
    """An LLVM vector as a value in kernels."""

    def __init__(self, vector: ir.VectorType) -> None:
        super().__init__(name=f"vector {vector}")
        self.vector = vector


register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
_lanes = Vector(_VECTOR)


def row_access(kind: Vector) -> tuple[Any, Any]:
    """The intrinsics `load(array, row)` and `store(array, row, value)`, for a contiguous array of such vectors."""

    def address(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
        data = context.make_array(array_type)(context, builder, array).data
        return builder.gep(builder.bitcast(data, kind.vector.as_pointer()), [row])

    def load(_context: Any, array: Any, _row: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.load(address(context, builder, array, *arguments), align=1)

        return kind(array, types.int64), generate

    def store(_context: Any, array: Any, _row: Any, _value: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            builder.store(arguments[2], address(context, builder, array, *arguments[:2]), align=1)

        return types.void(array, types.int64, kind), generate

    return intrinsic(load), intrinsic(store)


def _fill(_context: Any, number: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.int16), generate


def _lane(_context: Any, value: Any, index: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.int16(_lanes, types.int64), generate


def _add(_context: Any, left: Any, right: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.sadd.sat.v16i16"), arguments)

    return _lanes(_lanes, _lanes), generate


def _where_above(_context: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_signed(">", *arguments[:2]), *arguments[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), generate


def _not_negative(_context: Any, value: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        passing = builder.icmp_signed(">=", arguments[0], _VECTOR(None))
        return builder.zext(builder.bitcast(passing, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_lanes), generate


def _lowest_bit(_context: Any, word: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


def _popcount(_context: Any, word: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


def _choice(beats: Callable[[Any, Any], Any]) -> Any:
    def choose(typing: Any, first: Any, second: Any) -> Any:
        kind = typing.unify_types(first, second)

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            compare = context.get_function(beats, types.boolean(kind, kind))
            return builder.select(compare(builder, arguments[::-1]), *arguments[::-1])

        return kind(kind, kind), generate

    return intrinsic(choose)


# Python's max and min of two numbers, for kernels. Numba compiles its own anew for each pair of types, in 20 ms.
maximum: Any = _choice(operator.gt)
minimum: Any = _choice(operator.lt)
# The set bits of a uint64, as an int64. LLVM vectorises loops over it. Callable inside kernels only.
popcount: Any = intrinsic(_popcount)
load, store = row_access(_lanes)  # of an int16[rows, LANES]
fill: Any = intrinsic(_fill)  # the same number in every lane
lane: Any = intrinsic(_lane)  # the number in one lane
add: Any = intrinsic(_add)  # sums stop at the ends of int16, and never wrap
where_above: Any = intrinsic(_where_above)  # np.where(left > right, then, otherwise)
not_negative: Any = intrinsic(_not_negative)  # a bit for each lane
lowest_bit: Any = intrinsic(_lowest_bit)  # the index of an int64's lowest set bit
