"""The one store and queue that all sessions of a server share."""

import atexit
import gc
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import streamlit as st

from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.jobs.workers import start_one
from motifnest.datastore.service import Service
from motifnest.datastore.store.store import Store
from motifnest.engine.runtime.blas import one_blas_thread_for_good
from motifnest.engine.runtime.home import home

ROOT = Path(__file__).resolve().parents[3]


def service() -> Service:
    return _service(home())


def launch_token() -> str:
    """The secret of the `motifnest` command that started this server, or nothing for a shared one."""
    return os.environ.get("MOTIFNEST_TOKEN", "") if os.environ.get("MOTIFNEST_LOCAL") == "1" else ""


@st.cache_resource(show_spinner=False)
def _service(folder: Path) -> Service:
    _spare_the_pages()
    made = Service(Store(folder), Limits.from_environment())
    threading.Thread(target=made.keep_sweeping, name="sweep", daemon=True).start()
    if os.environ.get("MOTIFNEST_COMPILE_AT_START") != "0":
        threading.Thread(target=_compile_ahead, args=[made], name="compile", daemon=True).start()
    return made


def _spare_the_pages() -> None:
    one_blas_thread_for_good()
    # A full collection stops every visitor for 150 ms. By default one comes every few seconds.
    gc.set_threshold(10_000)
    # A page gives up the GIL at each message that it sends, and by default waits 5 ms to get it back from another.
    sys.setswitchinterval(0.0005)


def _compile_ahead(made: Service) -> None:
    """Start a worker, and fill the kernel cache from one more process, which gives way to jobs and pages.

    A shared server may lack the memory for both, so there the first job ends it.
    """
    start_one()
    command = [sys.executable, str(ROOT / "cli.py"), "compile"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        atexit.register(process.kill)
        with suppress(psutil.Error):
            psutil.Process(process.pid).nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
        while process.poll() is None and (launch_token() or not made.queue.busy):
            time.sleep(0.1)
        process.kill()
