"""The expectation step: where a motif's sites are, given its parameters, and what letters lie in and around them."""

import math
from dataclasses import dataclass

import numpy as np

from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import ZONES, Prior
from motifnest.engine.motifs.discovery.small.windows import Windows
from motifnest.engine.runtime.jit import inner_kernel, lean_kernel
from motifnest.engine.runtime.simd import maximum, minimum

MARGIN = 10  # columns counted on each side of a motif, into which it may grow
MIN_ODDS = 0.01  # positions with lower odds are left out, which can only lower the likelihood
ROUGH_ODDS = 0.04
MIN_CHANCE = 0.01  # of a site whose margins are counted
MISSING_LETTER = 3.0  # nats that a column loses for a site that has no known letter there

# A position where a site may be. The passes of `_weigh` run along the positions of one sequence, in order.
POSITION = np.dtype(
    [
        ("sequence", np.int64),
        ("start", np.int64),  # in the codes
        ("reverse", np.int64),
        ("zone", np.int64),  # ZONES in a sequence that is too short for zones
        ("log_odds", np.float64),  # times the prior chance that a site of the sequence is here
        ("clear", np.int64),  # the positions before this index leave room for a site here
        ("log_earlier", np.float64),  # the summed odds of all sets of earlier positions
        ("taken", np.float64),  # the chance of a site here, if no later site is in the way
        ("resumed", np.float64),  # the chance that a later site leaves this as the last position with room
        ("last", np.float64),  # the chance that the sequence's last site is here
        ("chance", np.float64),  # of a site here
    ]
)


@dataclass(frozen=True, eq=False)
class Expected:
    """Expected counts, one row per motif. A frame is the motif with a margin on each side."""

    letters: np.ndarray  # [motifs, frame, letters]
    log_background: np.ndarray  # [motifs, frame]
    occupancy: np.ndarray  # [motifs, 3]: empty sequences, occupied ones, sites
    zones: np.ndarray  # [motifs, ZONES]
    log_likelihood: np.ndarray  # [motifs], as a ratio to the background's
    positions: np.ndarray  # POSITION, of the last motif


def expect(windows: Windows, prior: Prior, models: Models, rough: bool = False) -> Expected:
    """A rough step leaves out more of the unlikely positions, and is enough to tell good seeds from bad."""
    sequences, size = windows.sequences, windows.sequences.alphabet.size
    codes, offsets = sequences.codes, sequences.offsets
    count, frame = len(models), models.widths.max() + 2 * MARGIN
    letters, backgrounds = np.zeros((count, frame, size + 1)), np.zeros((count, frame))
    tallies, zones, likelihoods = np.zeros((count, 3)), np.zeros((count, ZONES + 1)), np.zeros(count)
    positions = space = np.empty(2 * len(codes), POSITION)
    floors = math.log(ROUGH_ODDS if rough else MIN_ODDS) - models.occupancy[:, 2].clip(0, None)
    tables = np.empty((-(-frame // windows.block), 256), np.complex64)
    strands, blocks, block = 1 + windows.both_strands, windows.blocks, windows.block
    for row, width in enumerate(models.widths.tolist()):
        used = _fill_tables(models.log_columns[row], width, block, strands, tables)
        background, floor = windows.background(width), floors[row]
        found = _find(
            blocks, block, tables[:used], background, offsets, width, strands, models.zones[row], floor, space
        )
        positions, spacing = space[:found], width if prior.any_number else len(codes)
        likelihoods[row] = _weigh(positions, spacing, len(sequences), models.occupancy[row], tallies[row])
        _count(codes, offsets, windows.log_background, positions, width, letters[row], backgrounds[row], zones[row])
    backgrounds += MISSING_LETTER * letters[:, :, size]
    return Expected(letters[:, :, :size], backgrounds, tallies, zones[:, :ZONES], likelihoods, positions)


@lean_kernel
def _fill_tables(columns: np.ndarray, width: int, block: int, strands: int, tables: np.ndarray) -> int:
    """Sum each block of columns into a table, and give their number. The reverse strand is the imaginary part.

    So one look-up scores both strands. The matrix scanner's whole numbers are too coarse for a likelihood.
    """
    size, used = columns.shape[1], -(-width // block)
    for index in range(used):
        table, entries = tables[index], 1
        table[0] = 0
        for column in range((index + 1) * block - 1, index * block - 1, -1):
            for letter in range(size - 1, -1, -1):
                gain = np.complex64(0)
                if column < width:
                    reverse = columns[width - 1 - column, 3 - letter] if strands == 2 else -np.inf
                    gain = np.complex64(complex(columns[column, letter], reverse))
                longer = table[letter * entries :]
                for entry in range(entries):
                    longer[entry] = table[entry] + gain
            entries *= size
    return used


@lean_kernel
def _find(
    blocks: np.ndarray,
    block: int,
    tables: np.ndarray,
    background: np.ndarray,
    offsets: np.ndarray,
    width: int,
    strands: int,
    zones: np.ndarray,
    floor: float,
    positions: np.ndarray,
) -> int:
    """List the positions whose log odds pass the floor, and give their number."""
    found, likeliest = 0, 0.0
    for weight in zones:
        likeliest = maximum(likeliest, weight)
    for sequence in range(len(offsets) - 1):
        first = offsets[sequence]
        starts = offsets[sequence + 1] - first - width + 1
        parts = ZONES if starts >= ZONES else 1
        # No position's prior chance is greater than this, so most need no closer look.
        least = np.float32(floor - math.log((likeliest if parts > 1 else 1.0) / maximum(1, starts // parts) / strands))
        for start in range(first, first + starts):
            total = tables[0, blocks[np.uint64(start)]]
            for index in range(1, len(tables)):
                total += tables[np.uint64(index), blocks[np.uint64(start + index * block)]]
            log_background = background[np.uint64(start)]
            if maximum(total.real, total.imag) - log_background > least:
                zone = ((start - first + 1) * parts - 1) // starts
                size = (zone + 1) * starts // parts - zone * starts // parts
                log_prior = math.log((zones[zone] if parts > 1 else 1.0) / (size * strands))
                for strand in range(strands):
                    log_odds = (total.imag if strand else total.real) - log_background + log_prior
                    if log_odds > floor:
                        position = positions[found]
                        position.sequence, position.start, position.reverse = sequence, start, strand
                        position.zone, position.log_odds = zone if parts > 1 else ZONES, log_odds
                        found += 1
    return found


@lean_kernel
def _weigh(positions: np.ndarray, spacing: int, sequences: int, occupancy: np.ndarray, tally: np.ndarray) -> float:
    """Turn odds into chances, by a forward and a backward pass over all sets of sites that are `spacing` apart.

    Gives the log likelihood ratio, and tallies the empty sequences, the occupied ones and the sites.
    """
    log_empty, log_occupied, log_rate = occupancy[0], occupancy[1], occupancy[2]
    likelihood = sequences * log_empty
    first = 0
    while first < len(positions):
        end = clear = first
        log_total = 0.0
        while end < len(positions) and positions[end].sequence == positions[first].sequence:
            position = positions[end]
            while positions[clear].start + spacing <= position.start:
                clear += 1
            position.clear, position.log_earlier, position.resumed = clear, log_total, 0.0
            gain, position.taken = _either(log_rate + position.log_odds + positions[clear].log_earlier - log_total)
            log_total += gain
            end += 1

        not_empty = -math.expm1(-log_total)
        gain, occupied = _either(log_occupied + log_total + math.log(not_empty) - log_empty)
        likelihood += gain
        tally[1] += occupied
        reached = siteless = occupied / not_empty
        for index in range(end - 1, first - 1, -1):
            position = positions[index]
            reached += position.resumed
            position.chance, position.last = reached * position.taken, siteless * position.taken
            reached -= position.chance
            siteless -= position.last
            tally[2] += position.chance
            if position.clear > first:
                positions[position.clear - 1].resumed += position.chance
        first = end
    tally[0] = sequences - tally[1]
    return likelihood


@inner_kernel
def _either(log_odds: float) -> tuple[float, float]:
    """The logarithm of 1 plus the odds, and the chance that they stand for."""
    odds = math.exp(minimum(log_odds, 700.0))
    return maximum(log_odds, math.log1p(odds)), odds / (1 + odds)


@lean_kernel
def _count(
    codes: np.ndarray,
    offsets: np.ndarray,
    log_background: np.ndarray,
    positions: np.ndarray,
    width: int,
    letters: np.ndarray,
    backgrounds: np.ndarray,
    zones: np.ndarray,
) -> None:
    unknown = letters.shape[1] - 1
    for position in positions:
        chance = position.chance
        zones[position.zone] += chance
        margin = MARGIN if chance > MIN_CHANCE else 0
        first, end = offsets[position.sequence], offsets[position.sequence + 1]
        origin, step = (position.start + width - 1, -1) if position.reverse else (position.start, 1)
        before, after = (end - 1 - origin, origin - first) if position.reverse else (origin - first, end - 1 - origin)
        low, high, flip = maximum(-margin, -before), minimum(width + margin, after + 1), 3 * position.reverse
        for column in range(-margin, width + margin):
            row, at = np.uint64(MARGIN + column), np.uint64(origin + step * column)
            if low <= column < high and codes[at] != unknown:
                letters[row, np.uint64(codes[at] ^ flip)] += chance
                backgrounds[row] += chance * log_background[at]
            else:
                letters[row, unknown] += chance
