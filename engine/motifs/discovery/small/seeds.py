"""Starting points for expectation maximisation: windows that others resemble, and frequent words, solid or spaced."""

import numpy as np

from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import Prior
from motifnest.engine.motifs.discovery.small.windows import Windows
from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.simd import maximum, minimum

WINDOW_WIDTHS = (8, 12, 18)
WINDOWS = 20  # seeds of each width
WORD_WIDTHS = {4: (8, 10), 20: (4,)}  # for each size of alphabet
WORDS = 6  # seeds of each width
DYADS = 20
SOLID_BONUS = 2.0  # nats for a dyad without a space, which is as likely as all spaced ones together
MAX_PAIRS = 300_000_000  # of windows compared at each width; beyond it, seeds come from a sample of segments
SEEDED_SEQUENCES = 30  # and from no more than this many sequences' worth, among which a motif has some site
SEGMENT = 250
SHARPNESS = 1.2  # the sites that a seed's word counts as
MAX_EXCESS = 6  # nats that one relative can count for
UNIT = 8  # steps of a whole-number score in one nat


def new_seeds(windows: Windows, prior: Prior, rng: np.random.Generator) -> Models:
    """Motifs as they would be expected after seeing one site. An unknown letter in a word leaves a column free."""
    size = windows.sequences.alphabet.size
    allowed = np.flatnonzero(np.isfinite(prior.log_widths))
    min_width, max_width = allowed[0], min(allowed[-1], windows.room.max())
    words = _dyads(windows, min_width, max_width) if size == 4 and max_width >= 6 else []
    for width in np.unique(np.clip(WINDOW_WIDTHS, min_width, max_width)).tolist():
        words += _windows(windows, prior, width, rng)
    for width in WORD_WIDTHS[size]:
        if width <= max_width:
            words += [
                np.pad(word, (0, max(0, min_width - width)), constant_values=size) for word in _words(windows, width)
            ]
    columns = np.vstack([prior.column.update(SHARPNESS * np.eye(size))[1], prior.frequencies])
    return Models.starting([columns[word] for word in words], prior)


def _windows(windows: Windows, prior: Prior, width: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The windows with the most and the closest relatives, no two of which overlap by half."""
    codes, size = windows.sequences.codes, windows.sequences.alphabet.size
    related = np.log(prior.column.update(np.eye(size))[1])
    related = np.pad(related, (0, 1), constant_values=-10.0)
    gains = related[:, codes] - windows.log_background
    if windows.both_strands:
        gains = np.hstack([gains, gains[[3, 2, 1, 0, 4], ::-1]])
    starts = np.flatnonzero(windows.room >= width)
    segments = rng.permutation(-(-len(starts) // SEGMENT))[np.arange(len(starts)) // SEGMENT]
    wanted = min(MAX_PAIRS // gains.shape[1], SEEDED_SEQUENCES * len(starts) // len(windows.sequences))
    starts = starts[segments <= wanted // SEGMENT]
    # A relative counts from where its odds about make up for the number of positions where it could lie.
    floor = min(np.log(gains.shape[1] / len(windows.sequences)), 7.0, 0.6 * width) - 2
    priority = np.zeros(len(codes), np.int64)
    diagonals = np.zeros(gains.shape[1] + len(codes), np.int16)
    steps = np.rint(gains * UNIT).astype(np.int16, order="C")
    _relatives(codes, steps, starts, width, int(floor * UNIT), diagonals, priority)
    words: dict[bytes, np.ndarray] = {}
    while len(words) < WINDOWS and priority[start := priority.argmax()] > 0:
        word = codes[start : start + width]
        words[min(word.tobytes(), (3 - word[::-1]).tobytes()) if windows.both_strands else word.tobytes()] = word
        priority[max(0, start - width // 2) : start + width // 2 + 1] = 0
    return list(words.values())


@lean_kernel
def _relatives(
    codes: np.ndarray,
    gains: np.ndarray,
    starts: np.ndarray,
    width: int,
    floor: int,
    diagonals: np.ndarray,
    priority: np.ndarray,
) -> None:
    """Score each window against all others, by sliding sums along the diagonals as MEME does (Bailey and Elkan 1995).

    `gains[a, p]` is the log odds of the letter at p, in a relative of a word that has the letter a there.
    """
    count = gains.shape[1] - width + 1
    low, high = np.int16(floor), np.int16(MAX_EXCESS * UNIT)
    previous = -2
    for start in starts:
        scores = diagonals[len(codes) - start :]
        fresh = 1 if start == previous + 1 else count
        previous = start
        for position in range(fresh):
            scores[position] = 0
        for column in range(width):
            row = gains[codes[start + column], column:]
            for position in range(fresh):
                scores[position] += row[position]
        if fresh == 1:
            slid, entering, leaving = scores[1:], gains[codes[start + width - 1], width:], gains[codes[start - 1]]
            for position in range(count - 1):
                slid[position] += entering[position] - leaving[position]
        total = np.int32(1)
        for position in range(count):
            excess = minimum(maximum(np.int16(scores[position] - low), np.int16(0)), high)
            total = np.int32(total + np.int32(excess) * np.int32(excess))
        priority[start] = total


def _words(windows: Windows, width: int) -> np.ndarray:
    """The words that most exceed their expected counts. These see all of a set whose windows are only sampled."""
    starts = np.flatnonzero(windows.room >= width)
    words = windows.sequences.codes[starts[:, None] + np.arange(width)]
    digits = float(windows.sequences.alphabet.size) ** np.arange(width)
    numbers = np.minimum(words @ digits, (3 - words) @ digits[::-1]) if windows.both_strands else words @ digits
    _, first, word, seen = np.unique(numbers, return_index=True, return_inverse=True, return_counts=True)
    chances = np.exp(windows.background_sums[starts + width] - windows.background_sums[starts])
    expected = np.bincount(word, chances) / seen * len(starts) * (1 + windows.both_strands)
    return words[first[np.argsort(-_excess(seen - 1, expected))[:WORDS]]]


def _excess(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The Poisson log likelihood ratio of a count above its expectation."""
    seen = np.maximum(seen, expected)
    return seen * np.log(seen / expected) - seen + expected


def _dyads(windows: Windows, min_width: int, max_width: int) -> list[np.ndarray]:
    """The pairs of triplets, at any spacing, that most exceed their expected counts (van Helden et al. 2000)."""
    positions = np.flatnonzero(windows.room >= 3)
    triplets = windows.blocks.astype(np.int64) // 4
    chances = np.exp(windows.background_sums[positions + 3] - windows.background_sums[positions])
    fractions = np.bincount(triplets[positions], minlength=64) / len(positions)
    # A triplet counts for less where its surroundings make it likely.
    weights = np.zeros(len(triplets))
    weights[positions] = np.minimum(1.0, fractions[triplets[positions]] / chances)
    fractions = np.bincount(triplets, weights, 64) / weights.sum()
    widths = np.arange(max(6, min_width), max_width + 1)
    counts = np.zeros((len(widths), 4096))
    for row, width in enumerate(widths - 3):
        both = weights[:-width] * weights[width:] * (windows.room[:-width] >= width + 3)
        counts[row] = np.bincount(triplets[:-width] * 64 + triplets[width:], both, 4096)
    expected = np.outer(fractions, fractions).ravel()
    if windows.both_strands:
        # Of a dyad and its reverse complement, the one with the lower number takes both counts.
        own = np.arange(4096)
        opposite = np.flip(own.reshape((4,) * 6).T).ravel()
        counts = (counts + counts[:, opposite] * (own < opposite)) * (own <= opposite)
        expected = expected + expected[opposite] * (own < opposite)
    rows, pairs = np.nonzero(counts > 1)
    excess = _excess(counts[rows, pairs], counts.sum(axis=1)[rows] * expected[pairs])
    best = np.argsort(-excess - SOLID_BONUS * (widths[rows] == 6))[:DYADS]
    letters = np.array(np.unravel_index(pairs[best], (4,) * 6), np.uint8).T
    return [np.insert(word, 3, [4] * (width - 6)) for word, width in zip(letters, widths[rows[best]], strict=True)]
