"""The kernels, held to the objectives written slowly and plainly."""

import math

import moocore
import numpy as np
import pytest

from motifnest.engine.motifs.front import grid
from motifnest.engine.motifs.front.biogeography import adapted, duplicates, pareto_fitness
from motifnest.engine.motifs.front.job import find_front
from motifnest.engine.motifs.front.methods import dept, mhabbo, mhabbo_paper
from motifnest.engine.motifs.front.packing import pack
from motifnest.engine.motifs.front.problem import Problem
from motifnest.engine.motifs.front.realign import realign
from motifnest.engine.motifs.front.result import Points
from motifnest.engine.motifs.front.settings import ABLATION, METHODS, FrontSettings
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA, Sequences
from motifnest.engine.runtime.rng import new_state


def reference(words, size):
    """The support and similarity of uint8[sites, width]."""
    words = [word for word in words.tolist() if max(word) < size]
    while len(words) >= 2:
        columns = list(zip(*words, strict=True))
        consensus = [max(range(size), key=column.count) for column in columns]
        kept = [word for word in words if sum(np.equal(word, consensus)) > len(word) / 2]
        if len(kept) == len(words):
            return len(words), sum(map(tuple.count, columns, consensus)) / (len(columns) * len(words))
        words = kept
    return 0, 0.0


def problem_of(sequences):
    return Problem(pack(sequences, False, 2, 60), 100, 100, new_state(1))


def score_whole(*texts):
    problem = problem_of(Sequences.from_texts(texts))
    return problem.score(np.array([[len(texts[0]), *problem.packed.bounds[:-1]]]))[0]


def relatives(alphabet, seed, count=7):
    """Noisy copies of one sequence, cut to unequal lengths, with some unknown letters."""
    rng = np.random.default_rng(seed)
    parent = rng.integers(alphabet.size, size=90)
    copies = np.where(rng.random((count, 90)) < 0.35, rng.integers(alphabet.size, size=(count, 90)), parent)
    copies[rng.random(copies.shape) < 0.01] = alphabet.size
    lengths = [90, 90, 3, *rng.integers(20, 90, count - 3)]
    return Sequences.from_texts([alphabet.decode(c[:n]) for c, n in zip(copies, lengths, strict=True)], alphabet)


def test_the_papers_site_with_13_of_18_supports_its_consensus():
    consensus, site = "GACCTTTTGCAATCCTGG", "GACCACTTGCAGTCTTAG"
    assert score_whole(consensus, consensus, site) == pytest.approx([18 / 60, 1, (18 + 18 + 13) / 54])


def test_the_papers_table_1_has_similarity_081():
    columns = "GGGG AAAA CCAT ACCC TTTT TTTT TTTG ACTT GGGG CATC AATA AAAA TCTT CCCC CTCA TTTT GGAC GGGG".split()  # noqa: SIM905
    _, support, similarity = score_whole(*map("".join, zip(*columns, strict=True)))
    assert (support, round(similarity, 2)) == (1, 0.81)


def test_a_site_that_is_exactly_half_identical_gives_no_support():
    assert score_whole("AAAAAA", "AAAAAA", "AAACCC")[1] == 2 / 3
    assert score_whole("AAAAAA", "AAACCC").tolist() == [0, 0, 0]


@pytest.mark.parametrize("alphabet", [DNA, PROTEIN])
@pytest.mark.parametrize("count", [4, 7, 16, 33])
def test_scores_equal_the_reference(alphabet, count):
    sequences = relatives(alphabet, count, count)
    problem = problem_of(sequences)
    habitats = problem.random_habitats(200)
    habitats[:100, 1:] = problem.packed.bounds[:-1] + np.arange(100)[:, None] % 20
    scores = problem.score(habitats)
    for (width, *genes), found in zip(habitats, scores, strict=True):
        words = [sequences[i][start : start + width] for i, start in enumerate(genes - problem.packed.bounds[:-1])]
        support, similarity = reference(np.array([word for word in words if len(word) == width]), alphabet.size)
        assert found.tolist() == [width / 60 * bool(support), support / count, similarity]
    assert np.count_nonzero(scores[:, 0]) > 20


SEARCHES = [{"method": method} for method in METHODS] + list(ABLATION.values()) + [{"motif_operators": False}]


@pytest.mark.parametrize("alphabet", [DNA, RNA, PROTEIN], ids=lambda alphabet: alphabet.name)
@pytest.mark.parametrize("search", SEARCHES, ids=str)
def test_every_search_spends_the_budget_and_reports_true_points(search, alphabet):
    sequences = relatives(alphabet, 5)
    settings = FrontSettings(population=30, generations=8, rival_population=40, min_width=4, max_width=40, **search)
    front = find_front(sequences, settings)
    points = front.points
    assert front.history.evaluations[-1] == settings.budget
    assert len(front) > 0
    assert 4 <= points.width.min() <= points.width.max() <= 40
    assert alphabet == DNA or not front.reverse.any()
    for point in range(len(front)):
        sites = front.sites(point)
        assert (sites.end <= sequences.lengths[sites.sequence]).all()
        assert len(sites) == points.support[point]
        assert reference(sequences.words(sites), alphabet.size) == (len(sites), points.similarity[point])
    values = np.column_stack([points.width / 60, points.support / len(sequences), points.similarity])
    assert moocore.is_nondominated(-values).all()
    assert front.hypervolume == pytest.approx(moocore.hypervolume(-values, ref=[0, 0, 0]))
    assert find_front(sequences, settings).as_json() == front.as_json()


@pytest.mark.parametrize("alphabet", [DNA, PROTEIN], ids=lambda alphabet: alphabet.name)
def test_realignment_gives_a_lone_site_its_best_match(alphabet):
    rng = np.random.default_rng(4)
    for _ in range(30):
        word, other = rng.integers(alphabet.size, size=12), rng.integers(alphabet.size + 1, size=150)
        other[-12:] %= alphabet.size
        problem = problem_of(Sequences.from_texts([alphabet.decode(word), alphabet.decode(other)], alphabet))
        habitats = np.array([[12, problem.packed.bounds[0], -1]])
        realign(problem, habitats)
        windows = np.lib.stride_tricks.sliding_window_view(other, 12)
        matches = np.where((windows < alphabet.size).all(axis=1), (windows == word).sum(axis=1), -1)
        assert matches[habitats[0, 2] - problem.packed.bounds[1]] == matches.max()


def test_two_sequences_get_the_front_of_all_pairs_of_windows():
    rng = np.random.default_rng(3)
    sequences = Sequences.from_texts([DNA.decode(rng.integers(4, size=40)) for _ in range(2)])
    front = find_front(sequences, FrontSettings(strands="forward", shuffles=0, max_width=12))
    best = np.zeros((61, 3))
    for width in range(5, 13):
        one, other = (np.lib.stride_tricks.sliding_window_view(sequences[index], width) for index in range(2))
        best[width, 2] = max(reference(np.array([a, b]), 4)[1] for a in one for b in other)
    assert front.hypervolume == grid.volume(best)


def test_grids_agree_with_moocore():
    rng = np.random.default_rng(1)
    points = Points(rng.integers(5, 61, 400), rng.integers(2, 10, 400), rng.integers(10, 21, 400) / 20)
    values = np.column_stack([points.width, points.support, points.similarity])
    front = grid.non_dominated(grid.as_grid(points, 9))
    expected = set(map(tuple, values[moocore.is_nondominated(-values)]))
    assert set(zip(front.width, front.support, front.similarity, strict=True)) == expected
    assert grid.hypervolume(points, 9) == pytest.approx(moocore.hypervolume(-values / (60, 9, 1), ref=[0, 0, 0]))


def dominates(one, other):
    return (one >= other).all() and (one > other).any()


def test_fitness_is_equation_9():
    scores = np.random.default_rng(2).integers(4, size=(30, 3)) / 4
    rows = range(len(scores))
    beats = [[dominates(one, other) for other in scores] for one in scores]
    for i, cost in enumerate(pareto_fitness(scores, 6)):
        strength = sum(beats[j][k] for j in rows if beats[j][i] for k in rows if k not in (i, j)) / len(scores)
        distances = sorted(math.dist(scores[i], scores[j]) for j in rows if j != i)
        assert cost == pytest.approx(strength + 1 / (distances[math.isqrt(30 + 6) - 1] + 2))


def test_probabilities_follow_equations_7_and_8():
    assert adapted(np.array([0.0, 2, 4, 6, 8]), 0.4, 0.95) == pytest.approx([0.95, 0.95, 0.4, 0.2, 0])
    assert adapted(np.full(3, 0.1), 0.4, 0.95).tolist() == [0.4] * 3


def test_rates_follow_equations_3_and_4_or_rise_with_rank():
    immigration, emigration = mhabbo_paper.rates(6)
    assert immigration[[0, 2, 5]] == pytest.approx([0.75, 1, 0.5])
    assert emigration == pytest.approx(1 - immigration)
    assert (np.diff(mhabbo.monotone_rates(6)[0]) > 0).all()


def test_migration_and_mutation_follow_equations_5_and_6():
    problem = problem_of(relatives(DNA, 1))
    habitats = np.array([[10, 100], [30, 500]])
    mhabbo_paper.migrate(problem, habitats, np.array([0.0, 1]), np.array([1.0, 0]), 0.25)
    assert habitats.tolist() == [[10, 100], [15, 200]]
    outcomes = set()
    for _ in range(20):
        habitats = np.array([[10, 100], [30, 500]])
        mhabbo_paper.mutate(problem, habitats, np.array([0.0, 1]), 0.1)
        outcomes.add(tuple(habitats.ravel()))
    assert outcomes == {(10, 100, 26, 420), (10, 100, 30, 500)}


def test_only_later_copies_are_duplicates():
    assert duplicates(np.array([[5, 1], [6, 1], [5, 1], [5, 2]])).tolist() == [False, False, True, False]


def test_a_tournament_prefers_the_less_dominated_and_then_the_more_dominant():
    population = np.array([[0.9, 0.9, 0.9], [0.5, 0.5, 0.5], [0.1, 0.1, 0.1], [1, 0, 0]])
    assert dept.standing(population, population).argsort().tolist() == [2, 1, 3, 0]
