"""TRANSFAC's format, also as RSAT, STAMP, SwissRegulon and JASPAR write it."""

import re
from collections.abc import Iterator

from motifnest.engine.formats.motifs.entry import Entry, numbered_lines

# A matrix follows a line of letters, or in STAMP's variant a description.
MATRIX_START = re.compile(r"^[^\S\n]*(P[0O][ \t]+[A-Za-z]\s|DE[ \t].*\n\s*\d+[ \t]+[\d.])", re.MULTILINE)


def entries(text: str) -> Iterator[Entry]:
    entry, previous, further = None, "", 0
    for number, line in numbered_lines(text):
        key, *cells = line.split()
        opens = key in ("AC", "ID", "P0", "PO") or (key in ("DE", "NA") and entry and not entry.letters)
        if entry and (key == "//" or (opens and entry.rows)):
            yield entry
            entry = None
        if key in ("AC", "ID", "NA", "DE", "P0", "PO"):
            entry = entry or Entry(number, "")
            if key == "AC":
                entry.accession = " ".join(cells)
            elif key[0] == "P":
                entry.letters = "".join(cell for cell in cells if len(cell) == 1).upper()
                further = len(cells) - len(entry.letters)  # such as SwissRegulon's consensus and information
            elif key != "DE" or not entry.name:
                entry.name = " ".join(cells)
        elif entry and key.isdecimal():
            # Numbered rows under any other key are a block of something else.
            if previous in ("P0", "PO", "DE") or not entry.rows:
                counts = cells[: len(cells) - further]
                counts = counts[:-1] if len(counts) > 1 and counts[-1].isalpha() else counts
                entry.rows.append((number, [cell.replace(",", ".") for cell in counts]))
                previous = "P0"
            continue
        previous = previous if key[0] == "#" else key
    yield from [entry] if entry else []
