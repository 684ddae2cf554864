"""The scan job: every site of each motif, and how enriched the motif is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.scan.enrichment import enrichment, shuffled_pieces, thresholds
from motifnest.engine.motifs.scan.matrix import ScoreMatrix, score_matrix
from motifnest.engine.motifs.scan.pieces import Pieces
from motifnest.engine.motifs.scan.result import LEVEL, Enrichment, Scan, ScanInput, ScannedMotif
from motifnest.engine.motifs.scan.settings import ScanSettings
from motifnest.engine.motifs.scan.windows import Scanner
from motifnest.engine.motifs.scanner import BATCH
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.tasks import CORES, Progress, part, run_tasks, silent

WIDTH_LIMIT = 200
_PRIOR_LETTERS = 100  # spread evenly over the background, so that a short input cannot make it extreme


@dataclass(frozen=True, eq=False)
class _Plan:
    """What every batch of motifs shares."""

    sequences: Sequences
    data: Pieces
    control: Pieces | None
    background: np.ndarray
    both_strands: bool
    settings: ScanSettings
    mark: str

    def tests(self, motif: Motif) -> bool:
        """A motif that was fitted to these sequences would test as enriched in them, even if they are noise."""
        return self.settings.enrichment and self.mark not in motif.accession + motif.name


def scan(data: ScanInput, settings: ScanSettings | None = None, progress: Progress = silent) -> Scan:
    """Find every site of `data.motifs` in `data.sequences`, and test each motif for enrichment.

    `progress(fraction, stage)` is called as the job advances. Returns a `Scan`, with the most enriched motif first.
    """
    settings = settings or ScanSettings()
    _check(data)
    progress(0.0, "Scanning")
    plan = _plan(data, settings)
    # Motifs of like width share a batch, since a batch costs as much as its widest.
    motifs = sorted(data.motifs, key=lambda motif: motif.width)
    batches = [motifs[first : first + BATCH] for first in range(0, len(motifs), BATCH)]
    scanned: list[ScannedMotif] = []
    # A round of batches at a time bounds the memory that sites past the limit can take.
    for first in range(0, len(batches), size := 4 * CORES):
        report = part(progress, first / len(batches), min(1, (first + size) / len(batches)))
        for batch in run_tasks(lambda each, p: _scan_batch(each, plan, p), batches[first : first + size], report):
            scanned += batch
        if sum(len(each.sites) for each in scanned) > 2 * settings.max_sites:
            scanned = _within_limit(scanned, settings.max_sites)
    ranked = _ranked(_within_limit(scanned, settings.max_sites))
    sequences = data.sequences
    return Scan(
        ranked,
        sequences.alphabet,
        sequences.names,
        sequences.lengths,
        plan.background,
        len(data.control) if data.control else 0,
        settings,
        _notes(ranked, plan),
        sequences.truth,
    )


def _check(data: ScanInput) -> None:
    alphabet = data.sequences.alphabet
    if not data.motifs:
        raise InputError("There is no motif to scan with. Choose at least one.")
    if data.control and data.control.alphabet.size != alphabet.size:
        raise InputError(f"The control is {data.control.alphabet.name}. Give one of {alphabet.name}, like the data.")
    for motif in data.motifs:
        if motif.alphabet.size != alphabet.size:
            raise InputError(f"{motif.name} is a {motif.alphabet.name} motif. Give motifs of {alphabet.name}.")
        if motif.width > WIDTH_LIMIT:
            raise InputError(f"{motif.name} is over the limit of {WIDTH_LIMIT} positions. Use a part of it.")


def _plan(data: ScanInput, settings: ScanSettings) -> _Plan:
    sequences, size = data.sequences, data.sequences.alphabet.size
    both_strands = sequences.alphabet.two_strands and settings.strands == "both"
    letters = np.full(size, _PRIOR_LETTERS / size)
    if settings.background == "sequences":
        letters += [np.count_nonzero(sequences.codes == code) for code in range(size)]
    if both_strands:
        letters = letters + letters[::-1]

    widths = {motif.width for motif in data.motifs}
    pieces = Pieces.of(
        sequences, widths, _distinct(sequences) if settings.enrichment else np.ones(len(sequences), bool)
    )
    control = None
    if settings.enrichment and data.control:
        control = Pieces.of(data.control, widths, _distinct(data.control))
    elif settings.enrichment:
        shuffle = shuffled_pieces(pieces, sequences.alphabet, len(data.motifs), settings.seed)
        control = Pieces.of(shuffle, widths, np.ones(len(shuffle), bool))
    return _Plan(sequences, pieces, control, letters / letters.sum(), both_strands, settings, sequences.mark)


def _distinct(sequences: Sequences) -> np.ndarray:
    """Whether each sequence is the first with its letters."""
    return sequences.originals() == np.arange(len(sequences))


def _scan_batch(motifs: Sequence[Motif], plan: _Plan, progress: Progress) -> list[ScannedMotif]:
    matrices = [score_matrix(motif, plan.background, plan.settings.pseudocount) for motif in motifs]
    loosest = allowed = [matrix.allowed(plan.settings.p_value) for matrix in matrices]
    if plan.control:
        loosest = [max(deficit, *thresholds(matrix)) for deficit, matrix in zip(allowed, matrices, strict=True)]
    scanner = Scanner(matrices, loosest, plan.data, plan.both_strands)
    tallies = [_Tally(plan, deficit) for deficit in allowed]

    def take(sites: np.ndarray) -> None:
        for index, tally in enumerate(tallies):
            tally.note(sites[1:, sites[0] == index])

    least = scanner.scan(plan.data, allowed, take, part(progress, 0, 0.5))
    tests: list[Enrichment | None] = [None] * len(motifs)
    if plan.control and any(map(plan.tests, motifs)):
        by_chance = scanner.scan(plan.control, [-1] * len(motifs), take, part(progress, 0.5, 1))
        tests = [
            enrichment(matrix, (plan.data, plan.control), (least[at], by_chance[at])) if plan.tests(motif) else None
            for at, (motif, matrix) in enumerate(zip(motifs, matrices, strict=True))
        ]
    return [_scanned(*each, plan) for each in zip(motifs, matrices, tallies, tests, strict=True)]


class _Tally:
    """One motif's sites, as the rows deficit, piece, position and strand. All are counted, and the best are kept."""

    def __init__(self, plan: _Plan, allowed: int) -> None:
        self.by_deficit = np.zeros(allowed + 1, np.int64)
        self.holds_site = np.zeros(len(plan.sequences), bool)
        self._owners, self._limit = plan.data.owners, plan.settings.max_sites
        self._kept = [np.empty((4, 0), np.int64)]

    def note(self, sites: np.ndarray) -> None:
        self.by_deficit += np.bincount(sites[0], minlength=len(self.by_deficit))
        self.holds_site[self._owners[sites[1]]] = True
        self._kept.append(sites)
        if sum(lot.shape[1] for lot in self._kept) > 2 * self._limit:
            self._kept = [self.best()]

    def best(self) -> np.ndarray:
        sites = np.concatenate(self._kept, axis=1)
        return sites[:, sites[0].argsort(kind="stable")[: self._limit]]


def _scanned(motif: Motif, matrix: ScoreMatrix, tally: _Tally, test: Enrichment | None, plan: _Plan) -> ScannedMotif:
    deficits, pieces, positions, reverse = tally.best()
    holders = plan.data.owners[pieces]
    sites = Sites.of(holders, positions - plan.sequences.offsets[holders], motif.width, reverse)
    windows = plan.data.windows[motif.width] * (1 + plan.both_strands)
    p_values = matrix.p_values[: len(tally.by_deficit)]
    q_values = _q_values(p_values, tally.by_deficit.cumsum(), windows)
    return ScannedMotif(
        replace(motif, alphabet=plan.sequences.alphabet),
        sites,
        plan.sequences.words(sites).reshape(len(sites), motif.width),
        matrix.bits(deficits),
        p_values[deficits],
        q_values[deficits],
        found=int(tally.by_deficit.sum()),
        confident=int(tally.by_deficit[q_values <= LEVEL].sum()),
        support=int(tally.holds_site.sum()),
        expected=float(p_values.max(initial=0) * windows),
        enrichment=test,
    )


def _q_values(p_values: np.ndarray, ranks: np.ndarray, tests: int) -> np.ndarray:
    """Benjamini and Hochberg's step-up rule, for rising p-values."""
    return np.minimum.accumulate(np.minimum(p_values * tests / np.maximum(ranks, 1), 1)[::-1])[::-1]


def _within_limit(scanned: list[ScannedMotif], limit: int) -> list[ScannedMotif]:
    """The motifs with only the `limit` sites of smallest p-value among them all. Earlier motifs win ties."""
    p_values = np.concatenate([each.p_values for each in scanned])
    if len(p_values) <= limit:
        return scanned
    last = np.partition(p_values, limit - 1)[limit - 1]
    ties = limit - int(np.count_nonzero(p_values < last))
    trimmed = []
    for each in scanned:
        below, up_to = (int(each.p_values.searchsorted(last, side)) for side in ("left", "right"))
        count = min(up_to, below + ties)
        ties -= count - below
        if count < len(each.sites):
            kept = {name: getattr(each, name)[:count].copy() for name in ("words", "scores", "p_values", "q_values")}
            sites = Sites(*(column[:count].copy() for column in vars(each.sites).values()))
            each = replace(each, sites=sites, **kept)
        trimmed.append(each)
    return trimmed


def _ranked(scanned: list[ScannedMotif]) -> tuple[ScannedMotif, ...]:
    """The motifs by enrichment, with the step-up rule applied to logarithms, which do not underflow."""
    log10_p = np.array([each.enrichment.log10_p if each.enrichment else 0.0 for each in scanned])
    order = np.lexsort((-np.array([each.found for each in scanned]), log10_p))
    adjusted = log10_p[order] + np.log10(len(order) / np.arange(1, len(order) + 1))
    log10_q = np.minimum.accumulate(adjusted[::-1])[::-1].tolist()
    return tuple(replace(scanned[index], log10_q=q) for index, q in zip(order, log10_q, strict=True))


def _notes(scanned: tuple[ScannedMotif, ...], plan: _Plan) -> tuple[str, ...]:
    notes, settings = [], plan.settings
    if settings.enrichment and (own := sum(not each.enrichment for each in scanned)):
        notes.append(
            f"Motifs that were found in these same sequences: {own:,}. They fit them even by chance, so they are not "
            "tested for enrichment. The p-values from their discovery say whether they are real."
        )
    if not plan.data.counted.all():
        notes.append("Identical sequences count once for enrichment. The sites of every copy are listed.")
    if (found := sum(each.found for each in scanned)) > settings.max_sites:
        notes.append(
            f"Of {found:,} sites, the {settings.max_sites:,} with the smallest p-values are listed. Counts and "
            "q-values cover them all. Raise the maximum sites listed, or lower the site p-value, to list every one."
        )
    if unable := [each.motif.name for each in scanned if not each.expected]:
        named = unable[0] if len(unable) == 1 else f"{len(unable):,} motifs, such as {unable[0]},"
        notes.append(
            f"{named} can have no site: too short to reach p ≤ {settings.p_value:g} (raise the site p-value), "
            "or wider than the sequences."
        )
    return tuple(notes)
