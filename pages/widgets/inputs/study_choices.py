"""Reading a user's files once, and picking the label, the classes and the covariates from what they hold."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from motifnest.engine.formats.genotypes import headings
from motifnest.engine.formats.genotypes.cohort import Cohort, counted
from motifnest.engine.formats.genotypes.samples.labels import (
    MAX_CLASSES,
    class_sizes,
    label_column,
    needs_positive,
    read_labels,
)
from motifnest.engine.formats.genotypes.studies import as_study, default_covariates, read_cohort
from motifnest.engine.runtime.errors import InputError
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.text import escape_markdown

T = TypeVar("T")


def choose_study(
    files: list[File], sheets: dict[str, File], options: dict[str, Any], *, key: str, need_labels: bool
) -> Chosen | None:
    def read() -> Cohort:
        with st.spinner("Reading the genotypes", show_time=True):
            given: dict[str, Any] = {keyword: file.source() for keyword, file in sheets.items()}
            sources = [file.source() for file in files]
            return read_cohort(*sources, named=options.get("ignore", ()), rows=options.get("rows"), **given)

    version = ([(file.name, file.version) for file in files], {k: file.version for k, file in sheets.items()}, options)
    cohort = _kept(f"{key}_cohort", version, read)
    widgets = f"{key}_{hash(repr(version)) & 0xFFFFFFFF:x}"  # other files start with fresh choices
    picks = _picks(cohort, widgets, need_labels)
    if picks is None:
        return None
    label = picks.get("label") or label_column(cohort)
    covariates = picks.get("covariate_columns", ())
    study = _kept(
        f"{key}_study",
        (version, picks),
        lambda: as_study(cohort, label, covariates, picks.get("positive"), picks.get("classes", ()), need_labels),
    )
    features = counted(len(study.markers.ids), "SNP" if study.genotypes else "feature")
    st.success(f"Read {counted(len(study.samples), 'sample')} and {features}.")
    if not need_labels:  # a study's notes are in its overview
        for note in study.notes:
            st.caption(escape_markdown(note))
    reading = {keyword: file.name for keyword, file in sheets.items()} | options | picks
    if not covariates and not (label and cohort.columns[label].origin == "covariates"):
        reading.pop("covariates", None)
    return Chosen(study, cohort.name, tuple(file.name for file in files), reading)


def _kept(name: str, version: Any, make: Callable[[], T]) -> T:
    """What `make` gave or raised, which this session keeps until the version changes."""
    if st.session_state.get(name, (None,))[0] != version:
        st.session_state.pop(name, None)  # so that two studies are never in memory at once
        try:
            st.session_state[name] = version, make(), ""
        except InputError as error:
            st.session_state[name] = version, None, str(error)
    _, made, refusal = st.session_state[name]
    if refusal:
        raise InputError(refusal)
    return made


def _picks(cohort: Cohort, key: str, need_labels: bool) -> dict[str, Any] | None:
    """The reader's keywords that differ from its defaults, or None while a needed choice is open."""
    sizes, usual = _kept(f"{key.rpartition('_')[0]}_columns", key, lambda: _survey(cohort))
    labels = [name for name, each in sizes.items() if name == usual or 1 < len(each) <= MAX_CLASSES]
    if not labels:
        if need_labels:
            raise InputError("These files hold no labels. Add a file of labels above, or name the column of classes.")
        return {}
    first, second, third = st.columns(3)
    label = first.selectbox(
        "Label" if need_labels else "Known classes, to score the predictions",
        labels,
        index=labels.index(usual) if usual else None,
        format_func=lambda name: f"{name} ({', '.join([*sizes[name]][:3])}{', …' * (len(sizes[name]) > 3)})",
        placeholder="Choose what to predict" if need_labels else "None",
        key=f"{key}_label",
    )
    if label is None:
        return None if need_labels else {}
    picks: dict[str, Any] = {"label": label} if label != usual else {}
    if not need_labels:
        return picks

    column, key = cohort.columns[label], f"{key}_{labels.index(label)}"
    if needs_positive(column):
        st.warning("The phenotypes are only 0 and 1, and PLINK reads 0 as missing. Say which is the case to go on.")
        case = second.selectbox("The cases have phenotype", ["1", "0"], index=None, key=f"{key}_positive")
        if case is None:
            return None
        picks["positive"] = case
    else:
        classes = read_labels(label, column).classes
        if len(classes) > 2:
            kept = second.multiselect("Classes", classes, classes, key=f"{key}_classes")
            if len(kept) < 2:
                raise InputError("A panel tells classes apart. Keep two or more.")
            picks |= {"classes": kept} if len(kept) < len(classes) else {}
            classes = read_labels(label, column, kept=kept).classes
        if len(classes) == 2:
            hint = "Sensitivity, precision and odds ratios are those of this class."
            positive = second.selectbox("Positive class", classes[::-1], help=hint, key=f"{key}_positive_{classes}")
            picks |= {"positive": positive} if positive != classes[1] else {}

    pedigree = {*headings.IDS, *headings.FATHERS, *headings.MOTHERS}
    offered = [name for name in sizes if name != label and len(sizes[name]) > 1 and headings.key(name) not in pedigree]
    if offered:
        hint = "The result shows what the SNPs add beyond these, such as country or batch."
        given = [name for name in default_covariates(cohort, label) if name in offered]
        if covariates := third.multiselect("Covariates", offered, given, help=hint, key=f"{key}_covariates"):
            picks["covariate_columns"] = covariates
    return picks


def _survey(cohort: Cohort) -> tuple[dict[str, Any], str | None]:
    return {name: class_sizes(column) for name, column in cohort.columns.items()}, label_column(cohort)
