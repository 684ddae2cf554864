"""Classes from a column of labels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from motifnest.engine.formats.genotypes import headings
from motifnest.engine.formats.genotypes.cohort import Cohort, Column, listed, quoted
from motifnest.engine.formats.genotypes.tokenizer.codes import MISSING_WORDS
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.study import UNLABELLED

MAX_CLASSES = 50

_NEGATIVE = re.compile(
    r"\b(controls?|ctrl|ctl|unaffected|healthy|normal|benign|no|non\w*|not|false|negative|neg|absent|wild|wt|n)\b"
)
_POSITIVE = re.compile(
    r"\b(cases?|affected|diseased?|patients?|tumou?r|cancer|malignant|yes|true|positive|pos|present|event|y)\b"
)
_WHOLE = re.compile(r"(-?\d{1,9})(?:[.,]0+)?")


@dataclass(frozen=True, eq=False)
class Labels:
    indices: np.ndarray  # int32[samples]: an index into `classes`, or UNLABELLED
    classes: tuple[str, ...]
    notes: tuple[str, ...] = ()


def label_column(cohort: Cohort) -> str | None:
    """The column that is plainly the label, if only one is. A file of labels comes before the genotypes' own."""
    for origin in ("labels", "genotypes", "covariates"):
        names = [name for name, column in cohort.columns.items() if column.origin == origin]
        likely = [name for name in names if headings.key(name) in headings.LABELS and class_sizes(cohort.columns[name])]
        if origin == "labels" and not likely:
            likely = [name for name in names if headings.key(name) not in headings.IDS and not headings.traits([name])]
            likely = names if len(names) == 1 else likely
        if likely or (origin == "labels" and names):
            return likely[0] if len(likely) == 1 else headings.find(likely, ("label",))
    return None


def class_sizes(column: Column) -> Counter[str]:
    """How many samples have each label. The spellings of one label are counted together."""
    return Counter(label for label in spelled(column) if label)


def spelled(column: Column) -> list[str]:
    """Each cell in the commonest spelling of its value, whatever the case and spaces, or "" if it is missing."""
    commonest: dict[str, str] = {}
    spelling = {}
    for cell, _ in Counter(column.cells).most_common():
        text = " ".join(cell.split())
        text = whole[1] if (whole := _WHOLE.fullmatch(text)) else text
        missing = text.upper() in MISSING_WORDS or text == "-9"
        spelling[cell] = "" if missing else commonest.setdefault(normalize("NFKC", text).casefold().rstrip("."), text)
    if "+" in commonest and "-" in spelling:
        spelling["-"] = "-"
    return [spelling[cell] for cell in column.cells]


def needs_positive(column: Column) -> bool:
    """Whether this is a PLINK phenotype of only 0 and 1, which PLINK itself would read as missing and control."""
    return column.plink and set(class_sizes(column)) == {"0", "1"}


def read_labels(name: str, column: Column, positive: str | None = None, kept: Sequence[str] = ()) -> Labels:
    """With two classes, the positive one comes second."""
    cells, notes = spelled(column), []
    if needs_positive(column):
        if positive is None:
            raise InputError(
                "The phenotypes are only 0 and 1, and PLINK reads 0 as missing. If 1 is a case and 0 a control, "
                "choose 1 as the positive class (--positive 1), or recode them as 2 and 1."
            )
        positive = _class_named(positive, ["0", "1"]) if positive.casefold() != "case" else "1"
        notes.append(f"The phenotype {positive} was read as case, and {1 - int(positive)} as control.")
        cells, positive = [cell and ("case" if cell == positive else "control") for cell in cells], None
    elif column.plink and set(cells) <= {"", "0", "1", "2"}:
        cells = [{"1": "control", "2": "case"}.get(cell, "") for cell in cells]
        positive = {"1": "control", "2": "case"}.get(positive or "", positive)

    classes = sorted(set(cells) - {""}, key=_natural)
    if kept:
        classes = sorted({_class_named(each, classes) for each in kept}, key=_natural)
    if len(classes) > MAX_CLASSES or (len(classes) > 2 and any(re.fullmatch(r"-?\d*[.,]\d+", c) for c in classes)):
        raise InputError(
            f"{quoted(name)} has {len(classes):,} different values ({listed(classes, 3)}), so it is a measure or an "
            f"id. Choose a label with 2 to {MAX_CLASSES} classes."
        )
    if positive is not None and len(classes) > 2:
        raise InputError(f"Only one of two classes can be positive. Keep two of {listed(classes)} (--classes).")
    if len(classes) == 2:
        chosen = _class_named(positive, classes) if positive is not None else max(classes[::-1], key=_positiveness)
        classes.sort(key=chosen.__eq__)
    index = {label: at for at, label in enumerate(classes)}
    return Labels(np.array([index.get(cell, UNLABELLED) for cell in cells], np.int32), tuple(classes), tuple(notes))


def _class_named(text: str, classes: list[str]) -> str:
    for label in classes:
        if label.casefold() == " ".join(text.split()).casefold():
            return label
    raise InputError(f"No sample has the label {quoted(text)}. Choose from {listed(classes)}.")


def _natural(label: str) -> tuple[int, str]:
    return (int(label), "") if _WHOLE.fullmatch(label) else (10**9, label.casefold())


def _positiveness(label: str) -> int:
    words = label.casefold().replace("_", " ")
    return -1 if _NEGATIVE.search(words) or label == "-" else int(bool(_POSITIVE.search(words)))
