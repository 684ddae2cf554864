"""What the MEME Suite writes: the minimal format, and the text, XML and HTML of MEME, STREME and DREME."""

import json
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from motifnest.engine.formats.motifs.entry import FORMATS, NUMBER, Entry, numbered_lines
from motifnest.engine.motifs.sequences import RNA
from motifnest.engine.runtime.errors import InputError


def text_entries(text: str) -> Iterator[Entry]:
    declared = re.search(r"^ *ALPHABET(?: *= *([A-Z]+)|.*(RNA)-LIKE)", text, re.MULTILINE)
    letters = "" if not declared else RNA.letters if declared[2] else declared[1]
    entry, in_matrix = None, False
    for number, line in numbered_lines(text):
        cells = line.split()
        if cells[0] == "MOTIF":
            yield from [entry] if entry else []
            titles = re.sub(r"\swidth\s*=.*", "", line).split()[1:]
            if "width" in line and titles[1:] in ([], ["MEME"]) and "".join(titles[:1]).isdecimal():
                titles = [f"MEME-{titles[0]}"]  # as later versions of MEME name it
            accession = titles.pop(0) if len(titles) > 1 else ""
            entry, in_matrix = Entry(number, " ".join(titles), accession, letters=letters), False
        elif line.startswith("letter-probability"):
            entry = entry or Entry(number, "", letters=letters)
            stated = {key: float(value) for key, value in re.findall(rf"\b(w|nsites) *= *({NUMBER})", line[:200])}
            entry.width, entry.sites, in_matrix = int(stated.get("w", 0)), stated.get("nsites", 0), True
        elif entry and in_matrix and re.match(r"[-+]?\.?\d", line):
            entry.rows.append((number, line.replace(",", ".").split()))
        elif line[0] != "#":
            in_matrix = False
    yield from [entry] if entry else []


def xml_entries(text: str, file: str) -> Iterator[Entry]:
    if "<!ENTITY" in text:
        raise InputError(f"{file} is XML that defines entities, which no motif finder writes. {FORMATS}")
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"{file} is not whole XML: {error}. Save it again.") from error
    symbols = {letter.get("id"): letter.get("symbol", "") for letter in root.iter("letter")}
    for motif in root.iter("motif"):
        columns = [
            {symbols.get(cell.get("letter_id"), ""): cell.text or "" for cell in row}
            for row in motif.iterfind("probabilities/alphabet_matrix/alphabet_array")
        ] or [{key: cell for key, cell in row.items() if key != "i"} for row in motif.iterfind("pos")]
        named = [motif.get(key, "") for key in ("alt", "name", "seq", "id") if motif.get(key)] or [""]
        # STREME's total_sites leaves out its held-out sequences, which its text and HTML count.
        sites = sum(_count(motif.get(key, "")) for key in ("sites", "nsites", "train_pos_count", "test_pos_count"))
        sites = sites or _count(motif.get("total_sites", ""))
        if columns:
            rows = [(0, list(column.values())) for column in columns]
            yield Entry(0, named[0], "".join(named[1:2]), rows, "".join(columns[0]), sites)


def html_entries(text: str, file: str) -> Iterator[Entry]:
    """A report keeps its results as JSON in a script."""
    try:
        data, _ = json.JSONDecoder().raw_decode(text.partition("var data = ")[2])
        letters = "".join(each["symbol"] for each in data["alphabet"]["symbols"][: data["alphabet"]["ncore"]])
        for motif in data["motifs"]:
            rows = [(0, [str(cell) for cell in row]) for row in motif["pwm"]]
            sites = _count(str(motif.get("nsites", motif.get("total_sites"))))
            yield Entry(0, str(motif.get("alt", "")), str(motif["id"]), rows, letters, sites)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{file} is a web page with no motif that can be read. {FORMATS}") from error


def _count(text: str) -> float:
    return float(text) if re.fullmatch(NUMBER, text[:30]) else 0
