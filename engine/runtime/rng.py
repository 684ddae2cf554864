"""Random numbers inside kernels: SplitMix64 on a one-word state that each task owns."""

import math

import numpy as np

from motifnest.engine.runtime.jit import inner_kernel, lean_kernel


def new_state(seed: int, *task: int) -> np.ndarray:
    """The generator of one task. Tasks with different numbers draw independent streams."""
    return np.random.SeedSequence(seed, spawn_key=task).generate_state(1, np.uint64)


@inner_kernel
def random_word(state: np.ndarray) -> np.uint64:
    """64 random bits."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    word = state[0]
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@lean_kernel
def uniform(state: np.ndarray) -> float:
    """A draw from [0, 1)."""
    return np.int64(random_word(state) >> np.uint64(11)) * 2.0**-53


@inner_kernel
def below(state: np.ndarray, limit: int) -> int:
    """A whole number from 0 to limit - 1."""
    return np.int64(uniform(state) * limit)  # type: ignore[return-value]


@lean_kernel
def normal(state: np.ndarray) -> float:
    """A standard normal draw, by the Box-Muller transform."""
    return math.sqrt(-2.0 * math.log(1.0 - uniform(state))) * math.cos(2.0 * math.pi * uniform(state))
