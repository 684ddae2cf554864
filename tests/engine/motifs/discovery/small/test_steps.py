"""The kernels of the small-set search, each held to a slow and obvious reference."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import logsumexp

from motifnest.engine.motifs.discovery.candidate import Question
from motifnest.engine.motifs.discovery.small import evidence, expectation, known, seeds
from motifnest.engine.motifs.discovery.small.direct_repeats import maximise_repeats
from motifnest.engine.motifs.discovery.small.expectation import MARGIN, expect
from motifnest.engine.motifs.discovery.small.maximisation import maximise
from motifnest.engine.motifs.discovery.small.models import Models
from motifnest.engine.motifs.discovery.small.prior import ZONES, motif_prior
from motifnest.engine.motifs.discovery.small.windows import Windows
from motifnest.engine.motifs.known.jaspar import jaspar_core
from motifnest.engine.motifs.sequences import DNA, PROTEIN, Sequences
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences
from motifnest.engine.runtime.rng import new_state


def prepared(sequences, any_number=True, widths=(3, 30)):
    both = sequences.alphabet.two_strands
    logs = np.log(np.random.default_rng(1).uniform(0.8, 1.2, len(sequences.codes)) / sequences.alphabet.size)
    return Windows.of(sequences, logs, both), motif_prior(Question(sequences, None, 1, *widths, both, any_number, 1))


def site_sets(windows, index, width, any_number):
    """Every set of sites in one sequence: its words, its zones, and its log odds but for the parameters."""
    codes, first = windows.sequences[index], windows.sequences.offsets[index]
    starts = len(codes) - width + 1
    zone_of = np.searchsorted(np.arange(1, ZONES + 1) * starts // ZONES, np.arange(starts), "right")
    sites = []
    for start, reverse in product(range(starts), (0, 1)):
        if (word := codes[start : start + width]).max() < 4:
            zone = np.arange(ZONES) == zone_of[start] if starts >= ZONES else np.zeros(ZONES)
            positions = 2 * ((zone_of == zone_of[start]).sum() if starts >= ZONES else starts)
            rest = -np.log(positions) - windows.log_background[first + start : first + start + width].sum()
            sites.append((start, np.eye(4)[3 - word[::-1] if reverse else word], zone, rest))
    for count in range(4 if any_number else 2):
        for chosen in combinations(sites, count):
            if (np.diff([site[0] for site in chosen]) >= width).all():
                letters, zones, rest = (sum(site[part] for site in chosen) for part in (1, 2, 3))
                tally = np.array([count == 0, count > 0, count], float)
                yield letters + np.zeros((width, 4)), zones + np.zeros(ZONES), tally, rest


def window_scores(windows, columns):
    words = np.lib.stride_tricks.sliding_window_view(windows.sequences.codes % len(columns.T), len(columns))
    return np.array([matrix[np.arange(len(columns)), words].sum(axis=1) for matrix in (columns, columns[::-1, ::-1])])


@pytest.mark.parametrize(("alphabet", "width"), [(DNA, 3), (DNA, 8), (DNA, 13), (PROTEIN, 6)])
def test_the_odds_of_each_window(alphabet, width, monkeypatch):
    monkeypatch.setattr(expectation, "MIN_ODDS", 1e-30)
    windows, prior = prepared(random_sequences(1, 49 + width, 1, alphabet))
    columns = np.random.default_rng(width).dirichlet([1] * alphabet.size, width)
    found = expect(windows, prior, Models.starting([columns], prior)).positions
    exact = window_scores(windows, np.log(columns))[: 1 + alphabet.two_strands] - windows.background(width)[:50]
    assert found["log_odds"] == pytest.approx(exact.T.ravel() - np.log(exact.size), abs=1e-4)


@pytest.mark.parametrize("any_number", [False, True])
def test_expected_counts_are_those_of_all_sets_of_sites(any_number, monkeypatch):
    monkeypatch.setattr(expectation, "MIN_ODDS", 1e-30)
    windows, prior = prepared(Sequences.from_texts(["GATCAGATTAGTAATC", "GATTANGATCA", "GAT", "TAATC"]), any_number)
    model = Models.starting([noisy_motif("GATTA", 0.3).probabilities], prior)
    model = replace(model, zones=prior.placement.values[[3]])
    likelihood, totals = 0.0, [0.0, 0.0, 0.0]
    for index in range(4):
        *counts, rest = map(np.array, zip(*site_sets(windows, index, 5, any_number), strict=True))
        logs = rest + (counts[0] * model.log_columns[0, :5]).sum(axis=(1, 2))
        logs += counts[1] @ np.log(model.zones[0]) + counts[2] @ model.occupancy[0]
        likelihood += logsumexp(logs)
        chances = np.exp(logs - logsumexp(logs))
        totals = [total + np.tensordot(chances, each, 1) for total, each in zip(totals, counts, strict=True)]
    expected = expect(windows, prior, model)
    assert expected.log_likelihood[0] == pytest.approx(likelihood, abs=1e-4)
    assert expected.letters[0, MARGIN:-MARGIN] == pytest.approx(totals[0], abs=1e-4)
    assert expected.zones[0] == pytest.approx(totals[1], abs=1e-4)
    assert expected.occupancy[0] == pytest.approx(totals[2], abs=1e-4)


def test_the_sampled_bayes_factor_is_the_exact_sum_and_the_bound_lies_below(monkeypatch):
    monkeypatch.setattr(expectation, "MIN_ODDS", 1e-30)
    monkeypatch.setattr(evidence, "DRAWS", 40_000)
    windows, prior = prepared(Sequences.from_texts(["GATCGATA", "AGATCC", "TGATC"]), widths=(4, 4))
    model = Models.starting([noisy_motif("GATC", 0.3).probabilities], prior)
    fitted = maximise(model, expect(windows, prior, model), prior)
    together = product(*(list(site_sets(windows, index, 4, True)) for index in range(3)))
    letters, zones, tally, rest = map(
        np.array, zip(*(map(sum, zip(*sets, strict=True)) for sets in together), strict=True)
    )
    logs = rest + prior.column.update(letters)[0].sum(axis=1)
    logs += prior.placement.update(zones)[0] + prior.occupancy.update(tally)[0] + fitted.log_prior[0]
    broad = replace(model, learnt=fitted.learnt, log_prior=fitted.log_prior)
    sampled = evidence.log_bayes_factor(windows, prior, broad, new_state(1))
    assert sampled == pytest.approx(logsumexp(logs[tally[:, 2] >= 2]), abs=0.1)
    assert fitted.evidence[0] < logsumexp(logs)


def test_a_direct_repeats_sampled_bayes_factor_is_the_exact_sum(monkeypatch):
    monkeypatch.setattr(expectation, "MIN_ODDS", 1e-30)
    monkeypatch.setattr(evidence, "DRAWS", 40_000)
    windows, prior = prepared(Sequences.from_texts(["GATCCTAGATCA", "TGATCAGGGATC", "GATCTTTGATC"]), widths=(11, 11))
    model = Models.starting([noisy_motif("GATCNNNGATC", 0.3).probabilities], prior)
    model = replace(model, periods=np.array([7]))
    fitted = maximise_repeats(model, expect(windows, prior, model), prior)
    assert fitted.learnt[0].tolist() == [True] * 4 + [False] * 3 + [True] * 4
    together = product(*(list(site_sets(windows, index, 11, True)) for index in range(3)))
    letters, _, tally, rest = map(np.array, zip(*(map(sum, zip(*sets, strict=True)) for sets in together), strict=True))
    logs = rest + prior.column.update(letters[:, :4] + letters[:, 7:])[0].sum(axis=1) + fitted.log_prior[0]
    logs += (letters[:, 4:7] @ np.log(prior.frequencies)).sum(axis=1) + prior.occupancy.update(tally)[0]
    exact = logsumexp(logs[tally[:, 2] >= 2])
    assert evidence.log_bayes_factor(windows, prior, fitted, new_state(1)) == pytest.approx(exact, abs=0.1)
    assert fitted.evidence[0] < logsumexp(logs)


@pytest.mark.parametrize("alphabet", [DNA, PROTEIN])
def test_each_prior_is_a_distribution(alphabet):
    _, prior = prepared(random_sequences(5, 50, 1, alphabet))
    assert logsumexp(prior.log_widths) == pytest.approx(0)
    for choices in (prior.column, prior.placement):
        assert choices.values.sum(axis=1) == pytest.approx(1)
        assert np.exp(choices.update(np.eye(choices.values.shape[1]))[0]).sum() == pytest.approx(1)
    log_factorials = np.append(0, np.log(np.arange(1, 400)).cumsum())
    tallies = np.array([[count == 0, count > 0, count] for count in range(400)], float)
    assert logsumexp(prior.occupancy.update(tallies)[0] - log_factorials) == pytest.approx(0, abs=1e-5)


def test_maximisation_finds_the_edges_and_the_spacer():
    windows, prior = prepared(planted(noisy_motif("TTGACGNNNNNGCA", 0), random_sequences(30, 40, 1), 1))
    model = Models.starting([noisy_motif("NNTTGACG", 0.02).probabilities], prior)
    model = maximise(model, expect(windows, prior, model), prior)
    columns = zip(model.log_columns[0, : model.widths[0]], model.learnt[0], strict=False)
    assert "".join("ACGT"[column.argmax()] if learnt else "N" for column, learnt in columns) == "TTGACGNNNNNGCA"


def test_sliding_sums_equal_comparing_every_pair_of_windows():
    rng, width, floor = np.random.default_rng(1), 6, 5
    codes, gains = rng.integers(4, size=40, dtype=np.uint8), rng.integers(-12, 20, (5, 80), dtype=np.int16)
    starts, priority = np.array([0, 1, 2, 9, 10, 33, 34]), np.zeros(40, np.int64)
    seeds._relatives(codes, gains, starts, width, floor, np.zeros(120, np.int16), priority)
    for start in starts:
        scores = np.array([gains[codes[start : start + width], at + np.arange(width)].sum() for at in range(75)])
        assert priority[start] == 1 + ((scores - floor).clip(0, seeds.MAX_EXCESS * seeds.UNIT) ** 2).sum()


def test_screening_gives_each_known_motifs_best_window():
    windows, _ = prepared(random_sequences(2, 60, 1))
    windows, motifs = windows.without(np.array([20])), jaspar_core()[::40]
    scores, _ = known.best_log_odds(windows, motifs)
    for index, motif in enumerate(motifs):
        starts = np.flatnonzero(windows.room >= motif.width)
        exact = window_scores(windows, np.log(known._strands(motif)[0]).astype(np.float32))[:, starts]
        exact -= windows.background_sums[starts + motif.width] - windows.background_sums[starts]
        best = np.column_stack([exact[:, starts < 60].max(axis=1), exact[:, starts >= 60].max(axis=1)])
        assert scores[:, index] == pytest.approx(best, abs=0.1)
