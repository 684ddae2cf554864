"""Reading 567 samples x 250,000 SNPs in each format, beside pyarrow on the tall table and bed-reader on PLINK's."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from bed_reader import open_bed, to_bed
from pyarrow import csv

from motifnest.engine.formats.genotypes.studies import read_study
from tests.speed.measure import cpu_seconds, print_table, run_program

SAMPLES, SNPS = 567, 250_000
COUNTS, LETTERS, VCF = ("0", "1", "2", "NA"), ("AA", "AG", "GG", "NoCall"), ("0/0", "0/1", "1/1", "./.")
TABLES = {
    "tall, 0/1/2": ("tall.csv", COUNTS),
    "wide, 0/1/2": ("wide.csv", COUNTS),
    "tall, AA/AG/GG": ("tall_letters.csv", LETTERS),
    "wide, AA/AG/GG": ("wide_letters.csv", LETTERS),
    "VCF": ("calls.vcf", VCF),
}


def write(path, calls, spelling):
    snps, samples = [f"rs{snp}" for snp in range(SNPS)], [f"s{sample}" for sample in range(SAMPLES)]
    header, starts, delimiter = ["snp", *samples], snps, ","
    if path.name.startswith("wide"):
        header, starts, calls = ["sample", *snps], samples, calls.T
    elif path.suffix == ".vcf":
        header, delimiter = ["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *samples], "\t"
        starts = [f"1\t{at}\t{snp}\tA\tG\t.\tPASS\t.\tGT" for at, snp in enumerate(snps)]
    cells = np.array([delimiter + word for word in spelling], "S")
    with path.open("wb") as file:
        file.write(delimiter.join(header).encode() + b"\n")
        for start, row in zip(starts, calls, strict=True):
            file.write(start.encode() + cells[row].tobytes().replace(b"\0", b"") + b"\n")


def pyarrow_seconds(path):
    """Blocks of 16 MB are about twice as fast as its default here."""
    return cpu_seconds(lambda: csv.read_csv(path, csv.ReadOptions(use_threads=False, block_size=2**24)).num_rows)[0]


def main(folder):
    draws = np.random.default_rng(0).integers(0, 100, (SNPS, SAMPLES), np.uint8)
    calls = np.repeat(np.int8([0, 1, 2, -1]), [49, 41, 9, 1])[draws]
    labels = folder / "labels.csv"
    labels.write_text("sample,label\n" + "".join(f"s{sample},{sample % 2}\n" for sample in range(SAMPLES)))
    rows, peers = [], {}

    def measure(title, path, peer, peer_seconds):
        seconds, study = cpu_seconds(partial(read_study, path, labels=labels), 2)
        assert np.array_equal(study.genotypes.calls(slice(-999, None)), calls[-999:])
        figures = {"CPU s": seconds, "peer": peer, "peer's CPU s": peer_seconds, "ratio": peer_seconds / seconds}
        rows.append({"file": title, "MB": round(path.stat().st_size / 1e6)} | figures)

    for title, (name, spelling) in TABLES.items():
        if not (path := folder / name).exists():
            write(path, calls, spelling)
        if name.startswith("tall"):
            peers[spelling] = "pyarrow, tall", pyarrow_seconds(path)
        elif spelling == VCF:
            command = ["plink1.9", "--vcf", path, "--threads", 1, "--memory", 1024, "--out", folder / "from_vcf"]
            peers[spelling] = "plink1.9 --vcf", run_program(*command)[0]
        measure(title, path, *peers[spelling])

    bed = folder / "calls.bed"
    to_bed(bed, np.where(calls < 0, np.int8(-127), calls).T, {"iid": [f"s{sample}" for sample in range(SAMPLES)]})

    def bed_reader():
        with open_bed(bed, num_threads=1) as file:
            return file.read(dtype="int8").shape, len(file.sid)

    measure("PLINK .bed", bed, "bed-reader", cpu_seconds(bed_reader, 2)[0])
    print_table(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
