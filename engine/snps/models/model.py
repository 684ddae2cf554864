"""A fitted panel as plain data, and its file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motifnest.engine.snps.data.study import Markers
from motifnest.engine.snps.models.encoding import Coding
from motifnest.engine.snps.models.fitted import Classifier


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted panel: its SNPs, their coding and a classifier. `predict` applies it, and `write_model` saves it."""

    classes: tuple[str, ...]
    markers: Markers
    genotyped: bool  # whether it was fitted to calls, rather than to real values
    coding: Coding
    classifier: Classifier
    slope: float  # turns scores into log odds; it is fitted to the held-out scores
    importances: np.ndarray  # float64[snps]: each SNP's fraction of the model's weight
    beats_chance: bool
    held_out_auc: float
    seen: np.ndarray  # the `sample_digests` of the training samples, so that the model is not scored on them

    def probabilities(self, values: np.ndarray, absent: np.ndarray) -> np.ndarray:
        """float[samples, classes] from float32[samples, snps]. The SNPs in the mask `absent` were not measured."""
        return softmax(self.slope * self.coding.scores(self.classifier, values, absent))


def sample_digests(samples: Sequence[str], values: np.ndarray) -> np.ndarray:
    """uint64[samples, 2]: a hash of each sample's name, and one of its name with its values at the panel."""
    calls = np.nan_to_num(values.astype(np.float32).round(2), nan=-1) + np.float32(0)  # which makes -0 plain 0
    keys = (
        key for name, row in zip(samples, calls, strict=True) for key in (name.encode(), name.encode() + row.tobytes())
    )
    digests = b"".join(hashlib.sha256(key).digest()[:8] for key in keys)
    return np.frombuffer(digests, "<u8").reshape(-1, 2).copy()


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
