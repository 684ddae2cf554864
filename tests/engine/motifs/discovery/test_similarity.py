import numpy as np
import pytest

from motifnest.engine.motifs.discovery.similarity import as_palindrome, is_copy, is_simple_repeat
from motifnest.engine.motifs.sequences import DNA
from motifnest.engine.motifs.simulate import noisy_motif


def counts(consensus):
    return noisy_motif(consensus).counts


@pytest.mark.parametrize(
    ("other", "both_strands", "copy"),
    [
        ("CACCAGGGGGCGC", True, True),
        ("NNNCCACCAGGG", False, True),
        ("CGCCCCCTGGTG", True, True),
        ("CGCCCCCTGGTG", False, False),
        ("GGGGCGGGG", True, False),
        ("TGACTCA", True, False),
    ],
)
def test_shifted_and_reversed_copies(other, both_strands, copy):
    assert is_copy(counts("CCACCAGGGGGCG"), counts(other), both_strands) == copy
    assert is_copy(counts(other), counts("CCACCAGGGGGCG"), both_strands) == copy


@pytest.mark.parametrize("consensus", ["TGACGTCAT", "ATGACGTCA", "ATGACGTCAT"])
def test_a_palindrome_is_centred(consensus):
    matrix = as_palindrome(noisy_motif(consensus).probabilities, np.full(4, 0.25))
    assert DNA.decode(matrix.argmax(axis=1)) == "ATGACGTCAT"
    assert np.allclose(matrix, matrix[::-1, ::-1])


def test_most_motifs_are_no_palindromes():
    assert as_palindrome(noisy_motif("TGTTTACA").probabilities, np.full(4, 0.25)) is None


def test_simple_repeats():
    assert all(is_simple_repeat(counts(each)) for each in ("AAAAAAA", "NNCACACACANN", "CAGCAGCAGC", "GGAAT" * 3))
    assert not any(is_simple_repeat(counts(each)) for each in ("GGGGCGGGG", "AAACAAACA", "TATAAAA", "CACGTG", "GATAA"))
