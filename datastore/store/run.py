"""A run: one job on one data set with one set of settings, as its owner sees it."""

import secrets
import shlex
import time
from dataclasses import dataclass, field
from typing import Any, Literal

from motifnest.datastore.downloads.geo import is_accession
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.runtime.settings import Settings
from motifnest.engine.runtime.stored import restore

LOCAL = "local"  # the owner of what the command and the loopback dashboard make

Status = Literal["running", "done", "failed", "cancelled", "cut off"]


def new_token() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Recipe:
    """All that it takes to repeat a run, given its files."""

    files: tuple[str, ...]
    reading: dict[str, Any]
    settings: dict[str, Any]
    version: int = 1  # of the stored settings


@dataclass(frozen=True)
class Run:
    owner: str
    name: str
    job: str
    recipe: Recipe
    data: str
    key: str
    status: Status = "running"
    message: str = ""
    seconds: float = 0.0
    process: str = ""
    share: str = ""
    id: str = field(default_factory=new_token)
    created: float = field(default_factory=time.time)

    @property
    def settings(self) -> Settings:
        return restore(self.recipe.settings, JOBS[self.job].settings, self.recipe.version)

    def command(self) -> str:
        words = ["motifnest", self.job, *self.recipe.files]
        for name, value in self._keywords().items():
            flag = JOBS[self.job].flag(name)
            if isinstance(value, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
            else:
                for each in value if isinstance(value, list | tuple) else [value]:
                    words += [f"--{flag}={each}"] if str(each).startswith("-") else [f"--{flag}", str(each)]
        return shlex.join(words)

    def python(self) -> str:
        # The engine downloads nothing, so a script reads a GEO series from its file.
        files = [f"{file}_series_matrix.txt.gz" if is_accession(file) else file for file in self.recipe.files]
        arguments = [*map(repr, (self.job, *files))]
        arguments += [f"{name}={value!r}" for name, value in self._keywords().items()]
        return f"from motifnest.engine import run\n\nresult = run({', '.join(arguments)})\nprint(result.headline())"

    def _keywords(self) -> dict[str, Any]:
        return self.recipe.reading | self.settings.changed()
