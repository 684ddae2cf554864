"""Kernels that turn bit planes into (call - mean) * step, with 0 for no call, 64 samples at a time.

The 64 floats are one LLVM vector, which stays in registers. A product with a single vector thus never writes them.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import Vector, minimum, row_access

_FLOATS, _FLAGS, _INDEX = ir.VectorType(ir.FloatType(), 64), ir.VectorType(ir.IntType(1), 64), ir.IntType(32)
_NEIGHBOURS = 8  # SNPs in a cache line
_WORDS_PER_PASS = 16  # few enough rows of the planes for the processor to read ahead in all
_SUMMED = 64  # SNPs that are added in registers

_floats = Vector(_FLOATS)
_load, _store = row_access(_floats)


@intrinsic
def _spread(_context: Any, _other: Any, _counted: Any, _zero: Any, _step: Any) -> Any:
    """`zero`, plus `step` for each copy of the counted allele."""

    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        other, counted = (builder.bitcast(word, _FLAGS) for word in arguments[:2])
        firsts = (builder.insert_element(_FLOATS(None), number, _INDEX(0)) for number in arguments[2:])
        zero, step = (builder.shuffle_vector(first, first, ir.VectorType(_INDEX, 64)(None)) for first in firsts)
        one = builder.fadd(zero, step)
        carriers = builder.select(other, one, builder.fadd(one, step))
        return builder.select(counted, carriers, builder.select(other, zero, _FLOATS(None)))

    return _floats(types.uint64, types.uint64, types.float32, types.float32), generate


@intrinsic
def _add(_context: Any, _left: Any, _right: Any) -> Any:
    return _floats(_floats, _floats), lambda _target, builder, _signature, arguments: builder.fadd(*arguments)


@intrinsic
def _multiply(_context: Any, _left: Any, _right: Any) -> Any:
    return _floats(_floats, _floats), lambda _target, builder, _signature, arguments: builder.fmul(*arguments)


@intrinsic
def _sum(_context: Any, _value: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOATS])
        reduce = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.fadd.v64f32")
        return builder.call(reduce, [ir.FloatType()(0), *arguments], fastmath=("reassoc",))

    return types.float32(_floats), generate


@lean_kernel
def unpack(planes: np.ndarray, snps: np.ndarray, means: np.ndarray, steps: np.ndarray, tile: np.ndarray) -> None:
    """Write each SNP to its row of the contiguous float32[snps, 64 x words]."""
    for first in range(0, len(snps), _NEIGHBOURS):
        for word in range(planes.shape[1]):
            for index in range(first, minimum(first + _NEIGHBOURS, len(snps))):
                at = np.uint64(index)
                snp, step = np.uint64(snps[at]), steps[at]
                values = _spread(planes[0, word, snp], planes[1, word, snp], -means[at] * step, step)
                _store(tile, index * planes.shape[1] + word, values)


@lean_kernel
def add_up(planes: np.ndarray, snps: np.ndarray, means: np.ndarray, steps: np.ndarray, sums: np.ndarray) -> None:
    """Add all SNPs to the contiguous float32[64 x words]."""
    for first in range(0, len(snps), _SUMMED):
        for word in range(planes.shape[1]):
            total = _load(sums, word)
            for index in range(first, minimum(first + _SUMMED, len(snps))):
                at = np.uint64(index)
                snp, step = np.uint64(snps[at]), steps[at]
                total = _add(total, _spread(planes[0, word, snp], planes[1, word, snp], -means[at] * step, step))
            _store(sums, word, total)


@lean_kernel
def multiply(
    planes: np.ndarray, snps: np.ndarray, means: np.ndarray, steps: np.ndarray, vector: np.ndarray, products: np.ndarray
) -> None:
    """Add to `products` each SNP's with the contiguous float32[64 x words]."""
    for first in range(0, planes.shape[1], _WORDS_PER_PASS):
        for index in range(len(snps)):
            snp, step, total = np.uint64(snps[index]), steps[index], _spread(0, 0, 0, 0)
            for word in range(first, minimum(first + _WORDS_PER_PASS, planes.shape[1])):
                at = np.uint64(word)
                values = _spread(planes[0, at, snp], planes[1, at, snp], -means[index] * step, step)
                total = _add(total, _multiply(values, _load(vector, word)))
            products[index] += _sum(total)
