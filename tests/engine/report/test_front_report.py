import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from motifnest.engine.motifs.front.job import find_front
from motifnest.engine.motifs.front.settings import FrontSettings
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.simulate import noisy_motif, planted, random_sequences
from motifnest.engine.report import front as report


@pytest.fixture(scope="module")
def front():
    sequences = planted(noisy_motif("TTGACCGATGCA", 0.02), random_sequences(4, 60, 1), seed=1)
    return find_front(replace(sequences, names=("<b>x", "=1+1", "a'b", "secret")), FrontSettings(generations=12))


def test_the_files_agree_with_the_result_and_only_private_ones_name_sequences(front):
    files = {file.name: (file.build(), file.private) for file in report.exports(front)}
    assert all((b"secret" in content) == private for content, private in files.values())
    table = pd.read_csv(io.BytesIO(files["front.csv"][0]))
    assert table.consensus[0] == front.rows()[0]["consensus"]
    assert table.beats_chance.sum() == front.beats_chance.sum() > 0
    bed = [line.split("\t") for line in files["sites.bed"][0].decode().splitlines()]
    assert sorted((name, int(start), int(end), strand) for name, start, end, _, _, strand in bed) == sorted(
        tuple(site.values()) for point in front.as_json()["front"] for site in point["sites"]
    )
    assert b"'=1+1" in files["sites.csv"][0]
    assert b"<b>x" not in files["report.html"][0]
    assert files["front.png"][0].startswith(b"\x89PNG")
    assert b"<svg" in files["front.svg"][0]


def test_each_marker_carries_the_number_of_its_row(front):
    table = report.table(front).set_index("point")
    traces = [trace for trace in report.front_2d(front, "width", "support", 0).data if trace.customdata is not None]
    numbers = np.concatenate([trace.customdata for trace in traces])
    assert sorted(numbers) == table.index.tolist()
    assert np.concatenate([trace.x for trace in traces]).tolist() == table.width[numbers].tolist()


def test_the_3d_front_has_chance_behind_it_and_three_flat_projections(front):
    traces = report.front_3d(front).data
    assert traces[0].name == "Shuffled sequences"
    projections = [trace for trace in traces if trace.name == "Projections"]
    assert [np.ptp(trace[axis]) for trace, axis in zip(projections, "xyz", strict=True)] == [0, 0, 0]


def test_an_empty_front_still_has_a_report():
    empty = find_front(Sequences.from_texts(["AAAAA", "CCCCC"]), FrontSettings(generations=1))
    page, table = (file.build() for file in report.exports(empty))
    assert b"found no motif" in page
    assert table.count(b"\n") == 1
