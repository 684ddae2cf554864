"""The engine runs its own threads. BLAS's would spin beside them, and change the last digits of a sum."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any

_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

_changing = threading.Lock()
_limit = ExitStack()
_blocks = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold the process to one BLAS thread while any such block lasts. It also decorates a job's function."""
    global _blocks
    with _changing:
        if not _blocks:
            _limit.enter_context(_limited())
        _blocks += 1
    try:
        yield
    finally:
        with _changing:
            _blocks -= 1
            if not _blocks:
                _limit.close()


@contextmanager
def _limited() -> Iterator[None]:
    """A library that is loaded takes a call. One that loads later, as in a new process, reads the environment."""
    variables = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    counts = {pool.filepath: pool.num_threads for pool in _pools(len(sys.modules))} if "numpy" in sys.modules else {}

    def set_threads(count_of: Callable[[str], int]) -> None:
        for pool in _pools(len(sys.modules)) if counts else ():
            pool.set_num_threads(count_of(pool.filepath))

    os.environ.update(dict.fromkeys(_VARIABLES, "1"))
    set_threads(lambda _: 1)
    try:
        yield
    finally:
        for name in _VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(variables)
        set_threads(lambda library: counts.get(library, min(counts.values())))


@lru_cache(maxsize=1)
def _pools(_modules: int) -> list[Any]:
    """The loaded libraries' thread pools. The search takes longer than a small job, and only an import adds one."""
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().lib_controllers)
