"""What a result adds to the store's typed tables, by a method `facts()`. No row is about a sample or a sequence."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class MotifRow:
    name: str
    consensus: str
    sites: int
    p_value: float | None = None
    significant: bool | None = None
    best_match: str | None = None  # the most similar known motif
    data_set: str | None = None  # where a run has several


@dataclass(frozen=True)
class PanelRow:
    snp: str
    weight: float | None = None  # in a linear model of one outcome


@dataclass(frozen=True)
class BenchmarkRow:
    data_set: str
    method: str
    seed: int
    protocol: str | None
    measure: str
    value: float


@dataclass(frozen=True)
class Facts:
    scores: dict[str, float] = field(default_factory=dict)  # by their names in the JSON, such as auc or hypervolume
    motifs: tuple[MotifRow, ...] = ()  # best first
    panel: tuple[PanelRow, ...] = ()  # best first
    benchmark_rows: tuple[BenchmarkRow, ...] = ()


def facts_of(result: object) -> Facts:
    """A result's rows. One without the method adds none."""
    return getattr(result, "facts", Facts)()
