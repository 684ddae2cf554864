"""Sequences from FASTA, FASTQ, GenBank or bare lines of letters."""

import re
import string
from itertools import compress

import numpy as np

from motifnest.engine.formats.source import MEGABYTE, Source, name_of, read_text
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA, Alphabet, Sequences
from motifnest.engine.runtime.errors import InputError

SIZE_LIMIT = 250 * MEGABYTE
SEQUENCE_LIMIT = 2_000_000

_END = "\0"  # closes each record while all are handled as one string; text never holds it
_KINDS = {
    "base": "ACGNX",
    "T": "T",
    "U": "U",
    "B": "B",
    "ambiguous base or amino acid": "DHKMRSVWY",
    "amino acid": "EFILPQ*",
    "rare amino acid": "JOZ",
    "digit": string.digits,
    "gap": "-.",
    "space": " \t\n\f\v\x1a" + _END,
}
_KIND_OF = {ord(each): number for number, kind in enumerate(_KINDS.values()) for each in kind + kind.lower()}
_KIND_TABLE = bytes(_KIND_OF.get(byte, 255) for byte in range(256))
_SKIPPED = (_KINDS["digit"] + _KINDS["gap"] + _KINDS["space"]).replace(_END, "").encode()
# What the opening of another kind of file looks like, and what to say of it.
_OTHER_FILES = {
    r"##fileformat=VCF|!Series_|FID\s+IID|(\S+\s+){4}[012]\s+-?\d\s+\w\s+\w\s": (
        "holds genotypes, not sequences. Open it with SNP classification."
    ),
    r"MEME version|P[0O]\s+A\s|>.*\s+(A[\s\[|:]+)?[\d.]+[ \t]+[\d.]+\s": (
        "holds motifs, not sequences. Use it to scan sequences, or as the known motifs."
    ),
    r"\A[^>]*^\S+\t\d+\t\d+\s[^>]*\Z": (
        "holds BED intervals, not sequences. Extract their FASTA first, as with bedtools getfasta."
    ),
    r"\A[^>]*\w\"?[,;\t]\"?[\w.-][^>]*\Z": (
        "is a table, not sequences. Save it as FASTA, or open it with SNP classification."
    ),
}


def read_fasta(source: Source, mask_lower_case: bool = False) -> Sequences:
    """Read sequences from FASTA, FASTQ, GenBank or bare lines of letters.

    `source` is a path or an `Upload`, plain or gzipped. With `mask_lower_case`, lower-case letters are unknown.
    Returns `Sequences` in the alphabet that the letters show (DNA, RNA or protein), whose `notes` say what the reader
    changed or left out. Raises `InputError` for a file that holds no sequences.
    """
    file = name_of(source)
    text = read_text(source, SIZE_LIMIT)
    notes: list[str] = []
    names, bodies = _records(text, file, notes)
    joined = _END.join([*bodies, ""]).encode()
    del bodies
    alphabet = _alphabet(joined, text, file, notes)
    records = joined.translate(_code_table(alphabet, mask_lower_case), _SKIPPED).split(b"\xff")[:-1]
    del text, joined
    names = _distinct_names(names, notes)
    if not all(records):
        empty = [name for name, record in zip(names, records, strict=True) if not record]
        notes.append(f"Left out, as a header with no sequence: {_some(empty)}.")
        names, records = list(compress(names, records)), list(filter(None, records))
    if copies := len(records) - len(set(records)):
        notes.append(f"Sequences identical to an earlier one: {copies:,}. Each counts once for significance.")

    codes = np.frombuffer(bytearray().join(records), np.uint8)
    unknown = int(np.count_nonzero(codes == alphabet.size))
    kind = "Unknown or lower-case" if mask_lower_case else "Unknown"
    if unknown == len(codes):
        fix = "Turn masking off." if mask_lower_case else "Choose another file."
        raise InputError(f"{file} holds only {kind.lower()} letters. {fix}")
    if unknown:
        notes.append(f"{kind} letters: {unknown:,}. They keep their positions, and no site covers one.")
    offsets = np.concatenate([[0], np.fromiter(map(len, records), np.int64, len(records)).cumsum()])
    return Sequences(tuple(names), codes, offsets, alphabet, tuple(notes))


def write_fasta(sequences: Sequences) -> bytes:
    decode = sequences.alphabet.decode
    return "".join(f">{name}\n{decode(sequences[index])}\n" for index, name in enumerate(sequences.names)).encode()


def _records(text: str, file: str, notes: list[str]) -> tuple[list[str], list[str]]:
    """The first word of each record's header, and its lines of letters."""
    # Files that were joined together carry a byte-order mark before each part.
    text = "\n" + text.replace("\ufeff", "").replace("\xa0", " ")
    if re.match(r"\s*LOCUS ", text):
        return _genbank_records(text.strip(), file)
    if re.match(r"\s*@", text):
        return _fastq_records(text.strip(), file)
    if "#" in text or ";" in text:
        text, comments = re.subn(r"\n[#;].*", "\n", text)
        notes += [f"Comment lines skipped: {comments:,}."] if comments else []
    if ">" not in text:
        return _bare_records(text[1:], file)
    _check_count(text.count(">"), file)
    above, *parts = re.split(r"\n[ \t]*>[ \t]*(\S*).*", text)
    if not parts:
        raise _not_sequences(text[1:], file, ">")
    if re.fullmatch(r"[ACGTUNacgtun\s]+|[A-Z\n]{20,}", above := above.strip()):
        parts[:0] = ["", above]
    elif above:
        notes.append(f"Text above the first header was skipped: {above.splitlines()[0][:40]}")
    return parts[::2], parts[1::2]


def _bare_records(text: str, file: str) -> tuple[list[str], list[str]]:
    """A sequence on each line, unless the lines are numbered by position, as in GenBank."""
    _check_count(text.count("\n"), file)
    lines = [line for line in map(str.strip, text.split("\n")) if line and line not in ("ORIGIN", "//")]
    # Letters on both sides of a number or a tab are a name and a sequence, or a row of a table.
    has_either = any(character in text for character in string.digits + "\t")
    if has_either and (stray := re.search(r"[A-Za-z] *[\d\t][\d \t]*[A-Za-z]", text)):
        raise _not_sequences(text, file, re.escape(stray[0]))
    if all(re.search(r"^\d|\d$", line) for line in lines[:-1]) and len(lines) > 1:
        step = sum(map(str.isalpha, lines[0]))
        first, second = (re.findall(r"\d+", line)[:1] for line in lines[:2])
        if not second or int(second[0][:18]) - int(first[0][:18]) in (step, sum(map(str.isalpha, lines[1]))):
            lines = ["".join(lines)]
    return [""] * len(lines), lines


def _genbank_records(text: str, file: str) -> tuple[list[str], list[str]]:
    entries = [entry.partition("\nORIGIN") for entry in text.removesuffix("//").split("\n//")]
    if not text.endswith("//"):
        raise InputError(f"{file} is cut short: a GenBank record ends with //. Copy or download it again.")
    names = ["".join(head.split(None, 2)[1:2]) for head, _, _ in entries]
    return names, [letters.partition("\n")[2] for _, _, letters in entries]


def _fastq_records(text: str, file: str) -> tuple[list[str], list[str]]:
    _check_count(text.count("\n") // 4, file)
    lines = list(filter(None, text.split("\n")))
    if len(lines) % 4 or not all(line[0] == "+" for line in lines[2::4]):
        raise InputError(f"{file} is cut short, or is not FASTQ with four lines a read. Save it again, or as FASTA.")
    return ["".join(line[1:].split()[:1]) for line in lines[::4]], lines[1::4]


def _check_count(records: int, file: str) -> None:
    if records > SEQUENCE_LIMIT:
        raise InputError(f"{file} is over the limit of {SEQUENCE_LIMIT:,} sequences. Use a part of it.")


def _alphabet(joined: bytes, text: str, file: str, notes: list[str]) -> Alphabet:
    """The alphabet of the joined records, which must hold nothing but letters, gaps and layout."""
    kinds = np.frombuffer(joined.translate(_KIND_TABLE), np.uint8)
    count = {kind: int(np.count_nonzero(kinds == number)) for number, kind in enumerate(_KINDS)}
    if sum(count.values()) < len(joined):
        stray = joined[kinds.argmax() :][:4].decode(errors="ignore")[0]
        raise _not_sequences(text, file, re.escape(stray))
    total = len(joined) - count["digit"] - count["gap"] - count["space"]
    if count["digit"] > total:
        raise _not_sequences(text, file, r"\d")
    if not total:
        raise InputError(f"{file} holds no sequence letters: it is empty or cut short. Choose another file.")
    if gaps := count["gap"]:
        notes.append(f"Alignment gaps removed: {gaps:,}. Positions count letters only.")

    protein_only, uracils, thymines = count["amino acid"] + count["rare amino acid"], count["U"], count["T"]
    nucleic_fraction = (count["base"] + uracils + thymines) / total
    if nucleic_fraction < (0.8 if protein_only else 0.5):
        if count["rare amino acid"] + count["B"] + uracils > 0.05 * total:
            raise _not_sequences(text, file, "[BJOUZbjouz]")
        if nucleic := len(re.findall(rb"\0[ACGTUNacgtun\n]{30,}(?=\0)", b"\0" + joined)):
            notes.append(f"Read as protein, though {nucleic:,} of the sequences look like DNA or RNA.")
        return PROTEIN
    if protein_only:
        raise _not_sequences(text, file, "(?i:[EFIJLOPQZ*])", "a letter of DNA or RNA")
    if not uracils:
        return DNA
    alphabet = RNA if uracils > thymines else DNA
    if thymines:
        notes.append(f"The file has both T and U. They were read as one letter, and the sequences as {alphabet.name}.")
    return alphabet


def _code_table(alphabet: Alphabet, mask_lower_case: bool) -> bytes:
    """The code of each byte."""
    codes = {letter: code for code, letter in enumerate(alphabet.letters)}
    codes |= {} if alphabet == PROTEIN else {"T": 3, "U": 3}
    codes |= {} if mask_lower_case else {letter.lower(): code for letter, code in codes.items()}
    codes[_END] = 255
    return bytes(codes.get(chr(byte), alphabet.size) for byte in range(256))


def _distinct_names(names: list[str], notes: list[str]) -> list[str]:
    """A record with no name is numbered, and a name's later uses get a suffix."""
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return names
    if "" in taken:
        notes.append(f"Sequences with no name, numbered by their position: {names.count(''):,}.")
    uses = dict.fromkeys(taken, 0)
    renamed = []
    for index, name in enumerate(names):
        uses[name] += 1
        if name and uses[name] == 1:
            continue
        distinct = f"{name}_{uses[name]}" if name else f"sequence_{index + 1}"
        while distinct in taken:
            distinct += "_"
        taken.add(distinct)
        names[index] = distinct
        renamed += [distinct] if name else []
    if renamed:
        notes.append(f"Repeated names were given a suffix: {_some(renamed)}.")
    return names


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def _not_sequences(text: str, file: str, stray: str, wanted: str = "a sequence letter") -> InputError:
    """The error for a file in which a line of letters matches the pattern `stray`."""
    for pattern, verdict in _OTHER_FILES.items():
        if re.search(f"^(?:{pattern})", text[:2000], re.MULTILINE):
            return InputError(f"{file} {verdict}")
    start = 0 if re.match(r"\s*>", text) else max(text.find("\n>"), 0)
    found = re.compile(rf"^(?![ \t]*[>#;@]).*?({stray})", re.MULTILINE).search(text, start)
    where = f"Line {text.count(chr(10), 0, found.start()) + 1:,} of {file}" if found else file
    character = found[1] if found else "text"
    fix = "Start each header on a new line." if character == ">" else "Remove it, or start a header line with >."
    return InputError(f"{where} holds {character!r}, which is not {wanted}. {fix}")
