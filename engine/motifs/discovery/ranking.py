"""The order in which candidates are listed."""

from motifnest.engine.motifs.discovery.candidate import Candidate, Question
from motifnest.engine.motifs.discovery.similarity import is_new

BLANK = 0.45  # a chance candidate in which no letter is this frequent shows nothing


def standing(candidate: Candidate) -> tuple[int, float]:
    """Findings, then significant repeats, chance candidates and ordinary DNA. Central sites add to the evidence."""
    tier = candidate.is_incidental if candidate.significant else 3 if candidate.explained_by else 2
    return tier, -candidate.evidence - candidate.central_evidence


def ranked(candidates: list[Candidate], question: Question) -> list[Candidate]:
    """The best distinct candidates."""
    distinct: list[Candidate] = []
    # Of two copies, the one that is explained says more than the one that is not significant.
    for candidate in sorted(candidates, key=lambda each: (not each.significant, not each.explained_by, standing(each))):
        blank = not candidate.significant and candidate.counts.max() < BLANK * candidate.counts.sum(axis=1).max()
        if not blank and is_new(candidate.counts, (kept.counts for kept in distinct), question.both_strands):
            distinct.append(candidate)
    distinct.sort(key=standing)
    if question.large and not any(each.significant for each in distinct):
        distinct.sort(key=lambda each: not each.explained_by)  # in so many sequences, chance candidates are noise
    listed = distinct[: question.count]
    if len(listed) > 1:
        # Some factors do bind a repeat, so one that outshines everything else keeps the last place. And to know what
        # ordinary DNA explains is worth more than a last candidate that chance explains.
        strongest = min(distinct, key=lambda each: each.log_p)
        explained = next((each for each in distinct if each.explained_by), None)
        if strongest.significant and strongest not in listed:
            listed[-1] = strongest
        elif explained and explained not in listed and not listed[-1].significant:
            listed[-1] = explained
    return listed
