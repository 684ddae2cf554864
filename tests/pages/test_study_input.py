import gzip

import pytest
from streamlit.testing.v1 import AppTest

from motifnest.datastore.downloads import geo
from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.runtime.codec import fingerprint
from motifnest.pages.widgets.inputs import study_choices
from tests.cohort import LABELS, SAMPLES, assert_clean, label_file, plink, tall, upload, wide
from tests.geo_server import geo_server


def page(local, limit, need_labels):
    import streamlit as st

    from motifnest.pages.widgets.inputs import study_overview
    from motifnest.pages.widgets.inputs.study_input import study_input

    st.session_state["visitor"] = "local"
    if st.session_state.get("hidden"):
        return
    st.session_state["chosen"] = chosen = study_input(key="s", local=local, limit=limit, need_labels=need_labels)
    if chosen and need_labels:
        study_overview.show(chosen.data)


def start(*files, local=False, limit=None, need_labels=True):
    app = AppTest.from_function(page, args=(local, limit, need_labels), default_timeout=120).run()
    return send(app, "s_files", *files) if files else app


def send(app, key, *files):
    given = [(file.name, file.content, "application/octet-stream") for file in files]
    app.file_uploader(key).set_value(given if key == "s_files" else given[0]).run()
    assert not app.exception
    return app


def box(app, label):
    return next(each for each in (*app.selectbox, *app.multiselect) if each.label == label)


def test_a_plink_set_is_read_once_and_shown(monkeypatch):
    app = start(*plink())
    chosen = app.session_state["chosen"]
    assert_clean(chosen.data)
    assert (chosen.files, chosen.reading) == (("set.bed", "set.bim", "set.fam"), {})
    assert len(app.get("plotly_chart")) == 4
    assert any("The positive class is case" in each.value for each in app.markdown)
    monkeypatch.delattr(study_choices, "read_cohort")
    assert app.run().session_state["chosen"].data is chosen.data


def test_the_choices_are_the_readers_keywords():
    count = len(SAMPLES)
    file = upload(wide(label=None, kind=["abc"[at % 3] for at in range(count)], batch=["x", "y"] * (count // 2)))
    app = start(file)
    assert app.session_state["chosen"] is None
    box(app, "Label").set_value("kind").run()
    box(app, "Classes").set_value(["a", "c"]).run()
    box(app, "Positive class").set_value("a").run()
    chosen = box(app, "Covariates").set_value(["batch"]).run().session_state["chosen"]
    assert chosen.reading == {"label": "kind", "classes": ["a", "c"], "positive": "a", "covariate_columns": ["batch"]}
    assert fingerprint(chosen.data) == fingerprint(read_study(file, **chosen.reading))


def test_labels_in_a_second_file():
    app = start(upload(tall()))
    assert "hold no labels" in app.error[0].value
    chosen = send(app, "s_labels", label_file()).session_state["chosen"]
    assert_clean(chosen.data)
    assert chosen.reading == {"labels": "labels.csv"}


def test_phenotypes_of_0_and_1_are_asked_about():
    app = start(*plink(LABELS))
    assert "PLINK reads 0 as missing" in app.warning[0].value and app.session_state["chosen"] is None
    assert_clean(box(app, "The cases have phenotype").set_value("1").run().session_state["chosen"].data)


def test_a_measured_trait_and_groups():
    count = len(SAMPLES)
    file = upload(wide(label=[f"{at}.5" for at in range(count)], herd=["x", "y"] * (count // 2)))
    chosen = box(start(file), "Groups").set_value("herd").run().session_state["chosen"]
    assert fingerprint(chosen.data) == fingerprint(read_study(file, measured=True, groups="herd"))
    assert chosen.reading == {"groups": "herd"}


def test_a_doubtful_column_is_asked_about():
    file = upload(wide(severity=[str(at % 3) for at in range(len(SAMPLES))]))
    app = start(file)
    assert app.session_state["chosen"] is None
    assert "severity" in app.radio[0].set_value("snp_columns").run().session_state["chosen"].data.markers.ids
    assert_clean(app.radio[0].set_value("ignore").run().session_state["chosen"].data)
    chosen = box(app, "Label").set_value("severity").run().session_state["chosen"]
    assert fingerprint(chosen.data) == fingerprint(read_study(file, **chosen.reading))


def test_inputs_neither_vanish_nor_linger():
    app = send(start(upload(tall())), "s_labels", label_file())
    box(app, "Positive class").set_value("control").run()
    for hidden in (True, False):
        app.session_state["hidden"] = hidden
        app.run()
    assert app.session_state["chosen"].reading == {"labels": "labels.csv", "positive": "control"}
    assert send(app, "s_files", *plink()).session_state["chosen"].reading == {}


def test_new_samples_need_no_labels():
    assert start(upload(tall()), need_labels=False).session_state["chosen"].data.samples == SAMPLES


def test_real_values_are_shown():
    assert len(start(upload(wide(("0.5", "1.25", "3", "")))).get("plotly_chart")) == 3


@pytest.mark.parametrize(
    ("content", "words"),
    [(">a\nACGT\n", "Motif discovery"), (gzip.compress(b"sample,rs1\n" + b"a,1\n" * 10**6), "limit")],
    ids=range(2),
)
def test_bad_files_get_a_message(content, words):
    app = start(upload(content), limit=10**6)
    assert words in app.error[0].value and app.session_state["chosen"] is None


def test_only_a_local_visitor_reads_paths(tmp_path):
    assert start().segmented_control("s_genotypes").options == ["Upload", "GEO accession"]
    for file in plink():
        (tmp_path / file.name).write_bytes(file.content)
    app = start(local=True).segmented_control("s_genotypes").set_value("File on this computer").run()
    assert_clean(app.text_input("s_path").set_value(str(tmp_path / "set.bed")).run().session_state["chosen"].data)
    assert "Check the path" in app.text_input("s_path").set_value(str(tmp_path / "no" / "x")).run().error[0].value


@pytest.mark.parametrize("limit", [None, 2000])
def test_a_geo_series_with_several_platforms(monkeypatch, limit):
    monkeypatch.setattr(geo, "presets", lambda _: geo.PRESETS)
    with geo_server(monkeypatch) as requested:
        app = start(limit=limit).segmented_control("s_genotypes").set_value("GEO accession").run()
        app.selectbox("s_accession").set_value("GSE9222").run()
        assert not requested
        chosen = app.button("s_fetch").click().run().radio[0].set_value("GSE9222-GPL3720").run().session_state["chosen"]
    if limit:
        assert "over the limit" in app.error[0].value
    else:
        assert_clean(chosen.data)
        assert chosen.files == ("GSE9222-GPL3720",)
