"""Reading motifs. The formats are told apart by their content."""

import re
from collections.abc import Iterable

import numpy as np

from motifnest.engine.formats.kinds import expecting
from motifnest.engine.formats.motifs import meme, tables, transfac
from motifnest.engine.formats.motifs.entry import FORMATS, Entry
from motifnest.engine.formats.source import MEGABYTE, Source, check_count, name_of, read_text
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.runtime.errors import InputError

SIZE_LIMIT = 50 * MEGABYTE
MOTIF_LIMIT = 50_000


def read_motifs(source: Source) -> tuple[Motif, ...]:
    """Read a file of motifs: MEME (text, XML or HTML), JASPAR, TRANSFAC, HOMER, CIS-BP, UniPROBE, ENCODE or a table.

    `source` is a path or an `Upload`, plain or zipped. Returns its motifs in order, each with `counts` of shape
    (width, letters). Probabilities are scaled to the stated number of sites, or to 20. Raises `InputError`, with the
    line, for a file that holds no valid motif.
    """
    file, motifs = name_of(source), []
    with expecting(source, "motifs"):
        for entry, matrix in _matrices(read_text(source, SIZE_LIMIT).replace("\ufeff", "").replace("\xa0", " "), file):
            motifs.append(entry.motif(matrix, file))
            check_count(file, len(motifs), MOTIF_LIMIT, "motifs")
        if not motifs:
            raise InputError(f"{file} holds no motif. {FORMATS}")
    return tuple(motifs)


def _matrices(text: str, file: str) -> Iterable[tuple[Entry, np.ndarray]]:
    if re.match(r"\s*<(!DOCTYPE )?html", text, re.IGNORECASE):
        entries = meme.html_entries(text, file)
    elif re.match(r"\s*<(\?xml|!DOCTYPE|MEME|STREME|dreme)", text):
        entries = meme.xml_entries(text, file)
    elif re.search(r"^[^\S\n]*(MEME version|letter-probability matrix)", text, re.MULTILINE):
        entries = meme.text_entries(text)
    elif transfac.MATRIX_START.search(text):
        entries = transfac.entries(text)
    else:
        check_count(file, len(re.findall(r"^>.*\n\s*(?![A-Za-z]{2})\S", text, re.MULTILINE)), MOTIF_LIMIT, "motifs")
        return tables.matrices(text, file)
    return ((entry, entry.matrix(file)) for entry in entries)
