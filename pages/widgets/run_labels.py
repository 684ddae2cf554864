"""A run in a few words, for lists and headings."""

import re
from datetime import UTC, datetime, timedelta, timezone

import streamlit as st

from motifnest.datastore.store.run import Run
from motifnest.engine.examples import EXAMPLE
from motifnest.engine.jobs.registry import JOBS


def label(run: Run) -> str:
    return " · ".join(filter(None, [run.name, JOBS[run.job].title, run.method, started(run)]))


def file_name(run: Run, name: str) -> str:
    """The name under which a run's file is downloaded, and by which a later run names it as its input."""
    stem = re.sub(r"[^\w-]+", "_", run.name.removeprefix(EXAMPLE).partition(".")[0]).strip("_")[:40]
    return f"{stem}.{name}" if stem else name


def started(run: Run) -> str:
    offset = st.context.timezone_offset
    zone = UTC if offset is None else timezone(timedelta(minutes=-offset))
    return f"{datetime.fromtimestamp(run.created, zone):%Y-%m-%d %H:%M}"
