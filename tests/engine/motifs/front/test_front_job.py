import csv
import json

import numpy as np
import pytest

from motifnest.engine.benchmarks.published import POINTS
from motifnest.engine.formats.sequences import read_fasta
from motifnest.engine.motifs.front import grid
from motifnest.engine.motifs.front.job import find_front, generations
from motifnest.engine.motifs.front.result import Front
from motifnest.engine.motifs.front.settings import ABLATION, METHODS, FrontSettings
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA, Sequences
from motifnest.engine.motifs.simulate import random_sequences
from motifnest.engine.runtime import codec
from motifnest.engine.runtime.errors import Cancelled, InputError
from motifnest.engine.runtime.tasks import threads

WORD = "TTGACCGATGCA"
PLAIN = FrontSettings(strands="forward", shuffles=0)
QUICK = FrontSettings(generations=12)


def texts(count, length, seed=1, alphabet=DNA):
    rng = np.random.default_rng(seed)
    return [alphabet.decode(rng.integers(alphabet.size, size=length)) for _ in range(count)]


def sites_of(front, consensus):
    (point,) = [point for point in front.as_json()["front"] if point["consensus"] == consensus]
    return [(site["start"], site["end"], site["strand"]) for site in point["sites"]]


def test_the_default_nears_the_best_known_fronts_and_matches_all_published_points(shared):
    with (shared / "tompa" / "best_known.tsv").open() as file:
        best = {row["set"]: float(row["hypervolume"]) for row in csv.DictReader(file, delimiter="\t")}
    fronts = {name: find_front(read_fasta(shared / "tompa" / f"{name}.fasta"), PLAIN) for name in best}
    fractions = [fronts[name].hypervolume / best[name] for name in best]
    assert np.mean(fractions) >= 0.997
    assert min(fractions) >= 0.98
    published = [(name, *point) for name in POINTS for points in POINTS[name].values() for point in points]
    assert len(published) == 31
    for name, support, width, similarity in published:
        reached = grid.attained(grid.as_grid(fronts[name].points, len(fronts[name].sequences)))
        assert reached[width, support] >= similarity


def test_the_default_with_every_change_off_is_the_papers_method():
    sequences = random_sequences(5, 80, 1)
    stripped = FrontSettings(shuffles=0, monotone_rates=False, **ABLATION["+ monotone rates"])
    paper = find_front(sequences, FrontSettings(method="mhabbo-paper"))
    assert find_front(sequences, stripped).as_json()["front"] == paper.as_json()["front"]


@pytest.mark.parametrize("name", ["migration_probability", "mutation_probability", "c1", "k1", "k2", "k3", "k4"])
def test_each_of_the_papers_parameters_acts(name):
    sequences = random_sequences(5, 200, 1)
    usual, changed = (FrontSettings(method="mhabbo-paper", generations=10, **more) for more in ({}, {name: 0.6}))
    last = [list(generations(sequences, settings))[-1].population for settings in (usual, changed)]
    assert last[0].similarity.tolist() != last[1].similarity.tolist()


def test_threads_change_nothing_and_the_result_survives_storage():
    sequences = random_sequences(6, 100, 1)
    with threads(1):
        alone = find_front(sequences, QUICK)
    with threads(4):
        together = find_front(sequences, QUICK)
    stored = codec.encode(alone)
    assert stored == codec.encode(together)
    assert json.dumps(codec.decode(stored, Front).as_json(), allow_nan=False) == json.dumps(alone.as_json())


def test_pooled_seeds_give_the_front_of_their_separate_fronts():
    sequences = random_sequences(6, 200, 1)
    apart = [find_front(sequences, FrontSettings(method="mhabbo-paper", seed=seed)) for seed in (4, 5, 6)]
    pooled = find_front(sequences, FrontSettings(method="mhabbo-paper", seed=4, runs=3))
    assert pooled.hypervolume == grid.volume(np.max([grid.as_grid(front.points, 6) for front in apart], axis=0))
    assert pooled.hypervolume > max(front.hypervolume for front in apart)


def test_generations_retrace_the_history():
    sequences = random_sequences(6, 100, 1)
    history, steps = find_front(sequences, QUICK).history, list(generations(sequences, QUICK))
    assert [step.number for step in steps] == history.generation.tolist() == list(range(13))
    assert [step.hypervolume for step in steps] == pytest.approx(history.hypervolume.tolist())
    assert [step.evaluations for step in steps] == history.evaluations.tolist()
    assert {len(step.population) for step in steps} == {100}


def test_a_long_history_is_thinned_with_unequal_islands():
    settings = FrontSettings(generations=333, population=13, islands=3, shuffles=0)
    history = find_front(random_sequences(3, 40, 1), settings).history
    assert len(history.generation) <= 102
    assert history.generation[[0, -1]].tolist() == [0, 333]


@pytest.mark.parametrize("alphabet", [DNA, RNA, PROTEIN], ids=lambda alphabet: alphabet.name)
def test_sites_in_the_first_and_last_windows_are_found_and_a_short_sequence_has_none(alphabet):
    word, first, last = texts(1, 20, 9, alphabet) + texts(2, 50, 1, alphabet)
    sequences = Sequences.from_texts([word + first, word[:3], last + word], alphabet)
    assert sites_of(find_front(sequences, PLAIN), word) == [(0, 20, "+"), (50, 70, "+")]


def test_a_reversed_site_is_placed_on_the_forward_strand():
    sequences = Sequences.from_texts([f"NNN{WORD}N", "NNNNNTGCATCGGTCAANN"])
    front = find_front(sequences, QUICK)
    sites = front.sites(0)
    assert (front.points.width.tolist(), front.points.similarity.tolist()) == ([12], [1])
    assert (sites.start.tolist(), sites.reverse.sum()) == ([3, 5], 1)
    assert not find_front(sequences, PLAIN).reverse.any()


def test_no_site_covers_an_unknown_letter():
    front = find_front(Sequences.from_texts([f"{WORD}N{WORD[:9]}", f"{WORD}R{WORD[:9]}"]), PLAIN)
    assert sites_of(front, WORD) == [(0, 12, "+")] * 2
    assert len(front) == 1


@pytest.mark.parametrize("method", METHODS)
def test_sequences_with_nothing_in_common_give_an_empty_front(method):
    settings = FrontSettings(method=method, strands="forward", population=12, rival_population=10, generations=3)
    front = find_front(Sequences.from_texts(["AAAAA", "CCCCC"]), settings)
    assert (len(front), front.hypervolume, front.rows()) == (0, 0, [])
    assert "no motif" in front.headline()


def test_large_input_is_sampled_and_cut_and_says_so():
    sequences = Sequences.from_texts(texts(40, 9000) + texts(40, 30))
    front = find_front(sequences, FrontSettings(max_sequences=10, max_letters=20_000, generations=1, shuffles=0))
    searched = front.sequences
    assert len(searched) == 10
    assert 19_990 <= len(searched.codes) <= 20_000
    for index, name in enumerate(front.as_json()["searched"]):
        assert (sequences[sequences.names.index(name)][: len(searched[index])] == searched[index]).all()
    assert "a random 10 of the 80" in front.headline()
    assert f"first {searched.lengths.max():,} letters" in front.notes[1]


@pytest.mark.parametrize(
    ("letters", "message"),
    [([WORD], "at least two"), ([WORD, "ACG"], "more than 3"), (["NNNNNNNN", "", WORD], "more than 0")],
)
def test_unusable_sequences_are_refused(letters, message):
    with pytest.raises(InputError, match=message):
        find_front(Sequences.from_texts(letters))


@pytest.mark.parametrize(
    "wrong",
    [{"min_width": 9, "max_width": 8}, {"elites": 100}, {"realign": False}, {"max_width": 61}],
    ids=str,
)
def test_settings_that_clash_are_refused(wrong):
    with pytest.raises(InputError):
        FrontSettings(**wrong)


def test_cancel_stops_the_search_at_its_next_generation():
    calls = []

    def cancel(fraction, stage):
        calls.append(fraction)
        raise Cancelled

    with threads(1), pytest.raises(Cancelled):
        find_front(random_sequences(4, 50, 1), progress=cancel)
    assert len(calls) == 1
