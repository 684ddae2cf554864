"""Tables with a row for each SNP, and a column for each sample after any that describe the SNPs."""

import re
import sys

import numpy as np

from motifnest.engine.formats.cells import find, key
from motifnest.engine.formats.genotypes import headings
from motifnest.engine.formats.genotypes.cohort import Cohort, Column, Roles, check_size
from motifnest.engine.formats.genotypes.table.features import Features
from motifnest.engine.formats.genotypes.table.matrix import CallMatrix, NumberMatrix
from motifnest.engine.formats.genotypes.table.sheet import Sheet
from motifnest.engine.formats.genotypes.tokenizer.codes import MISSING_WORDS, ODD
from motifnest.engine.formats.genotypes.tokenizer.numbers import TEXT, parse_numbers
from motifnest.engine.formats.genotypes.tokenizer.scanner import Rows
from motifnest.engine.formats.genotypes.variants import named_by_locus, positions_of
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import listed, quoted
from motifnest.engine.snps.data.study import Markers

_MAX_MEASURES = 10
_AXIOM = ("Affy_SNP_ID", "Chr_id", "dbSNP_RS_ID")
_OF_CALLS = re.compile(r"(.+?)(?:\.GType|[.:]GT|_call_code)")  # GenomeStudio, GATK, bcftools, Axiom


def read_tall(sheet: Sheet, roles: Roles, kind: type[CallMatrix | NumberMatrix]) -> Cohort:
    header = sheet.header
    named = sample_columns(header)
    annotations = _annotations(sheet, roles, named)
    across = np.delete(np.arange(len(header)), list(annotations.values()))
    wanted = {
        "id": headings.ANY_IDS,
        "chromosome": headings.CHROMOSOMES,
        "position": headings.POSITIONS,
        "counted": headings.COUNTED_ALLELES,
        "other": headings.OTHER_ALLELES,
    }
    at = {} if (ids := sheet.snp_column()) is None else {"id": ids}
    for field, names in wanted.items():
        if field not in at and (
            name := find((name for name, column in annotations.items() if column not in at.values()), names)
        ):
            at[field] = annotations[name]
    if "id" not in at and not ("position" in at and 0 in (at["position"], at.get("chromosome"))):
        at["id"] = min(annotations.values(), key=lambda column: not any(sheet.head.column(column)))

    fields: dict[str, list[str]] = {field: [] for field in ("id", *at)}
    columns: dict[str, Column] = {}
    matrix = kind(sheet, wide=False)
    for rows in sheet.blocks():
        texts = {field: rows.column(column) for field, column in at.items()}
        texts["id"] = _ids(rows, texts)
        block = Features(rows, texts["id"], _sample_codes(rows, across), rows.firsts, across)
        skipped = block.traits(roles, kind is NumberMatrix, fields["id"])
        for row in np.flatnonzero(skipped).tolist():
            if block.names[row] in columns:
                raise InputError(f"{sheet.name} has two rows named {quoted(block.names[row])}. Rename or remove one.")
            columns[block.names[row]] = Column(block.texts(row))
        matrix.add(block, skipped)
        for field, cells in texts.items():
            kept = [cells[row] for row in np.flatnonzero(~skipped)] if skipped.any() else cells
            fields[field] += kept if field in ("id", "position") else map(sys.intern, kept)
        check_size(sheet.name, len(fields["id"]) + len(columns), len(across), kind is NumberMatrix)

    data = matrix.finish(fields["id"], len(across), np.zeros(0, bool))
    counted, other = matrix.counted, matrix.other
    if not counted and "counted" in fields:
        counted, other = tuple(fields["counted"]), tuple(fields.get("other", [""] * len(fields["id"])))
    positions = positions_of(fields["position"]) if "position" in fields else None
    if positions is not None:
        unknown = (fields["position"][snp] for snp in np.flatnonzero(positions == 0).tolist())
        if unread := [text for text in unknown if text.upper() not in MISSING_WORDS and text != "0"]:
            matrix.notes.append(f"These positions are no numbers, and were read as unknown: {listed(unread)}.")
    markers = Markers(tuple(fields["id"]), counted, other, tuple(fields.get("chromosome", ())), positions)
    if others := [
        name for name, column in annotations.items() if column != at.get("id") and any(sheet.head.column(column))
    ]:
        matrix.notes.append(f"These columns describe the SNPs, and are no samples: {listed(others, 20)}.")
    samples = [header[at] if header[at] in roles.known_samples else named.get(at, header[at]) for at in across.tolist()]
    return Cohort(sheet.name, samples, markers, data, columns, tuple(matrix.notes))


def sample_columns(header: list[str]) -> dict[int, str]:
    """The samples, where the header shows which columns hold calls among others of scores or annotations."""
    named = {at: match[1] for at, name in enumerate(header) if (match := _OF_CALLS.fullmatch(name))}
    if named or header[0] != "probeset_id":
        return named
    # Axiom's annotations follow its samples, and some are as empty, or as like counts, as a sample can be.
    return dict(enumerate(header[1 : next((at for at, name in enumerate(header) if name in _AXIOM), 0)], 1))


def _sample_codes(rows: Rows, across: np.ndarray) -> np.ndarray:
    codes = rows.grid(across[0], across[-1] + 1)
    return codes if codes.shape[1] == len(across) else codes.take(across - across[0], axis=1)


def _ids(rows: Rows, texts: dict[str, list[str]]) -> list[str]:
    """A SNP without an id is named after its position, or else its line."""
    locus = (texts[field] for field in ("chromosome", "position", "other", "counted") if field in texts)
    ids = named_by_locus(texts.get("id") or [""] * len(rows), locus)
    return [name or f"line {line}" for name, line in zip(ids, rows.lines.tolist(), strict=True)] if "" in ids else ids


def _annotations(sheet: Sheet, roles: Roles, named: dict[int, str]) -> dict[str, int]:
    """The columns that are no samples, by their headings or by cells that are unlike those of the samples."""
    header, rows = sheet.header, sheet.head[:200]
    found = np.array([not name or name in roles.not_snps or key(name) in headings.ANNOTATIONS for name in header])
    found[sheet.snp_column() or 0] = True
    if named:
        found |= [at not in named for at in range(len(header))]
    names = rows.column(sheet.snp_column() or 0)
    head = Features(rows, names, rows.grid(0, len(header)), rows.firsts, np.arange(len(header)))
    snps = np.flatnonzero(~head.named_traits(roles))
    if len(snps) and not found.all() and (head.codes[snps][:, ~found] & ODD).any():
        odd = head.codes[snps] & ODD > 0
        words = odd & (parse_numbers(rows, head.cells(snps))[1] == TEXT)
        found |= _stands_out(words, found)
        # Many columns of other numbers are samples with dosages, among samples with calls or without values.
        measures = _stands_out(odd, found) & ~found
        found |= measures if measures.sum() <= min(_MAX_MEASURES, (~found).sum() / 3) else False
    if found.all():
        raise InputError(f"{sheet.name} has no column of a sample, only {listed(header, 4)}. Add the genotypes.")
    columns: dict[str, int] = {}
    for at in np.flatnonzero(found).tolist():
        columns[header[at] if header[at] and header[at] not in columns else f"column {at + 1}"] = at
    return columns


def _stands_out(flags: np.ndarray, skipped: np.ndarray) -> np.ndarray:
    """The columns in which most cells are flagged, where few are in the other columns."""
    fractions = flags.mean(axis=0)
    return fractions > np.quantile(fractions[~skipped], 0.25) + 0.7
