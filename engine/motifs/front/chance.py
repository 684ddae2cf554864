"""Which points of a front beat chance, by the tests that a significant motif of a small set must pass.

Real DNA beats its own shuffles, so a point's lead is its Bayes factor against a background that knows runs, local
composition and the control's words. Copies of a repeat count once. The strongest point of each motif must then be no
ordinary DNA, and commoner than in any control, and its variants stand or fall with it.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.motifs.background import log_background
from motifnest.engine.motifs.discovery.assessment import INTERSPERSED, Searched, assessed
from motifnest.engine.motifs.discovery.candidate import Candidate, Question
from motifnest.engine.motifs.discovery.flanks import WIDEST_USUAL
from motifnest.engine.motifs.discovery.small.prior import Prior, motif_prior
from motifnest.engine.motifs.discovery.small.sites import CONTROL_LETTERS, control_log_p
from motifnest.engine.motifs.discovery.small.windows import Windows
from motifnest.engine.motifs.front import grid
from motifnest.engine.motifs.front.copies import Copies
from motifnest.engine.motifs.front.distinct import overlapping_points
from motifnest.engine.motifs.front.evidence import log_bayes_factors
from motifnest.engine.motifs.front.result import BACKGROUND, CONTROL, Chance, Front
from motifnest.engine.motifs.front.settings import FrontSettings
from motifnest.engine.motifs.null import duplicates
from motifnest.engine.motifs.repeats import NUCLEOTIDE_RUNS, PROTEIN_RUNS, interspersed_repeats, tandem_repeats
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.significance import LEVEL

SIGNIFICANT = -math.log(LEVEL)  # nats
COMMON_IN_CONTROL = "as many sites in the control"


def with_chance(
    front: Front, held_out: Sequences, copies: Copies, totals: np.ndarray, settings: FrontSettings
) -> Front:
    """The front with its comparison with chance. `totals` are the copies' archives: int32[copies, width, support]."""
    null = _Null.of(front.sequences, held_out, copies.control, settings)
    lead, beaten, causes = _judged(front, null)
    by_chance = grid.non_dominated(grid.similarities(totals.max(axis=0)))
    against = CONTROL if copies.control else BACKGROUND
    chance = Chance(len(totals), by_chance, lead, beaten, against, copies.kind, causes[0] if causes else "")
    notes = (*front.notes, *(copies.control.notes if copies.control else ()), *null.notes(front.sequences))
    return replace(front, chance=chance, notes=notes)


def _judged(front: Front, null: "_Null") -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each point's lead, whether it beats chance, and what explains each motif that falls. Those lead least.

    A motif's sites are erased once it is judged, so that no other point stands on a share of them.
    """
    lead, left, causes = np.zeros(len(front)), np.arange(len(front)), []
    beaten, explained = np.zeros((2, len(front)), bool)
    while len(left):
        lead[left] = log_bayes_factors(front, left, null.windows, null.prior)
        if not len(left := left[lead[left] >= SIGNIFICANT]):
            break
        point = int(left[lead[left].argmax()])
        variants = overlapping_points(front, point)[left]
        cause = null.explanation(front, point, lead[point])
        (explained if cause else beaten)[left[variants]] = True
        causes += [cause] * bool(cause)
        left = left[~variants]
        null = replace(null, windows=null.windows.without(front.sequences.covered(front.sites(point))))
    lead[explained] = lead.min(initial=0)
    return lead, beaten, causes


@dataclass(frozen=True, eq=False)
class _Null:
    question: Question  # of the searched sequences, and then any that were held out
    windows: Windows  # without the letters that are no evidence
    prior: Prior

    @classmethod
    def of(
        cls, searched: Sequences, held_out: Sequences, control: Sequences | None, settings: FrontSettings
    ) -> "_Null":
        codes = np.append(searched.codes, held_out.codes)
        offsets = np.append(searched.offsets, len(searched.codes) + held_out.offsets[1:])
        sequences = Sequences(searched.names + held_out.names, codes, offsets, searched.alphabet)
        both_strands = settings.strands == "both" and sequences.alphabet.two_strands
        if control:
            control = control.sample(CONTROL_LETTERS, np.random.default_rng(settings.seed))
            control = control.without(duplicates(control))
        widths = settings.min_width, settings.max_width
        question = Question(sequences, control, 1, *widths, both_strands, any_number=False, seed=settings.seed)
        if sequences.alphabet.size == 4:
            repeats = interspersed_repeats(sequences) | tandem_repeats(sequences, NUCLEOTIDE_RUNS)
        else:
            repeats = tandem_repeats(sequences, PROTEIN_RUNS)
        counted = sequences.without(duplicates(sequences) | repeats)
        windows = Windows.of(counted, log_background(counted, control, both_strands), both_strands)
        return cls(question, windows, motif_prior(question))

    def notes(self, searched: Sequences) -> tuple[str, ...]:
        masked = np.count_nonzero(self.windows.sequences.codes[: len(searched.codes)] != searched.codes)
        note = (
            f"{masked:,} of the searched letters lie in tandem repeats, or copy earlier ones. Sites there add to "
            "support, but are no evidence against chance."
        )
        return (note,) * bool(masked)

    def explanation(self, front: Front, point: int, lead: float) -> str:
        """What accounts for a point's lead, other than a motif. Nothing, if the point stands."""
        sites, counts, control = front.sites(point), front.motif(point).counts, self.question.control
        # Columns past any usual motif's width count as flanks, whose similarity gives a repeat away.
        spare = max(0, len(counts) - WIDEST_USUAL + 1) // 2
        middles = replace(sites, start=sites.start + spare, end=sites.end - spare)
        candidate = Candidate(counts[spare : len(counts) - spare], middles, -lead)
        found = assessed(candidate, self.question, Searched(self.windows.sequences, self.question.seed))
        if found.explained_by or found.in_long_repeat:
            return found.explained_by or INTERSPERSED
        searched = self.windows.without(np.arange(len(front.sequences.codes), len(self.windows.room)))
        if control and -control_log_p(searched, sites, control, self.prior) < SIGNIFICANT:
            return COMMON_IN_CONTROL
        return ""
