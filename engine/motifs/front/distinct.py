"""The few different motifs behind a front's many points, and where other motifs would lie on it."""

import numpy as np

from motifnest.engine.motifs.front.result import Front
from motifnest.engine.motifs.sequences import Sites


def distinct_points(front: Front, limit: int = 4) -> list[tuple[int, int]]:
    """The most notable point of each different motif, and how many points are variants of it.

    A point is a variant of a more notable one if most of its sites overlap that one's, or if its consensus is a
    fragment of that one's. Where any point beats chance, only those that do are considered. Otherwise only the most
    notable point is given.
    """
    left, limit = (front.beats_chance.copy(), limit) if front.beats_chance.any() else (np.ones(len(front), bool), 1)
    found: dict[int, int] = {}
    for point in front.ranking.tolist():
        if left[point] and len(found) < limit:
            variants = left & overlapping_points(front, point)
            leader = next((other for other in found if _is_fragment(front, point, other)), point)
            found[leader] = found.get(leader, 0) + int(variants.sum())
            left &= ~variants
    return list(found.items())


def overlapping_points(front: Front, point: int) -> np.ndarray:
    """For each point, whether half of its sites overlap this point's, or half of this point's overlap its own."""
    starts, ends = front.starts, front.starts + front.points.width[:, None]
    shared = (starts < ends[point]) & (starts[point] < ends) & (starts >= 0) & (starts[point] >= 0)
    return 2 * shared.sum(axis=1) >= np.minimum(front.points.support, front.points.support[point])


def _is_fragment(front: Front, point: int, other: int) -> bool:
    """Whether a point's consensus lies within the other's, on either strand, but for a fifth of its letters."""
    part, whole = (front.motif(each).counts.argmax(axis=1) for each in (point, other))
    if len(part) > len(whole):
        return False
    windows = np.lib.stride_tricks.sliding_window_view(whole, len(part))
    strands = (part, 3 - part[::-1]) if front.sequences.alphabet.two_strands else (part,)
    return any((windows == strand).mean(axis=1).max() >= 0.8 for strand in strands)


def support_in(front: Front, names: tuple[str, ...], sites: Sites) -> int:
    """How many of the front's sequences hold one of the sites, which lie on sequences of these names."""
    return len({names[index] for index in sites.sequence.tolist()} & set(front.sequences.names))
