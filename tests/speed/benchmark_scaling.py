"""The full motif comparison (12 sets, all methods, 5 seeds) on one core and on two. Needs a quiet machine.

Arguments such as `repeats=1` change the grid's whole-number settings.
"""

import io
import json
import os
import sys
import time
from contextlib import redirect_stdout
from dataclasses import replace
from tempfile import TemporaryDirectory

from motifnest import cli
from motifnest.engine.benchmarks.settings import ABLATION, MOTIF_METHODS, BenchmarkSettings
from tests.speed.measure import DATA, print_table


def timed(settings, workers):
    """Wall time into an empty store, with the workers' start, every write and the tables."""
    with TemporaryDirectory() as os.environ["MOTIFNEST_HOME"]:
        start = time.perf_counter()
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.changed().items()]
        with redirect_stdout(io.StringIO()) as output:
            cli.main(["benchmark", "tompa", str(DATA / "tompa/original"), *flags, f"--threads={workers}", "--json"])
        rows = json.loads(output.getvalue())["rows"]
        return time.perf_counter() - start, [row | {"seconds": 0} for row in rows]


def main():
    changes = {name: int(value) for name, value in (word.split("=") for word in sys.argv[1:])}
    settings = BenchmarkSettings(method=",".join(name for name in MOTIF_METHODS if name != ABLATION), **changes)
    timed(replace(settings, sets="yst03m", repeats=1, generations=1), 1)  # compiles the kernels
    (one, rows), (two, same) = timed(settings, 1), timed(settings, 2)
    print_table(
        [{"cells": len(rows), "one core, s": one, "two cores, s": two, "gain": one / two, "identical": rows == same}]
    )


if __name__ == "__main__":
    main()
