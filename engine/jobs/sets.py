"""`motifnest sets`, which `motifs` hands over to: significant motifs in several sets, or in the bins of one."""

from __future__ import annotations

import re
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from motifnest.engine.examples import EXAMPLE, is_example, load_example
from motifnest.engine.jobs.declaration import Function, Job, Keyword
from motifnest.engine.jobs.sequence_inputs import (
    CONTROL,
    MASK,
    REGIONS,
    discovery_input,
    motifs_from,
    reader_for,
    selection_from,
)
from motifnest.engine.motifs.discovery.settings import DiscoverySettings
from motifnest.engine.runtime.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from motifnest.engine.formats.source import Source
    from motifnest.engine.motifs.sets.result import Sets, SetsInput
    from motifnest.engine.report.export import Export

MAX_SETS = 500
SEVERAL_SETS = f"{EXAMPLE}yeast-sets"  # the example that stands for several

FILES = {
    "FASTA...": "The sequences; with --genome, also peaks or a list of genes; or an example such as example:crp. "
    "Several files are searched apart, and compared."
}
KEYWORDS = (
    REGIONS
    | CONTROL
    | {
        "library": Keyword("file", "Known motifs to match against, in place of JASPAR CORE."),
        "bins": Keyword("number", "Split peaks or genes by their score into this many bins, and compare the bins."),
    }
    | MASK
)


def are_sets(files: Sequence[Any], keywords: Mapping[str, Any]) -> bool:
    return len(files) > 1 or keywords.get("bins") is not None or SEVERAL_SETS in files


def _read(
    *files: Source,
    control: Source | None = None,
    library: Source | None = None,
    bins: int | None = None,
    **keywords: Any,
) -> SetsInput:
    from motifnest.engine.examples.sequences import SEVERAL
    from motifnest.engine.formats.source import name_of
    from motifnest.engine.genome.bins import split_by_score
    from motifnest.engine.motifs.sets.result import SetsInput

    sources = [source for file in files for source in (load_example(file, SEVERAL) if file == SEVERAL_SETS else [file])]
    if not 0 < len(sources) <= MAX_SETS:
        raise InputError(f"One run takes from 1 to {MAX_SETS} sets, not {len(sources):,}.")
    if bins is not None and len(sources) > 1:
        raise InputError("Bins split one set. Give one file, or no bins.")
    reader = reader_for(sources, **keywords)
    selections = dict(zip(_names(sources), (selection_from(source, reader) for source in sources), strict=True))
    if bins is not None:
        selections = split_by_score(next(iter(selections.values())), bins, name_of(sources[0]))
    given, known = selection_from(control, reader) if control else None, motifs_from(library) if library else ()
    sets = (discovery_input(each, reader, given, known) for each in selections.values())
    return SetsInput(tuple(selections), tuple(sets), bins is not None)


def _names(sources: Sequence[Source]) -> list[str]:
    """The files' names without their endings, or with as much of their paths as tells them apart."""
    from motifnest.engine.formats.source import Upload, name_of

    whole = [str(each).removeprefix(EXAMPLE) if is_example(each) else name_of(each) for each in sources]
    short = [re.sub(r"(?<=.)\.\w+(\.(b?gz|bz2|xz|zst|zip))?$", "", name, flags=re.IGNORECASE) for name in whole]
    folders = ["" if isinstance(each, Upload) else PurePath(each).parent.name for each in sources]
    in_folders = [f"{folder}/{name}".lstrip("/") for folder, name in zip(folders, short, strict=True)]
    numbered = [f"{name} ({number})" for number, name in enumerate(short, 1)]
    return next(names for names in (short, whole, in_folders, numbered) if len(set(names)) == len(names))


def _types() -> tuple[type[SetsInput], type[Sets]]:
    from motifnest.engine.motifs.sets.result import Sets, SetsInput

    return SetsInput, Sets


def _load() -> Function[SetsInput, DiscoverySettings, Sets]:
    from motifnest.engine.motifs.sets.job import find_in_sets

    return find_in_sets


def _exports(result: Sets) -> list[Export]:
    from motifnest.engine.report.sets import exports

    return exports(result)


SETS = Job(
    name="sets",
    title="Motifs of several sets",
    summary="Compare the motifs of several sets or bins. `motifs` does the same with several files.",
    files=FILES,
    downloads=("genome",),
    keywords=KEYWORDS,
    read=_read,
    settings=DiscoverySettings,
    types=_types,
    load=_load,
    writes=("report.html", "motifs.csv", "families.csv", "heat_map.pdf", "heat_map.svg"),
    exports=_exports,
    distributes="the sets",
    cpu_seconds=lambda data, _: sum(0.25 + 2e-7 * len(each.sequences.codes) for each in data.sets),
)
