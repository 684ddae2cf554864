"""Reading a user's files once, and giving their columns a role: label, covariate, group or SNP."""

from collections import Counter
from typing import Any

import streamlit as st

from motifnest.engine.formats.genotypes import headings
from motifnest.engine.formats.genotypes.cohort import Cohort, Column
from motifnest.engine.formats.genotypes.samples.covariates import default_covariates
from motifnest.engine.formats.genotypes.samples.labels import (
    MAX_CLASSES,
    coding_in_doubt,
    is_measure,
    label_column,
    read_labels,
)
from motifnest.engine.formats.genotypes.samples.values import is_number, value_counts
from motifnest.engine.formats.genotypes.studies import as_study, read_cohort
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import counted
from motifnest.pages.widgets.inputs.chosen import Chosen, File
from motifnest.pages.widgets.inputs.kept import kept
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.background import read_in_worker

Keywords = dict[str, Any]

CLASSES, MEASURED = "Classes", "A measured trait"
_MANY_VALUES = 10


def choose_study(
    files: list[File], sheets: dict[str, File], options: Keywords, *, key: str, need_labels: bool, **fixed: Any
) -> Chosen | None:
    """`fixed` are keywords of `as_study` that the page sets, and the user does not."""
    names = tuple(file.name for file in files)
    version = ([(file.name, file.version) for file in files], {k: file.version for k, file in sheets.items()})

    def widgets(*keywords: str) -> str:
        """A choice starts afresh when the genotypes change, or one of these files."""
        return f"{key}_{hash(repr((version[0], [*map(version[1].get, keywords)]))) & 0xFFFFFFFF:x}"

    def read(slot: str, keywords: Keywords) -> Cohort:
        def make() -> Cohort:
            with st.spinner("Reading the genotypes", show_time=True):
                given: Keywords = {keyword: file.source() for keyword, file in sheets.items()}
                return read_in_worker(read_cohort, *(file.source() for file in files), **given, **keywords)

        return kept(f"{key}_{slot}", (version, keywords), make)

    cohort = read("cohort", options)
    if cohort.doubtful and need_labels:
        if not (answers := _ask_roles(cohort.doubtful, widgets())):
            return None
        options = options | {role: [*options.get(role, ()), *each] for role, each in answers.items()}
        cohort = read("settled", options)
    counts = kept(f"{key}_columns", (version, options), lambda: {n: value_counts(c) for n, c in cohort.columns.items()})
    ignored = options.get("ignore", ())
    picks = _picks(cohort, counts, ignored, widgets("labels"), need_labels)
    if picks is None:
        return None
    roles = {"covariate_columns": () if need_labels else None, "ignore": ignored, "need_labels": need_labels}
    study = kept(f"{key}_study", (version, options, picks, fixed), lambda: as_study(cohort, **roles | picks | fixed))

    features = counted(len(study.markers.ids), "SNP" if study.genotypes or study.markers.counted else "feature")
    beside = "".join(f", with {keyword} from {file.name}" for keyword, file in sheets.items())
    st.success(escape_markdown(f"Read {counted(len(study.samples), 'sample')} and {features}{beside}."))
    if not need_labels:  # a study's notes are in its overview
        for note in study.notes:
            st.caption(escape_markdown(note))
    reading = {keyword: file.name for keyword, file in sheets.items()} | options | picks
    reading.pop("measured", None)  # the job says that
    if need_labels and not study.covariates:  # or a command would take all of the file's columns
        unused = [name for name in default_covariates(cohort.columns) if name not in (study.label, *ignored)]
        reading |= {"ignore": [*ignored, *unused]} if unused else {}
    return Chosen(study, cohort.name, names, reading)


def _state(key: str) -> Keywords:
    """A widget's key, and that it keeps its value while the user looks at an example or another page."""
    return {"key": key, "persist_state": "session"}


def _ask_roles(names: tuple[str, ...], key: str) -> dict[str, list[str]]:
    """The reader's keywords for the doubtful columns, or none until each has an answer."""
    roles = {"ignore": "About the samples", "snp_columns": "A SNP"}
    answers = {
        name: st.radio(
            f"**{escape_markdown(name)}** is not named like the SNPs. What is it?",
            roles,
            index=None,
            format_func=roles.__getitem__,
            horizontal=True,
            help="A column about the samples can be the label, a covariate or the groups.",
            **_state(f"{key}_role_{name}"),
        )
        for name in names
    }
    if None in answers.values():
        return {}
    return {role: [name for name in names if answers[name] == role] for role in roles if role in answers.values()}


def _picks(
    cohort: Cohort, counts: dict[str, Counter[str]], ignored: list[str], key: str, need_labels: bool
) -> Keywords | None:
    """The keywords of `as_study` that differ from its defaults, or None while a needed choice is open."""
    free = {name: column for name, column in cohort.columns.items() if name not in ignored}
    usual, varied = label_column(free), [name for name, each in counts.items() if len(each) > 1]
    possible = [name for name in varied if len(counts[name]) <= MAX_CLASSES or is_measure(counts[name], 0)]
    labels = [name for name in counts if name == usual or name in possible]
    if not labels:
        if need_labels:
            raise InputError("These files hold no labels. Add a file of labels above, or name the column of classes.")
        return {}
    first, second = st.columns(2)
    label = first.selectbox(
        "Label" if need_labels else "Known labels, to score the predictions",
        labels,
        index=labels.index(usual) if usual else None,
        format_func=lambda name: _with_values(name, counts[name]),
        placeholder="Choose what to predict" if need_labels else "None",
        **_state(f"{key}_label"),
    )
    if label is None:
        return None if need_labels else {}
    picks: Keywords = {"label": label} if label != usual else {}
    if not need_labels:
        return picks
    key = f"{key}_{label}"
    with second:
        outcome = _outcome(label, cohort.columns[label], counts[label], key)
    if outcome is None:
        return None
    others = [name for name in varied if name != label]
    return picks | outcome | _other_roles(others, default_covariates(free), counts, key)


def _with_values(name: str, counts: Counter[str]) -> str:
    values = [*counts]
    if len(values) > _MANY_VALUES and all(map(is_number, values)):
        return f"{name} ({len(values):,} different numbers)"
    return f"{name} ({', '.join(value[:12] for value in values[:3])}{', …' * (len(values) > 3)})"


def _outcome(label: str, column: Column, counts: Counter[str], key: str) -> Keywords | None:
    """Whether the label is measured, or else which classes it has."""
    if is_measure(counts, len(column.cells)):
        st.caption("This label is a measured trait, so the panel predicts its value.")
        return {"measured": True}
    if len(counts) > 2 and all(map(is_number, counts)):
        start = int(len(counts) > _MANY_VALUES and not headings.is_grouping(label))
        if st.selectbox("Its numbers are", [CLASSES, MEASURED], start, **_state(f"{key}_kind")) == MEASURED:
            return {"measured": True}
    if doubt := coding_in_doubt(label, column):
        answers: dict[str, Keywords]
        if doubt == ("0", "1"):
            st.warning("The phenotypes are only 0 and 1, and PLINK reads 0 as missing. Say which is the case to go on.")
            question, answers = "The cases have phenotype", {each: {"positive": each} for each in ("1", "0")}
        else:
            question = "0, 1 and 2 are"
            answers = {"Three classes": {"classes": list(doubt)}, "Missing, control and case": {"positive": "2"}}
        answer = st.selectbox(question, answers, index=None, **_state(f"{key}_coding"))
        return answers[answer] if answer else None

    picks: Keywords = {}
    classes = read_labels(label, column).classes
    if len(classes) > 2:
        wanted = st.multiselect("Classes", classes, placeholder=f"All {len(classes)}", **_state(f"{key}_classes"))
        if len(wanted) == 1:
            st.info("A panel tells classes apart. Add another.")
            return None
        picks |= {"classes": wanted} if wanted else {}
        classes = read_labels(label, column, kept=wanted).classes
    elif column.plink and set(counts) == {"0", "1", "2"} and st.checkbox("0 is a third class", **_state(f"{key}_0")):
        return {"classes": sorted(counts)}
    if len(classes) == 2:
        hint = "Sensitivity, precision and odds ratios are those of this class."
        positive = st.selectbox("Positive class", classes[::-1], help=hint, **_state(f"{key}_positive_{classes}"))
        picks |= {"positive": positive} if positive != classes[1] else {}
    return picks


def _other_roles(names: list[str], usual: list[str], counts: dict[str, Counter[str]], key: str) -> Keywords:
    picks: Keywords = {}
    left, right = st.columns(2)
    pedigree = {*headings.IDS, *headings.FATHERS, *headings.MOTHERS}
    if offered := [name for name in names if headings.key(name) not in pedigree]:
        hint = "These enter the model, so that the panel holds the SNPs that add to them."
        given = [name for name in usual if name in offered]
        picks["covariate_columns"] = left.multiselect(
            "Covariates", offered, given, placeholder="None", help=hint, **_state(f"{key}_covariates_{given}")
        )
    if shared := [name for name in names if len(counts[name]) < counts[name].total()]:
        hint = "Samples with the same value, such as a family, a herd or a patient, stay in one fold."
        picks["groups"] = right.selectbox(
            "Groups", shared, None, placeholder="None", help=hint, **_state(f"{key}_groups")
        )
    return {keyword: value for keyword, value in picks.items() if value}
