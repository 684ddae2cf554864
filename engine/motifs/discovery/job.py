"""The job: from sequences to a ranked list of distinct motifs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from motifnest.engine.motifs.consensus import core_word
from motifnest.engine.motifs.discovery.aligned import fixed_centre, search_aligned
from motifnest.engine.motifs.discovery.assessment import COMPOSITION
from motifnest.engine.motifs.discovery.candidate import Candidate, Question
from motifnest.engine.motifs.discovery.context import known_enrichment
from motifnest.engine.motifs.discovery.preparation import Prepared, prepared
from motifnest.engine.motifs.discovery.ranking import ranked, standing
from motifnest.engine.motifs.discovery.result import Discovery, DiscoveryInput, FoundMotif
from motifnest.engine.motifs.discovery.settings import ALIGNED_SEARCH, GENOMIC_NULL, SEARCHES, DiscoverySettings
from motifnest.engine.motifs.known.jaspar import motifs_of
from motifnest.engine.motifs.known.match import core_matches
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA, Sequences, check_control
from motifnest.engine.motifs.spacing import preferred_spacings
from motifnest.engine.runtime.blas import one_blas_thread
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.tasks import Progress, ahead, part, silent

MIDDLE_SET = (1_000, 250_000)
CLEAR = 1e-4  # a p-value so low that a middle-sized set needs no slower, more sensitive search
SMALL_CONTROL = 0.2  # of the sequences' letters
LONG_SEQUENCE = 500  # where sequences are longer on average, each may hold several sites


@one_blas_thread()
def find_motifs(
    data: DiscoveryInput, settings: DiscoverySettings | None = None, progress: Progress = silent
) -> Discovery:
    """Find the motifs that `data.sequences` hold more often than the control, or than a background made from them.

    `progress(fraction, stage)` is called as the job advances. Returns a `Discovery`, with the best motif first.
    """
    settings, sequences = settings or DiscoverySettings(), data.sequences
    _check(data, settings)
    nucleotides = sequences.alphabet.size == 4
    organism = (sequences.organism if settings.organism == "auto" else settings.organism).replace("any", "")
    known = motifs_of(organism) if sequences.alphabet == DNA else ()
    progress(0.0, "Preparing the sequences")
    distinct = prepared(sequences, settings, controlled=data.control is not None)
    notes, control = [*sequences.notes, *(data.control.notes if data.control else ()), *distinct.notes], None
    if data.control is not None:
        others = prepared(data.control, settings, True, distinct)
        control = others.sequences.without(others.copies)
        notes += others.notes

    question = replace(_question(distinct, control, known, settings), own_organism=bool(organism))
    library, both_strands = data.library or known, question.both_strands
    enriched = ahead(lambda: known_enrichment(data, library, both_strands, settings.seed))
    method, candidates = _search(question, settings, part(progress, 0.05, 0.95))
    if method == "large" and data.whole_control is not None and sum(c.significant for c in candidates) < settings.count:
        whole = prepared(data.whole_control, settings, True, distinct)
        candidates = _with_composition(candidates, question, whole.sequences.without(whole.copies))
    if method == "large" and control is not None and len(control.codes) < SMALL_CONTROL * len(question.sequences.codes):
        notes.append("The control is under a fifth as large as the sequences, so weak motifs will be missed.")
    if method == "aligned":
        centre = "/".join(fixed_centre(question.sequences))
        notes.append(f"The peptides are aligned on {centre}. That centre is part of each motif, and no finding itself.")

    progress(0.95, "Matching known motifs")
    motifs = []
    for rank, candidate in enumerate(candidates, 1):
        motifs.append(_found(candidate, rank, sequences, distinct, library))
        notes += _cautions(motifs[-1], candidate)
    significant = [(found.motif, found.sites) for found in motifs if found.significant]
    return Discovery(
        motifs=tuple(motifs),
        alphabet=sequences.alphabet,
        names=sequences.names,
        lengths=sequences.lengths,
        controls=0 if data.control is None else len(data.control),
        settings=settings,
        method=(SEARCHES | {"aligned": ALIGNED_SEARCH})[method] + GENOMIC_NULL * (nucleotides and control is None),
        notes=tuple(notes),
        truth=sequences.truth,
        organism=organism,
        regions=sequences.regions,
        spacings=preferred_spacings(sequences, significant, both_strands),
        known=enriched(),
    )


def _check(data: DiscoveryInput, settings: DiscoverySettings) -> None:
    alphabet = data.sequences.alphabet
    check_control(data.sequences, data.control)
    if data.library and all(motif.alphabet.size != alphabet.size for motif in data.library):
        raise InputError(
            f"The sequences are {alphabet.name} and the known motifs are {data.library[0].alphabet.name}. "
            f"Give {alphabet.name} motifs, or none."
        )


def _question(
    distinct: Prepared, control: Sequences | None, known: tuple[Motif, ...], settings: DiscoverySettings
) -> Question:
    sequences = distinct.sequences
    return Question(
        sequences=sequences,
        control=control,
        count=settings.count,
        min_width=settings.min_width,
        max_width=settings.max_width,
        both_strands=settings.strands == "both" and sequences.alphabet.two_strands,
        any_number=settings.site_model != "zero-or-one" or len(sequences) == 1,
        seed=settings.seed,
        keep_repeats=settings.keep_repeats,
        known=known if settings.known_motifs else (),
        copies=distinct.copies,
    )


def _search(question: Question, settings: DiscoverySettings, progress: Progress) -> tuple[str, list[Candidate]]:
    """The search that suits the set, and its ranked candidates."""
    sequences = question.sequences

    def run(method: str, start: float, end: float) -> tuple[str, list[Candidate]]:
        # The small search fits the number of sites, with zero or one as a case.
        short = len(sequences) > 1 and sequences.lengths.mean() <= LONG_SEQUENCE
        single = method == "large" and settings.site_model == "auto" and short
        asked = replace(question, any_number=False) if single else question
        return method, ranked(_search_of(method)(asked, part(progress, start, end)), asked)

    if settings.method != "auto":
        return run(settings.method, 0, 1)
    if fixed_centre(sequences):
        return "aligned", sorted(search_aligned(question, progress), key=lambda each: each.log_p)
    if not question.large:
        return run("small", 0, 1)
    if len(sequences) > MIDDLE_SET[0] or len(sequences.codes) > MIDDLE_SET[1]:
        return run("large", 0, 1)
    outcomes = [run("large", 0, 0.3)]
    if _best_standing(outcomes[0]) > (0, math.log(CLEAR)):
        outcomes.insert(0, run("small", 0.3, 1))
    method, candidates = min(outcomes, key=_best_standing)
    # Two searches are two chances of a false alarm.
    doubled = [replace(each, log_p=min(0.0, each.log_p + math.log(2))) for each in candidates]
    return method, sorted(doubled, key=lambda each: not each.significant)


def _with_composition(candidates: list[Candidate], question: Question, whole_control: Sequences) -> list[Candidate]:
    """The candidates, and any motif that tells the sequences only from the control as it was before matching."""
    asked = replace(question, control=whole_control, count=1, any_number=False)
    found = [each for each in _search_of("large")(asked, silent) if each.significant][:1]
    return ranked(candidates + [replace(each, log_p=0.0, explained_by=COMPOSITION) for each in found], question)


def _best_standing(outcome: tuple[str, list[Candidate]]) -> tuple[int, float]:
    """Two searches measure evidence differently, so they are compared by their p-values."""
    return min(((standing(each)[0], each.log_p - each.central_evidence) for each in outcome[1]), default=(4, 0.0))


def _found(
    candidate: Candidate, rank: int, sequences: Sequences, distinct: Prepared, library: tuple[Motif, ...]
) -> FoundMotif:
    motif = Motif("", sequences.alphabet, candidate.counts, f"{sequences.mark}-{rank}")
    motif = replace(motif, name=f"{'motif' if candidate.significant else 'candidate'}_{rank}_{core_word(motif)}")
    sites = distinct.on_every_copy(candidate.sites)
    return FoundMotif(
        motif=motif,
        log10_p=float(candidate.log_p) / math.log(10),
        sites=sites,
        words=sequences.words(sites),
        matches=core_matches(motif, library),
        guide=candidate.guide,
        centrality=candidate.centrality,
        explained_by=candidate.explained_by,
        strand_biased=candidate.strand_biased,
    )


def _cautions(found: FoundMotif, candidate: Candidate) -> Iterator[str]:
    word = found.iupac
    if found.explained_by == COMPOSITION:
        yield f"{word} tells the sequences from the whole control, but not from its part of like composition."
    elif found.explained_by:
        yield (
            f"{word} is commoner than by chance, but ordinary genomic DNA explains it ({found.explained_by}), so it "
            "is not significant. To test it, give a genome or a control."
        )
    if found.significant and candidate.is_incidental:
        kind = "part of a long repeated element" if candidate.in_long_repeat else "a simple repeat"
        yield f"{word} is {kind}, so it follows any other significant motif."
    if found.significant and found.strand_biased:
        yield (
            f"{word} favours one strand, and is shown as that strand reads: {1 - found.sites.reverse.mean():.0%} of "
            "its sites are forward. If the sequences are transcripts, choose the alphabet rna."
        )
    if found.guide:
        yield f"{word} was found with the help of JASPAR's {found.guide}, so the match is no further evidence."


def _search_of(method: str) -> Callable[[Question, Progress], list[Candidate]]:
    """Only the search that runs is imported, with its kernels."""
    if method == "small":
        from motifnest.engine.motifs.discovery.small.search import search_small

        return search_small
    from motifnest.engine.motifs.discovery.large.search import search_large

    return search_large
