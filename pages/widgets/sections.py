"""The parts of a SNP result on a page, two abreast."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st

from motifnest.engine.report.sections import Chart, Part
from motifnest.pages.widgets.text import escape_markdown

T = TypeVar("T")
_KEPT = 4

_FORMATS = {
    "p-value": "%.2g",
    "Share of weight": "percent",
    "Share of folds": "percent",
    "Odds ratio": "%.2f",
    "95% from": "%.2f",
    "95% to": "%.2f",
}


def drawn(subject: object, name: str, draw: Callable[[], T]) -> T:
    """What `draw` gives, kept in this session for the last few subjects, as building figures is most of a rerun."""
    recent = st.session_state.setdefault("drawn", [])
    entry: tuple[object, dict[str, Any]] = next((each for each in recent if each[0] is subject), (subject, {}))
    recent[:] = [entry, *(each for each in recent if each is not entry)][:_KEPT]
    if name not in entry[1]:
        entry[1][name] = draw()
    return entry[1][name]


def show_parts(parts: Sequence[Part], key: str) -> None:
    for first in range(0, len(parts), 2):
        for at, (column, part) in enumerate(zip(st.columns(2), parts[first : first + 2], strict=False), first):
            with column:
                show_part(part, f"{key}{at}")


def show_part(part: Part, key: str) -> None:
    if isinstance(part, str):
        st.markdown(escape_markdown(part))
        return
    st.markdown(f"**{escape_markdown(part.title)}**")
    if isinstance(part, Chart):
        st.plotly_chart(part.figure, key=key, config={"displaylogo": False})
    else:
        formats: dict[str, Any] = {name: st.column_config.NumberColumn(format=each) for name, each in _FORMATS.items()}
        st.dataframe(part.rows, hide_index=True, column_config=formats, key=key)
    if part.caption:
        st.caption(escape_markdown(part.caption))


def show_notes(notes: Iterable[str]) -> None:
    if lines := [f"- {escape_markdown(note)}" for note in notes]:
        st.info("\n".join(lines))


def open_tab(titles: Sequence[str], key: str) -> tuple[str, Any]:
    """Tabs whose choice is in the link. Only the open one is worth drawing."""
    tabs = st.tabs(titles, key=f"{key}_tab", on_change="rerun", bind="query-params")
    return next((title, tab) for title, tab in zip(titles, tabs, strict=True) if tab.open)
