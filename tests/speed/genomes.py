"""Peaks with a genome. `python -m tests.speed.genomes null|sets|large`

null: how often random windows or random genes give a significant motif. Needs smalt-examples and ragout-examples.
sets: the 42 yeast factors in one command, beside STREME with no control.
large: 50,000 peaks on a simulated 3 Gb genome, beside their FASTA with a control. Needs 4 GB of temporary disk.
"""

import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from motifnest.engine import read_input, run, threads
from motifnest.engine.formats.genes import read_annotation
from motifnest.engine.formats.sequences import write_fasta
from motifnest.engine.formats.source import Upload
from motifnest.engine.genome.catalogue import named_annotations, open_genome
from tests.speed.measure import DATA, print_table, run_program

MOTIFS = (sys.executable, Path(__file__).parents[2] / "cli.py", "motifs", "--threads=1", "--no-cache")
GENOMES = {
    "human X": "/usr/share/doc/smalt/test/data/hs37chrXtrunc.fa.gz",
    "yeast": "yeast",
    "E. coli": "/usr/share/doc/ragout/examples/E.Coli/references/MG1655-K12.fasta.gz",
}
SIZES = (300, 300, 300, 600, 600, 1000, 1000, 2000, 5000)


def null(repeats=3, first_seed=0):
    def row(name, results):
        for result in results:
            called = [f"{each.iupac} (p = {each.p_text})" for each in result.motifs if each.significant]
            if called := called + [
                f"{each.family} (log10 E = {each.log10_e:.1f})" for each in result.known if each.significant
            ]:
                print(f"{len(result.names)} {name}:", *called, flush=True)
        motifs, families = (
            sum(any(each.significant for each in getattr(result, kind)) for result in results)
            for kind in ("motifs", "known")
        )
        either = sum(any(each.significant for each in (*result.motifs, *result.known)) for result in results)
        return {"input": name, "runs": len(results), "a motif": motifs, "a known family": families, "either": either}

    rows = []
    for name, source in GENOMES.items():
        genome, results = open_genome(source), []
        for seed, size in enumerate(SIZES * repeats, first_seed):
            rng = np.random.default_rng([seed, len(name)])
            chromosome = rng.choice(len(genome.lengths), 2 * size, p=genome.lengths / genome.lengths.sum())
            start = rng.integers(genome.lengths[chromosome] - 200)
            known = (genome.codes(chromosome, start, start + 200).reshape(-1, 200) < 4).all(axis=1)
            regions = genome.regions(chromosome, start, start + 200, ~known).take(np.flatnonzero(known)[:size])
            bed = "".join("{sequence}\t{start}\t{end}\n".format(**each) for each in regions.as_json())
            results.append(run("motifs", Upload("random.bed", bed.encode()), genome=source))
        rows.append(row(f"{name} windows", results))
    names, results = read_annotation(named_annotations()["yeast"]).names, []
    for seed, size in enumerate((20, 50, 50, 100, 200, 400) * repeats, first_seed):
        genes = "\n".join(np.random.default_rng(seed).choice(names, size, replace=False))
        results.append(run("motifs", Upload("genes.txt", genes.encode()), genome="yeast"))
    print_table([*rows, row("yeast genes", results)])


def sets():
    peaks, genome = sorted((DATA / "yeast" / "peaks").glob("*.bed")), DATA / "yeast" / "genome.fasta.gz"
    command = (*MOTIFS, *peaks, "--genome", genome, "--window=100")
    ours, streme = min(run_program(*command)[0] for _ in range(2)), 0.0
    with tempfile.TemporaryDirectory() as folder:
        for each in read_input("motifs", *peaks, genome=genome, window=100).sets:
            (fasta := Path(folder) / "set.fa").write_bytes(write_fasta(each.sequences))
            streme += run_program("streme", "--p", fasta, "--dna", "--nmotifs", 3, "--text")[0]
    print_table([{"sets": len(peaks), "CPU s": ours, "STREME CPU s": streme, "ratio": streme / ours}])


def large():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["MOTIFNEST_HOME"] = name
        from_genome = (*MOTIFS, folder / "peaks.bed", "--genome", folder / "genome.fa")
        _simulate(folder / "genome.fa", folder / "peaks.bed", chromosomes=2)
        run_program(*from_genome)  # compiles the kernels
        _simulate(folder / "genome.fa", folder / "peaks.bed")
        runs = {"genome, just written": run_program(*from_genome)}  # part of it may have to come from disk
        shutil.rmtree(folder / "genomes")
        runs |= {"genome, cached but not indexed": run_program(*from_genome)}
        runs |= {"genome, indexed": run_program(*from_genome)}
        data = read_input("motifs", folder / "peaks.bed", genome=folder / "genome.fa")
        print(*data.control.notes)
        for stem, each in (("peaks", data.sequences), ("control", data.control)):
            named = replace(each, names=tuple(map(str, range(len(each)))))
            (folder / f"{stem}.fa").write_bytes(write_fasta(named))
        runs |= {"FASTA with a control": run_program(*MOTIFS, folder / "peaks.fa", "--control", folder / "control.fa")}
    print_table([{"input": name, "CPU s": seconds, "peak MB": peak} for name, (seconds, peak) in runs.items()])


def _simulate(genome, peaks, chromosomes=24, patch=1200, patches=104_200):
    """Patches of different GC content, half of them soft-masked. A third of the peaks lie in the GC-rich 1%."""
    rng, contents = np.random.default_rng(1), (0.34, 0.38, 0.42, 0.46, 0.52, 0.66)
    tables = [bytes((b"CG" if byte < 256 * gc else b"AT")[byte % 2] for byte in range(256)) for gc in contents]
    tables += [table.lower() for table in tables]
    with genome.open("wb") as fasta, peaks.open("w") as bed:
        for number in range(1, chromosomes + 1):
            kinds = rng.choice(6, patches, p=(0.25, 0.3, 0.25, 0.14, 0.05, 0.01)) + 6 * (rng.random(patches) < 0.5)
            noise = rng.bytes(patch * patches)
            pieces = (noise[at * patch : (at + 1) * patch].translate(tables[kind]) for at, kind in enumerate(kinds))
            letters = bytearray().join(pieces)
            odds = np.where(kinds == 5, 100, 1)
            for at in rng.choice(patches, -(-50_000 // chromosomes), replace=False, p=odds / odds.sum()):
                summit = at * patch + rng.integers(300, 900)
                if rng.random() < 0.5:
                    letters[summit : summit + 12] = b"CCACTAGATGGC"
                print(
                    f"chr{number}", summit - 200, summit + 300, ".", 0, ".", rng.random(), 5, 5, 200, sep="\t", file=bed
                )
            lines = np.pad(np.frombuffer(letters, np.uint8).reshape(-1, 60), ((0, 0), (0, 1)), constant_values=10)
            fasta.write(f">chr{number}\n".encode())
            fasta.write(lines.data)


if __name__ == "__main__":
    with threads(1):
        {"null": null, "sets": sets, "large": large}[sys.argv[1]](*map(int, sys.argv[2:]))
