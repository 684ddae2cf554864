"""Makes a clone importable as the package `motifnest`, which is the name that the wheel installs it under."""

from pathlib import Path

__path__ = [str(Path(__file__).resolve().parent)]
