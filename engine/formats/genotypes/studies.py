"""A study from a geneticist's files: PLINK, VCF, a GEO series matrix, or a table either way round."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifnest.engine.formats.genotypes import headings
from motifnest.engine.formats.genotypes.cohort import Cohort, counted, listed, quoted, with_distinct_snps
from motifnest.engine.formats.genotypes.files import read_genotypes
from motifnest.engine.formats.genotypes.plink import PEDIGREE
from motifnest.engine.formats.genotypes.samples.labels import Labels, class_sizes, label_column, read_labels
from motifnest.engine.formats.genotypes.samples.sample_sheets import joined, read_sample_sheet
from motifnest.engine.formats.genotypes.samples.traits import is_free_text, read_covariate, read_families
from motifnest.engine.formats.source import Source
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.study import UNLABELLED, Covariate, Study


def read_study(
    *sources: Source,
    label: str | None = None,
    labels: Source | None = None,
    covariates: Source | None = None,
    covariate_columns: Sequence[str] = (),
    positive: str | None = None,
    classes: Sequence[str] = (),
    ignore: Sequence[str] = (),
    rows: str | None = None,
    need_labels: bool = True,
) -> Study:
    """Read genotypes with their labels and covariates, and return a Study, whose notes say what was left out.

    sources: one file, or those of a PLINK set. A path to one file of a set finds the others.
    label: the column, row or GEO characteristic that holds the classes, where its name does not show that.
    labels, covariates: files with a row for each sample, which are joined by sample id.
    covariate_columns: the columns that are covariates. By default, those of the `covariates` file.
    positive: the positive one of two classes.
    classes: the classes to keep. By default, all.
    ignore: columns or rows of a table that are no SNPs.
    rows: "samples" or "snps", for a table that does not show which way round it is.
    need_labels: False keeps every sample, as for prediction, and reads labels only where they are unambiguous.
    """
    named = [*ignore, *covariate_columns, *filter(None, [label])]
    cohort = read_cohort(*sources, labels=labels, covariates=covariates, named=named, rows=rows)
    return as_study(cohort, label, covariate_columns or None, positive, classes, need_labels)


def read_cohort(
    *sources: Source,
    labels: Source | None = None,
    covariates: Source | None = None,
    named: Sequence[str] = (),
    rows: str | None = None,
) -> Cohort:
    """All that the files hold. This is the slow half of `read_study`. `named` columns or rows are no SNPs."""
    if rows not in (None, "samples", "snps"):
        raise InputError(f"The rows of a table are 'samples' or 'snps', not {rows!r}.")
    files = {"labels": labels, "covariates": covariates}
    sheets = {origin: read_sample_sheet(source) for origin, source in files.items() if source is not None}
    known = set().union(*(sheet.possible_ids() for sheet in sheets.values()))
    cohort = with_distinct_snps(read_genotypes(sources, rows, frozenset(named), known))
    for origin, sheet in sheets.items():
        cohort = joined(cohort, sheet, origin)
    return cohort


def as_study(
    cohort: Cohort,
    label: str | None = None,
    covariate_columns: Sequence[str] | None = None,
    positive: str | None = None,
    classes: Sequence[str] = (),
    need_labels: bool = True,
) -> Study:
    label = _column_named(cohort, label) if label is not None else label_column(cohort)
    labels = _labels(cohort, label, positive, classes, need_labels)
    notes = [*cohort.notes, *labels.notes]
    kept = np.flatnonzero((labels.indices != UNLABELLED) | (not need_labels))
    if left_out := len(cohort.samples) - len(kept):
        names = [cohort.samples[sample] for sample in np.flatnonzero(labels.indices == UNLABELLED).tolist()]
        why = "outside the chosen classes" if classes else "without a label"
        notes.append(f"Left out {counted(left_out, 'sample')} {why}: {listed(names, 5)}.")
    samples = tuple(cohort.samples[sample] for sample in kept.tolist())
    if twice := [sample for sample, count in Counter(samples).items() if count > 1]:
        notes.append(f"Listed more than once, and so kept in one fold: {listed(twice)}.")

    everyones, family_notes = read_families(cohort)
    families = tuple(everyones[sample] for sample in kept)
    covariates, covariate_notes = _covariates(cohort, label, covariate_columns)
    data = cohort.data
    if left_out:
        data = data.take_samples(kept) if isinstance(data, Genotypes) else data.take(kept, axis=1)
    return Study(
        samples,
        cohort.markers,
        labels.indices[kept],
        labels.classes,
        genotypes=data if isinstance(data, Genotypes) else None,
        values=None if isinstance(data, Genotypes) else data,
        families=families if len(set(families)) < len(set(samples)) else (),
        covariates=tuple(replace(each, values=each.values[kept]) for each in covariates),
        notes=(*notes, *family_notes, *covariate_notes),
    )


def default_covariates(cohort: Cohort, label: str | None) -> list[str]:
    """The columns of the covariate file, but for labels, ids, free text and the pedigree."""
    others = headings.IDS | {*headings.FATHERS, *headings.MOTHERS, *headings.LABELS} - {"group"}
    return [
        name
        for name, column in cohort.columns.items()
        if column.origin == "covariates"
        and name != label
        and headings.key(name) not in others
        and not is_free_text(column)
    ]


def _column_named(cohort: Cohort, name: str) -> str:
    if found := name if name in cohort.columns else headings.find(cohort.columns, [headings.key(name)]):
        return found
    choices = f"Choose from {listed(cohort.columns, 20)}." if cohort.columns else "Give a file that holds it."
    raise InputError(f"There is no column named {quoted(name)} beside the genotypes of {cohort.name}. {choices}")


def _labels(cohort: Cohort, label: str | None, positive: str | None, classes: Sequence[str], needed: bool) -> Labels:
    none = Labels(np.full(len(cohort.samples), UNLABELLED, np.int32), ())
    if not needed:
        try:
            return read_labels(label, cohort.columns[label], positive, classes) if label else none
        except InputError as error:
            return replace(none, notes=(f"The labels were not read. {error}",))
    if label is None:
        if choices := [name for name, column in cohort.columns.items() if class_sizes(column) and not column.plink]:
            raise InputError(
                f"Say which of {listed(choices, 20)} is the label (--label), or give a file of labels (--labels)."
            )
        raise InputError(f"{cohort.name} has no labels. Add a column named 'label', or a file of labels (--labels).")
    labels = read_labels(label, cohort.columns[label], positive, classes)
    if len(labels.classes) < 2:
        held = f"only the class {quoted(labels.classes[0])}" if labels.classes else "no labels"
        raise InputError(f"{quoted(label)} holds {held}. Choose a label with two or more classes.")
    if label not in ("label", "PHENOTYPE"):
        labels = replace(labels, notes=(*labels.notes, f"The label is {quoted(label)}."))
    return labels


def _covariates(cohort: Cohort, label: str | None, names: Sequence[str] | None) -> tuple[list[Covariate], list[str]]:
    chosen = default_covariates(cohort, label) if names is None else [_column_named(cohort, name) for name in names]
    if label in chosen:
        raise InputError(f"{quoted(label)} cannot be both the label and a covariate. Choose other covariates.")
    given = [name for name, column in cohort.columns.items() if column.origin == "covariates" and name != label]
    passed = [name for name in given if name not in chosen and name not in PEDIGREE] if names is None else []
    notes = [f"These look like ids, labels or free text, and are no covariates unless named: {listed(passed)}."]
    return [read_covariate(name, cohort.columns[name]) for name in dict.fromkeys(chosen)], notes if passed else []
