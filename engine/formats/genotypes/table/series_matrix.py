"""A GEO series matrix: lines that start with ! describe the samples, and a tall table follows."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from motifnest.engine.formats.genotypes.cohort import Cohort, Column, Roles
from motifnest.engine.formats.genotypes.table.sheet import Sheet, sheet_of
from motifnest.engine.formats.genotypes.table.tables import read_table
from motifnest.engine.formats.lines import decoded, split_preamble
from motifnest.engine.runtime.errors import InputError

_END = b"!series_matrix_table_end"
_DESCRIPTIONS = {"source_name_ch1": "source name", "title": "title", "description": "description"}
_CHARACTERISTIC = re.compile(r"([^:]{1,80}):(.*)")


def read_series_matrix(open_blocks: Callable[[], Iterator[bytes]], name: str, roles: Roles) -> Cohort:
    attributes: list[tuple[str, list[str]]] = []

    def open_sheet() -> Sheet:
        preamble, blocks = split_preamble(
            open_blocks(), (b"!", b'"!'), until=(b"ID_REF", b'"ID_REF', b"!series_matrix_table_begin")
        )
        described = re.split(
            r'\n(?="?!)', decoded(b"\n".join(preamble), name)
        )  # a submitter's text may hold line breaks
        lines = [_cells(line.replace("\n", " ")) for line in described if line.lstrip('"').startswith("!Sample_")]
        attributes[:] = [(cells[0].removeprefix("!Sample_"), cells[1:]) for cells in lines]
        table = _table(blocks, name)
        opening = next(table, b"")
        if opening.strip().count(b"\n") < 1 and not (opening := opening + next(table, b"")).strip().count(b"\n"):
            raise InputError(
                f"{name} describes its samples but holds no values. Its data is in the series' supplementary files "
                "at GEO: make a table from those."
            )
        return sheet_of(chain([opening], table), name, "\t", len(preamble) + 1)

    cohort = read_table(open_sheet, replace(roles, rows="snps"))
    accessions = next((cells for key, cells in attributes if key == "geo_accession"), list(cohort.samples))
    described = _described(attributes, accessions)
    columns = {key: Column([each.get(sample, "") for sample in cohort.samples]) for key, each in described.items()}
    return replace(cohort, columns=cohort.columns | columns)


def _cells(line: str) -> list[str]:
    """GEO quotes each cell, and does not escape the quotes inside."""
    return [cell.strip().removeprefix('"').removesuffix('"').strip() for cell in line.split("\t")]


def _table(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    for block in blocks:
        if b"!" in block and _END in block:
            yield block[: block.rfind(b"\n", 0, block.index(_END)) + 1]
            return
        yield block
    raise InputError(f"{name} is cut short: it lacks the line {_END.decode()}. Download it again.")


def _described(attributes: list[tuple[str, list[str]]], accessions: list[str]) -> dict[str, dict[str, str]]:
    """Each characteristic by sample. A sample that lacks one moves its later ones up a row, so keys must match them."""
    described: dict[str, dict[str, str]] = {}
    spelling: dict[str, str] = {}

    def add(key: str, sample: str, value: str) -> None:
        values = described.setdefault(spelling.setdefault(key.casefold(), key), {})
        values[sample] = f"{values[sample]}; {value}" if values.get(sample, value) != value else value

    attributes = [each for each in attributes if each[0].startswith("characteristics_ch") or each[0] in _DESCRIPTIONS]
    for row, (attribute, cells) in enumerate(sorted(attributes, key=lambda each: each[0] in _DESCRIPTIONS), 1):
        for sample, cell in zip(accessions, cells, strict=False):
            if cell and attribute in _DESCRIPTIONS:
                add(_DESCRIPTIONS[attribute], sample, cell)
            elif cell:
                channel = "" if attribute.endswith("1") else f" (channel {attribute[-1]})"
                for key, value in _characteristics(cell) or [("characteristics" + f" {row}" * (row > 1), cell)]:
                    add(key + channel, sample, value)
    return described


def _characteristics(cell: str) -> list[tuple[str, str]]:
    """Older series put several in one cell, or give no key."""
    for parts in (cell.rstrip(";").split(";"), [cell]):
        matches = [match for part in parts if (match := _CHARACTERISTIC.fullmatch(part.strip()))]
        if len(matches) == len(parts):
            return [(match[1].strip(), match[2].strip()) for match in matches]
    return []
