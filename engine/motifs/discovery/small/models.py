"""The parameters of motifs while they are refined."""

from dataclasses import dataclass, fields

import numpy as np

from motifnest.engine.motifs.discovery.small.prior import Prior, occupancy_logs

NEW = -1  # the guide of a motif that no known motif led to


@dataclass(frozen=True, eq=False)
class Models:
    """Motifs that are refined together, one row each."""

    log_columns: np.ndarray  # float32[motifs, maximum width, letters]; 0 past a motif's width
    learnt: np.ndarray  # bool[motifs, maximum width]: a spacer's columns and a known motif's are not
    widths: np.ndarray
    palindromic: np.ndarray
    periods: np.ndarray  # from one box of a direct repeat to the other, or 0
    guides: np.ndarray  # indices among the known motifs, or NEW
    occupancy: np.ndarray  # see `occupancy_logs`
    zones: np.ndarray  # the fraction of the sites in each part of a sequence
    log_prior: np.ndarray  # of a new motif's width, spacer and symmetry, or of a known motif
    evidence: np.ndarray  # the log Bayes factor that each is expected to reach

    @classmethod
    def starting(cls, matrices: list[np.ndarray], prior: Prior) -> "Models":
        """Motifs with these columns, and a site in most sequences."""
        count, max_width = len(matrices), len(prior.log_widths) - 1
        log_columns = np.zeros((count, max_width, len(prior.frequencies)), np.float32)
        for row, matrix in enumerate(matrices):
            log_columns[row, : len(matrix)] = np.log(matrix)
        return cls(
            log_columns,
            learnt=np.zeros((count, max_width), bool),
            widths=np.array([len(matrix) for matrix in matrices], np.int64),
            palindromic=np.zeros(count, bool),
            periods=np.zeros(count, np.int64),
            guides=np.full(count, NEW),
            occupancy=occupancy_logs(np.tile([0.6, 0.5 if prior.any_number else 0.001], (count, 1))),
            zones=np.tile(prior.placement.values[0], (count, 1)),
            log_prior=np.zeros(count),
            evidence=np.zeros(count),
        )

    def __len__(self) -> int:
        return len(self.widths)

    def matrix(self, row: int) -> np.ndarray:
        return np.exp(self.log_columns[row, : self.widths[row]])

    def take(self, rows: np.ndarray | list[int]) -> "Models":
        return Models(*(getattr(self, each.name)[rows] for each in fields(self)))

    def join(self, other: "Models") -> "Models":
        return Models(*(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)))

    def best(self, count: int) -> "Models":
        """Those with the most evidence, best first. Motifs with equal evidence have converged on one another."""
        rows = np.unique(-self.evidence.round(2), return_index=True)[1][:count]
        return self.take(rows[np.isfinite(self.evidence[rows])])
