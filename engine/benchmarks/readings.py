"""Ways to turn a front into predicted sites, each scored beside random sites under the same rule.

The motif paper pools five runs, keeps 20 solutions, and reports correct sites out of 20 (its Table 9). A solution has
a site in each of several sequences, and the paper does not say how the 20 solutions become 20 sites.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import gammaln

from motifnest.engine.benchmarks.records import Compared
from motifnest.engine.benchmarks.site_measures import SITE_TOLERANCE, Agreement, agreement, pooled, random_sites
from motifnest.engine.motifs.front.result import Points
from motifnest.engine.motifs.sequences import Sequences, Sites

DRAWS = 20  # sets of random sites behind each chance figure
KEPT = 20

ONE_SITE = "one site per solution"
READINGS = {
    "every site": "Each site of the 20 solutions is a prediction.",
    ONE_SITE: "Each of the 20 solutions predicts its one site that is most like its consensus.",
    "any site of a solution": "A solution is correct if any of its sites starts within 3 bp of a known site.",
    "any overlap": "A solution is correct if any of its sites overlaps a known site.",
    "best 20 by the key": "As 'any site of a solution', but the 20 are picked from the whole front by the answers.",
}


@dataclass(frozen=True, eq=False)
class Solutions:
    """A front's points with their sites."""

    points: Points
    sequence: np.ndarray  # int32[searched]: the sequence that each column stands for
    starts: np.ndarray  # int32[points, searched]; -1 where a sequence has no site
    reverse: np.ndarray  # bool[points, searched]

    def take(self, chosen: np.ndarray) -> "Solutions":
        points = Points(self.points.width[chosen], self.points.support[chosen], self.points.similarity[chosen])
        return Solutions(points, self.sequence, self.starts[chosen], self.reverse[chosen])

    def sites(self, chosen: np.ndarray | None = None) -> Sites:
        """The sites of the chosen points, or of all, one point after another."""
        if chosen is not None:
            return self.take(chosen).sites()
        point, column = np.nonzero(self.starts >= 0)
        starts, reverse = self.starts[point, column], self.reverse[point, column]
        return Sites.of(self.sequence[column], starts, self.points.width[point], reverse)

    @property
    def owners(self) -> np.ndarray:
        """The point that each of `sites()` belongs to."""
        return np.nonzero(self.starts >= 0)[0]


def log_bayes_factors(solutions: Solutions, sequences: Sequences) -> np.ndarray:
    """Each point's log Bayes factor against independent letters, with its sites' positions paid for.

    The three objectives rank no point above another. This picks one motif from any method's front, blind to the key.
    """
    size = sequences.alphabet.size
    letters = np.bincount(sequences.codes, minlength=size)[:size] + 1
    prior = letters / letters.sum()
    factors = np.zeros(len(solutions.points))
    for width in np.unique(solutions.points.width):
        chosen = np.flatnonzero(solutions.points.width == width)
        group = solutions.take(chosen)
        sites, first_sites = group.sites(), np.cumsum(group.points.support) - group.points.support
        counts = np.add.reduceat(sequences.words(sites)[:, :, None] == np.arange(size), first_sites, dtype=np.int64)
        evidence = (gammaln(counts + prior) - gammaln(prior) - counts * np.log(prior)).sum(axis=(1, 2))
        positions = np.add.reduceat(np.log(sequences.lengths[sites.sequence] - width + 1), first_sites)
        factors[chosen] = evidence - width * gammaln(group.points.support + 1) - positions
    return factors


def compare(sequences: Sequences, sites: Sites, seed: int) -> Compared:
    """Plain agreement of sites with the sequences' known sites."""
    known = sequences.truth
    assert known is not None
    return _beside_chance(lambda each: agreement(sequences, each, known), sequences, sites, seed)


def readings(solutions: Solutions, sequences: Sequences, seed: int) -> dict[str, Compared]:
    """A pooled front's agreement with the known sites under each of READINGS."""
    known = sequences.truth
    assert known is not None
    # All of a front is non-dominated, so the paper's sort leaves the choice open. These are spread along it.
    order = np.lexsort((solutions.points.width, solutions.points.support))
    kept = solutions.take(order[np.linspace(0, len(order) - 1, min(KEPT, len(order))).round().astype(int)])

    def by_solution(among: Solutions, hits: Callable[[Sites, Sites], np.ndarray]) -> Compared:
        owners = among.owners
        return _beside_chance(
            lambda sites: _count_solutions(hits(sites, known), owners), sequences, among.sites(), seed
        )

    compared = (
        compare(sequences, kept.sites(), seed),
        compare(sequences, _typical(kept, sequences).sites(), seed),
        by_solution(kept, _near),
        by_solution(kept, _overlapping),
        by_solution(solutions, _near),
    )
    return dict(zip(READINGS, compared, strict=True))


def _beside_chance(rule: Callable[[Sites], Agreement], sequences: Sequences, sites: Sites, seed: int) -> Compared:
    draws = (random_sites(sequences, sites, seed * DRAWS + draw) for draw in range(DRAWS))
    return Compared(rule(sites), pooled(map(rule, draws)))


def _typical(solutions: Solutions, sequences: Sequences) -> Solutions:
    """The solutions, each with only its site that agrees most with the other sites."""
    starts = np.full_like(solutions.starts, -1)
    for point in range(len(starts)):
        words = sequences.words(solutions.sites(np.array([point])))
        consensus = (words[:, :, None] == np.arange(sequences.alphabet.size)).sum(axis=0).argmax(axis=1)
        column = np.flatnonzero(solutions.starts[point] >= 0)[(words == consensus).sum(axis=1).argmax()]
        starts[point, column] = solutions.starts[point, column]
    return replace(solutions, starts=starts)


def _near(sites: Sites, known: Sites) -> np.ndarray:
    return (sites.sequence[:, None] == known.sequence) & (abs(sites.start[:, None] - known.start) <= SITE_TOLERANCE)


def _overlapping(sites: Sites, known: Sites) -> np.ndarray:
    same = sites.sequence[:, None] == known.sequence
    return same & (sites.start[:, None] < known.end) & (sites.end[:, None] > known.start)


def _count_solutions(hits: np.ndarray, owners: np.ndarray) -> Agreement:
    """Count as Table 9 does, where precision and recall share a numerator: a solution claims one known site."""
    solutions = int(owners[-1]) + 1 if len(owners) else 0
    claims = np.zeros((solutions, hits.shape[1]), bool)
    site, known = np.nonzero(hits)
    claims[owners[site], known] = True
    predicted = min(KEPT, solutions)
    correct = min(predicted, int(claims[linear_sum_assignment(claims, maximize=True)].sum()))
    return Agreement(predicted_sites=predicted, correct_sites=correct, known_sites=hits.shape[1], found_sites=correct)
