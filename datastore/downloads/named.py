"""The one step that fetches the public data which a job's words name. The engine itself downloads nothing."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from motifnest.datastore.downloads.geo import local_source
from motifnest.datastore.downloads.tompa import fetch_tompa
from motifnest.datastore.downloads.ucsc import fetch_genome, is_assembly
from motifnest.engine.examples import is_example
from motifnest.engine.formats.source import Source
from motifnest.engine.jobs.registry import JOBS

Words = tuple[list[Source], dict[str, Any]]  # a job's files, and its reader's keywords


def _geo(files: list[Source], keywords: dict[str, Any]) -> Words:
    return [local_source(file) for file in files], keywords


def _tompa(files: list[Source], keywords: dict[str, Any]) -> Words:
    return [*files, fetch_tompa()] if files == ["tompa"] else files, keywords


def _genome(files: list[Source], keywords: dict[str, Any]) -> Words:
    """The sequences are a job's last file. A download is then found by its name."""
    if is_assembly(name := keywords.get("genome", "")):
        from motifnest.engine.genome.reading import may_list_genes

        needs_genes = not (keywords.get("annotation") or is_example(files[-1])) and may_list_genes(files[-1])
        fetch_genome(name, genes=needs_genes)
    return files, keywords


def _assembly(files: list[Source], keywords: dict[str, Any]) -> Words:
    """A genome without its genes, which may also stand in for the last file."""
    if is_assembly(name := keywords.get("genome", files[-1])):
        fetch_genome(name, genes=False)
    return files, keywords


# By the names that a job lists in its `downloads`.
FETCHERS: dict[str, Callable[[list[Source], dict[str, Any]], Words]] = {
    "geo": _geo,
    "genome": _genome,
    "assembly": _assembly,
    "tompa": _tompa,
}


def read_named(job: str, files: Sequence[Source], keywords: Mapping[str, Any]) -> Any:
    """The job's data set, read once each name of public data is replaced by its local copy."""
    words: Words = list(files), dict(keywords)
    for kind in JOBS[job].downloads:
        words = FETCHERS[kind](*words)
    return JOBS[job].read(*words[0], **words[1])
