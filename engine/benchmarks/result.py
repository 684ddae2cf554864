"""A finished benchmark."""

import json
from dataclasses import dataclass
from typing import Any

from motifnest.engine.benchmarks.records import Records
from motifnest.engine.runtime.facts import BenchmarkRow, Facts


@dataclass(frozen=True, eq=False)
class Benchmark(Records):
    """The records of a benchmark, with the headline and the tables that they add up to."""

    @property
    def tables(self) -> Any:
        """The module that tabulates this kind of benchmark."""
        from motifnest.engine.benchmarks import motif_tables, snp_tables

        return motif_tables if self.of_motifs else snp_tables

    def headline(self) -> str:
        return self.tables.headline(self)

    def rows(self) -> list[dict[str, Any]]:
        """One row for each method."""
        return _records(self.tables.overview(self))

    def as_json(self) -> dict[str, Any]:
        return {
            "suite": self.suite,
            "settings": vars(self.settings),
            "rows": _records(self.tables.runs(self)),
            "summary": self.rows(),
            "notes": list(self.notes),
            "provenance": self.provenance,
        }

    def facts(self) -> Facts:
        rows = (
            BenchmarkRow(row["set"], row["method"], row["seed"], row.get("protocol"), measure, float(value))
            for row in _records(self.tables.runs(self))
            for measure, value in row.items()
            if measure != "seed" and isinstance(value, int | float)
        )
        return Facts(benchmark_rows=tuple(rows))


def _records(table: Any) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records", double_precision=15))
