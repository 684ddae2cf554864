"""The names and letters of a file's records, in each layout that sequences come in."""

import csv
import io
import re
import string
from itertools import islice

from motifnest.engine.formats.regions import holds_regions
from motifnest.engine.formats.source import check_count
from motifnest.engine.runtime.errors import InputError

SEQUENCE_LIMIT = 2_000_000
Records = tuple[list[str], list[str]]  # the names, and each one's letters

_SEQUENCE_CELL = re.compile(r"[ACGTUNacgtun-]{4,}|[A-Z_*-]{7,}|[A-Z_]{3,}[sty][A-Z_]{3,}")
_NAME = re.compile(r"[A-Za-z]{1,9}\d[\w.-]{0,20}")  # such as GAL1, YAL001C or ENSG00000141510
_OPENING, _MAX_HEADINGS = 10**6, 5  # the letters that show whether a file is a table, and the rows above its first
_FLAT_FILES = {"LOCUS ": "\nORIGIN", "ID   ": "\nSQ   "}  # GenBank and EMBL, with what their letters follow
_FLAT_FILE = re.compile(r"\s*(?:.*Genetic Sequence Data Bank(?:.*\n){1,20}?)?(LOCUS |ID   (?=.*\n[A-Z]{2}\s))")
_ALIGNMENT = re.compile(r"\s*(CLUSTAL|MUSCLE|# STOCKHOLM|\w.*(multiple sequence alignment|alignment in Clustal))")
# What a file that is refused may be, by signs too weak to tell it from a table of genotypes.
_OTHER_FILES = {
    r"(\S+[ \t]+){4}[012][ \t]+-?\d([ \t]+[ACGT]){4}\s": (
        "holds genotypes, not sequences. Open it with SNP classification."
    ),
    r">.*\n([\d. \t]+\n){4}(>|\Z)": "holds motifs, not sequences. Scan sequences with it.",
    r"\A[^>]*^\S+\t\d+\t\d+\s[^>]*\Z": "holds numbers, not sequences. For BED intervals, give the genome too.",
    r"\A[^>]*\w\"?[,;\t]\"?[\w.-][^>]*\Z": (
        "is a table with no single column of sequences. Save sequences as FASTA; genotypes go to SNP classification."
    ),
}


def holds_sequences(start: str) -> bool:
    """Whether a file that starts so holds letters, where it could also name peaks or genes."""
    letters = re.match(r"\s*(@|\Z)|(.*\n)*?[ \t]*>|\s*([A-Za-z]{20,}|([ACGTUNacgtun]{4,}\s+){2}\w+) *(\n|\Z)", start)
    table = re.match(r"(.*\n){0,5}.*\b[ACGTUNacgtun]{20}", start) and not holds_regions(start)
    return bool(letters or table or _FLAT_FILE.match(start) or _ALIGNMENT.match(start))


def records_of(text: str, file: str, notes: list[str]) -> Records:
    """The first word of each record's header, and its lines of letters."""
    # Files that were joined together carry a byte-order mark before each part.
    text = "\n" + text.replace("\ufeff", "").replace("\xa0", " ")
    if flat := _FLAT_FILE.match(text):
        return _flat_records(text[flat.start(1) :].strip(), _FLAT_FILES[flat[1]], file)
    if _ALIGNMENT.match(text):
        return _aligned_records(text.strip())
    if table := _table_records(text, file, notes):
        return table
    if re.match(r"\s*@", text):
        return _fastq_records(text.strip(), file)
    if text.lstrip().startswith((">P1;", ">DL;")):
        raise InputError(f"{file} is a PIR file, whose second lines are titles. Convert it to FASTA.")
    for words in ("Sequence unavailable", "No UTR is annotated for this transcript"):  # BioMart's, for an empty record
        text = text.replace(f"\n{words}", "\n")
    if "#" in text or ";" in text:
        text, comments = re.subn(r"\n[#;].*", "\n", text)
        notes += [f"Comment lines skipped: {comments:,}."] if comments else []
    if ">" not in text:
        return _bare_records(text[1:], file)
    _check_count(text.count(">"), file)
    above, *parts = re.split(r"\n[ \t]*>[ \t]*(\S*).*", text)
    if not parts:
        raise not_sequences(text[1:], file, ">")
    if re.fullmatch(r"[ACGTUNacgtun\s]+|[A-Z\n]{20,}", above := above.strip()):
        parts[:0] = ["", above]
    elif above:
        notes.append(f"Text above the first header was skipped: {above.splitlines()[0][:40]}")
    return parts[::2], parts[1::2]


def _bare_records(text: str, file: str) -> Records:
    """A sequence on each line, unless the lines are numbered by position, as in GenBank."""
    _check_count(text.count("\n"), file)
    lines = [line for line in map(str.strip, text.split("\n")) if line and line not in ("ORIGIN", "//")]
    if sum(bool(_NAME.fullmatch(line)) for line in lines[:100]) > len(lines[:100]) / 2:
        raise InputError(f"{file} holds names, not sequences. If they are genes, give their genome and annotation too.")
    # Letters on both sides of a number or a tab are a name and a sequence, or a row of a table.
    has_either = any(character in text for character in string.digits + "\t")
    if has_either and (stray := re.search(r"[A-Za-z] *[\d\t][\d \t]*[A-Za-z]", text)):
        raise not_sequences(text, file, re.escape(stray[0]))
    if all(re.search(r"^\d|\d$", line) for line in lines[:-1]) and len(lines) > 1:
        step = sum(map(str.isalpha, lines[0]))
        first, second = (re.findall(r"\d+", line)[:1] for line in lines[:2])
        if not second or int(second[0][:18]) - int(first[0][:18]) in (step, sum(map(str.isalpha, lines[1]))):
            lines = ["".join(lines)]
    return [""] * len(lines), lines


def _flat_records(text: str, opening: str, file: str) -> Records:
    """GenBank or EMBL, whose letters follow the line that starts with `opening`."""
    entries = [entry.partition(opening) for entry in text.removesuffix("//").split("\n//")]
    head, _, letters = entries[-1]
    stated = re.search(r"(\d{1,12}) (bp|aa)\b", head.lstrip().partition("\n")[0], re.IGNORECASE)
    if not text.endswith("//") and not (stated and int(stated[1]) == sum(map(str.isalpha, letters.partition("\n")[2]))):
        raise InputError(f"{file} is cut short: its last record has no closing //. Copy or download it again.")
    if not any(found for _, found, _ in entries):
        raise InputError(f"{file} describes its records, but lacks their letters. Download them in full, or as FASTA.")
    names = ["".join(head.split(None, 2)[1:2]).rstrip(";") for head, _, _ in entries]
    return names, [letters.partition("\n")[2] for _, _, letters in entries]


def _fastq_records(text: str, file: str) -> Records:
    _check_count(text.count("\n") // 4, file)
    lines = list(filter(None, text.split("\n")))
    headers, reads, marks, qualities = (lines[row::4] for row in range(4))
    if len(lines) % 4 or {line[0] for line in marks} != {"+"} or list(map(len, reads)) != list(map(len, qualities)):
        # Reads may be wrapped or empty. This parser follows those too, but is slower.
        from Bio.SeqIO.QualityIO import FastqGeneralIterator

        headers, reads = [], []
        try:
            for title, letters, _ in FastqGeneralIterator(io.StringIO(text + "\n\n")):
                headers.append(f"@{title}")
                reads.append(letters)
        except ValueError as error:
            raise InputError(
                f"Read {len(reads) + 1:,} of {file} is cut short or damaged: FASTQ needs a header, letters, a + line "
                "and a quality for each letter. Copy the file again, or save it as FASTA."
            ) from error
    names = ["".join(line[1:].split()[:1]) for line in headers]
    return names, [read.replace(".", "N") for read in reads]  # old Illumina files have a dot for no call


def _aligned_records(text: str) -> Records:
    """Clustal or Stockholm, where each block names every sequence again. A line of // ends an alignment."""
    records: dict[tuple[int, str], list[str]] = {}
    for number, alignment in enumerate(text.split("\n//")):
        for name, letters in re.findall(r"\n([^\s#]\S*)[ \t]+(\S+)", alignment):
            records.setdefault((number, name), []).append(letters)
    return [name for _, name in records], ["".join(blocks) for blocks in records.values()]


def _table_records(text: str, file: str, notes: list[str]) -> Records | None:
    """A spreadsheet's rows, if just one column holds sequences. The first other column names them."""
    lines = text[:_OPENING].split("\n")[: -1 if len(text) > _OPENING else None]
    opening = list(islice((line for line in lines if line.strip(' \t;,"')), 50))
    for delimiter in "\t;, ":
        if not opening or not all(delimiter in line.strip(" ") for line in opening[-2:]):
            continue
        sample = [_cells(line, delimiter) for line in opening]
        last = sample[-1]
        columns = [at for at, cell in enumerate(last) if _SEQUENCE_CELL.fullmatch(cell)]
        columns = [at for at in columns if all(_holds_sequence(row, at) for row in sample[len(sample) // 2 :])]
        if len(columns) != 1 or len(last) < 2:
            continue
        at, named = columns[0], int(columns[0] == 0)
        # Numbers beside letters are positions, and a lone > line with words is a header.
        if last[named].isdecimal() or (delimiter == " " and (len(last) > 2 or at == 0)):
            continue
        first = next(number for number, row in enumerate(sample) if _holds_sequence(row, at))
        if any(row[0].startswith(">") and len(row) <= at for row in sample) or first > _MAX_HEADINGS * (
            delimiter != " "
        ):
            continue
        _check_count(text.count("\n") - 2, file)
        notes += [f"Rows above the first sequence were skipped: {first}."] * (first > 1)
        filled = (line for line in text.split("\n") if line.strip(' \t;,"'))
        rows = [[*_cells(line, delimiter), *[""] * len(last)] for line in islice(filled, first, None)]
        return ["_".join(row[named].lstrip(">").split()) for row in rows], [row[at] for row in rows]
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    cells = (
        next(csv.reader([line], delimiter=delimiter)) if '"' in line and len(line) < 10**5 else line.split(delimiter)
    )
    return [cell.strip(' "') for cell in cells]


def _holds_sequence(row: list[str], column: int) -> bool:
    return (
        len(row) > column
        and bool(_SEQUENCE_CELL.fullmatch(row[column]) or re.search("(?i)[acgtu]{5}", row[column]))
        and "SEQUENCE" not in row[column]
    )


def _check_count(records: int, file: str) -> None:
    check_count(file, records, SEQUENCE_LIMIT, "sequences")


def not_sequences(text: str, file: str, stray: str, wanted: str = "a sequence letter") -> InputError:
    """The error for a file in which a line of letters matches the pattern `stray`."""
    for pattern, verdict in _OTHER_FILES.items():
        if re.search(f"^(?:{pattern})", text[:2000], re.MULTILINE):
            return InputError(f"{file} {verdict}")
    start = 0 if re.match(r"\s*>", text) else max(text.find("\n>"), 0)
    found = re.compile(rf"^(?![ \t]*[>#;@]).*?({stray})", re.MULTILINE).search(text, start)
    where = f"Line {text.count(chr(10), 0, found.start()) + 1:,} of {file}" if found else file
    character = found[1] if found else "text"
    fix = (
        "Start each header with >, on a new line." if character == ">" else "Remove it, or start a header line with >."
    )
    return InputError(f"{where} holds {character!r}, which is not {wanted}. {fix}")
