"""The first motif of a MEME or STREME result, as sites that can be scored like our own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from motifnest.engine.formats.motifs.readers import read_motifs
from motifnest.engine.formats.source import MEGABYTE, Source, Upload, name_of, read_text
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.runtime.errors import InputError

SIZE_LIMIT = 50 * MEGABYTE
_MEME_SITE = re.compile(r"^(\S+) +(?:([+-]) +)?(\d{1,9}) +\d\S*e[-+]\d+ ", re.MULTILINE)
_NAME_LENGTH = 24  # meme.txt cuts longer names


@dataclass(frozen=True, eq=False)
class Imported:
    set: str
    tool: str
    sites: Sites


@dataclass(frozen=True)
class ResultFile:
    name: str
    text: str

    @classmethod
    def read(cls, source: Source) -> "ResultFile":
        return cls(name_of(source), read_text(source, SIZE_LIMIT))


def read_result(result: ResultFile, sets: Mapping[str, Sequences]) -> Imported:
    """A meme.txt or streme.txt. Its set is the one that its own name, or else its command line, mentions."""
    file, text = result.name, result.text
    if text.lstrip().startswith("<"):
        raise InputError(f"{file} is XML or HTML. Choose the meme.txt or streme.txt beside it.")
    is_meme = "sites sorted by position p-value" in text
    if not is_meme and not re.search(r"^MOTIF .*STREME-\d", text, re.MULTILINE):
        raise InputError(f"{file} holds no motif from MEME or STREME. Choose a meme.txt or streme.txt.")
    name = _set_of(file, text, list(sets))
    if is_meme:
        return Imported(name, "MEME (imported)", _meme_sites(text, file, sets[name]))
    return Imported(name, "STREME (imported)", _streme_sites(text, file, sets[name]))


def _set_of(file: str, text: str, names: list[str]) -> str:
    command = " ".join(re.findall(r"^(?:command:|PRIMARY SEQUENCES=|DATAFILE=).*", text, re.MULTILINE | re.IGNORECASE))
    for clue in (file, command):
        mentioned = [name for name in names if re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", clue)]
        if mentioned:
            return max(mentioned, key=len)
    if len(names) == 1:
        return names[0]
    raise InputError(f"{file} names none of the data sets. Put its set's name in its own, as in {names[0]}.meme.txt.")


def _meme_sites(text: str, file: str, sequences: Sequences) -> Sites:
    width = re.search(r"^MOTIF .*width = +(\d{1,4})\b", text, re.MULTILINE)
    table, whole, _ = text.partition("sites sorted by position p-value")[2].partition("block diagrams")
    if not width or not whole:
        raise InputError(f"{file} is cut short. Copy MEME's whole meme.txt.")
    short_names = [name[:_NAME_LENGTH] for name in sequences.names]
    indices = {name: index for index, name in enumerate(short_names)}
    if len(indices) < len(sequences):
        raise InputError(f"{file} cuts names to {_NAME_LENGTH} letters, and some then look alike. Use shorter names.")
    rows = []
    for name, strand, start in _MEME_SITE.findall(table):
        if name not in indices or not 0 < int(start) <= len(sequences[indices[name]]) - int(width[1]) + 1:
            raise InputError(f"{file} has a site on {name[:40]!r} that is not in this set. Run MEME on the same FASTA.")
        rows.append((indices[name], int(start) - 1, int(width[1]), strand == "-"))
    return Sites.of(*np.array(rows, np.int64).reshape(-1, 4).T)


def _streme_sites(text: str, file: str, sequences: Sequences) -> Sites:
    """STREME gives a matrix and how many sequences hold a site: these are the best matches in that many."""
    motif = read_motifs(Upload(file, text.encode()))[0]
    count = re.search(r"nsites= *(\d{1,9})", text)
    size = sequences.alphabet.size
    if not count or motif.alphabet.size != size:
        raise InputError(f"{file} is not STREME's result for this set. Run STREME on the same FASTA.")
    letters = np.bincount(sequences.codes, minlength=size)[:size] + 1.0
    strands = 2 if sequences.alphabet.two_strands else 1
    background = letters + letters[::-1] * (strands - 1)
    odds = np.log(np.maximum(motif.probabilities, 1e-6) * background.sum() / background)
    matrices = np.pad(np.stack([odds, odds[::-1, ::-1]][:strands]), [(0, 0), (0, 0), (0, 1)], constant_values=-np.inf)
    best = []
    for index in np.flatnonzero(sequences.lengths >= motif.width).tolist():
        codes = sequences[index]
        windows = len(codes) - motif.width + 1
        scores = np.zeros((strands, windows))
        for column in range(motif.width):
            scores += matrices[:, column, codes[column : column + windows]]
        strand, start = np.unravel_index(scores.argmax(), scores.shape)
        best.append((-scores.max(), index, start, motif.width, strand))
    rows = [row[1:] for row in sorted(best)[: int(count[1])] if np.isfinite(row[0])]
    return Sites.of(*np.array(rows, np.int64).reshape(-1, 4).T)
