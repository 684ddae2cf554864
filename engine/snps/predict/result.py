"""The input and the result of the `predict` job."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from motifnest.engine.snps.data.study import UNLABELLED, Study
from motifnest.engine.snps.models.model import Model
from motifnest.engine.snps.result import HeldOut, Roc


@dataclass(frozen=True, eq=False)
class PredictInput:
    """What `predict` takes: a model from `read_model` or from a result, and the new samples."""

    model: Model
    study: Study


@dataclass(frozen=True, eq=False)
class Predictions:
    """What `predict` returns. Probabilities are for a population in which the classes are equally common."""

    classes: tuple[str, ...]
    samples: tuple[str, ...]
    probabilities: np.ndarray  # float64[samples, classes]
    called: np.ndarray  # int64[samples]: how many of the model's SNPs each sample has a call for
    snps: int  # in the model
    absent: tuple[str, ...]  # the model's SNPs that the file lacks
    mismatched: tuple[str, ...]  # those that it has with other alleles, which count as missing
    swapped: int  # those whose other allele the file counts
    flipped: int  # those that the file gives on the other strand
    labels: np.ndarray  # int32[samples]: the file's own labels as indices into `classes`, or UNLABELLED
    measured: HeldOut | None  # against those labels, where every class has some
    rocs: tuple[Roc, ...]
    model_beats_chance: bool
    notes: tuple[str, ...]

    @property
    def predicted(self) -> np.ndarray:
        """Each sample's likeliest class, or UNLABELLED if it has no call to go by."""
        return np.where(self.called > 0, self.probabilities.argmax(axis=1), UNLABELLED)

    @property
    def matched(self) -> int:
        return self.snps - len(self.absent) - len(self.mismatched)

    def headline(self) -> str:
        count = len(self.samples)
        done = (
            f"Classified {count:,} sample{'s' * (count != 1)} with {self.matched:,} of the model's {self.snps:,} SNPs"
        )
        if not self.model_beats_chance:
            done += ", but the model did not beat chance in its own study"
        return (
            f"{done}: against the file's own labels, the AUC is {self.measured.auc}." if self.measured else f"{done}."
        )

    def rows(self) -> list[dict[str, Any]]:
        counts = np.bincount(self.predicted[self.called > 0], minlength=len(self.classes))
        return [{"predicted": name, "samples": int(count)} for name, count in zip(self.classes, counts, strict=True)]

    def as_json(self) -> dict[str, Any]:
        labels = (*self.classes, None)  # UNLABELLED is -1, the last
        predictions = [
            {"sample": name, "label": labels[best], "probabilities": dict(zip(self.classes, row, strict=True))}
            for name, best, row in zip(self.samples, self.predicted, self.probabilities.tolist(), strict=True)
        ]
        return {
            "headline": self.headline(),
            "predictions": predictions,
            "snps": self.snps,
            "matched": self.matched,
            "absent": len(self.absent),
            "mismatched": len(self.mismatched),
            "swapped": self.swapped,
            "flipped": self.flipped,
            "auc": self.measured and self.measured.auc.value,
            "notes": list(self.notes),
        }
