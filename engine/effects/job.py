"""The `effects` job: the sites that each variant creates or breaks, and the motifs that go with measured effects."""

from dataclasses import dataclass

import numpy as np

from motifnest.engine.effects import association
from motifnest.engine.effects.alleles import Alleles
from motifnest.engine.effects.chance import Chance
from motifnest.engine.effects.haplotypes import Haplotypes
from motifnest.engine.effects.result import LEVEL, AffectedMotif, Association, Changes, Effects, EffectsInput
from motifnest.engine.effects.scoring import Matrices, Pairs, Screen, score, screened
from motifnest.engine.effects.settings import EffectsSettings
from motifnest.engine.effects.strata import Strata
from motifnest.engine.motifs.known.families import families
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.scan.matrix import ScoreMatrix, score_matrix
from motifnest.engine.motifs.scanner import BATCH
from motifnest.engine.runtime.blas import one_blas_thread
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.executors import spread
from motifnest.engine.runtime.tasks import Progress, part, silent
from motifnest.engine.snps.data.variants import Variants

ALL_PAIRS_LIMIT = 2_000_000
UNCALLED_LIMIT = 20_000  # variants; in a larger set, the gains and losses within chance are not kept
_PART = 2**14  # variants, whose letters then stay in the processor's cache from one screen to the next
_LOWEST_TENTH = 1.28  # standard deviations


@dataclass(frozen=True, eq=False)
class _Plan:
    """What every part of the variants shares. The limits are each matrix's greatest deficit."""

    matrices: Matrices
    screens: tuple[Screen, ...]
    site_limits: np.ndarray
    weak_limits: np.ndarray | None  # for the test against measured effects
    min_fold: float

    @classmethod
    def of(cls, matrices: Matrices, sites: np.ndarray, weak: np.ndarray | None, min_fold: float) -> "_Plan":
        limits = sites if weak is None else weak
        # Motifs of like width share a screen, since it costs as much as its widest.
        order = matrices.widths.argsort(kind="stable").astype(np.int32)
        order = order[limits[order] >= 0]
        screens = tuple(Screen.of(matrices, order[at : at + BATCH], limits) for at in range(0, len(order), BATCH))
        return cls(matrices, screens, sites, weak, min_fold)

    def switches(self, pairs: Pairs) -> np.ndarray:
        """Whether each pair's better allele holds a site, and its other allele binds much less."""
        worse, better = np.minimum(*pairs.affinity.T), np.maximum(*pairs.affinity.T)
        changed = (better >= self.min_fold * worse) & (better > worse)
        return changed & (pairs.deficit <= self.site_limits[pairs.motif])


@dataclass(frozen=True, eq=False)
class _Part:
    variants: np.ndarray  # int32: their indices in the whole set
    alleles: Alleles
    effects: np.ndarray | None = None
    every_pair: bool = False
    strata: np.ndarray | None = None  # where the effects are flags


@dataclass(frozen=True, eq=False)
class _Outcome:
    pairs: Pairs
    tally: np.ndarray  # empty without measured effects


@one_blas_thread()
def variant_effects(
    data: EffectsInput, settings: EffectsSettings | None = None, progress: Progress = silent
) -> Effects:
    """Score both alleles of each of `data.variants` with each of `data.motifs`, and call the sites gained or lost.

    Where the variants have measured effects, also test which motifs' changes go with them. `progress(fraction, stage)`
    is called as the job advances. Returns an `Effects`.
    """
    settings = settings or EffectsSettings()
    if settings.all and (count := len(data.placement.scored) * len(data.motifs)) > ALL_PAIRS_LIMIT:
        raise InputError(
            f"Listing every pair would give {count:,}, over the limit of {ALL_PAIRS_LIMIT:,}. Use fewer motifs or "
            "variants, or list only the sites that are gained or lost."
        )
    progress(0.0, "Scoring the alleles")
    gc = data.placement.gc if settings.background == "genome" else 0.5
    background = np.array([1 - gc, gc, gc, 1 - gc]) / 2
    matrices = [score_matrix(motif, background, settings.pseudocount) for motif in data.motifs]
    effects = None if data.variants.effects is None else _counted_effects(data)
    stacked, site_limits = Matrices.of(matrices), _site_limits(matrices, background, settings.p_value)
    plan = _Plan.of(stacked, site_limits, None, settings.min_fold)
    random = score_part(plan, _Part(np.arange(len(data.decoys), dtype=np.int32), data.decoys), silent).pairs
    strata = Strata.of(data.decoys.flanks)
    chance = Chance.of(matrices, site_limits.tolist()).calibrated(
        len(strata), strata.index(data.decoys.flanks), random, _site_p_values(random, matrices)
    )

    called_only = len(data.placement.scored) > UNCALLED_LIMIT and not settings.all
    if called_only:
        loosest = chance.loosest_called(LEVEL)
        site_limits = np.minimum(site_limits, [each.p_values.searchsorted(loosest, "right") - 1 for each in matrices])
    if called_only or effects is not None:
        weak = (
            None if effects is None else np.array([max(each.allowed(association.SITE_P_VALUE), 0) for each in matrices])
        )
        plan = _Plan.of(stacked, site_limits, weak, settings.min_fold)
    flag_strata = _own_strata(data, effects) if effects is not None and data.variants.flags else None
    pairs, tally = _score_all(data, plan, effects, flag_strata, settings.all, part(progress, 0, 0.95))
    tests = None if effects is None else association.tests(tally, effects, flag_strata)

    switched, site_p_values = plan.switches(pairs), _site_p_values(pairs, matrices)
    p_values = np.ones(len(pairs))
    changed, of_pair = np.unique(pairs.variant[switched], return_inverse=True)
    own_strata = strata.index(data.alleles.flanks[changed])[of_pair]
    p_values[switched] = chance.corrected(pairs.take(switched), site_p_values[switched], own_strata)
    listed = np.lexsort((pairs.motif, pairs.variant, -np.abs(pairs.change), p_values > LEVEL))
    listed = listed[p_values[listed] <= LEVEL] if called_only else listed
    pairs, p_values, notes = pairs.take(listed), p_values[listed], _notes(data, effects, called_only)

    motifs, ranks = _ranked(data.motifs, pairs.take(p_values <= LEVEL), tests)
    scores = np.log2(np.maximum(pairs.affinity, np.finfo(float).tiny)).astype(np.float32)
    measures = (pairs.change, scores, site_p_values[listed], p_values, switched[listed])
    changes = Changes(pairs.variant, ranks[pairs.motif], *measures, pairs.offset, pairs.reverse)
    lettered, scored = np.unique(pairs.variant), data.placement.scored
    typical = strata.index(data.alleles.flanks[scored[:: 1 + len(scored) // _PART]])
    by_chance = float(chance.called_fractions(LEVEL)[typical].mean())
    alleles = data.alleles.take(lettered)
    return Effects(motifs, data.variants, data.placement, changes, lettered, alleles, by_chance, settings, notes)


def _score_all(
    data: EffectsInput,
    plan: _Plan,
    effects: np.ndarray | None,
    strata: np.ndarray | None,
    every_pair: bool,
    progress: Progress,
) -> tuple[Pairs, np.ndarray]:
    def of_part(values: np.ndarray | None, chosen: np.ndarray) -> np.ndarray | None:
        return None if values is None else values[chosen]

    scored = data.placement.scored.astype(np.int32)
    parts = [
        _Part(chosen, data.alleles.take(chosen), of_part(effects, chosen), every_pair, of_part(strata, chosen))
        for chosen in np.split(scored, range(_PART, len(scored), _PART))
    ]
    outcomes = spread(score_part, [(plan, each) for each in parts], progress)
    tally = sum((each.tally for each in outcomes), np.zeros((), np.int32))
    return Pairs.joined([each.pairs for each in outcomes]), tally


def _own_strata(data: EffectsInput, effects: np.ndarray) -> np.ndarray:
    """Each variant's stratum of DNA. Flagged and unflagged variants have an equal say in where the strata part."""
    random = np.random.default_rng(0)
    sample = [random.choice(group, _PART // 2) for sign in (1, -1) if len(group := np.flatnonzero(effects == sign))]
    return Strata.of(data.alleles.flanks[np.array(sample, int).ravel()]).index(data.alleles.flanks)


def score_part(plan: _Plan, variants: _Part, progress: Progress) -> _Outcome:
    """The pairs to list among a part of the variants, and what the part adds to the test of measured effects."""
    progress(0.0, "Scoring the alleles")
    haplotypes, motifs = Haplotypes.of(variants.alleles), len(plan.site_limits)
    if variants.every_pair:
        candidates = np.divmod(np.arange(len(variants.alleles) * motifs, dtype=np.int32), motifs)
    else:
        candidates = screened(haplotypes, plan.screens)
    pairs = score(haplotypes, plan.matrices, *candidates)
    tally = np.zeros(0, np.int32)
    if variants.effects is not None and plan.weak_limits is not None:
        in_sites = pairs.take(pairs.deficit <= plan.weak_limits[pairs.motif])
        tally = association.tally(in_sites, variants.effects, motifs, variants.strata)
    pairs = pairs.take(plan.switches(pairs) | variants.every_pair)
    pairs.variant[:] = variants.variants[pairs.variant]
    return _Outcome(pairs, tally)


def _site_limits(matrices: list[ScoreMatrix], background: np.ndarray, p_value: float) -> np.ndarray:
    """A motif that is too short to reach the p-value has its best word as its site."""
    return np.array([max(min(each.allowed(p_value), _usual(each, background)), 0) for each in matrices])


def _usual(matrix: ScoreMatrix, background: np.ndarray) -> int:
    """The deficit that about nine in ten of a motif's own sites stay within.

    A long motif reaches a small p-value with windows far worse than any of its sites, by their composition alone.
    """
    frequencies = background * np.exp2(matrix.log_odds)
    means = (frequencies * matrix.deficits).sum(axis=1, keepdims=True)
    return int(means.sum() + _LOWEST_TENTH * np.sqrt((frequencies * (matrix.deficits - means) ** 2).sum()))


def _signs(variants: Variants) -> np.ndarray:
    """1 for a positive effect or a flagged variant, -1 for a negative or an unflagged one, and 0 for no measurement."""
    assert variants.effects is not None
    return np.nan_to_num(np.sign(variants.effects - variants.flags / 2))


def _counted_effects(data: EffectsInput) -> np.ndarray:
    """The `_signs`, with 0 for a variant that is not scored, and for all but the first at one position."""
    variants, scored, signs = data.variants, data.placement.scored, _signs(data.variants)
    measured = scored[signs[scored] != 0]
    loci = variants.chromosome[measured].astype(np.int64) << 36 | variants.positions[measured]
    first = measured[np.unique(loci, return_index=True)[1]]
    effects = np.zeros(len(variants))
    effects[first] = signs[first]
    return effects


def _site_p_values(pairs: Pairs, matrices: list[ScoreMatrix]) -> np.ndarray:
    p_values, order = np.empty(len(pairs)), pairs.motif.argsort(kind="stable")
    groups = np.split(order, np.bincount(pairs.motif, minlength=len(matrices)).cumsum()[:-1])
    for matrix, own in zip(matrices, groups, strict=True):
        p_values[own] = np.minimum(matrix.p_values.take(pairs.deficit[own], mode="clip"), 1)
    return p_values


def _ranked(
    motifs: tuple[Motif, ...], called: Pairs, tests: tuple[Association, ...] | None
) -> tuple[tuple[AffectedMotif, ...], np.ndarray]:
    """The motifs by association or else by their called changes, and each given motif's rank."""
    counts = np.bincount(2 * called.motif + (called.change < 0), minlength=2 * len(motifs)).reshape(-1, 2)
    affected = [
        AffectedMotif(motif, family, gains, losses, tests[at] if tests else None)
        for at, (motif, family, (gains, losses)) in enumerate(
            zip(motifs, families(motifs), counts.tolist(), strict=True)
        )
    ]
    order = np.lexsort(
        (-counts.sum(axis=1), np.array([test.log10_p for test in tests] if tests else [0] * len(motifs)))
    )
    return tuple(affected[at] for at in order), order.argsort().astype(np.int32)


def _notes(data: EffectsInput, effects: np.ndarray | None, called_only: bool) -> tuple[str, ...]:
    notes = [*data.variants.notes, *data.placement.notes]
    if not len(data.decoys):
        notes.append(
            "The genome's sequences are too short to sample random SNPs from, so the p-values assume independent "
            "letters. Real DNA holds somewhat more sites by chance."
        )
    if called_only:
        notes.append(f"With over {UNCALLED_LIMIT:,} variants, only the called gains and losses are listed.")
    if effects is not None:
        if repeated := np.count_nonzero(_signs(data.variants)[data.placement.scored]) - np.count_nonzero(effects):
            notes.append(f"Variants at the position of an earlier one ({repeated:,}) take no part in the motifs' test.")
        if data.variants.flags:
            notes.append(
                "The effects are all 0 or 1, so they were read as flags: the motifs' test compares the size of the "
                f"changes at {np.sum(effects > 0):,} flagged and {np.sum(effects < 0):,} unflagged variants. If 0 "
                "means a negative effect, write -1."
            )
        elif not association.has_both_signs(effects):
            notes.append(
                "All measured effects have one sign, so the motifs' test compares gains with losses. It holds only "
                "if nothing but the effect decided which allele is ALT. Give an odds ratio as its logarithm, and "
                "effects without a direction as 1, beside variants with 0."
            )
    return tuple(notes)
