"""Gene annotations (GFF3 or GTF), and lists of genes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile, islice, zip_longest
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from motifnest.engine.formats.cells import numbers
from motifnest.engine.formats.kinds import expecting
from motifnest.engine.formats.lines import line_blocks
from motifnest.engine.formats.source import MEGABYTE, Source, name_of, read_text
from motifnest.engine.motifs.regions import Regions
from motifnest.engine.runtime.errors import InputError

ANNOTATION_LIMIT = 8_000 * MEGABYTE
LIST_LIMIT = 20 * MEGABYTE
_COLUMNS = 30  # of a table of genes that are looked at

# The features that give a gene's extent. A kind is read only from a file that has none of the kinds before it.
_KINDS = (rb"(?:[a-zA-Z_]*_)?(?:pseudo)?gene", rb"transcript|mRNA", rb"exon|CDS")
_FEATURES = [
    re.compile(rb"\t(?:%s)\t(\d{1,12})\t(\d{1,12})\t[^\t\n]*\t([-+.?])\t[^\t\n]*\t([^\r\n]*)" % kind) for kind in _KINDS
]
# The attributes that name a gene. Where two genes answer to a name, the one that has it by an earlier attribute wins.
_IDS = ("gene_id", "ID", "locus_tag")
_NAMES = ("gene_name", "gene", "Name")
_ALIASES = ("Alias", "gene_synonym", "old_locus_tag", "transcript_id", "Dbxref", "db_xref")
_GROUPING = ("gene_id", "locus_tag", "Parent", "ID", *_NAMES)  # features that agree in the first of these are one gene
_ATTRIBUTE = re.compile(rf'(?:^|;) *({"|".join((*_IDS, "Parent", *_NAMES, *_ALIASES))})[= ]"*([^;"]+)')
_VERSIONED = re.compile(r"ens[a-z]*\d{11}\.|[nx][mr]_\d+\.")
_PREFIX = re.compile(r"^(gene[:-]|geneid:)")


@dataclass(frozen=True, eq=False)
class Annotation:
    regions: Regions  # each gene's extent and strand, under the file's chromosome names
    names: tuple[str, ...]
    index: dict[str, list[int]]  # the genes that answer best to each id, name or alias, in lower case

    def find(self, name: str) -> list[int]:
        """The genes of that id or name, in any letter case, and with or without an id's version."""
        key = name.lower()
        return self.index.get(key) or self.index.get(_unversioned(key), [])


def read_annotation(source: Source) -> Annotation:
    """The genes in a GFF3 or GTF file. A named genome's, which come as a Path, are read once for many lists."""
    with expecting(source, "genes"):
        if isinstance(source, Path) and source.is_file():
            return _unchanged_annotation(source.absolute(), source.stat().st_mtime_ns, source.stat().st_size)
        return _annotation(source)


@lru_cache(maxsize=1)
def _unchanged_annotation(path: Path, *_version: int) -> Annotation:
    return _annotation(path)


def _annotation(source: Source) -> Annotation:
    genes: dict[tuple[str, bool, str], tuple[int, int, dict[str, list[str]]]] = {}
    for chromosome, start, end, reverse, text in _features(source):
        attributes: dict[str, list[str]] = {}
        for key, value in _ATTRIBUTE.findall(text):
            attributes.setdefault(key, []).extend(map(unquote, map(str.strip, value.split(","))))
        if not attributes and re.fullmatch(r"[^\s;=]{2,}", text := text.strip()):  # as AUGUSTUS and BRAKER write a gene
            attributes["ID"] = [text]
        if gene := next((attributes[key][0] for key in _GROUPING if key in attributes), None):
            low, high, known = genes.get((chromosome, reverse, gene), (start, end, {"ID": [gene]}))
            for key, values in attributes.items():
                known[key] = list(dict.fromkeys(known[key] + values)) if key in known else values
            genes[chromosome, reverse, gene] = min(low, start), max(high, end), known
    if not genes:
        raise InputError(
            f"{name_of(source)} holds no genes. Give GFF3 or GTF, with tabs, whose lines of genes, transcripts or "
            "exons have an ID or a gene_id."
        )

    chromosomes, strands, ids = zip(*genes, strict=True)
    starts, ends, described = zip(*genes.values(), strict=True)
    index: dict[str, list[int]] = {}
    for keys in (_ALIASES, _NAMES, _IDS):
        found: dict[str, list[int]] = {}
        for number, attributes in enumerate(described):
            spellings = {value.lower() for key in keys for value in attributes.get(key, ())}
            for spelling in spellings | {_unversioned(_PREFIX.sub("", each)) for each in spellings}:
                found.setdefault(spelling, []).append(number)
        index |= found
    names = (
        next((attributes[key][0] for key in _NAMES if key in attributes), gene)
        for attributes, gene in zip(described, ids, strict=True)
    )
    return Annotation(Regions.of(chromosomes, starts, ends, strands), tuple(names), index)


def read_gene_list(source: Source, is_gene: Callable[[str], object]) -> tuple[list[str], np.ndarray | None]:
    """The names in a list or in a table's column of genes, and their scores if just one other column has numbers."""
    lines = read_text(source, LIST_LIMIT).replace('"', "").split("\n")
    rows = [_cells(line, is_gene) for line in lines if line.strip(" \t,;") and not line.startswith("#")]
    cells = [cell for row in rows for cell in row if cell]
    if len(rows) < 2:
        return cells, None
    columns = list(islice(zip_longest(*rows, fillvalue=""), _COLUMNS))
    hits = [sum(bool(is_gene(cell)) for cell in column) for column in columns]
    names = columns.pop(hits.index(max(hits)))
    scores = [column for column in map(numbers, columns) if np.isfinite(column).mean() >= 0.5]
    # A list holds different genes throughout. A table holds them in one column, or the same ones in two.
    if not scores and len({str(found) for cell in cells if (found := is_gene(cell))}) > 1.2 * max(hits):
        return cells, None
    named = [row for row, name in enumerate(names) if name]
    if scores:  # titles and headings have neither a gene nor a score
        named = list(dropwhile(lambda row: np.isnan(scores[0][row]) and not is_gene(names[row]), named))
    return [names[row] for row in named], scores[0][named] if len(scores) == 1 else None


def _cells(line: str, is_gene: Callable[[str], object]) -> list[str]:
    """A line's cells. Some names hold a comma, as yeast's ARG5,6 does."""
    for mark in "\t;":
        if mark in line:
            return [cell.strip() for cell in line.split(mark)]
    words = (word.rstrip(",") for word in re.sub(" +,", ",", line).split())
    return [cell for word in words for cell in ([word] if is_gene(word) else word.split(","))]


def _unversioned(key: str) -> str:
    """Ensembl's and RefSeq's ids end in a version. In a name such as the worm's F35G12.3, the number is no version."""
    return key.partition(".")[0] if _VERSIONED.match(key) else key


def _features(source: Source) -> list[tuple[str, int, int, bool, str]]:
    """The chromosome, start, end, strand and attributes of each feature of the best kind that the file has."""
    features: list[tuple[str, int, int, bool, str]] = []
    best = len(_FEATURES) - 1
    for block in line_blocks(source, ANNOTATION_LIMIT):
        for kind, pattern in enumerate(_FEATURES[: best + 1]):
            if matches := list(pattern.finditer(block)):
                features, best = features if kind == best else [], kind
                for match in matches:
                    line = block[block.rfind(b"\n", 0, match.start()) + 1 : match.start()].decode(errors="replace")
                    if not line.startswith("#"):
                        low, high = sorted(map(int, match.group(1, 2)))
                        place = line.partition("\t")[0].strip(), low - 1, high, match[3] == b"-"
                        features.append((*place, match[4].decode(errors="replace").lstrip('"')))
                break
    return features
