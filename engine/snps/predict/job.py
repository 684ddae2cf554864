"""The `predict` job: a saved model applied to new samples, whose SNPs are matched by id and allele."""

from enum import Enum

import numpy as np

from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.settings import Settings
from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.data.study import UNLABELLED, Markers, Study
from motifnest.engine.snps.methods.training import data_of, values_of
from motifnest.engine.snps.metrics import held_out, rocs
from motifnest.engine.snps.models.model import Model, sample_digests
from motifnest.engine.snps.predict.result import PredictInput, Predictions

_COMPLEMENTS = {"A": "T", "C": "G", "G": "C", "T": "A"}
_SAMPLES_PER_STEP = 1000


class Match(Enum):
    """How a file's SNP relates to the model's: (the other allele is counted, the other strand is given)."""

    SAME = (False, False)
    SWAPPED = (True, False)
    FLIPPED = (False, True)
    FLIPPED_AND_SWAPPED = (True, True)


def predict(data: PredictInput, settings: Settings | None = None, progress: Progress = silent) -> Predictions:
    """Apply a model to new samples.

    data: the model, and the new samples as `read_study(..., need_labels=False)` returns them.
    settings: unused, as the job has none.
    progress: called with the fraction done and the name of the stage.

    Returns each sample's class and probabilities, how the SNPs were matched, and scores against any known classes.
    """
    model, study = data.model, data.study
    ids = model.markers.ids
    wanted = set(ids)
    indices = {name: index for index, name in enumerate(study.markers.ids) if name in wanted}
    present = {snp: indices[name] for snp, name in enumerate(ids) if name in indices}
    if not present:
        raise InputError(
            f"The file has none of the model's {len(ids):,} SNPs, such as {ids[0]}. Use a file with the same SNP ids."
        )
    found = {snp: match(_alleles(model.markers, snp), _alleles(study.markers, at)) for snp, at in present.items()}
    matches = {snp: each for snp, each in found.items() if each}
    if not matches:
        raise InputError(
            "The file has the model's SNPs, but with other alleles. Code it as the model's study was coded."
        )

    snps, rows = list(matches), np.arange(len(study.samples))
    values = np.full((len(rows), len(ids)), np.nan, np.float32)
    values[:, snps] = values_of(data_of(study), np.array([present[snp] for snp in snps]), rows)
    if model.genotyped and ((values < 0) | (values > 2)).any():
        raise InputError(
            "The model was fitted to genotypes, but the file has values outside 0 to 2. Use genotype calls."
        )
    swapped = [snp for snp, each in matches.items() if each.value[0]]
    values[:, swapped] = 2 - values[:, swapped]
    absent = ~np.isin(np.arange(len(ids)), snps)

    probabilities = np.empty((len(rows), len(model.classes)))
    for first in range(0, len(rows), _SAMPLES_PER_STEP):
        progress(first / len(rows), "Classifying")
        step = slice(first, first + _SAMPLES_PER_STEP)
        probabilities[step] = model.probabilities(values[step], absent)
    called = np.count_nonzero(~np.isnan(values), axis=1)
    probabilities[called == 0] = 1 / len(model.classes)

    labels = _labels(model, study)
    seen = _seen(model, study, values, whole=not absent.any())
    known = (labels != UNLABELLED) & ~seen
    scored = np.log(probabilities[known].clip(1e-300)), labels[known], np.zeros(known.sum(), int)
    measurable = len(np.unique(labels[known])) == len(model.classes)
    notes = _notes(model, study, present, matches, values)
    if seen.any():
        notes.append(f"Samples that the model was fitted to: {seen.sum():,}. They flatter it, so they are not scored.")
    return Predictions(
        classes=model.classes,
        samples=study.samples,
        probabilities=probabilities,
        called=called,
        snps=len(ids),
        absent=tuple(name for name in ids if name not in indices),
        mismatched=tuple(ids[snp] for snp in found if snp not in matches),
        swapped=len(swapped),
        flipped=sum(each.value[1] for each in matches.values()),
        labels=labels,
        measured=held_out(*scored, np.arange(known.sum())) if measurable else None,
        rocs=rocs(*scored, model.classes) if measurable else (),
        model_beats_chance=model.beats_chance,
        notes=tuple(notes),
    )


def match(model: tuple[str, str], file: tuple[str, str]) -> Match | None:
    """The first reading under which a file's (counted, other) alleles fit the model's. An empty one is unknown."""
    for each in Match:
        swapped, flipped = each.value
        read = [_COMPLEMENTS.get(allele, allele) if flipped else allele for allele in file][:: -1 if swapped else 1]
        agree = all(ours == theirs for ours, theirs in zip(model, read, strict=True) if ours and theirs)
        crossed = any(ours == theirs for ours, theirs in zip(model, reversed(read), strict=True) if ours and theirs)
        if agree and not crossed:
            return each
    return None


def _alleles(markers: Markers, snp: int) -> tuple[str, str]:
    return markers.counted[snp].upper() if markers.counted else "", markers.other[snp].upper() if markers.other else ""


def _seen(model: Model, study: Study, values: np.ndarray, whole: bool) -> np.ndarray:
    """Which samples the model was fitted to, by name. Two cohorts may both call their samples 1, 2 and 3, so the
    names count only if most of those samples also have the same calls, or if absent SNPs leave no way to tell.
    """
    by_name, by_calls = map(np.isin, sample_digests(study.samples, values).T, model.seen.T)
    return by_name if not whole or 2 * by_calls.sum() > by_name.sum() else np.zeros_like(by_name)


def _labels(model: Model, study: Study) -> np.ndarray:
    """The file's labels, where they name the model's classes."""
    numbers = {name.casefold(): number for number, name in enumerate(model.classes)}
    translation = [numbers.get(name.casefold(), UNLABELLED) for name in study.classes]
    return np.array([*translation, UNLABELLED], np.int32)[study.labels]


def _notes(
    model: Model, study: Study, present: dict[int, int], matches: dict[int, Match], values: np.ndarray
) -> list[str]:
    notes = []
    if lacking := len(model.importances) - len(matches):
        weight = 1 - model.importances[list(matches)].sum()
        notes.append(
            f"Absent or with other alleles: {lacking:,} of the model's SNPs, which carry {weight:.0%} of its weight. "
            "They count as unknown, so the probabilities are less sure."
        )
    named = [any(_alleles(model.markers, snp)) and any(_alleles(study.markers, present[snp])) for snp in matches]
    if model.genotyped and not all(named):
        notes.append("The model or the file names no alleles, so both are taken to count the same ones.")
    if model.genotyped and (shifted := _shifted(model, values)):
        notes.append(
            f"Allele frequencies differ greatly from the model's study at {shifted:,} of the SNPs. "
            "Check the strand and the counted allele, and that the population is the same."
        )
    if empty := int(np.isnan(values).all(axis=1).sum()):
        notes.append(f"Samples with no call at any of the model's SNPs, which get no class: {empty:,}.")
    return notes


def _shifted(model: Model, values: np.ndarray) -> int:
    """How many SNPs have a frequency more than 0.25 from the training set's, beyond what sampling explains."""
    called = np.count_nonzero(~np.isnan(values), axis=0)
    gaps = np.abs(np.nansum(values, axis=0) / called.clip(1) - model.coding.fills.mean(axis=0)) / 2
    return int(np.count_nonzero(gaps > 0.25 + 1 / np.sqrt(called.clip(1))))
