"""The suites' data sets. Simulated data is the same for every seed, as real data would be."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from motifnest.engine.benchmarks.published import SERIES, TOMPA_SETS
from motifnest.engine.benchmarks.records import DataSet
from motifnest.engine.benchmarks.settings import BenchmarkSettings, chosen
from motifnest.engine.formats.sites import read_sites
from motifnest.engine.formats.source import Source, name_of
from motifnest.engine.motifs.sequences import DNA, Sequences
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.simulate import Population
from motifnest.engine.snps.data.study import Study

PLANTED_SEQUENCES, PLANTED_LENGTH = 10, 400
# Each set's motif: its width, and the chance that a letter differs from the consensus.
PLANTED = {
    f"w{width}-{round(100 * mutation)}pc": (width, mutation)
    for width, mutation in ((8, 0.0), (10, 0.05), (12, 0.1), (16, 0.15), (20, 0.1), (30, 0.25))
}

CAUSAL, EFFECT = 5, 1.2  # causal SNPs, and the log odds of each copy
# Each simulated study has the size of one of the paper's series, and nothing else of it.
SIMULATED = {f"sim-{series.samples}": accession for accession, series in SERIES.items()}

BUILT_IN = {"tompa": TOMPA_SETS, "planted": tuple(PLANTED), "simulated": tuple(SIMULATED)}
_TOMPA_MEAN = (8, 10_600)  # sequences and letters


def built_in_sizes(suite: str, settings: BenchmarkSettings) -> list[DataSet]:
    """The sizes of a suite's sets, near enough for an estimate, without making or fetching them."""
    names = chosen(settings.sets, BUILT_IN[suite], "data set")
    if suite == "simulated":
        series = {name: SERIES[SIMULATED[name]] for name in names}
        return [DataSet(name, each.samples, min(each.snps, settings.max_snps)) for name, each in series.items()]
    size = _TOMPA_MEAN if suite == "tompa" else (PLANTED_SEQUENCES, PLANTED_SEQUENCES * PLANTED_LENGTH)
    return [DataSet(name, *size) for name in names]


def read_sequence_sets(files: Sequence[Source], read: Callable[[Source], Sequences]) -> dict[str, Sequences]:
    """FASTA files, each with the BED file of its name. One FASTA and one BED belong together whatever their names."""
    fastas: dict[str, Source] = {}
    beds: dict[str, Source] = {}
    for file in files:
        path = PurePath(name_of(file))
        path = path.with_suffix("") if path.suffix.lower() == ".gz" else path
        kind, name = beds if path.suffix.lower() == ".bed" else fastas, path.stem.removesuffix(".sites")
        if name in kind:
            raise InputError(f"Two files would give a data set named {name}. Rename one.")
        kind[name] = file
    if len(fastas) == len(beds) == 1:
        beds = dict(zip(fastas, beds.values(), strict=True))
    if strays := [name_of(file) for name, file in beds.items() if name not in fastas]:
        raise InputError(f"{strays[0]} has no FASTA file. Give each pair one name, as in lexa.fasta and lexa.bed.")
    sets = {name: read(file) for name, file in fastas.items()}
    return sets | {name: replace(sets[name], truth=read_sites(file, sets[name])) for name, file in beds.items()}


def planted_set(name: str) -> Sequences:
    width, mutation = PLANTED[name]
    consensus = DNA.decode(random_sequences(1, width, seed=1000 + width).codes)
    surroundings = random_sequences(PLANTED_SEQUENCES, PLANTED_LENGTH, seed=width)
    return planted(noisy_motif(consensus, mutation), surroundings, seed=width, both_strands=False)


def simulated_set(name: str, max_snps: int) -> Study:
    series = SERIES[SIMULATED[name]]
    return simulated_study(series.samples, min(series.snps, max_snps), series.real_valued)


def simulated_study(samples: int, snps: int, real_valued: bool) -> Study:
    """Equal classes. Real values are the calls with noise added, as an array's intensities are."""
    study = Population(snps, causal=CAUSAL, effect=EFFECT, seed=samples).sample(samples)
    if not real_valued or study.genotypes is None:
        return study
    noise = np.random.default_rng(samples).standard_normal((snps, samples), np.float32)
    return replace(study, genotypes=None, values=study.genotypes.calls() + np.float32(0.25) * noise)
