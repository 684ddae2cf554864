"""Compile the kernels of the default jobs ahead of their first use, by running the examples."""

from typing import Any

from motifnest.engine.api import run
from motifnest.engine.runtime.tasks import Progress, part, silent

# In the order that a newcomer meets them.
_RUNS: tuple[tuple[tuple[str, ...], dict[str, Any]], ...] = (
    (("motifs", "example:crp"), {}),
    (("classify", "example:study"), {}),
    (("front", "example:crp"), {}),
    (("motifs", "example:ctcf"), {}),
    (("motifs", "example:yeast-methionine"), {}),
    (("scan", "jaspar", "example:crp"), {}),
    (("effects", "example:reb1"), {}),
    (("classify", "example:study"), {"method": "cmim-ibcs"}),
    (("front", "example:crp"), {"method": "mhabbo-paper"}),
)


def precompile(progress: Progress = silent) -> None:
    for number, (arguments, settings) in enumerate(_RUNS):
        run(*arguments, progress=part(progress, number / len(_RUNS), (number + 1) / len(_RUNS)), **settings)
