"""Several runs in a few tables, read from the store's own."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.engine.jobs.registry import JOBS
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.server import service

RANKS_SHOWN = 10


def compare(runs: Sequence[Run]) -> None:
    if len({run.job for run in runs}) == 1:
        st.info(escape_markdown(f"These runs {_data_of(runs)}, and {_settings_of(runs)}."))
    scores = service().facts("scores", runs)
    numbers = ("Seconds", *(row["measure"] for row in scores))
    st.dataframe(
        [
            {"Run": number, "Name": run.name, "Job": JOBS[run.job].title, "Method": run.method}
            | {row["measure"]: row["value"] for row in scores if row["key"] == run.key and run.status == "done"}
            | {"Seconds": run.seconds}
            for number, run in enumerate(runs, 1)
        ],
        hide_index=True,
        column_config={name: st.column_config.NumberColumn(_titled(name), format="%.3g") for name in numbers},
        placeholder="",
    )
    _ranked(runs, "motifs", "consensus", "Each run's best motifs")
    _ranked(runs, "panels", "snp", "Each run's best SNPs")


def _titled(measure: str) -> str:
    return measure.upper() if measure in ("auc", "rmse") else measure.replace("_", " ").capitalize()


def _data_of(runs: Sequence[Run]) -> str:
    hashes = {run.data for run in runs}
    if len(hashes - {""}) > 1:
        return "are on different data"
    return "include one whose file does not say what its data was" if "" in hashes else "are on the same data"


def _settings_of(runs: Sequence[Run]) -> str:
    settings = [run.settings for run in runs]
    values = {
        option.label: [str(getattr(each, name)) for each in settings] for name, option in settings[0].options().items()
    }
    changed = [f"{label} ({' | '.join(each)})" for label, each in values.items() if len(set(each)) > 1]
    return f"differ in {', '.join(changed)}" if changed else "have the same settings"


def _ranked(runs: Sequence[Run], table: str, column: str, title: str) -> None:
    ranks: dict[tuple[str, int], dict[str, Any]] = {}
    rows = [row for row in service().facts(table, runs) if row["rank"] <= RANKS_SHOWN]
    for number, run in enumerate(runs, 1):
        for row in (row for row in rows if row["key"] == run.key):
            data_set = row.get("data_set") or ""
            start = ({"Data set": data_set} if data_set else {}) | {"Rank": row["rank"]}
            text = row[column] + " (not significant)" * (row.get("significant") is False)
            ranks.setdefault((data_set, row["rank"]), start)[f"Run {number}"] = text
    if ranks:
        st.markdown(f"**{title}**")
        st.dataframe([ranks[each] for each in sorted(ranks)], width="content", hide_index=True, placeholder="")
