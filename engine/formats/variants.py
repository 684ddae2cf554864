"""Variants from a VCF or BCF, a .pvar, a .bim, a table with headings, or a list such as chr1:12345:A:G."""

import csv
import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile
from operator import itemgetter

import numpy as np

from motifnest.engine.formats.bcf import BCF_MAGIC, bcf_blocks
from motifnest.engine.formats.cells import key, position_in
from motifnest.engine.formats.kinds import expecting
from motifnest.engine.formats.lines import decoded, line_blocks
from motifnest.engine.formats.source import Source, check_count, first_bytes, name_of
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import counted
from motifnest.engine.snps.data.variants import Variants

MAX_VARIANTS = 10_000_000

# The id, chromosome, position, REF, ALT and measured effect, as text, and whether that effect is REF's.
Record = tuple[str, str, str, str, str, str, bool]
Parser = Callable[[list[str]], Sequence[Sequence]]  # from lines to those seven columns
Lines = Iterator[tuple[int, str]]  # each with its number

_HEADINGS = {
    "id": ("id", "rsid", "snp", "variant", "variantid", "name", "marker", "markername"),
    "chromosome": ("chrom", "chr", "chromosome", "chrname", "contig"),
    "position": ("pos", "position", "bp", "chrposition", "basepairlocation", "genpos", "startposition"),
    "REF": ("ref", "reference", "otherallele", "refallele", "referenceallele", "other", "a2", "allele0", "nea"),
    "ALT": (
        "alt", "alternative", "effectallele", "altallele", "alternateallele", "tumorseqallele2", "countedallele",
        "counted", "a1", "allele1", "ea",
    ),
}  # fmt: skip
_LISTED = re.compile(
    r"(?P<chromosome>[^\s:,;]+?)[-:_\s,;]+(?:g\.)?(?P<position>\d{1,3}(?:,\d{3})+|\d+)[-:_\s,;]*"
    r"(?P<ref>[ACGTN]+)[-:_/>\s,;]+(?P<alt>[ACGTN]+(?:,[ACGTN]+)*)(?:_b3\d)?",
    re.IGNORECASE,
)
_HEADLESS_VCF = re.compile(r"\S+\s+\d+\s+\S+\s+[ACGTN]+\s+\S", re.IGNORECASE)
_MISSING = ("", ".", "NA", "NAN", "N/A", "NULL")
_TRUTHS = {"TRUE": "1", "FALSE": "0", "YES": "1", "NO": "0"}
_BATCH = 256  # lines. With more, their cells would set off the garbage collector
_OPENING_LINES = 20  # in which a title may come before the headings
_SAMPLED_LINES = 1000  # in which the fields of effects are looked for
_FORMS = (
    "Give a VCF, a .pvar, a .bim, a table with CHROM, POS, REF and ALT, or positions and alleles as in chr1:12345:A:G."
)


def read_variants(*sources: Source, effect: str | None = None) -> Variants:
    """Read the variants of one or more files. A record with several ALT alleles gives one variant for each.

    `effect` names the INFO field or the column that holds the measured, signed effect of ALT, or a flag of 1 or 0.
    """
    columns: tuple[list, ...] = ([], [], [], [], [], [], [])
    split, ref_is_reference = 0, True
    for source in sources:
        name, before = name_of(source), len(columns[0])
        with expecting(source, "variants"):
            parse, oriented, lines = _recognise(_lines(source, name), name, effect)
            split += _collect(lines, parse, name, bool(effect), columns)
        ref_is_reference &= oriented
        if len(columns[0]) == before:
            raise InputError(f"{name} has a header but no variants. Choose another file.")

    notes = [f"Records with several ALT alleles ({split:,}) give one variant for each."] if split else []
    effects, remarks = _effects(np.array(columns[5]), np.array(columns[6]), effect) if effect else (None, [])
    variants = Variants.of(*columns[:5])
    return replace(variants, effects=effects, ref_is_reference=ref_is_reference, notes=(*notes, *remarks))


def effect_fields(source: Source) -> list[str]:
    """The columns and INFO fields that hold numbers or flags in a file's first records, and so can be its `effect`."""
    name = name_of(source)
    with expecting(source, "variants"):
        lines = [line for _, line in islice(_lines(source, name), _SAMPLED_LINES)]
        at = next((at for at, line in enumerate(lines[:_OPENING_LINES]) if _table(line, name, None)), None)
    if at is None:
        return []
    separator, titles = _headings(lines[at])
    titles = list(takewhile(lambda title: title != "FORMAT", titles))
    placing = {*chain.from_iterable(_HEADINGS.values())}
    values: dict[str, set[str]] = {title: set() for title in titles if title and key(title) not in placing}
    with suppress(csv.Error):  # which reading the variants reports
        for line in (line for line in lines[at + 1 :] if line[0] != "#"):
            for title, cell in zip(titles, _cells(line, separator, len(titles)), strict=False):
                if title.lower() == "info" and "=" in cell:
                    for field, value in re.findall(r"([^;=]+)=([^;]*)", cell):
                        values.setdefault(field.strip(), set()).add(value.strip())
                elif title in values:
                    values[title].add(cell.strip())
    return [field for field, texts in values.items() if _mostly_numbers(texts)]


def _mostly_numbers(texts: set[str]) -> bool:
    """A stray word does not hide a field: reading it then names the line."""
    given, numbers = [text for text in texts if text.upper() not in _MISSING], 0
    for text in given:
        with suppress(InputError):
            numbers += bool(_numbers(text, text.count(",") + 1))
    return 2 * numbers > len(given)


def _effects(values: np.ndarray, of_ref: np.ndarray, field: str) -> tuple[np.ndarray, list[str]]:
    """The values as flags if all are 0 or 1, and else as ALT's effects; and notes on those that are missing."""
    missing = np.isnan(values)
    given, absent = values[~missing], np.count_nonzero(missing)
    if not given.any():
        raise InputError(f"No variant has a value of {field} other than 0. Check the field's name.")
    if absent and (given == 1).all():
        return np.nan_to_num(values), [f"Variants without a value of {field} ({absent:,}) count as unflagged."]
    if np.isin(given, (0, 1)).all() and not given.all():
        unmeasured, what = absent, "missing"
    else:
        values = np.nan_to_num(np.where(of_ref, -values, values))
        unmeasured, what = np.count_nonzero(values == 0), "0 or missing"
    note = f"Variants whose {field} is {what} ({unmeasured:,}) take no part in the motifs' test."
    return values, [note] if unmeasured else []


def _collect(lines: Lines, parse: Parser, name: str, measures: bool, columns: tuple[list, ...]) -> int:
    """Add each record's variants to the columns, and count the records that have several."""
    split = 0
    while batch := list(islice(lines, _BATCH)):
        parts, several = _checked(batch, parse, name, measures)
        for column, part in zip(columns, parts, strict=True):
            column.extend(part)
        split += several
        check_count(name, len(columns[0]), MAX_VARIANTS, "variants")
    return split


def _checked(batch: list[tuple[int, str]], parse: Parser, name: str, measures: bool) -> tuple[list, int]:
    """After a fault, the lines are read one by one to find it."""
    try:
        return _by_allele(*parse([line for _, line in batch]), measures=measures)
    except (ValueError, IndexError, csv.Error) as error:
        for each in batch if len(batch) > 1 else ():
            _checked([each], parse, name, measures)
        (number, line), short = batch[0], "It has fewer cells than the header: complete or remove it."
        cause = str(error) if isinstance(error, InputError) else short if isinstance(error, IndexError) else _FORMS
        raise InputError(f"Line {number:,} of {name} cannot be read: {line[:40]!r}. {cause}") from error


def _by_allele(*columns: Sequence, measures: bool) -> tuple[list, int]:
    """The records' columns with a row for each ALT allele, and how many records have several."""
    labels, chromosomes, positions, refs, alts, measured, of_refs = columns
    positions = [int(text) if text.isdecimal() and len(text) < 15 else _position(text) for text in positions]
    counts = [text.count(",") + 1 for text in alts] if "," in "".join(alts) else [1] * len(alts)
    effects = list(chain.from_iterable(map(_numbers, measured, counts))) if measures else []
    if several := len(counts) - counts.count(1):
        labels, chromosomes, positions, refs, of_refs = (
            [cell for cell, count in zip(column, counts, strict=True) for _ in range(count)]
            for column in (labels, chromosomes, positions, refs, of_refs)
        )
    refs, alts = (list(map(sys.intern, texts)) for texts in (map(str.upper, refs), ",".join(alts).upper().split(",")))
    ids = [
        label if label and label != "." else f"{chromosome}:{at}:{ref}:{alt}"
        for label, chromosome, at, ref, alt in zip(labels, chromosomes, positions, refs, alts, strict=True)
    ]
    return [ids, map(sys.intern, chromosomes), positions, refs, alts, effects, of_refs if measures else ()], several


def _lines(source: Source, name: str) -> Lines:
    """Each line that has cells and is no ## comment, with its number."""
    blocks = bcf_blocks(source, samples=False) if first_bytes(source).startswith(BCF_MAGIC) else line_blocks(source)
    texts = chain.from_iterable(decoded(block, name)[:-1].split("\n") for block in blocks)
    return ((number, line) for number, line in enumerate(texts, 1) if line.strip(' \t,;"') and "##" not in line[:3])


def _recognise(lines: Lines, name: str, effect: str | None) -> tuple[Parser, bool, Lines]:
    """The parser of the file's records, whether its REF means the genome's allele, and the records."""
    head = list(islice(lines, _OPENING_LINES))
    for at, (_, line) in enumerate(head):
        if table := _table(line, name, effect):
            return *table, (each for each in chain(head[at + 1 :], lines) if each[1][0] != "#")
    records = (each for each in chain(head, lines) if each[1].lstrip()[0] != "#")
    first = next((line.strip() for _, line in head if line.lstrip()[0] != "#"), "")
    if not first:
        raise InputError(f"{name} has no variants. {_FORMS}")
    if re.fullmatch(r"rs\d+", first, re.IGNORECASE):
        raise InputError(f"{name} has rs numbers alone. Add each one's position and alleles, as in chr1:12345:A:G.")
    if len(cells := first.split()) == 6 and cells[3].lstrip("-").isdecimal() and cells[5] not in "+-":
        parser, oriented = _bim, False
    elif _HEADLESS_VCF.match(first) and not _LISTED.fullmatch(" ".join(cells[:4])):
        headings = "\t".join(["CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"][: len(cells)])
        if table := _table(headings if "\t" in first else headings.replace("\t", " "), name, effect):
            return *table, records
    else:
        parser, oriented = _listed, True
        records = ((number, each) for number, line in records for each in _separated(line))
    if effect:
        raise InputError(f"{name} has no headings, so no {effect}. Use a VCF, or a table with a column of that name.")
    return partial(_line_by_line, parser), oriented, records


def _table(header: str, name: str, effect: str | None) -> tuple[Parser, bool] | None:
    """The parser for the rows under a line of headings, and whether they name REF. None if the line is no such."""
    separator, titles = _headings(header)
    plain = list(map(key, titles))
    found = {
        column: next((plain.index(each) for each in names if each in plain), -1) for column, names in _HEADINGS.items()
    }
    label, chromosome, position, ref, alt = found.values()
    listed = label >= 0 and chromosome < 0 and position < 0 and len(header) < 1000
    if not listed and (chromosome < 0 or position < 0):
        return None
    if not listed and (lacking := [column for column in ("REF", "ALT") if found[column] < 0]):
        raise InputError(f"{name} has no {' or '.join(lacking)} column. Add each variant's alleles. {_FORMS}")

    lowered = [title.lower() for title in titles]
    own = bool(effect and effect.lower() in lowered)
    if effect and not own and "info" not in lowered:
        raise InputError(f"{name} has no column {effect!r}. Its columns are {', '.join(titles[:30])}.")
    measure = lowered.index(effect.lower() if own else "info") if effect else -1
    field = re.compile(rf"(?:^|;){re.escape(effect or '')}=([^;]*)", re.IGNORECASE)
    # PLINK 2 and GWAS tables give the effect of A1, which may be either of REF and ALT.
    a1 = next((plain.index(each) for each in ("a1", "effectallele") if each in plain), alt) if own else alt
    last = max(*found.values(), measure, a1) + 1

    def measured(cells: list[str]) -> str:
        text = cells[measure].strip()
        if not own:
            return match[1] if (match := field.search(text)) else ""
        return text.replace(",", ".") if separator != "," and (listed or "," not in cells[alt]) else text

    def parse(lines: list[str]) -> Sequence[Sequence]:
        rows, blank = [_cells(line, separator, last) for line in lines], [""] * len(lines)
        effects, of_ref = list(map(measured, rows)) if effect else blank, [False] * len(lines)
        if listed:
            return *_line_by_line(_listed, [cells[label] for cells in rows])[:5], effects, of_ref
        if a1 != alt:
            of_ref = [cells[a1].strip().upper() == cells[ref].strip().upper() for cells in rows]
        columns = (list(map(str.strip, map(itemgetter(at), rows))) if at >= 0 else blank for at in found.values())
        return *columns, effects, of_ref

    return parse, listed or plain[ref].startswith("ref")


def _headings(header: str) -> tuple[str | None, list[str]]:
    """What separates a table's cells, with None for spaces, and the titles of its columns."""
    separator = next((each for each in "\t;," if each in header), None)
    return separator, [cell.strip(' #"') for cell in _cells(header, separator)]


def _cells(line: str, separator: str | None, count: int = -1) -> list[str]:
    if '"' in line and separator:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(separator, count)


def _line_by_line(parse: Callable[[str], Record], lines: list[str]) -> Sequence[Sequence]:
    return list(zip(*map(parse, lines), strict=True))


def _bim(line: str) -> Record:
    """PLINK's A1 is usually the minor allele, so it is ALT."""
    chromosome, label, _, position, first, second = line.split()
    return label, chromosome, position, second, first, "", False


def _separated(line: str) -> list[str]:
    """A line's variants, as a pasted list may have several on one."""
    words = re.split(r"[\s,;]+", line.strip(' \t",;'))
    return words if len(words) > 1 and all(map(_LISTED.fullmatch, words)) else [line]


def _listed(line: str) -> Record:
    """One variant, with any name of its own after it."""
    text = line.strip(' \t",;')
    match, label = _LISTED.fullmatch(text), ""
    if not match:
        text, label = text.rsplit(None, 1)
        if not (match := _LISTED.fullmatch(text)):
            raise ValueError(line)
    label = label or ("" if re.search(r"[\s,;]", text) else text)
    return label, match["chromosome"], match["position"], match["ref"], match["alt"], "", False


def _position(text: str) -> int:
    """A position as R, pandas or a genome browser writes it. One such as 1.23E+08 has lost digits."""
    if math.isnan(value := position_in(text)) or re.search(r"\.\d+[eE]", text):
        raise InputError(f"Its position, {text[:20]!r}, is no whole number. Write every digit, with no point.")
    return int(value)


def _numbers(text: str, count: int) -> list[float]:
    """The measured effect of each of a record's ALT alleles, with NaN for a missing one."""
    cells = text.replace("−", "-").upper().split(",")
    if text.upper() in _MISSING:
        return [math.nan] * count
    if len(cells) != count:
        raise InputError(f"It has {counted(count, 'ALT allele')}, and the effect {text[:20]!r}. Give one each.")
    try:
        values = [math.nan if cell in _MISSING else float(_TRUTHS.get(cell, cell)) for cell in cells]
    except ValueError as error:
        raise InputError(f"Its effect, {text[:20]!r}, is no number. Name a field of numbers or flags.") from error
    return [value if math.isfinite(value) else math.nan for value in values]
