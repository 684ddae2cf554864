import pandas as pd

from motifnest.engine.benchmarks.real_data import COLUMNS, COMPARISONS, DE_NOVO, OURS, headline, measures, overview
from motifnest.engine.benchmarks.shipped import real_data_scores


def scores_of(comparison, measure, programs):
    rows = [
        (comparison, measure, name, program, value)
        for program, values in programs.items()
        for name, value in zip("abc", values, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


TRAITS = scores_of("traits", "AUC", {OURS: (0.6, 0.7, 0.5), "net": (0.5, 0.5, 0.5), "GBLUP": (0.5, 0.701, 0.8)})
FALSE = scores_of("no-signal", "False findings", {OURS: (0, 1, 0), "STREME": (2, 0, 3)})
YEAST = scores_of("yeast", "First", {OURS: (1, 1, 1), DE_NOVO: (1, 0, 0), "STREME": (0, 1, 0)})


def test_a_loss_to_any_peer_is_named():
    assert measures(TRAITS)[0].verdict() == (
        "AUC, mean of 3 traits. MotifNest: 0.600; net: 0.500; GBLUP: 0.667. "
        "MotifNest leads GBLUP on 1, and trails on 1 (c). MotifNest leads net on 2, and trails on none."
    )
    assert overview(TRAITS).rows["best peer"].tolist() == ["0.667, GBLUP"]


def test_fewer_false_findings_win():
    assert measures(FALSE)[0].verdict().endswith("STREME: 5. MotifNest leads STREME on 2, and trails on 1 (b).")


def test_wins_are_counted_for_the_like_for_like_run():
    said = headline(pd.concat([TRAITS, FALSE, YEAST]))
    assert "in 1 of 3 measures, is level in 1, and trails in 1 (Traits: AUC)." in said


def test_every_program_has_every_set_of_every_shipped_comparison():
    shipped = measures(real_data_scores())
    assert {each.name for each in shipped if each.peers} == set(COMPARISONS)
    assert all(OURS in each.scores and each.scores.notna().all(axis=None) for each in shipped)
