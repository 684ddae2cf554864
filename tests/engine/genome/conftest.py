import numpy as np
import pytest

from tests.genomes import as_fasta, random_dna


@pytest.fixture(scope="session")
def chromosomes():
    """Three chromosomes of patches that differ in GC content, with soft-masked repeats and a gap."""
    rng = np.random.default_rng(1)

    def patch():
        text = random_dna(rng, int(rng.integers(500, 3000)), rng.choice([0.3, 0.4, 0.5, 0.65]))
        return text.lower() if rng.random() < 0.3 else text

    made = {name: "".join(patch() for _ in range(count)) for name, count in (("chr1", 300), ("chr2", 100), ("chrM", 1))}
    return made | {"chr2": made["chr2"][:5000] + "N" * 777 + made["chr2"][5777:]}


@pytest.fixture
def genome_file(chromosomes, tmp_path):
    (path := tmp_path / "genome.fa").write_bytes(as_fasta(chromosomes))
    return path
