"""The expectation step: where a motif's sites are, given its parameters, and what letters lie in and around them."""

import math
from dataclasses import dataclass

import numpy as np

from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import ZONES, Prior
from motifnest.engine.motifs.discovery.small.text import Text, window_scores
from motifnest.engine.runtime.jit import inner_kernel, lean_kernel

MARGIN = 10  # columns counted on each side of a motif, into which it may grow
LEAST_ODDS = 0.01  # places with lower odds are left out, which can only lower the likelihood
LEAST_CHANCE = 0.01  # of a site whose margins are counted
MISSING_LETTER = 3.0  # nats that a column loses for a site that has no known letter there

# A place where a site may be. The passes of `_weigh` run along the places of one sequence, in order.
PLACE = np.dtype(
    [
        ("sequence", np.int64),
        ("start", np.int64),  # in the text
        ("reverse", np.int64),
        ("zone", np.int64),  # ZONES in a sequence that is too short for zones
        ("log_odds", np.float64),  # times the prior chance that a site of the sequence is here
        ("clear", np.int64),  # the places before this index leave room for a site here
        ("log_earlier", np.float64),  # the summed odds of all sets of earlier places
        ("taken", np.float64),  # the chance of a site here, if no later site is in the way
        ("resumed", np.float64),  # the chance that a later site leaves this as the last place with room
        ("last", np.float64),  # the chance that the sequence's last site is here
        ("chance", np.float64),  # of a site here
    ]
)


@dataclass(frozen=True, eq=False)
class Expected:
    """Expected counts, one row a motif. A frame is the motif with a margin on each side."""

    letters: np.ndarray  # [motifs, frame, letters]
    log_background: np.ndarray  # [motifs, frame]
    occupancy: np.ndarray  # [motifs, 3]: empty sequences, occupied ones, sites
    zones: np.ndarray  # [motifs, ZONES]
    log_likelihood: np.ndarray  # [motifs], as a ratio to the background's
    places: np.ndarray  # PLACE, of the last motif


def expect(text: Text, prior: Prior, models: Models) -> Expected:
    sequences, size = text.sequences, text.sequences.alphabet.size
    codes, offsets = sequences.codes, sequences.offsets
    count, frame = len(models), models.widths.max() + 2 * MARGIN
    letters, backgrounds = np.zeros((count, frame, size + 1)), np.zeros((count, frame))
    tallies, zones, likelihoods = np.zeros((count, 3)), np.zeros((count, ZONES + 1)), np.zeros(count)
    places = space = np.empty(2 * len(codes), PLACE)
    floors = math.log(LEAST_ODDS) - models.occupancy[:, 2].clip(0, None)
    for row, width in enumerate(models.widths.tolist()):
        scores = window_scores(text, models.log_columns[row, :width])
        found = _find(scores, text.background_sums, text.room, offsets, width, models.zones[row], floors[row], space)
        places, spacing = space[:found], width if prior.any_number else len(codes)
        likelihoods[row] = _weigh(places, spacing, len(sequences), models.occupancy[row], tallies[row])
        _count(codes, offsets, text.log_background, places, width, letters[row], backgrounds[row], zones[row])
    backgrounds += MISSING_LETTER * letters[:, :, size]
    return Expected(letters[:, :, :size], backgrounds, tallies, zones[:, :ZONES], likelihoods, places)


@lean_kernel
def _find(
    scores: np.ndarray,
    background_sums: np.ndarray,
    room: np.ndarray,
    offsets: np.ndarray,
    width: int,
    zones: np.ndarray,
    floor: float,
    places: np.ndarray,
) -> int:
    """List the places whose log odds pass the floor, and give their number."""
    found, strands = 0, len(scores)
    forward, backward, ends = scores[0], scores[strands - 1], background_sums[width:]
    for sequence in range(len(offsets) - 1):
        first = offsets[sequence]
        starts = offsets[sequence + 1] - first - width + 1
        parts = ZONES if starts >= ZONES else min(1, starts)
        for zone in range(parts):
            low, high = first + zone * starts // parts, first + (zone + 1) * starts // parts
            log_prior = math.log((zones[zone] if parts > 1 else 1.0) / ((high - low) * strands))
            for start in range(np.uint64(low), np.uint64(high)):
                least = floor - log_prior + ends[start] - background_sums[start]
                if max(forward[start], backward[start]) > least and room[start] >= width:
                    for strand in range(strands):
                        if scores[strand, start] > least:
                            place = places[found]
                            place.sequence, place.start, place.reverse = sequence, start, strand
                            place.zone = zone if parts > 1 else ZONES
                            place.log_odds = scores[strand, start] - least + floor
                            found += 1
    return found


@lean_kernel
def _weigh(places: np.ndarray, spacing: int, sequences: int, occupancy: np.ndarray, tally: np.ndarray) -> float:
    """Turn odds into chances, by a forward and a backward pass over all sets of sites that are `spacing` apart.

    Gives the log likelihood ratio, and tallies the empty sequences, the occupied ones and the sites.
    """
    log_empty, log_occupied, log_rate = occupancy[0], occupancy[1], occupancy[2]
    likelihood = sequences * log_empty
    first = 0
    while first < len(places):
        end = clear = first
        log_total = 0.0
        while end < len(places) and places[end].sequence == places[first].sequence:
            place = places[end]
            while places[clear].start + spacing <= place.start:
                clear += 1
            place.clear, place.log_earlier, place.resumed = clear, log_total, 0.0
            gain, place.taken = _either(log_rate + place.log_odds + places[clear].log_earlier - log_total)
            log_total += gain
            end += 1

        not_empty = -math.expm1(-log_total)
        gain, occupied = _either(log_occupied + log_total + math.log(not_empty) - log_empty)
        likelihood += gain
        tally[1] += occupied
        reached = siteless = occupied / not_empty
        for index in range(end - 1, first - 1, -1):
            place = places[index]
            reached += place.resumed
            place.chance, place.last = reached * place.taken, siteless * place.taken
            reached -= place.chance
            siteless -= place.last
            tally[2] += place.chance
            if place.clear > first:
                places[place.clear - 1].resumed += place.chance
        first = end
    tally[0] = sequences - tally[1]
    return likelihood


@inner_kernel
def _either(log_odds: float) -> tuple[float, float]:
    """The logarithm of 1 plus the odds, and the chance that they stand for."""
    odds = math.exp(min(log_odds, 700.0))
    return max(log_odds, math.log1p(odds)), odds / (1 + odds)


@lean_kernel
def _count(
    codes: np.ndarray,
    offsets: np.ndarray,
    log_background: np.ndarray,
    places: np.ndarray,
    width: int,
    letters: np.ndarray,
    backgrounds: np.ndarray,
    zones: np.ndarray,
) -> None:
    unknown = letters.shape[1] - 1
    for place in places:
        zones[place.zone] += place.chance
        margin = MARGIN if place.chance > LEAST_CHANCE else 0
        first, end = offsets[place.sequence], offsets[place.sequence + 1]
        for column in range(-margin, width + margin):
            at = place.start + (width - 1 - column if place.reverse else column)
            letter = unknown
            if first <= at < end and codes[at] != unknown:
                letter = 3 - codes[at] if place.reverse else codes[at]
                backgrounds[MARGIN + column] += place.chance * log_background[at]
            letters[MARGIN + column, letter] += place.chance
