"""Realignment: the local search that follows each change to a habitat.

A site raises the total by one in each column where it has one of the other sites' commonest letters. So the best
site of a sequence, given the rest, is found exactly by one scan for those letters.
"""

from typing import NamedTuple

import numpy as np

from motifnest.engine.motifs.front.archive import archive_windows, minimum_total
from motifnest.engine.motifs.front.best_site import best_site
from motifnest.engine.motifs.front.objectives import Archive, clamp, copy_known, shortfall
from motifnest.engine.motifs.front.packing import ABSENT, FRAME, PackedSequences
from motifnest.engine.motifs.front.problem import Problem
from motifnest.engine.motifs.front.tally import (
    ADD,
    REMOVE,
    Whole,
    agreement,
    break_ties,
    count_site,
    count_sites,
    lead,
    new_tally,
)
from motifnest.engine.runtime.jit import inner_kernel, lean_kernel
from motifnest.engine.runtime.rng import below, normal, uniform
from motifnest.engine.runtime.simd import maximum, minimum, popcount

SUPPORT_STEP = 1.5  # the standard deviation of a change in the number of sites
SHAKE = 0.25  # up to this fraction of the sites is let go, to be chosen again
SWEEPS = 2  # over the sites, at most
RESCUES = 8  # further sweeps for a record that has a site not more than half identical
ALWAYS_ARCHIVED = 10  # sites; a larger alignment is archived ever less often as it grows, to keep its cost linear


class Scratch(NamedTuple):
    tally: np.ndarray  # of the sites being moved, with the extra weights of a rescue
    spare: np.ndarray  # another tally
    sums: np.ndarray  # int64[65]
    fits: np.ndarray  # int64[genes]


def realign(problem: Problem, habitats: np.ndarray) -> None:
    """Give each habitat about as many sites as it had, and improve them. A lone site grows to a random number."""
    tally = new_tally((problem.genes - 1) * (1 + RESCUES), len(problem.packed.windows))
    scratch = Scratch(tally, problem.tally, np.empty(FRAME + 1, np.int64), np.empty(problem.genes, np.int64))
    _realign(problem.packed, problem.archive, scratch, habitats, problem.state)


@lean_kernel
def _realign(
    packed: PackedSequences, archive: Archive, scratch: Scratch, habitats: np.ndarray, state: np.ndarray
) -> None:
    tally, spare, sums, fits = scratch
    sequences = habitats.shape[1] - 1
    for index in range(len(habitats)):
        habitat = habitats[index]
        clamp(packed.bounds, packed.min_width, packed.max_width, habitat)
        copy_known(packed.room, habitat, habitat)
        width = habitat[0]
        sites = count_sites(tally, packed.windows, habitat, np.int64(0))
        if sites == 0:
            continue
        wanted = 2 + below(state, sequences - 1) if sites == 1 else sites + round(normal(state) * SUPPORT_STEP)
        wanted = minimum(maximum(wanted, 2), sequences)

        shake = uniform(state) * SHAKE
        for gene in range(1, len(habitat)):
            if habitat[gene] != ABSENT and sites > 2 and uniform(state) < shake:
                count_site(tally, packed.windows, habitat[gene], REMOVE)
                habitat[gene] = ABSENT
                sites -= 1
        while sites > wanted:
            _drop_worst(packed.windows, tally, habitat, state)
            sites -= 1

        # Take in the sequences that fit best, one more than is wanted, so that a newcomer can oust a member.
        lead(tally, width)
        for gene in range(1, len(habitat)):
            fits[gene] = best_site(packed, tally, gene, width, state)[1] if habitat[gene] == ABSENT else -1
        while sites <= wanted:
            best: Whole = np.int64(1)
            for gene in range(2, len(habitat)):
                best = gene if fits[gene] > fits[best] else best
            if fits[best] < 0:
                break
            fits[best] = -1
            lead(tally, width)
            habitat[best] = best_site(packed, tally, best, width, state)[0]
            count_site(tally, packed.windows, habitat[best], ADD)
            sites += 1
            if sites >= wanted or below(state, sites) < ALWAYS_ARCHIVED:
                archive_windows(packed, archive, spare, sums, habitat, state)
        if sites > wanted:
            _drop_worst(packed.windows, tally, habitat, state)
            sites -= 1

        for rescue in range(RESCUES + 1):
            _sweep(packed, tally, habitat, np.int64(1 if rescue else SWEEPS), state)
            archive_windows(packed, archive, spare, sums, habitat, state)
            # A record total is lost if any site is not more than half identical. Count such sites once more, which
            # draws the others toward them.
            count_sites(spare, packed.windows, habitat, np.int64(0))
            if rescue == RESCUES or sites < 2 or lead(spare, width) < minimum_total(archive, width, sites):
                break
            break_ties(spare)
            for gene in range(1, len(habitat)):
                start = habitat[gene]
                if start != ABSENT and shortfall(agreement(spare, packed.windows, start), width):
                    count_site(tally, packed.windows, start, ADD)


@inner_kernel
def _sweep(packed: PackedSequences, tally: np.ndarray, habitat: np.ndarray, rounds: Whole, state: np.ndarray) -> None:
    """Move each site in turn to its best position, until none gains."""
    sequences, width = len(habitat) - 1, habitat[0]
    gene, settled = below(state, sequences), 0
    for _ in range(rounds * sequences):
        gene = gene + 1 if gene < sequences else 1
        settled += 1
        start = habitat[gene]
        if start != ABSENT:
            count_site(tally, packed.windows, start, REMOVE)
            lead(tally, width)
            moved, fit = best_site(packed, tally, gene, width, state)
            if fit > popcount(agreement(tally, packed.windows, start)):
                settled = 1
            habitat[gene] = moved
            count_site(tally, packed.windows, moved, ADD)
        if settled == sequences:
            break


@inner_kernel
def _drop_worst(windows: np.ndarray, tally: np.ndarray, habitat: np.ndarray, state: np.ndarray) -> None:
    """Let go of one site, which fits worst or nearly so."""
    lead(tally, habitat[0])
    worst, least = 0, np.inf
    for gene in range(1, len(habitat)):
        if habitat[gene] != ABSENT:
            fit = popcount(agreement(tally, windows, habitat[gene])) + 2 * uniform(state)
            if fit < least:
                worst, least = gene, fit
    count_site(tally, windows, habitat[worst], REMOVE)
    habitat[worst] = ABSENT
