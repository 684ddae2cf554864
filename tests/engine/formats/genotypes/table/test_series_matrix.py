import numpy as np
import pandas as pd
import pytest

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.runtime.errors import InputError
from tests.cohort import WORDS, assert_clean, read, series_matrix


def test_characteristics_are_matched_by_key_not_by_row():
    states = [f"Disease State: {word}" for word in WORDS]
    first = [state if at % 2 else "sex: F" for at, state in enumerate(states)]
    second = ["" if at % 2 else state.lower() for at, state in enumerate(states)]
    assert_clean(read(series_matrix([first, second]), label="disease state"))


def test_characteristics_of_older_series():
    assert_clean(read(series_matrix([[f"Gender: male; Ill: {word}" for word in WORDS]]), label="Ill"))
    assert_clean(read(series_matrix([WORDS]), label="characteristics"))
    assert_clean(read(series_matrix([["male"] * len(WORDS), WORDS]), label="characteristics 2"))


def test_a_real_series_agrees_with_pandas(shared):
    path = shared / "geo" / "GSE51280_series_matrix.txt.gz"
    with pytest.raises(InputError, match=r"Say which of 'pam50_call'.*--label"):
        read_study(path)
    study = read_study(path, label="clinicalbenefit", covariate_columns=["age"])
    table = pd.read_csv(path, sep="\t", comment="!", index_col=0)
    assert (study.samples, study.markers.ids) == (tuple(table.columns), tuple(map(str, table.index)))
    np.testing.assert_array_equal(study.values, table.to_numpy(np.float32))
    assert study.labels[:4].tolist() == [0, 1, 0, 1] and study.covariates[0].values[2] == 46


def test_an_empty_table(shared):
    with pytest.raises(InputError, match="holds no values"):
        read_study(shared / "geo" / "GSE99709_series_matrix.txt.gz", label="treated with")


def test_line_breaks_in_the_submitters_text():
    assert_clean(read(series_matrix().replace("A study", "A\rlong\nstudy").replace("state: case", "state:\rcase")))
