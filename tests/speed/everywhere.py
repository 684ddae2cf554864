"""Every job through the Python call, the command and the page, at three sizes and in odd shapes.

Name cases to run only those: `python -m tests.speed.everywhere motifs "many classes"`.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from motifnest.engine import read_input, write_model
from motifnest.engine.formats.sequences import write_fasta
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.motifs.sequences import DNA, PROTEIN
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences
from motifnest.engine.runtime.tasks import silent
from motifnest.engine.snps.data.simulate import Population
from motifnest.pages.widgets.frame import MOTIFS, SNPS
from tests.pages.drive import link_of, press, visit
from tests.speed.measure import print_table, run_program

CLI = Path(__file__).parents[2] / "cli.py"
SEQUENCES = {
    "example size": {"count": 20, "length": 100},
    "usual": {"count": 5_000, "length": 200},
    "ten times": {"count": 50_000, "length": 200},
    "long sequences": {"count": 4, "length": 1_000_000},
    "unequal lengths": {"count": 2_000, "length": 500, "unequal": True},
    "protein": {"count": 2_000, "length": 400, "alphabet": PROTEIN},
}
STUDIES = {
    "example size": {"samples": 600, "snps": 2_000},
    "usual": {"samples": 600, "snps": 100_000},
    "ten times": {"samples": 600, "snps": 1_000_000},
    "many samples": {"samples": 20_000, "snps": 2_000},
    "many classes": {"samples": 1_200, "snps": 20_000, "classes": 12},
    "much missingness": {"samples": 600, "snps": 100_000, "missing": 0.15},
}


def fasta_file(folder, count, length, alphabet=DNA, unequal=False):
    motif = noisy_motif("WDECHKMFYP" if alphabet == PROTEIN else "TGACGTCATGCA", 0.08, alphabet)
    surroundings = random_sequences(count, length, 7, alphabet)
    if unequal:
        shares = np.random.default_rng(7).lognormal(sigma=2, size=count).cumsum()
        ends = 20 * np.arange(1, count + 1) + (shares / shares[-1] * count * (length - 20)).astype(np.int64)
        surroundings = replace(surroundings, offsets=np.concatenate([[0], ends]))
    sequences = planted(motif, surroundings, 7, fraction=0.7, copies=1 + length // 2_000)
    (folder / "in.fasta").write_bytes(write_fasta(sequences))
    return [folder / "in.fasta"]


def plink_files(folder, samples, **population):
    study = Population(**population, seed=7).sample(samples)
    with (folder / "in.bed").open("wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        for first in range(0, study.genotypes.snps, 1000):
            codes = np.array([3, 2, 0, 1], np.uint8)[study.genotypes.calls(slice(first, first + 1000))]
            bed.write((codes[:, ::4] | codes[:, 1::4] << 2 | codes[:, 2::4] << 4 | codes[:, 3::4] << 6).tobytes())
    lines = (f"1 {name} 0 {place + 1} G A\n" for place, name in enumerate(study.markers.ids))
    (folder / "in.bim").write_text("".join(lines))
    lines = (f"{name} {name} 0 0 0 {label + 1}\n" for name, label in zip(study.samples, study.labels, strict=True))
    (folder / "in.fam").write_text("".join(lines))
    return [folder / f"in.{suffix}" for suffix in ("bed", "bim", "fam")]


def timed(call):
    start = time.perf_counter()
    outcome = call()
    return time.perf_counter() - start, outcome


def through_page(job, files):
    """From the upload to the drawn result, on the server's side. The motif page runs its two searches together."""
    uploads = [(file.name, file.read_bytes(), "text/plain") for file in files]
    if job == "predict":
        app = visit(SNPS, step="Apply a model")
        app.file_uploader(key="model").set_value(uploads[0])
        app.file_uploader(key="cohort_files").set_value(uploads[1:])
        return timed(lambda: press(app.run(), "Predict"))
    if job == "classify":
        app = visit(SNPS, own="data")
        app.file_uploader(key="study_files").set_value(uploads)
        return timed(lambda: press(app.run(), "Find a panel"))
    app = visit(MOTIFS, own="data", tab="Pareto front" if job == "front" else "Significant motifs")
    app.file_uploader(key="fasta").set_value(uploads[-1])
    seconds, app = timed(lambda: press(app.run(), "Find motifs"))
    if job != "scan":
        return seconds, app
    app = visit(MOTIFS, **link_of(app) | {"tab": "Scan"})
    return timed(lambda: press(app, "Scan"))


def measure(job, case, files, folder):
    JOBS[job].timed(read_input(job, *files), JOBS[job].settings(), silent)  # so that nothing is left to compile
    reading, data = timed(lambda: read_input(job, *files))
    result, working = JOBS[job].timed(data, JOBS[job].settings(), silent)
    exporting, exports = timed(lambda: {export.name: export.build() for export in JOBS[job].exports(result)})
    os.environ["MOTIFNEST_HOME"] = str(folder / f"{job}-command")
    command, (_, megabytes) = timed(lambda: run_program(sys.executable, CLI, job, *files))
    stored, _ = timed(lambda: run_program(sys.executable, CLI, job, *files))
    os.environ["MOTIFNEST_HOME"] = str(folder / f"{job}-page")
    page, app = through_page(job, files)
    assert not app.error, app.error[0].value
    if job == "motifs":
        (folder / "motifs.meme").write_bytes(exports["motifs.meme"])
    if job == "classify":
        (folder / "model").write_bytes(write_model(result.model))
    seconds = {
        "Read": reading,
        "Job": working,
        "Exports": exporting,
        "Command": command,
        "Stored": stored,
        "Page": page,
    }
    return {"What": job, "Input": case, **{k: f"{v:.2f}" for k, v in seconds.items()}, "MB": round(megabytes)}


def main(wanted):
    for limit in ("UPLOAD_MB", "UNZIPPED_MB", "LETTERS", "SAMPLES", "CALLS"):
        os.environ[f"MOTIFNEST_{limit}"] = str(10**9)
    os.environ["MOTIFNEST_COMPILE_AT_START"] = "0"
    families = (
        (SEQUENCES, fasta_file, {"motifs": "", "front": "", "scan": "motifs.meme"}),
        (STUDIES, plink_files, {"classify": "", "predict": "model"}),
    )
    rows = []
    for cases, write, jobs in families:
        for case, shape in cases.items():
            if not wanted or case in wanted or wanted & jobs.keys():
                with tempfile.TemporaryDirectory() as name:
                    folder = Path(name)
                    files = write(folder, **shape)
                    for job, made in jobs.items():
                        rows.append(measure(job, case, [folder / made, *files] if made else files, folder))
                        print(*rows[-1].values(), file=sys.stderr)
    print_table(sorted(rows, key=lambda row: list(JOBS).index(row["What"])))


if __name__ == "__main__":
    main(set(sys.argv[1:]))
