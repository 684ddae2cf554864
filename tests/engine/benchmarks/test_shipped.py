"""The shipped run is whole, and holds none of Tompa's sequences."""

import gzip

import pytest

from motifnest.datastore.shipped import RUNS, VERBATIM
from motifnest.engine.benchmarks.grid import entries
from motifnest.engine.benchmarks.shipped import path_of, shipped
from motifnest.engine.benchmarks.suites import BUILT_IN
from motifnest.engine.benchmarks.tompa import read_tompa_folder


@pytest.mark.parametrize("suite", BUILT_IN)
def test_every_cell_of_the_grid_is_there(suite):
    result = shipped(suite)
    assert result.settings == RUNS[suite]
    assert tuple(each.name for each in result.sets) == BUILT_IN[suite]
    runs = [(run.set, run.method, run.seed) for run in result.motif_runs or result.snp_runs]
    assert runs == [(each.set, each.method, each.seed) for each in entries(suite, result.sets, result.settings)]
    assert {"version", "engine", "hardware", "command"} <= set(result.provenance)


def test_no_part_of_a_sequence_is_shipped(shared):
    content = gzip.decompress(path_of("tompa").read_bytes())
    windows = {content[start : start + VERBATIM] for start in range(len(content))}
    for each in shipped("tompa").pooled:
        unanimous = (each.logo.probabilities.max(axis=1) == 1).tobytes() if each.logo else b""
        assert b"\1" * VERBATIM not in unanimous
    for sequences in read_tompa_folder(shared / "tompa/original").values():
        text = sequences.alphabet.decode(sequences.codes).encode()
        assert not any(text[start : start + VERBATIM] in windows for start in range(len(text) - VERBATIM + 1))
