"""A first start, a click, a workshop of 100, heavy jobs and large uploads, against our own server on loopback."""

import asyncio
import io
import multiprocessing
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace

import logomaker
import numpy as np
import pandas as pd
import psutil
from matplotlib.figure import Figure
from streamlit.proto.WidgetStates_pb2 import WidgetState

from motifnest.engine import run
from motifnest.engine.precompile import precompile
from motifnest.engine.report.logo import letter_heights, logo_svg
from tests.browser.visit import serving
from tests.speed.measure import cpu_seconds, print_table
from tests.speed.session import session

VISITORS = 100
RECOMPUTED = 10
HEAVY_SECONDS = 25
MOTIFS, SNPS = "Motif_discovery", "SNP_classification"
PROBES = {"Home": ("", ""), "Motif discovery": (MOTIFS, ""), "A stored panel": (SNPS, "example=study")}


@contextmanager
def server(**environment):
    with tempfile.TemporaryDirectory() as home, serving(MOTIFNEST_HOME=home, **environment) as started:
        yield started


async def with_peak_memory(process, work):
    """The work's outcome, and the most megabytes that the server and its children held during it."""
    task, peak, root = asyncio.ensure_future(work), 0, psutil.Process(process.pid)
    while not task.done():
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (root, *root.children(recursive=True))))
        await asyncio.sleep(0.25)
    return task.result(), peak / 1e6


def journey(seed):
    motifs = f"example=crp&motifs.seed={seed}&front.seed={seed}"
    return {
        "motifs": (MOTIFS, motifs, "example:crp"),
        "front": (MOTIFS, f"{motifs}&tab=Pareto+front", "example:crp"),
        "classify": (SNPS, f"example=study&classify.seed={seed}", "example:study"),
    }


async def both_examples(address, seed):
    """For each job, the page's text and the seconds until it showed."""
    shown = {}
    for job, (page, link, _) in journey(seed).items():
        async with session(address, f"{seed:032}") as visitor:
            start = time.perf_counter()
            await visitor.open(page, link)
            shown[job] = await visitor.result(), time.perf_counter() - start
    return shown


async def first_start(address):
    async with session(address) as visitor:
        seconds = {"the first page": await visitor.open("")}
    return seconds | {f"then {job}": taken for job, (_, taken) in (await both_examples(address, 1)).items()}


async def probe(address, enough):
    """The seconds that each page takes to draw, until `enough` says to stop."""
    seconds = {name: [] for name in PROBES}
    async with session(address) as visitor:
        while not enough(len(seconds["Home"])):
            for name, (page, link) in PROBES.items():
                seconds[name].append(await visitor.open(page, link))
                await asyncio.sleep(0.05)
    return seconds


@asynccontextmanager
async def probing(address):
    """Fills a dictionary as `probe` does, from another process, whose times hold none of this one's work."""
    (ours, theirs), seconds = multiprocessing.Pipe(), {}
    process = multiprocessing.get_context("spawn").Process(target=probe_for, args=[address, theirs], daemon=True)
    process.start()
    await asyncio.to_thread(ours.recv)
    yield seconds
    ours.send("enough")
    seconds |= ours.recv()


def probe_for(address, pipe):
    pipe.send("ready")
    pipe.send(asyncio.run(probe(address, lambda _: pipe.poll())))


async def workshop(address):
    await both_examples(address, 1)
    idle = await probe(address, lambda rounds: rounds == 20)
    async with probing(address) as loaded:
        start = time.perf_counter()
        crowd = await asyncio.gather(*(both_examples(address, 100 + number) for number in range(VISITORS)))
    return idle, loaded, crowd, time.perf_counter() - start


async def beside(address, loads, delay):
    """The pages' times beside four visitors' loads, and the seconds that a quick job then takes."""
    await both_examples(address, 1)
    idle = await probe(address, lambda rounds: rounds == 20)
    async with probing(address) as loaded:
        quick, *ends = await asyncio.gather(quick_job(address, delay), *loads)
    return idle, loaded, ends, quick


async def quick_job(address, delay):
    await asyncio.sleep(delay)
    async with session(address) as visitor:
        start = time.perf_counter()
        await visitor.open(SNPS, "example=study&classify.seed=99")
        await visitor.result()
        return time.perf_counter() - start


async def heavy_job(address, seed):
    async with session(address) as visitor:
        await visitor.open(SNPS, f"example=study&classify.permutations=10000&classify.seed={seed}")
        with suppress(TimeoutError):
            await asyncio.wait_for(visitor.result(), HEAVY_SECONDS)
        return "running" if visitor.poll else "ended"


async def large_upload(address, table):
    async with session(address) as visitor:
        await visitor.open(SNPS, "own=data")
        seconds = await visitor.upload(address, "large.csv", table)
        return f"{[each.alert.body for each, _ in visitor.elements if each.alert.body][:1]} after {seconds:.1f} s"


def large_table(samples=2_000, snps=12_000):
    """48 MB of calls."""
    cells = np.full((samples, 2 * snps), ord(","), np.uint8)
    cells[:, 1::2] = np.random.default_rng(1).integers(ord("0"), ord("3"), (samples, snps), np.uint8)
    rows = (f"s{at},{('control', 'case')[at % 2]}".encode() + row.tobytes() for at, row in enumerate(cells))
    return b"\n".join([",".join(["sample", "status", *(f"rs{at}" for at in range(snps))]).encode(), *rows])


async def clicks(address):
    """The median seconds of an all but empty page's rerun, and of choosing another point or motif."""
    seconds = {}
    async with session(address) as visitor:
        seconds["an empty page's rerun"] = np.median([await visitor.open("Runs") for _ in range(20)])
    for job, kind, what in (("front", "number_input", "point"), ("motifs", "button_group", "motif")):
        async with session(address) as visitor:
            await visitor.open(*journey(1)[job][:2])
            await visitor.result()
            widget, fragment = [(getattr(e, kind), f) for e, f in visitor.elements if e.HasField(kind)][-1]
            taken = []
            for number in range(2, 22):
                state = WidgetState(id=widget.id, double_value=number)
                if kind == "button_group":
                    state.string_array_value.data.append(str(number % len(widget.options) + 1))
                taken.append(await visitor.rerun(fragment, state))
            seconds[f"choosing another {what}"] = np.median(taken)
    return seconds


def logo_seconds():
    """Our logo, and logomaker's as it comes, of the CRP motif."""
    motif = run("motifs", "example:crp").motifs[0].motif
    heights = pd.DataFrame(letter_heights(motif), columns=list("ACGT"))

    def plain():
        figure = Figure()
        logomaker.Logo(heights, ax=figure.add_subplot())
        figure.savefig(io.BytesIO(), format="svg")

    fresh = (replace(motif, counts=motif.counts + number) for number in range(9))
    return {"one logo": cpu_seconds(lambda: logo_svg(next(fresh)), 5)[0], "logomaker's own": cpu_seconds(plain, 3)[0]}


def measure_first_start():
    with tempfile.TemporaryDirectory() as empty, server(NUMBA_CACHE_DIR=empty) as (address, process):
        seconds, peak = asyncio.run(with_peak_memory(process, first_start(address)))
    figures = {f"{name} (s)": taken for name, taken in seconds.items()} | {"peak memory (MB)": peak}
    print_table([{"Nothing compiled": name, "Measured": value} for name, value in figures.items()])


def measure_clicks():
    with server() as (address, process):
        _, peak = asyncio.run(with_peak_memory(process, both_examples(address, 1)))
        seconds = asyncio.run(clicks(address)) | logo_seconds()
    figures = {f"{name} (ms)": 1000 * taken for name, taken in seconds.items()} | {"both examples (MB)": peak}
    print_table([{"Compiled": name, "Measured": float(value)} for name, value in figures.items()])


def print_pages(idle, loaded):
    rows = []
    for name in PROBES:
        quiet, (middle, slow) = np.median(idle[name]), np.percentile(loaded[name], [50, 95])
        times = {"Idle (ms)": quiet, "Loaded, median (ms)": middle, "Loaded, 95% (ms)": slow}
        rows.append({"Page": name, **{k: round(1000 * v) for k, v in times.items()}, "Ratio": float(slow / quiet)})
    print_table(rows)


def measure_beside(load, arguments, delay):
    with server() as (address, process):
        work = beside(address, [load(address, each) for each in arguments], delay)
        (idle, loaded, ends, quick), peak = asyncio.run(with_peak_memory(process, work))
    print(f"Beside {ends}, a quick job took {quick:.1f} s, and all took {peak:.0f} MB.")
    print_pages(idle, loaded)


def measure_workshop():
    with server() as (address, process):
        (idle, loaded, crowd, seconds), peak = asyncio.run(with_peak_memory(process, workshop(address)))
    print(f"{VISITORS} visitors got {3 * VISITORS} results in {seconds:.0f} s, in {peak:.0f} MB.")
    print_pages(idle, loaded)
    for seed, shown in enumerate(crowd, 100):
        for job, (_, _, example) in journey(seed).items():
            assert f"Seed: {seed}." in shown[job][0], (seed, job, shown[job])
            assert seed % RECOMPUTED or run(job, example, seed=seed).headline() in shown[job][0], (seed, job)
    print(f"Each page names its visitor's seed, and one visitor's results in {RECOMPUTED} were recomputed and agree.")


if __name__ == "__main__":
    precompile()
    parts = {"start": measure_first_start, "clicks": measure_clicks, "workshop": measure_workshop}
    parts["heavy"] = lambda: measure_beside(heavy_job, range(2, 6), HEAVY_SECONDS / 2)
    parts["uploads"] = lambda: measure_beside(large_upload, [large_table()] * 4, 1)
    for name in sys.argv[1:] or parts:
        parts[name]()
