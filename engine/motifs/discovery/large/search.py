"""The search for large sets: one motif at a time, found on most of the pieces and tested on the rest."""

import math
from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.discovery.assessment import CENTRAL, Searched, assessed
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
from motifnest.engine.motifs.discovery.large.seeds import Seed, best_seeds
from motifnest.engine.motifs.discovery.similarity import is_new
from motifnest.engine.motifs.null import NO_MARGIN, Margin
from motifnest.engine.motifs.scanner import Layout
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.motifs.significance import LEVEL, fisher_log_p
from motifnest.engine.runtime.tasks import Progress, part

SPARE_ROUNDS = 4  # for rounds that end in a repeat, or in a copy of an earlier motif
HELD_OUT_PIECES = 1000
HELD_OUT_FRACTIONS = (0.2, 0.3)
SEED_COST = 7.0  # nats that the best of many seeds gains by chance, beyond the cost of its columns
AFTER_A_FINDING = Margin(fold=1.15)  # erased sites leave faint traces, which enough sequences would show
CHANCE_LETTERS = 400_000  # that a round learns from, once the best motif left has failed its test
SEED_SAMPLE, MIN_SEEDED_LETTERS = 0.2, 100_000
CLEAR_SEED = 25.0  # nats, far beyond what the best word gains by chance
POLISH_LETTERS = (400_000, 2_000_000)
POLISHED_EVIDENCE = 40.0  # held-out nats: a motif with less is finished on all letters, up to the limit


def search_large(question: Question, progress: Progress) -> list[Candidate]:
    """Candidates in the order found: `count` of them, and besides those any repeats met on the way."""
    search = _Search(question, _contrast(question, part(progress, 0, 0.05)))
    done = 0.05
    for _ in range(search.rounds):
        start, done = done, done + (1 - done) / (search.wanted + 0.5)
        if not search.next_round(part(progress, start, done)):
            break
    return search.candidates


class _Search:
    """What one round leaves for the next."""

    def __init__(self, question: Question, whole: Contrast) -> None:
        self.wanted, self.rounds = question.count, question.count + SPARE_ROUNDS
        self.candidates: list[Candidate] = []
        self._question, self._whole, self._searched = question, whole, Searched(question.counted, question.seed)
        self._trained = 1 - float(np.clip(HELD_OUT_PIECES / len(whole.data), *HELD_OUT_FRACTIONS))
        self._grower, self._uncut = Grower(question, _letter_frequencies(whole)), _uncut(question.sequences)
        self._rng = np.random.default_rng([question.seed, 1])
        self._tested: list[np.ndarray] = []
        self._seed_llr, self._real = math.inf, True  # of the last round

    def next_round(self, progress: Progress) -> bool:
        """Find, test and erase one motif. Gives whether to go on."""
        progress(0.0, "Counting words")
        training, held_out = self._whole.split(self._trained)
        if not self._real:
            training = training.sample(CHANCE_LETTERS / training.letters)
        if not (seeds := self._seeds(training, part(progress, 0, 0.5))):
            return False
        # Only the training pieces shape what is tested, so the held-out ones stay fit for later tests.
        draft = self._grower.best_draft(training, seeds, part(progress, 0.5, 0.8))
        after_finding = any(each.significant for each in self.candidates)
        margin = AFTER_A_FINDING if after_finding else NO_MARGIN
        log_p = _held_out_log_p(held_out, self._grower.log_odds(draft.probabilities), draft.level, margin)
        log_p = min(0.0, log_p + math.log(self.rounds))  # Bonferroni's correction, for every round allowed
        self._real = log_p <= math.log(LEVEL)
        found, final = self._candidate(draft, log_p, part(progress, 0.8, 1))
        ordinary = bool(found and found.explained_by and not (found.in_long_repeat or self._whole.margin))
        # What is no finding takes none of the wanted places, for as long as there is nothing else to show.
        set_aside = found is None or (self._real and (ordinary or found.is_incidental) and not after_finding)
        self.wanted -= not set_aside
        if not self.wanted:
            return False
        # Where ordinary DNA leads it would go on leading, so the rest of the search has to beat it.
        margin = self._searched.margin if ordinary else self._whole.margin
        if not (ordinary and margin) or (found and found.is_repeat):
            self._tested.append(draft.probabilities)
            self._erase(found, final if self._real else draft)
        if self._real and self._question.control is None:
            self._whole = reshuffled(self._whole, margin, self._rng)
        return True

    def _seeds(self, training: Contrast, progress: Progress) -> list[Seed]:
        """A common motif shows in a sample, so one is tried first for as long as that works."""
        fraction = max(SEED_SAMPLE, MIN_SEEDED_LETTERS / training.letters)
        if fraction < 0.5 and self._seed_llr >= CLEAR_SEED:
            seeds = best_seeds(training.sample(fraction), self._question.max_width, SEEDS, part(progress, 0, 0.2))
            self._seed_llr = seeds[0].llr if seeds else 0.0
            if self._seed_llr >= CLEAR_SEED:
                return [replace(seed, llr=seed.llr / fraction) for seed in seeds]
        return best_seeds(training, self._question.max_width, SEEDS, part(progress, 0.2, 1))

    def _candidate(self, draft: Draft, log_p: float, progress: Progress) -> tuple[Candidate | None, Draft]:
        """The draft as a candidate, unless it copies an earlier one, and the draft as it was finished."""
        question, grower = self._question, self._grower
        if not is_new(draft.probabilities, self._tested, question.both_strands):
            return None, draft
        final = _finished(self._whole, draft, grower, log_p, progress)
        if not is_new(final.probabilities, (each.counts for each in self.candidates), question.both_strands):
            return None, draft
        sites = _sites(*self._uncut, grower.log_odds(final.probabilities), final.level, question)
        found = Candidate(final.probabilities * max(1, len(sites)), sites, log_p, evidence=final.score)
        self.candidates.append(_backed(assessed(found, question, self._searched)))
        return self.candidates[-1], final

    def _erase(self, found: Candidate | None, draft: Draft) -> None:
        whole, log_odds = self._whole, self._grower.log_odds(draft.probabilities)
        renewed = self._real and self._question.control is None  # whether the shuffles will be made again
        pieces = whole.data if renewed else np.concatenate([whole.data, whole.control])
        sites, _ = sites_above(whole.layout, pieces, log_odds, draft.level, whole.both_strands)
        holders = pieces[sites.sequence]
        in_long_repeat = self._real and found and found.in_long_repeat
        whole.layout.erase(holders if in_long_repeat else holders[:, :1] + np.column_stack([sites.start, sites.end]))
        if found and found.significant:
            self._searched = self._searched.without(found.sites)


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


def _held_out_log_p(held_out: Contrast, log_odds: np.ndarray, level: int, margin: Margin) -> float:
    if not (len(held_out.data) and len(held_out.control)):
        return 0.0
    hits, control_hits = BestSites(held_out, [log_odds]).histograms[:, 0, level:].sum(axis=1).tolist()
    allowed = round(margin.allowed(control_hits, len(held_out.control), 0))
    return fisher_log_p(hits, len(held_out.data), allowed, len(held_out.control))


def _finished(whole: Contrast, draft: Draft, grower: Grower, log_p: float, progress: Progress) -> Draft:
    """The draft fitted again with the held-out pieces too, and polished unless chance explains it."""
    real = log_p <= math.log(LEVEL)
    letters = np.clip(whole.letters * POLISHED_EVIDENCE / -log_p, *POLISH_LETTERS) if real else CHANCE_LETTERS
    sample = whole.sample(letters / whole.letters)
    draft = grower.refitted(sample, draft)
    if real:
        [draft] = grower.scan(sample, [polished(sample, draft, grower.background, progress)])[1]
        draft = replace(draft, llr=draft.llr * whole.letters / sample.letters)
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
