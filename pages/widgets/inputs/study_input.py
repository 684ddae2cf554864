"""The genotypes that a user brings: uploaded, from GEO, or on the local disk."""

from pathlib import Path
from typing import Any

import streamlit as st

from motifnest.datastore.downloads import geo
from motifnest.engine.formats.source import MEGABYTE, Source, Upload
from motifnest.engine.runtime.errors import InputError
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.visitor.identity import current_visitor

UPLOAD, GEO, PATH = "Upload", "GEO accession", "File on this computer"
_ROWS = {"": "As the table shows", "samples": "Samples", "snps": "SNPs"}


def study_input(*, key: str, local: bool, limit: int | None, need_labels: bool = True) -> Chosen | None:
    """`limit` bounds each file's unzipped bytes. Paths on the disk are offered only where the visitor is `local`."""
    ways = [UPLOAD, GEO, PATH] if local else [UPLOAD, GEO]
    way = st.segmented_control("Genotypes", ways, default=UPLOAD, required=True, key=f"{key}_way")
    files: list[File] = []
    with messages():
        if way == GEO:
            files = _series(key, limit)
        elif way == PATH and local:
            files = _path(key)
        else:
            hint = "PLINK (.bed, .bim and .fam; .ped and .map; or .raw), VCF, CSV, TSV, xlsx or a GEO series matrix"
            files = _uploads(hint, f"{key}_files", limit, several=True)
    sheets, options = _more(key, limit)
    if not files:
        for kept in ("cohort", "columns", "study"):
            st.session_state.pop(f"{key}_{kept}", None)
        return None
    with messages():
        from motifnest.pages.widgets.inputs.study_choices import (
            choose_study,
        )  # this loads Numba, which the first page must not wait for

        return choose_study(files, sheets, options, key=key, need_labels=need_labels)
    return None


def _more(key: str, limit: int | None) -> tuple[dict[str, File], dict[str, Any]]:
    """The files that describe the samples, and the reader's keywords for a table's layout."""
    sheets = {}
    with st.expander("Labels or covariates in another file, and a table's layout"):
        for column, keyword in zip(st.columns(2), ("labels", "covariates"), strict=True):
            with column:
                hint = f"{keyword.capitalize()}: a table with a column of sample ids"
                if given := _uploads(hint, f"{key}_{keyword}", limit):
                    sheets[keyword] = given[0]
        left, right = st.columns(2)
        rows = left.selectbox("The table's rows are", [*_ROWS], format_func=_ROWS.__getitem__, key=f"{key}_rows")
        names = right.text_input(
            "Names in the table that are no SNPs",
            key=f"{key}_ignore",
            help="Separate them with commas. Each can then be the label or a covariate.",
        )
    options = {"rows": rows, "ignore": [name.strip() for name in names.split(",") if name.strip()]}
    return sheets, {keyword: value for keyword, value in options.items() if value}


def _uploads(label: str, key: str, limit: int | None, several: bool = False) -> list[File]:
    most = current_visitor().upload_mb if limit else None
    given: Any = st.file_uploader(label, accept_multiple_files=several, key=key, max_upload_size=most)

    def as_file(upload: Any) -> File:
        return File(upload.name, upload.file_id, lambda: Upload(upload.name, upload.getvalue(), limit))

    return [as_file(upload) for upload in (given if several else [given]) if upload]


def _path(key: str) -> list[File]:
    label = "The path of a genotype file; one file of a PLINK set finds the others"
    text = st.text_input(label, key=f"{key}_path").strip().strip("\"'")
    if not text:
        return []
    try:
        path = Path(text).expanduser()
        stem = path.name.partition(".")[0]
        beside = [each for each in path.parent.iterdir() if each.name.startswith(stem) and each.is_file()]
        return [File(str(path), [each.stat().st_mtime_ns for each in sorted(beside)], lambda: path)]
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"There is no folder to be read at {text}. Check the path.") from error


def _series(key: str, limit: int | None) -> list[File]:
    """Nothing is fetched until the button is pressed."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        accession = st.selectbox(
            "A series: one of the paper's five, or type any accession",
            geo.PRESETS,
            index=None,
            format_func=lambda name: f"{name}: {geo.PRESETS[name]}" if name in geo.PRESETS else name,
            placeholder="GSE9222",
            accept_new_options=True,
            key=f"{key}_accession",
            width=520,
        )
        if st.button("Fetch", key=f"{key}_fetch", disabled=not accession) and accession:
            with st.spinner("Asking GEO"):
                st.session_state[f"{key}_listing"] = accession, geo.matrices(accession)
    asked, matrices = st.session_state.get(f"{key}_listing", ("", []))
    if asked != accession:
        return []
    sizes = {matrix.accession: matrix.size / MEGABYTE for matrix in matrices}
    name = next(iter(sizes))
    if len(sizes) > 1:
        name = st.radio(
            "This series has several platforms. Choose one.",
            sizes,
            index=None,
            format_func=lambda each: f"{each} ({sizes[each]:,.1f} MB)" if sizes[each] else each,
            key=f"{key}_platform_{accession}",
        )

    def fetch() -> Source:
        path = geo.fetch_series(name, limit)
        return Upload(path.name, path.read_bytes(), limit) if limit else path

    # Each press of the button makes a new list, so that a download that failed is tried again.
    return [File(name, id(matrices), fetch)] if name else []
