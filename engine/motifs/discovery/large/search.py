"""The search for large sets: one motif at a time, found on most of the pieces and tested on the rest."""

import math
from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.discovery.assessment import CENTRAL, assessed
from motifnest.engine.motifs.discovery.candidate import Candidate, Question
from motifnest.engine.motifs.discovery.large.contrast import (
    CHUNK,
    Contrast,
    against_control,
    against_shuffles,
    lay_out,
    reshuffled,
)
from motifnest.engine.motifs.discovery.large.growth import SEEDS, Draft, Grower
from motifnest.engine.motifs.discovery.large.polish import polished
from motifnest.engine.motifs.discovery.large.scoring import BestSites, level_of, sites_above
from motifnest.engine.motifs.discovery.large.seeds import best_seeds
from motifnest.engine.motifs.discovery.similarity import is_new
from motifnest.engine.motifs.null import genomic_margin
from motifnest.engine.motifs.scanner import Layout
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.motifs.significance import LEVEL, fisher_log_p
from motifnest.engine.runtime.tasks import Progress, part

SPARE_ROUNDS = 4  # for rounds that end in a repeat, or in a copy of an earlier motif
HELD_OUT_PIECES = 1000
HELD_OUT_FRACTIONS = (0.2, 0.3)
SEED_COST = 7.0  # nats that the best of many seeds gains by chance, beyond the cost of its columns
POLISH_LETTERS = 2_000_000


def search_large(question: Question, progress: Progress) -> list[Candidate]:
    """Candidates in the order found: `count` of them, and besides those any repeats met on the way."""
    whole = _contrast(question, part(progress, 0, 0.05))
    trained = 1 - float(np.clip(HELD_OUT_PIECES / len(whole.data), *HELD_OUT_FRACTIONS))
    grower = Grower(question, _letter_frequencies(whole))
    uncut, searched = _uncut(question.sequences), question.counted
    rng = np.random.default_rng([question.seed, 1])
    tested: list[np.ndarray] = []
    candidates: list[Candidate] = []
    motifs, done = 0, 0.05
    rounds = question.count + SPARE_ROUNDS
    for _ in range(rounds):
        start, done = done, done + (1 - done) / (question.count - motifs + 0.5)
        stage = part(progress, start, done)
        stage(0.0, "Counting words")
        training, held_out = whole.split(trained)
        seeds = best_seeds(training, question.max_width, SEEDS, part(stage, 0, 0.5))
        if not seeds:
            break
        # Only the training pieces shape what is tested and erased, so the held-out ones stay fit for later tests.
        draft = grower.best_draft(training, seeds, part(stage, 0.5, 0.8))
        log_odds = grower.log_odds(draft.probabilities)
        # Bonferroni's correction, for as many tests as the search may make.
        log_p = min(0.0, _held_out_log_p(held_out, log_odds, draft.level) + math.log(rounds))
        real = log_p <= math.log(LEVEL)
        in_long_repeat = False
        if is_new(draft.probabilities, tested, question.both_strands):
            final = _finished(whole, draft, grower, real, part(stage, 0.8, 1))
            if is_new(final.probabilities, (each.counts for each in candidates), question.both_strands):
                sites = _sites(*uncut, grower.log_odds(final.probabilities), final.level, question)
                counts = final.probabilities * max(1, len(sites))
                found = _backed(assessed(Candidate(counts, sites, log_p, evidence=final.score), question, searched))
                candidates.append(found)
                in_long_repeat = real and found.in_long_repeat
                if found.explained_by and not (whole.margin or in_long_repeat) and (margin := genomic_margin(searched)):
                    # Ordinary DNA now leads, and would go on leading. The rest of the search has to beat it.
                    whole = reshuffled(whole, margin, rng)
                    continue
                motifs += not (real and found.is_incidental)
                if found.significant:
                    searched = searched.without(searched.covered(sites))
            tested.append(draft.probabilities)
        if motifs == question.count:
            break
        _erase(whole, log_odds, draft.level, whole_pieces=in_long_repeat)
        if real and question.control is None:
            whole = reshuffled(whole, whole.margin, rng)
    return candidates


def _backed(candidate: Candidate) -> Candidate:
    """The search is blind to position, so central sites show that a motif is no overfit, as held-out pieces would.

    Its enrichment may then be judged on all of the pieces.
    """
    if candidate.log10_central > CENTRAL:
        return candidate
    evidence = min(candidate.central_evidence, candidate.evidence - SEED_COST)
    return replace(candidate, log_p=min(candidate.log_p, -evidence))


def _contrast(question: Question, progress: Progress) -> Contrast:
    rest = (question.min_width, question.both_strands, question.seed)
    if question.control is None:
        return against_shuffles(question.counted, *rest, progress)
    return against_control(question.counted, question.control, *rest)


def _letter_frequencies(contrast: Contrast) -> np.ndarray:
    size = contrast.layout.alphabet.size
    counts = np.bincount(contrast.layout.codes[: min(CHUNK, contrast.data[-1, 1])], minlength=size)[:size]
    fractions = counts / counts.sum() + 0.01 / size
    if contrast.both_strands:
        fractions = fractions + fractions[::-1]
    return fractions / fractions.sum()


def _held_out_log_p(held_out: Contrast, log_odds: np.ndarray, level: int) -> float:
    if not (len(held_out.data) and len(held_out.control)):
        return 0.0
    hits, control_hits = BestSites(held_out, [log_odds]).histograms[:, 0, level:].sum(axis=1).tolist()
    return fisher_log_p(hits, len(held_out.data), control_hits, len(held_out.control))


def _finished(whole: Contrast, draft: Draft, grower: Grower, real: bool, progress: Progress) -> Draft:
    """The draft fitted again with the held-out pieces too, and polished unless chance explains it."""
    sample = whole.sample(POLISH_LETTERS / whole.letters)
    draft = grower.refitted(sample, draft)
    if real:
        [draft] = grower.scan(sample, [polished(sample, draft, grower.background, progress)])[1]
    if not grower.question.any_number:
        return draft
    return replace(draft, level=_level_for_all_sites(sample, grower.log_odds(draft.probabilities), draft.level))


def _level_for_all_sites(contrast: Contrast, log_odds: np.ndarray, level: int) -> int:
    """A level set by each piece's best site misses its other sites. Go lower while a site is likelier true than not."""
    lowest = max(1, level - 32)
    true_less_false = np.zeros(level + 1)
    for pieces, weight in ((contrast.data, 1), (contrast.control, -2 * contrast.ratio)):
        levels = level_of(sites_above(contrast.layout, pieces, log_odds, lowest, contrast.both_strands)[1])
        true_less_false += weight * np.bincount(level - levels[levels < level], minlength=level + 1)
    return level - int(true_less_false.cumsum().argmax())


def _erase(contrast: Contrast, log_odds: np.ndarray, level: int, whole_pieces: bool) -> None:
    pieces = np.concatenate([contrast.data, contrast.control])
    sites, _ = sites_above(contrast.layout, pieces, log_odds, level, contrast.both_strands)
    holders = pieces[sites.sequence]
    contrast.layout.erase(holders if whole_pieces else holders[:, :1] + np.column_stack([sites.start, sites.end]))


def _uncut(sequences: Sequences) -> tuple[Layout, np.ndarray]:
    """The sequences whole, in a layout of their own from which nothing is erased."""
    bounds = np.column_stack([sequences.offsets[:-1], sequences.offsets[1:]])
    codes, placed = lay_out(sequences.codes, bounds, sequences.alphabet)
    return Layout.of(codes, sequences.alphabet), placed


def _sites(layout: Layout, bounds: np.ndarray, log_odds: np.ndarray, level: int, question: Question) -> Sites:
    sites, scores = sites_above(layout, bounds, log_odds, level, question.both_strands)
    if question.any_number:
        return sites
    order = np.lexsort((-scores, sites.sequence))
    best = order[np.diff(sites.sequence[order], prepend=-1) > 0]
    return Sites.of(sites.sequence[best], sites.start[best], len(log_odds), sites.reverse[best])
