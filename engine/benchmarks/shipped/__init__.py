"""The results of our own run, which fill the Benchmarks page on a first visit. See datastore/shipped.py."""

import gzip
from pathlib import Path

import pandas as pd

from motifnest.engine.benchmarks.result import Benchmark
from motifnest.engine.runtime.stored import load

REAL_DATA = Path(__file__).with_name("real_data.csv")  # written by tests/speed/real_data.py


def path_of(suite: str) -> Path:
    return Path(__file__).with_name(f"{suite}.msgpack.gz")


def shipped(suite: str) -> Benchmark:
    return load(gzip.decompress(path_of(suite).read_bytes()), Benchmark)


def real_data_scores() -> pd.DataFrame:
    return pd.read_csv(REAL_DATA)
