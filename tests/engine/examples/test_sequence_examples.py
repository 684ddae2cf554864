import numpy as np
import pytest

from motifnest.engine.examples.sequences import EXAMPLES
from motifnest.engine.formats.sequences import read_fasta
from motifnest.engine.motifs.motif import Motif


@pytest.mark.parametrize(
    ("key", "count", "alphabet"),
    [("crp", 18, "DNA"), ("planted", 30, "DNA"), ("ctcf", 500, "DNA"), ("lexa", 19, "DNA"), ("hth", 30, "protein")],
)
def test_each_example_is_as_described(key, count, alphabet):
    sequences = EXAMPLES[key].load()
    assert (len(sequences), sequences.alphabet.name, sequences.notes) == (count, alphabet, ())
    assert f"{count} " in EXAMPLES[key].description


@pytest.mark.parametrize(("key", "start", "letters"), [("crp", 3, "TGTGA"), ("planted", 0, "TTGACCGATGCA")])
def test_known_sites_spell_the_motif(key, start, letters):
    sequences = EXAMPLES[key].load()
    motif = Motif.from_words(key, sequences.alphabet, sequences.words(sequences.truth))
    assert len(sequences.truth) == 24 and motif.consensus[start:].startswith(letters)


def test_crp_is_the_benchmark_set(shared):
    np.testing.assert_array_equal(EXAMPLES["crp"].load().codes, read_fasta(shared / "crp.fasta").codes)
