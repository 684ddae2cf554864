"""What a shared server allows its visitors. MOTIFNEST_<NAME> in the environment changes a limit."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass

from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.snps.data.study import Study

ELSEWHERE = "Use less data or a smaller search, or run MotifNest on your own computer."


@dataclass(frozen=True)
class Limits:
    upload_mb: int = 50
    unzipped_mb: int = 200
    letters: int = 5_000_000
    samples: int = 5_000
    calls: int = 150_000_000
    job_seconds: int = 300
    job_mb: int = 1_000
    jobs_a_visitor: int = 4
    runs_a_visitor: int = 100
    queue_length: int = 400
    visitor_mb: int = 200
    disk_mb: int = 2_000
    keep_days: int = 7

    @classmethod
    def from_environment(cls) -> "Limits":
        given = {each.name: os.environ.get(f"MOTIFNEST_{each.name.upper()}") for each in fields(cls)}
        return cls(**{name: int(value) for name, value in given.items() if value})

    def check_seconds(self, estimate: float) -> None:
        if estimate > self.job_seconds:
            raise InputError(
                f"This would take about {estimate:,.0f} seconds, and this server allows {self.job_seconds}. "
                "Choose fewer methods, data sets or repeats, or run MotifNest on your own computer."
            )

    def check_size(self, data: object) -> None:
        """Refuse a data set, or a job's input that holds one, if it is too large."""
        parts = list(parts_of(data))
        for sequences in (part for part in parts if isinstance(part, Sequences)):
            _check(len(sequences.codes), self.letters, "letters")
        for study in (part for part in parts if isinstance(part, Study)):
            _check(len(study.samples), self.samples, "samples")
            _check(len(study.samples) * len(study.markers.ids), self.calls, "calls (samples times SNPs)")


def parts_of(data: object) -> Iterator[object]:
    """A job's input, and each data set that it holds at any depth."""
    yield data
    if isinstance(data, dict | tuple):
        parts = list(data.values() if isinstance(data, dict) else data)
        if not (isinstance(data, tuple) and parts and isinstance(parts[0], str)):  # such as a million SNPs' ids
            for part in parts:
                yield from parts_of(part)
    elif is_dataclass(data) and not isinstance(data, Sequences | Study):
        yield from parts_of(vars(data))


def _check(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"This data has {size:,} {unit}, and this server takes up to {limit:,}. "
            "Use a part of it, or run MotifNest on your own computer."
        )
