"""LAPACK's single-precision eigensolver. NumPy's works in double precision, and SciPy's keeps other threads waiting."""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address


def eigen(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A symmetric matrix's rising eigenvalues, and its eigenvectors as rows, all float32."""
    size = len(matrix)
    vectors, values = np.array(matrix, np.float32, order="C"), np.empty(size, np.float32)
    work, indices = np.empty(1 + 70 * size + 2 * size**2, np.float32), np.empty(3 + 5 * size, np.intc)
    order, space, index_space, failure = np.array([[size], [len(work)], [len(indices)], [0]], np.intc)
    arrays = order, vectors, order, values, work, space, indices, index_space, failure
    _ssyevd()(b"V", b"L", *(each.ctypes.data for each in arrays))
    if failure[0]:
        raise np.linalg.LinAlgError("The eigenvalues did not converge.")
    return values, vectors


@cache
def _ssyevd() -> Any:
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 11)
    return signature(get_cython_function_address("scipy.linalg.cython_lapack", "ssyevd"))
