"""The genotypes that a user brings: uploaded, from GEO, or on the local disk."""

import re
from pathlib import Path
from typing import Any

import streamlit as st

from motifnest.datastore.downloads import geo
from motifnest.engine.formats.source import MEGABYTE, Source, Upload
from motifnest.engine.runtime.errors import InputError
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs import data_set
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.inputs.file_input import PATH, UPLOAD, typed_path
from motifnest.pages.widgets.inputs.kept import forget
from motifnest.pages.widgets.inputs.uploads import kept_uploads

GEO = "GEO accession"
_FORMATS = "PLINK 1 or 2, VCF, a Final Report, 23andMe or AncestryDNA files, a table, or a GEO series matrix"
_SEVERAL = "Upload all files of a PLINK set together. A study may have a file or a set for each chromosome."
_SHEETS = ("labels", "covariates")
_ROWS = {"": "As the table shows", "samples": "Samples", "snps": "SNPs"}


def study_input(*, key: str, local: bool, limit: int | None, need_labels: bool = True, **fixed: Any) -> Chosen | None:
    """`limit` bounds each file's unzipped bytes. Paths on the disk are offered only where the visitor is `local`.

    `fixed` are keywords of `read_study` that the user does not choose, such as a model's `covariate_columns`.
    """
    ways = [UPLOAD, GEO, PATH] if local else [UPLOAD, GEO]
    way = st.segmented_control(
        "Genotypes", ways, default=UPLOAD, required=True, key=f"{key}_genotypes", persist_state="session"
    )
    files: list[File] = []
    with messages():
        if way == GEO:
            files = _series(key, limit)
        elif way == PATH and local:
            files = _path(key)
        else:
            files = kept_uploads(_FORMATS, f"{key}_files", limit, several=True, help=_SEVERAL)
    names = [file.name for file in files]  # a corrected file of the same name keeps its labels
    data_set.follow(key, names)
    if not files:
        forget(*(f"{key}_{slot}" for slot in ("cohort", "settled", "columns", "study")))
        return None
    sheets, options = _sheets(key, limit), _layout(key)
    with messages():
        # This loads Numba, which the first page must not wait for.
        from motifnest.pages.widgets.inputs.study_choices import choose_study

        chosen = choose_study(files, sheets, options, key=key, need_labels=need_labels, **fixed)
        data_set.mark_used(key, names, {f"{key}_{keyword}": sheet for keyword, sheet in sheets.items()})
        return chosen
    return None


def _sheets(key: str, limit: int | None) -> dict[str, File]:
    """The files that describe the samples."""
    sheets = {}
    for column, keyword in zip(st.columns(2), _SHEETS, strict=True):
        with column:
            label, help = f"{keyword.capitalize()}, if in another file", "A table with a column of sample ids."
            if given := kept_uploads(label, f"{key}_{keyword}", limit, help=help):
                sheets[keyword] = given[0]
    return sheets


def _layout(key: str) -> dict[str, Any]:
    """The reader's keywords for a table's layout."""

    def state(keyword: str) -> dict[str, Any]:
        return {"key": f"{key}_{keyword}_{data_set.number(key)}", "persist_state": "session"}

    def names(column: Any, keyword: str, label: str, hint: str) -> list[str]:
        text = column.text_input(label, help=f"Separate them with commas. {hint}", **state(keyword))
        return [name.strip() for name in text.split(",") if name.strip()]

    with st.expander("The roles of columns, and failed records"):
        left, right = st.columns(2)
        options = {
            "rows": left.selectbox("The table's rows are", [*_ROWS], format_func=_ROWS.__getitem__, **state("rows")),
            "id_column": right.text_input("The column of sample ids", placeholder="As its name shows", **state("ids")),
            "ignore": names(left, "ignore", "Columns that are no SNPs", "Each can then be the label or a covariate."),
            "snp_columns": names(right, "snps", "Columns that are SNPs", "They are then SNPs whatever their names."),
            "keep_failed": st.checkbox("Keep records that failed a FILTER or were badly imputed", **state("failed")),
        }
    return {keyword: value for keyword, value in options.items() if value}


def _path(key: str) -> list[File]:
    text = typed_path(_FORMATS, f"{key}_path", "One file of a PLINK set finds the rest; chr*.bed, all chromosomes.")
    if not text:
        return []
    try:
        path = Path(text).expanduser()
        stem = re.split(r"[.*?[]", path.name)[0]
        beside = [each for each in path.parent.iterdir() if each.name.startswith(stem) and each.is_file()]
        return [File(str(path), [each.stat().st_mtime_ns for each in sorted(beside)], lambda: path)]
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"There is no folder to be read at {text}. Check the path.") from error


def _series(key: str, limit: int | None) -> list[File]:
    """Nothing is fetched until the button is pressed."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        accession = st.selectbox(
            "A series: one of the paper's, or type any accession",
            geo.presets(limit),
            index=None,
            format_func=lambda name: f"{name}: {geo.PRESETS[name]}" if name in geo.PRESETS else name,
            placeholder="GSE9222",
            accept_new_options=True,
            key=f"{key}_accession",
            persist_state="session",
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
            persist_state="session",
        )

    def fetch() -> Source:
        path = geo.fetch_series(name, limit)
        return Upload(path.name, path.read_bytes(), limit) if limit else path

    # Each press of the button makes a new list, so that a download that failed is tried again.
    return [File(name, id(matrices), fetch)] if name else []
