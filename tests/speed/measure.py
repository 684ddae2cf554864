"""What the benchmarks share. Run one from the checkout as `python -m tests.speed.NAME`."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from motifnest.engine.runtime.tasks import threads

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"

# A program inherits the peak memory of the process that starts it, so a small one does.
_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=file)
sys.exit(bool(status))
"""


def cpu_seconds(call, repeats=1):
    """The least CPU time of a call on one thread, and what it gave."""
    times = []
    with threads(1), threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            outcome = call()
            times.append(time.process_time() - start)
    return min(times), outcome


def run_program(*command, **options):
    """The CPU seconds and peak megabytes of a program on PATH."""
    if not shutil.which(str(command[0])):
        raise SystemExit(f"This benchmark needs {command[0]} on PATH.")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with tempfile.NamedTemporaryFile("r") as usage:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, usage.name, *map(str, command)]
        if subprocess.run(launcher, **quiet | options).returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed.")
        return tuple(map(float, usage.read().split()))


def print_table(rows):
    """Rows of equal keys, as the Markdown table that the docs hold."""
    lines = [list(rows[0]), ["---"] * len(rows[0])]
    lines += [[f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row.values()] for row in rows]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), flush=True)
