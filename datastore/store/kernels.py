"""Each release compiles its kernels into folders of its own. Those of earlier releases are deleted here."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

UNUSED_DAYS = 30
_FOLDER = re.compile(r"\w+-[0-9a-f]{16}")  # as engine/runtime/jit.py names them


def prune_kernels() -> None:
    """Delete the folders that were neither read nor written since this release was installed, nor for a month."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("motifnest") / "kernels")
    before = min(time.time() - UNUSED_DAYS * 86_400, Path(__file__).stat().st_mtime)
    for folder in root.glob("*"):
        with suppress(OSError):
            if _FOLDER.fullmatch(folder.name) and folder.stat().st_mtime < before:
                files = [file.stat() for file in folder.rglob("*.nb?")]
                if all(max(file.st_atime, file.st_mtime) < before for file in files):
                    shutil.rmtree(folder)
