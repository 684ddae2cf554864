"""The job: from sequences to a ranked list of distinct motifs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.centrality import central_enrichment
from motifnest.engine.motifs.discovery.candidate import Candidate, Question
from motifnest.engine.motifs.discovery.copies import long_copies
from motifnest.engine.motifs.discovery.redundancy import mask_tandem_repeats, on_every_copy
from motifnest.engine.motifs.discovery.result import Discovery, DiscoveryInput, FoundMotif
from motifnest.engine.motifs.discovery.settings import SEARCHES, DiscoverySettings
from motifnest.engine.motifs.discovery.similarity import is_new
from motifnest.engine.motifs.known.jaspar import motifs_of
from motifnest.engine.motifs.known.match import best_matches
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA, Sequences
from motifnest.engine.motifs.shuffle import known_runs
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.tasks import Progress, part, silent

SMALL_SET = (150, 100_000)  # the most sequences, and the most letters
MIDDLE_SET = (1_000, 250_000)
CLEAR = 1e-4  # a p-value so low that a middle-sized set needs no slower, more sensitive search
SMALL_CONTROL = 0.2  # of the sequences' letters
LONG_SEQUENCE = 500  # where sequences are longer on average, each may hold several sites


def find_motifs(
    data: DiscoveryInput, settings: DiscoverySettings | None = None, progress: Progress = silent
) -> Discovery:
    """Find the motifs that `data.sequences` hold more often than the control, or than a background made from them.

    `progress(fraction, stage)` is called as the job advances. Returns a `Discovery`, with the best motif first.
    """
    settings, sequences = settings or DiscoverySettings(), data.sequences
    _check(data, settings)
    organism = settings.organism.replace("auto", "")
    known = motifs_of(organism) if sequences.alphabet == DNA else ()
    progress(0.0, "Preparing the sequences")
    distinct, distinct_index, notes = _prepared(sequences, settings, "sequences")
    control = None
    if data.control is not None:
        control, _, control_notes = _prepared(data.control, settings, "control sequences")
        notes += control_notes

    method, candidates = _search(distinct, control, known, settings, part(progress, 0.05, 0.95))
    if method == "large" and control is not None and len(control.codes) < SMALL_CONTROL * len(distinct.codes):
        notes.append("The control is under a fifth as large as the sequences, so weak motifs will be missed.")
    masks_copies = method == "small" and sequences.alphabet.size == 4 and not settings.keep_repeats
    if masks_copies and (letters := np.count_nonzero(long_copies(distinct))):
        notes.append(f"{letters:,} letters repeat a long earlier segment, and count once for significance.")

    progress(0.95, "Matching known motifs")
    library = data.library or known
    motifs = []
    for rank, candidate in enumerate(candidates, 1):
        name = f"{'motif' if candidate.significant else 'candidate'}_{rank}"
        motif = Motif(name, sequences.alphabet, candidate.counts, f"{sequences.mark}-{rank}")
        sites = on_every_copy(candidate.sites, distinct_index)
        log10_p, matches = candidate.log_p / math.log(10), best_matches(motif, library)
        centrality = central_enrichment(distinct, candidate.counts, candidate.sites)
        motifs.append(FoundMotif(motif, log10_p, sites, sequences.words(sites), matches, candidate.guide, centrality))
        notes += _cautions(motifs[-1], candidate)
    return Discovery(
        motifs=tuple(motifs),
        alphabet=sequences.alphabet,
        names=sequences.names,
        lengths=sequences.lengths,
        controls=0 if data.control is None else len(data.control),
        settings=settings,
        method=SEARCHES[method],
        notes=tuple(notes),
        truth=sequences.truth,
        organism="" if organism == "any" else organism,
    )


def _check(data: DiscoveryInput, settings: DiscoverySettings) -> None:
    alphabet = data.sequences.alphabet
    if data.control is not None and data.control.alphabet != alphabet:
        raise InputError(
            f"The sequences are {alphabet.name} and the control is {data.control.alphabet.name}. "
            f"Give a control of {alphabet.name}, or none."
        )
    if data.library and all(motif.alphabet.size != alphabet.size for motif in data.library):
        raise InputError(
            f"The sequences are {alphabet.name} and the known motifs are {data.library[0].alphabet.name}. "
            f"Give {alphabet.name} motifs, or none."
        )


def _prepared(sequences: Sequences, settings: DiscoverySettings, role: str) -> tuple[Sequences, np.ndarray, list[str]]:
    """The distinct sequences with their repeats masked, the position of each sequence among them, and what to note."""
    firsts, distinct_index = np.unique(sequences.originals(), return_inverse=True)
    distinct = sequences.take(firsts) if len(firsts) < len(sequences) else replace(sequences, truth=None)
    notes = []
    if len(distinct) < len(sequences):
        notes.append(f"Identical {role} count once for significance: {len(distinct):,} of {len(sequences):,} differ.")
    if not _has_room(distinct, settings.min_width):
        raise InputError(
            f"None of the {role} has {settings.min_width} known letters in a row. "
            "Lower the minimum width, or give longer sequences."
        )
    if not settings.keep_repeats:
        masked = mask_tandem_repeats(distinct)
        if not _has_room(masked, settings.min_width):
            raise InputError(f"The {role} hold only simple repeats. Turn on the setting that keeps repeats.")
        if letters := np.count_nonzero(masked.codes != distinct.codes):
            notes.append(f"{letters:,} letters of the {role} lie in tandem repeats, and were left out of the search.")
        distinct = masked
    return distinct, distinct_index, notes


def _search(
    sequences: Sequences,
    control: Sequences | None,
    known: tuple[Motif, ...],
    settings: DiscoverySettings,
    progress: Progress,
) -> tuple[str, list[Candidate]]:
    """The search that suits the set, and its ranked candidates."""

    def run(method: str, start: float, end: float) -> tuple[str, list[Candidate]]:
        question = _question(sequences, control, known, settings, method)
        return method, _ranked(_search_of(method)(question, part(progress, start, end)), question)

    def within(max_sequences: int, max_letters: int) -> bool:
        return len(sequences) <= max_sequences and len(sequences.codes) <= max_letters

    if settings.method != "auto":
        return run(settings.method, 0, 1)
    if within(*SMALL_SET):
        return run("small", 0, 1)
    if not within(*MIDDLE_SET):
        return run("large", 0, 1)
    outcomes = [run("large", 0, 0.3)]
    if _min_log_p(outcomes[0][1]) > math.log(CLEAR):
        outcomes.insert(0, run("small", 0.3, 1))
    method, candidates = min(outcomes, key=lambda outcome: _min_log_p(outcome[1]))
    # Two searches are two chances of a false alarm.
    doubled = [replace(each, log_p=min(0.0, each.log_p + math.log(2))) for each in candidates]
    return method, sorted(doubled, key=lambda each: not each.significant)


def _min_log_p(candidates: list[Candidate]) -> float:
    return min((each.log_p for each in candidates if not each.is_repeat), default=0.0)


def _question(
    sequences: Sequences, control: Sequences | None, known: tuple[Motif, ...], settings: DiscoverySettings, method: str
) -> Question:
    # The small search fits the number of sites, with zero or one as a case.
    several = method == "small" or sequences.lengths.mean() > LONG_SEQUENCE
    any_number = several if settings.site_model == "auto" else settings.site_model == "any-number"
    return Question(
        sequences=sequences,
        control=control,
        count=settings.count,
        min_width=settings.min_width,
        max_width=settings.max_width,
        both_strands=settings.strands == "both" and sequences.alphabet.two_strands,
        any_number=bool(any_number) or len(sequences) == 1,
        seed=settings.seed,
        keep_repeats=settings.keep_repeats,
        known=known if settings.known_motifs else (),
    )


def _cautions(found: FoundMotif, candidate: Candidate) -> Iterator[str]:
    consensus = found.motif.consensus
    if found.significant and candidate.is_repeat:
        kind = "part of a long repeated element" if candidate.in_long_repeat else "a simple repeat"
        yield f"{consensus} is {kind}, so it follows any other significant motif."
    if found.guide:
        yield f"{consensus} was found with the help of JASPAR's {found.guide}, so the match is no further evidence."


def _has_room(sequences: Sequences, width: int) -> bool:
    return len(known_runs(sequences, width)) > 0


def _ranked(candidates: list[Candidate], question: Question) -> list[Candidate]:
    """The best distinct candidates. Significant repeats follow other significant motifs."""
    distinct: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda each: each.log_p):
        if is_new(candidate.counts, (kept.counts for kept in distinct), question.both_strands):
            distinct.append(candidate)

    def standing(candidate: Candidate) -> int:
        return candidate.is_repeat if candidate.significant else 2

    ranked = sorted(distinct, key=standing)[: question.count]
    # Some factors do bind a repeat, so one that outshines everything else keeps the last place.
    if len(ranked) > 1 and distinct[0] not in ranked:
        ranked[-1] = distinct[0]
    return ranked


def _search_of(method: str) -> Callable[[Question, Progress], list[Candidate]]:
    """Only the search that runs is imported, with its kernels."""
    if method == "small":
        from motifnest.engine.motifs.discovery.small.search import search_small

        return search_small
    from motifnest.engine.motifs.discovery.large.search import search_large

    return search_large
