"""The PGS Catalog's scoring files: a weight for each effect allele."""

import csv
import io
import re
from collections.abc import Callable, Sequence

import numpy as np

from motifnest.engine.formats.cells import numbers, positions_in
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import quoted
from motifnest.engine.snps.data.study import Markers
from motifnest.engine.snps.models.encoding import NO_PAIRS, Coding
from motifnest.engine.snps.models.fitted import Classifier, Polynomial
from motifnest.engine.snps.models.model import Model

_HEADER = re.compile(r"^(?!\"?#).*effect_weight.*$", re.MULTILINE | re.IGNORECASE)
_UNSUPPORTED = ("is_haplotype", "is_diplotype", "is_interaction")
_MISSING = {"", "NA", "NR", "None", "nan", "."}


def is_scoring_file(text: str) -> bool:
    return bool(re.search("effect_weight|PGS CATALOG|dosage_0_weight", text, re.IGNORECASE))


def write_scoring_file(model: Model) -> bytes:
    """A linear model's weights per allele. With more than two classes, each class has a column of them.

    The catalog's lines of metadata are left out, since PLINK 1.9 stops at them.
    """
    weights, markers = model.allele_weights(), model.markers
    assert weights is not None
    unknown = ("",) * len(markers.ids)
    alleles = np.array([markers.counted or unknown, markers.other or unknown], object)
    # PLINK can score only an allele that has a name. Counting the other one shifts all scores alike.
    swapped = (alleles[0] == "") & (alleles[1] != "")
    alleles[:, swapped], weights = alleles[::-1, swapped], np.where(swapped[:, None], -weights, weights)
    copies = np.where(swapped, 2 - model.coding.means, model.coding.means)
    effect, other = np.where(alleles == "", ".", alleles).tolist()
    columns: dict[str, Sequence] = {"rsID": markers.ids, "effect_allele": effect, "other_allele": other}
    if len(model.classes) > 2:
        names = [f"effect_weight_{'_'.join(name.split())}" for name in model.classes]
    else:
        names, weights = ["effect_weight"], np.diff(weights) if model.classes else weights
    columns |= {name: [f"{each:.8g}" for each in row] for name, row in zip(names, weights.T.tolist(), strict=True)}
    if markers.chromosomes and markers.positions is not None and markers.positions.any():
        columns |= {"chr_name": markers.chromosomes, "chr_position": markers.positions.tolist()}
    columns["allelefrequency_effect"] = [f"{each / 2:.6g}" for each in copies.tolist()]
    text = io.StringIO()
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    table.writerow(columns)
    table.writerows(zip(*columns.values(), strict=True))
    return text.getvalue().encode()


def scoring_model(text: str, name: str) -> Model:
    """The model whose value is the sum of a scoring file's weights over a sample's effect alleles."""
    header = _HEADER.search(text)
    if not header:
        raise InputError(f"{name} has no effect_weight column. Only scores with one weight per allele can be applied.")
    about = dict(re.findall(r"^#+(\w+)=([^\t\n]*)", text[: header.start()], re.MULTILINE))
    columns = _columns(text[header.start() :], name)

    def cells(*names: str) -> list[str]:
        """Each row's first value in these columns."""
        found = [""] * len(columns["effect_allele"])
        for column in (columns[each] for each in reversed(names) if each in columns):
            found = [later if cell in _MISSING else cell for cell, later in zip(column, found, strict=True)]
        return found

    def checked(column: str, parse: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """NaN where a cell is empty."""
        values = parse(texts := cells(column))
        if wrong := [texts[row] for row in np.flatnonzero(np.isnan(values)) if texts[row]]:
            raise InputError(f"The column {column} of {name} must hold numbers, but has {quoted(wrong[0])}. Fix it.")
        return values

    def flags(column: str) -> np.ndarray:
        """pgsc_calc's files say the same in their column effect_type."""
        if column not in columns and "effect_type" in columns:
            return np.array(list(map({column, column.removeprefix("is_")}.__contains__, columns["effect_type"])))
        return np.isin(columns.get(column, ""), ("True", "TRUE", "true", "1"))

    if kinds := [each for each in _UNSUPPORTED if flags(each).any()]:
        raise InputError(f"{name} has rows marked {kinds[0]}. Only scores of single variants can be applied.")
    if len(scores := set(columns.get("accession", ()))) > 1:
        raise InputError(f"{name} holds {len(scores):,} scores, by its column accession. Keep the rows of one.")
    if "" in columns["effect_allele"]:
        row = columns["effect_allele"].index("") + 1
        raise InputError(f"Row {row:,} below the header of {name} has no effect_allele. Fill it in, or remove the row.")
    weights = checked("effect_weight", numbers)
    if not np.isfinite(weights).all():
        raise InputError(f"Variant {np.isfinite(weights).argmin() + 1:,} of {name} has no effect_weight. Fill it in.")
    # Harmonised positions are of another build than the author's, so the two are never mixed.
    chromosome, position = ("hm_chr", "hm_pos") if "hm_pos" in columns else ("chr_name", "chr_position")
    chromosomes = cells(chromosome)
    positions = np.nan_to_num(checked(position, positions_in)).astype(np.int64)
    ids = zip(cells("hm_rsid", "rsid"), chromosomes, positions.tolist(), strict=True)
    others = cells("other_allele", "reference_allele", "hm_inferotherallele")
    markers = Markers(
        ids=tuple(given or (f"{on}:{at}" if at else ".") for given, on, at in ids),
        counted=tuple(cells("effect_allele")),
        other=tuple("" if "/" in each else each for each in others),
        chromosomes=tuple(chromosomes) if any(chromosomes) else (),
        positions=positions if positions.any() else None,
    )
    frequencies = numbers(cells("allelefrequency_effect"))
    # A dominant allele counts once in 1 or 2 copies, and a recessive one once in 2: each is a parabola.
    bends = (flags("is_recessive") / 2 - flags("is_dominant") / 2) * weights
    slopes = weights * (1 + flags("is_dominant") / 2 - 1.5 * flags("is_recessive"))
    ones = np.ones(len(weights), np.float32)
    return Model(
        classes=(),
        markers=markers,
        genotyped=True,
        coding=Coding("mean", 2 * ones[None] * frequencies, NO_PAIRS, np.empty((2, 0, 2)), 0 * ones, ones),
        classifier=Classifier(Polynomial(slopes[:, None], np.zeros(1), bends[:, None] if bends.any() else None)),
        slope=1.0,
        importances=weights**2 / (weights @ weights or 1),
        beats_chance=True,
        held_out_auc=float("nan"),
        trait=f"the score {about['pgs_id']}" if about.get("pgs_id") else "a polygenic score",
        scoring_file=True,
    )


def _columns(text: str, name: str) -> dict[str, tuple[str, ...]]:
    """The table's columns, by their names in lower case."""
    lines = [line for line in text.split("\n") if line.strip(' \t,;"') and not line.startswith("#")]
    delimiter = next((each for each in "\t;," if each in lines[0]), " ")
    header, *rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    names = [each.strip().lower() for each in header]
    if len(several := [each for each in names if each.startswith("effect_weight")]) > 1:
        raise InputError(f"{name} has {len(several)} columns of weights. Keep one, and name it effect_weight.")
    if "effect_allele" not in names or not {"rsid", "hm_rsid", "chr_position", "hm_pos"} & set(names):
        raise InputError(f"{name} needs the columns effect_allele, and rsID or chr_name with chr_position.")
    if not rows:
        raise InputError(f"{name} has a header but no variants. Download it again.")
    padding = [""] * len(names)
    cells = zip(*((row + padding)[: len(names)] for row in rows), strict=True)
    return {each: tuple(map(str.strip, column)) for each, column in zip(names, cells, strict=True)}
