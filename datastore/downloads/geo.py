"""Series matrices from NCBI's Gene Expression Omnibus, by accession."""

import re
from dataclasses import dataclass
from pathlib import Path

from motifnest.datastore.downloads.files import download
from motifnest.engine.formats.source import MEGABYTE, Source
from motifnest.engine.runtime.errors import InputError

SERVER = "https://ftp.ncbi.nlm.nih.gov/geo"

# The series of Phogat and Kumar (2020), as their Table 1 describes them.
PRESETS = {
    "GSE9222": "autism, 567 samples",
    "GSE13117": "intellectual disability, 360 samples",
    "GSE67047": "thyroid cancer, 225 samples",
    "GSE34678": "colorectal cancer, 124 samples",
    "GSE16125": "colon cancer, 42 samples, real values",
}

# Roughly how large each is as text, in MB: samples times SNPs times the characters of a value.
_UNZIPPED_MB = {"GSE9222": 450, "GSE13117": 280, "GSE67047": 680, "GSE34678": 100, "GSE16125": 90}

_ACCESSION = re.compile(r"(GSE[0-9]{1,9})(-GPL[0-9]{1,9})?")
_SUFFIX = "_series_matrix.txt.gz"
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}


@dataclass(frozen=True)
class Matrix:
    """One platform's file in a series."""

    accession: str  # such as GSE9222, or GSE9222-GPL3718 where a series has several platforms
    size: int  # in bytes and zipped, as the listing rounds it; 0 if it gives none


def presets(limit: int | None) -> dict[str, str]:
    """Those of the paper's series that fit a limit on a file's unzipped bytes."""
    return {name: text for name, text in PRESETS.items() if not limit or _UNZIPPED_MB[name] * MEGABYTE <= limit}


def is_accession(text: str) -> bool:
    return bool(_ACCESSION.fullmatch(text.strip().upper()))


def local_source(source: Source) -> Source:
    """A series' download in place of its accession, unless a file has that name."""
    wanted = isinstance(source, str) and is_accession(source) and not Path(source).exists()
    return fetch_series(str(source)) if wanted else source


def matrices(accession: str) -> list[Matrix]:
    """The files of a series, or the one of the platform that the accession names."""
    if not (match := _ACCESSION.fullmatch(accession.strip().upper())):
        raise InputError("A GEO series has an accession such as GSE9222. Enter one of that form.")
    series = match[1]
    listing = download(_folder(series), f"{series}-listing.html", limit=MEGABYTE)
    pattern = rf'href="({series}(?:-GPL\d+)?){re.escape(_SUFFIX)}"(?:[^\n]*?:\d\d\s+(\d+(?:\.\d+)?)([KMG]?))?'
    rows = re.findall(pattern, listing.read_text("latin-1"))
    found = [Matrix(name, round(float(size or 0) * _UNITS[unit])) for name, size, unit in rows]
    if not found:
        listing.unlink(missing_ok=True)  # it may be a passing error page, which must not be kept
        raise InputError(f"GEO lists no series matrix for {series}. Check the accession, or try again later.")
    if not match[2]:
        return found
    if named := [matrix for matrix in found if matrix.accession == match[0]]:
        return named
    raise InputError(f"GEO has no file for {match[0]}. Choose {' or '.join(matrix.accession for matrix in found)}.")


def fetch_series(accession: str, limit: int | None = None) -> Path:
    """The local copy of a series matrix of at most `limit` bytes."""
    found = matrices(accession)
    if len(found) > 1:
        raise InputError(f"This series has several platforms. Choose {' or '.join(each.accession for each in found)}.")
    name = found[0].accession
    return download(_folder(name.split("-")[0]) + name + _SUFFIX, name + _SUFFIX, limit=limit)


def _folder(series: str) -> str:
    """GEO groups series by their accession, with nnn for its last three digits."""
    return f"{SERVER}/series/{re.sub(r'[0-9]{1,3}$', 'nnn', series)}/{series}/matrix/"
