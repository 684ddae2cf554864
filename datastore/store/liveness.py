"""Whether the process that began a run is still there. The system frees its lock however it ends."""

import atexit
import threading
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from motifnest.datastore.store.run import new_token

_PROCESS = new_token()
_first_use = threading.Lock()


def this_process(folder: Path) -> str:
    """This process's name, under which it holds a lock in the folder from now on."""
    with _first_use:
        _hold(folder / "live" / _PROCESS)
    return _PROCESS


def is_alive(folder: Path, process: str) -> bool:
    if process == _PROCESS:
        return True
    file = folder / "live" / process
    try:
        if file.is_file():
            with FileLock(file, timeout=0):
                pass
            file.unlink(missing_ok=True)
    except OSError as error:
        return isinstance(error, Timeout)
    return False


@cache
def _hold(file: Path) -> FileLock:
    file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(file, thread_local=False)
    lock.acquire()
    atexit.register(file.unlink, missing_ok=True)
    atexit.register(lock.release)
    return lock
