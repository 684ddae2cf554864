"""A run in a few words, for lists and headings."""

from datetime import UTC, datetime, timedelta, timezone

import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.engine.jobs.registry import JOBS


def label(run: Run) -> str:
    return " · ".join(filter(None, [run.name, JOBS[run.job].title, run.method, started(run)]))


def started(run: Run) -> str:
    offset = st.context.timezone_offset
    zone = UTC if offset is None else timezone(timedelta(minutes=-offset))
    return f"{datetime.fromtimestamp(run.created, zone):%Y-%m-%d %H:%M}"
