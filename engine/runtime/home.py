"""Where the store, the downloads and the genomes live."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("MOTIFNEST_HOME") or user_data_path("motifnest"))
