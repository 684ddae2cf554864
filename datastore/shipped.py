"""Regenerate the shipped benchmarks: `python -m motifnest.datastore.shipped [FOLDER OF TOMPA'S SETS]`, in a clone."""

import gzip
import platform
import re
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

from motifnest.datastore.downloads.named import read_named
from motifnest.datastore.jobs.cluster import processes
from motifnest.engine.benchmarks.job import benchmark
from motifnest.engine.benchmarks.records import Pooled
from motifnest.engine.benchmarks.result import Benchmark
from motifnest.engine.benchmarks.settings import BenchmarkSettings
from motifnest.engine.benchmarks.shipped import path_of
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.runtime.stored import dump
from motifnest.engine.runtime.tasks import CORES

COMMAND = "python -m motifnest.datastore.shipped"
RUNS = {"tompa": BenchmarkSettings(), "planted": BenchmarkSettings(), "simulated": BenchmarkSettings(repeats=3)}
VERBATIM = 16  # letters


def regenerate(folder: list[str]) -> None:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    for suite, settings in RUNS.items():
        data = read_named("benchmark", [suite, *(folder if suite == "tompa" else [])], {})
        with processes(CORES):
            result = benchmark(data, settings, _show)
        if suite == "tompa":
            result = without_sequence(result, data.sequences)
        facts = {"version": project["version"], **result.provenance, "hardware": _hardware(), "command": COMMAND}
        path_of(suite).write_bytes(gzip.compress(dump(replace(result, provenance=facts)), mtime=0))
        print(f"{suite}: {result.headline()}")


def without_sequence(result: Benchmark, sets: dict[str, Sequences]) -> Benchmark:
    """Tompa's sequences may not be shipped, and a consensus or a logo of a few sites can spell a part of them."""
    text = " ".join(each.alphabet.decode(each.codes) for each in sets.values())

    def withheld(word: str) -> str:
        copied = any(word[start : start + VERBATIM] in text for start in range(len(word) - VERBATIM + 1))
        return "(not shipped)" if copied else word

    def cleared(each: Pooled) -> Pooled:
        unanimous = (each.logo.probabilities.max(axis=1) == 1).tobytes() if each.logo else b""
        rivals = tuple(map(withheld, each.rivals))
        return replace(each, rivals=rivals, logo=None if b"\1" * VERBATIM in unanimous else each.logo)

    return replace(result, pooled=tuple(map(cleared, result.pooled)))


def _show(_fraction: float, stage: str) -> None:
    if sys.stderr.isatty():
        print(f"{stage:<40}", end="\r", file=sys.stderr)


def _hardware() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return f"{CORES} cores of {model[1] if model else platform.processor()}, Python {platform.python_version()}"


if __name__ == "__main__":
    regenerate(sys.argv[1:])
