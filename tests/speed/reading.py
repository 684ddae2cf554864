"""Reading 567 samples x 250,000 SNPs in each format, beside PLINK, pyarrow and bed-reader.

`python -m tests.speed.reading [tables|vcf|plink|memory] [FOLDER]` runs one part, and keeps its files in the folder.
"""

import gzip
import shutil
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
CALLER = ("0/0:31,0:31:90:0,90,1035", "0/1:9,12:21:99:310,0,245", "1/1:0,8:8:24:270,24,0", "./.:0,0:0:.:0,0,0")
IMPUTED = ("0|0:0.021", "0|1:0.987", "1|1:1.96", "./.:.")
DS_HEADER = '##FORMAT=<ID=DS,Number=A,Type=Float,Description="Dosage">\n'
TABLES = {
    "tall, 0/1/2": ("tall.csv", COUNTS),
    "wide, 0/1/2": ("wide.csv", COUNTS),
    "tall, AA/AG/GG": ("tall_letters.csv", LETTERS),
    "wide, AA/AG/GG": ("wide_letters.csv", LETTERS),
}


def write(path, calls, spelling):
    snps, samples = [f"rs{snp}" for snp in range(len(calls))], [f"s{sample}" for sample in range(SAMPLES)]
    header, starts, delimiter = ["snp", *samples], snps, ","
    if path.name.startswith("wide"):
        header, starts, calls = ["sample", *snps], samples, calls.T
    elif path.suffix == ".vcf":
        header, delimiter = ["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *samples], "\t"
        header[0] = "##fileformat=VCFv4.2\n" + DS_HEADER + header[0]
        keys = {CALLER: "GT:AD:DP:GQ:PL", IMPUTED: "GT:DS", VCF: "GT"}[spelling]
        starts = [f"1\t{at + 1}\t{snp}\tA\tG\t.\tPASS\t.\t{keys}" for at, snp in enumerate(snps)]
    cells = np.array([delimiter + word for word in spelling], "S")
    with path.open("wb") as file:
        file.write(delimiter.join(header).encode() + b"\n")
        for start, row in zip(starts, calls, strict=True):
            file.write(start.encode() + cells[row].tobytes().replace(b"\0", b"") + b"\n")


def pyarrow_seconds(path):
    """Blocks of 16 MB are about twice as fast as its default here."""
    return cpu_seconds(lambda: csv.read_csv(path, csv.ReadOptions(use_threads=False, block_size=2**24)).num_rows)[0]


class Bench:
    def __init__(self, folder):
        draws = np.random.default_rng(0).integers(0, 100, (SNPS, SAMPLES), np.uint8)
        self.folder, self.calls, self.rows = folder, np.repeat(np.int8([0, 1, 2, -1]), [49, 41, 9, 1])[draws], []
        self.labels = folder / "labels.csv"
        self.labels.write_text("sample,label\n" + "".join(f"s{sample},{sample % 2}\n" for sample in range(SAMPLES)))

    def written(self, name, spelling, snps=SNPS):
        if not (path := self.folder / name).exists():
            write(path, self.calls[-snps:], spelling)
        return path

    def plink(self, program, *flags, out="scratch"):
        return run_program(program, *flags, "--threads", 1, "--memory", 1024, "--out", self.folder / out)[0]

    def measure(self, title, path, peers):
        seconds, study = cpu_seconds(partial(read_study, path, labels=self.labels), 3)
        last = study.genotypes.calls(slice(-999, None)) if study.genotypes else np.rint(study.values[-999:])
        assert np.array_equal(np.nan_to_num(last, nan=-1), self.calls[-999:])
        for peer, other in peers.items():
            figures = {"CPU s": seconds, "peer": peer, "peer's CPU s": other, "ratio": other / seconds}
            self.rows.append({"file": title, "MB": round(path.stat().st_size / 1e6)} | figures)


def tables(bench):
    peers = {}
    for title, (name, spelling) in TABLES.items():
        path = bench.written(name, spelling)
        peers[spelling] = peers.get(spelling) or pyarrow_seconds(path)
        bench.measure(title, path, {"pyarrow, tall": peers[spelling]})


def vcf(bench):
    plain, zipped = bench.written("calls.vcf", VCF), bench.folder / "calls.vcf.gz"
    if not zipped.exists():
        bench.plink("plink2", "--vcf", plain, "--export", "vcf", "bgz", out="blocked")
        with plain.open("rb") as source, gzip.open(zipped, "wb", 4) as target:
            shutil.copyfileobj(source, target)
    files = {"VCF": plain, "VCF, gzip": zipped, "VCF, bgzip": bench.folder / "blocked.vcf.gz"}
    if not (binary := bench.folder / "calls.bcf").exists():
        bench.plink("plink2", "--vcf", plain, "--export", "bcf", out="calls")
    files["BCF"] = binary
    files["VCF with AD, DP, GQ and PL, 40,000 SNPs"] = bench.written("caller.vcf", CALLER, 40_000)
    for title, path in files.items():
        flag = "--bcf" if path == binary else "--vcf"
        peers = {name: min(bench.plink(name, flag, path) for _ in range(2)) for name in ("plink1.9", "plink2")}
        bench.measure(title, path, peers)
    imputed = bench.written("imputed.vcf", IMPUTED, 50_000)
    peer = min(bench.plink("plink2", "--vcf", imputed, "dosage=DS") for _ in range(2))
    bench.measure("VCF with DS, 50,000 SNPs", imputed, {"plink2": peer})


def plink(bench):
    bed, calls = bench.folder / "calls.bed", bench.calls
    to_bed(bed, np.where(calls < 0, np.int8(-127), calls).T, {"iid": [f"s{sample}" for sample in range(SAMPLES)]})

    def bed_reader():
        with open_bed(bed, num_threads=1) as file:
            return file.read(dtype="int8").shape, len(file.sid)

    bench.measure(".bed", bed, {"bed-reader": cpu_seconds(bed_reader, 2)[0]})
    bench.plink("plink2", "--bfile", bed.with_suffix(""), "--make-pgen", out="calls")
    converting = bench.plink("plink2", "--pfile", bed.with_suffix(""), "--make-bed")
    bench.measure(".pgen", bed.with_suffix(".pgen"), {"plink2 --make-bed": converting})


def memory(bench, samples=20_000, snps=500_000):
    """One sample in fifty has no label. The planes of all take 2,500 MB."""
    folder, rng = bench.folder, np.random.default_rng(0)
    fam = "".join(f"s{at} s{at} 0 0 0 {1 + at % 2 if at % 50 else -9}\n" for at in range(samples))
    for title, parts in {"one set": 1, "20 chromosomes": 20}.items():
        for part in range(parts):
            prefix, count = folder / f"large{part + 1}", snps // parts
            prefix.with_suffix(".fam").write_text(fam)
            prefix.with_suffix(".bim").write_text(
                "".join(f"{part + 1} rs{part}_{at} 0 {at} A G\n" for at in range(count))
            )
            with prefix.with_suffix(".bed").open("wb") as file:
                file.writelines([b"\x6c\x1b\x01", *[rng.bytes(1000 * samples // 4)] * (count // 1000)])
        code = f"import motifnest.engine as m; m.read_study({str(folder / 'large*.bed')!r})"
        seconds, peak = run_program(sys.executable, "-c", code)
        bench.rows.append({"20,000 x 500,000": title, "CPU s": seconds, "peak MB": peak})
        for path in folder.glob("large*"):
            path.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
        for part in (tables, vcf, plink, memory):
            if part.__name__ in sys.argv[1:2] or len(sys.argv) == 1:
                part(bench)
                print_table(bench.rows)
                bench.rows = []
