"""The default: MHABBO's loop with operators that respect the problem. Each change from the paper is a setting."""

from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.front.best_site import best_site
from motifnest.engine.motifs.front.biogeography import evolve
from motifnest.engine.motifs.front.methods import mhabbo_paper
from motifnest.engine.motifs.front.objectives import Archive
from motifnest.engine.motifs.front.packing import ABSENT, PackedSequences
from motifnest.engine.motifs.front.problem import Problem, Search
from motifnest.engine.motifs.front.realign import realign
from motifnest.engine.motifs.front.settings import FrontSettings
from motifnest.engine.motifs.front.tally import break_ties, count_sites, first_columns, lead
from motifnest.engine.runtime.jit import lean_kernel
from motifnest.engine.runtime.rng import below, normal, uniform
from motifnest.engine.runtime.simd import maximum, minimum

NEWCOMERS = 0.12
COLUMN_MIGRATION = 0.25  # the fraction of migrations that pass on consensus columns, not sites
SMALL_STEP, LARGE_STEP = 0.04, 0.4  # standard deviations of a shift and of a change in width, as fractions of the width
JUMP = 0.8  # the fraction of habitats that go on from a random cell of the archive, not their own
EDGE = 0.6  # the fraction of jumps that go to the widest motif of a support, where one more column gains most volume


def monotone_rates(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Equations 3 and 4 without their quarter turn."""
    curve = np.cos(np.arange(1, size + 1) / size * np.pi)
    return (1 - curve) / 2, (1 + curve) / 2


def migrate(problem: Problem, habitats: np.ndarray, chance: np.ndarray, emigration: np.ndarray, _: float) -> None:
    """An immigrant takes an emigrant's sites, or its first consensus columns and then the sites that match best."""
    draws = problem.rng.random((2, len(habitats)))
    islands = np.flatnonzero(draws[0] < chance)
    wheel = emigration.cumsum()
    sources = habitats[wheel.searchsorted(draws[1, islands] * wheel[-1])]
    _migrate(problem.packed, problem.tally, problem.tally.copy(), habitats, islands, sources, problem.state)


@lean_kernel
def _migrate(
    packed: PackedSequences,
    tally: np.ndarray,
    given: np.ndarray,
    habitats: np.ndarray,
    islands: np.ndarray,
    sources: np.ndarray,
    state: np.ndarray,
) -> None:
    for index in range(len(islands)):
        habitat, source = habitats[islands[index]], sources[index]
        width = habitat[0]
        if uniform(state) >= COLUMN_MIGRATION:
            for gene in range(1, len(habitat)):
                habitat[gene] = ABSENT if source[gene] == ABSENT else source[gene] + (source[0] - width) // 2
            continue
        cut = 1 + below(state, minimum(width, source[0]) - 1)
        count_sites(tally, packed.windows, habitat, np.int64(0))
        lead(tally, width)
        count_sites(given, packed.windows, source, np.int64(0))
        lead(given, cut)
        for letter in range(tally.shape[1]):
            tally[-1, letter] = given[-1, letter] | tally[-1, letter] & ~first_columns(cut)
        break_ties(tally)
        for gene in range(1, len(habitat)):
            if habitat[gene] != ABSENT:
                habitat[gene] = best_site(packed, tally, gene, width, state)[0]


def mutate(problem: Problem, habitats: np.ndarray, chance: np.ndarray, _: float) -> None:
    """Shift all sites together, and widen or narrow them: a little always, and far where equation 8 says so."""
    _mutate(habitats, chance, problem.state)


@lean_kernel
def _mutate(habitats: np.ndarray, chance: np.ndarray, state: np.ndarray) -> None:
    for island in range(len(habitats)):
        step = maximum(1.0, habitats[island, 0] * (LARGE_STEP if uniform(state) < chance[island] else SMALL_STEP))
        growth = round(normal(state) * step)
        shift = round(normal(state) * step - growth / 2)
        habitats[island, 0] += growth
        for gene in range(1, habitats.shape[1]):
            if habitats[island, gene] != ABSENT:
                habitats[island, gene] = maximum(0, habitats[island, gene] + shift)


def window_seeds(problem: Problem, count: int) -> np.ndarray:
    """Habitats of one random window each, from which realignment grows the other sites."""
    habitats = np.full((count, problem.genes), ABSENT, np.int64)
    _window_seeds(problem.packed, habitats, problem.state)
    return habitats


@lean_kernel
def _window_seeds(packed: PackedSequences, habitats: np.ndarray, state: np.ndarray) -> None:
    for index in range(len(habitats)):
        width = packed.min_width + below(state, packed.max_width - packed.min_width + 1)
        start = np.int64(0)
        while packed.room[start] < width:  # two sequences are known to have room
            gene = 1 + below(state, habitats.shape[1] - 1)
            start = packed.bounds[gene - 1] + below(state, packed.bounds[gene] - packed.bounds[gene - 1])
            while start < packed.bounds[gene] - 1 and packed.room[start] < width:
                start = minimum(start + abs(packed.room[start]), packed.bounds[gene] - 1)
        habitats[index, 0], habitats[index, gene] = width, start


def realigned(problem: Problem, habitats: np.ndarray) -> np.ndarray:
    realign(problem, habitats)
    return problem.score(habitats)


def realigned_and_recalled(problem: Problem, habitats: np.ndarray) -> np.ndarray:
    realign(problem, habitats)
    _recall(problem.archive, problem.packed.min_width, problem.packed.max_width, habitats, problem.state)
    return problem.score(habitats)


@lean_kernel
def _recall(archive: Archive, min_width: int, max_width: int, habitats: np.ndarray, state: np.ndarray) -> None:
    """Replace each habitat by the archive's motif of its own width and support, or of others."""
    for index in range(len(habitats)):
        width, support = habitats[index, 0], 0
        for gene in range(1, habitats.shape[1]):
            support += habitats[index, gene] != ABSENT
        if uniform(state) < JUMP:
            width = min_width + below(state, max_width - min_width + 1)
            support = 2 + below(state, habitats.shape[1] - 2)
            if uniform(state) < EDGE:
                widest = max_width
                while widest > min_width and archive.totals[widest, support] <= 0:
                    widest -= 1
                if widest < max_width:
                    # An odd width needs no more matches than the even one below.
                    beyond = minimum(widest + 2, max_width)
                    width = beyond if archive.totals[beyond, support] and uniform(state) < 0.5 else widest
        while support >= 2 and archive.totals[width, support] == 0:
            support -= 1
        if support >= 2:
            for gene in range(habitats.shape[1]):
                habitats[index, gene] = archive.habitats[width, support, gene]


def search(problem: Problem, settings: FrontSettings) -> Search:
    operators = mhabbo_paper.OPERATORS
    if settings.monotone_rates:
        operators = replace(operators, rates=monotone_rates)
    if settings.motif_operators:
        operators = replace(operators, migrate=migrate, mutate=mutate)
    if settings.realign:
        operators = replace(operators, evaluate=realigned_and_recalled if settings.archive else realigned)
    if settings.window_seeds:
        operators = replace(operators, create=window_seeds, newcomers=NEWCOMERS)
    return evolve(problem, settings, operators)
