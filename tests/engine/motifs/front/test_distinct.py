from motifnest.engine.motifs.front.distinct import distinct_points
from motifnest.engine.motifs.front.job import find_front
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences
from tests.genomes import reverse_complement

WIDE, COMMON = "TTGACCGATGCAGGTACTCAGTCCATGAAC", "CGGATTACAGC"


def test_two_planted_motifs_are_the_two_distinct_points():
    groups = [
        planted(noisy_motif(word, 0.01), random_sequences(count, 100, seed=count), seed=1)
        for word, count in ((WIDE, 5), (COMMON, 15))
    ]
    front = find_front(
        Sequences.from_texts([each.alphabet.decode(each[n]) for each in groups for n in range(len(each))])
    )
    found = distinct_points(front)
    consensuses = [front.consensuses[point] for point, _ in found[:2]]
    for word in (WIDE[5:20], COMMON[1:-1]):
        assert sum(word in each or reverse_complement(word) in each for each in consensuses) == 1
    assert sum(variants for _, variants in found) <= front.beats_chance.sum()
