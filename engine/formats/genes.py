"""Gene annotations (GFF3 or GTF), and lists of genes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

import numpy as np

from motifnest.engine.formats.source import MEGABYTE, Source, name_of, read_blocks, read_text
from motifnest.engine.motifs.regions import Regions
from motifnest.engine.runtime.errors import InputError

ANNOTATION_LIMIT = 8_000 * MEGABYTE
LIST_LIMIT = 20 * MEGABYTE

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
    genes: dict[tuple[str, bool, str], tuple[int, int, dict[str, list[str]]]] = {}
    for chromosome, start, end, reverse, text in _features(source):
        attributes: dict[str, list[str]] = {}
        for key, value in _ATTRIBUTE.findall(text):
            attributes.setdefault(key, []).extend(unquote(each.strip()) for each in value.split(","))
        if gene := next((attributes[key][0] for key in _GROUPING if key in attributes), None):
            low, high, known = genes.get((chromosome, reverse, gene), (start, end, {"ID": [gene]}))
            for key, values in attributes.items():
                known[key] = list(dict.fromkeys([*known.get(key, ()), *values]))
            genes[chromosome, reverse, gene] = min(low, start), max(high, end), known
    if not genes:
        raise InputError(f"{name_of(source)} holds no genes. Give an annotation as GFF3 or GTF, with tabs.")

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
    """The names in a list or in a table's column of genes, and the scores in the column after it, if there are any."""
    lines = [line.strip() for line in read_text(source, LIST_LIMIT).replace('"', "").split("\n")]
    rows = [_cells(line, is_gene) for line in lines if line.strip(",;") and not line.startswith("#")]
    hits = [sum(bool(is_gene(row[column])) for row in rows if column < len(row)) for column in range(3)]
    cells = [cell for row in rows for cell in row if cell]
    column = hits.index(max(hits))
    # A list holds different genes throughout. A table holds them in one column, or the same ones in two.
    genes = {str(found) for cell in cells if (found := is_gene(cell))}
    scores = np.array([_score(row[column + 1 : column + 2]) for row in rows])
    has_scores = len(rows) > 1 and np.isfinite(scores).mean() >= 0.5
    if len(rows) == 1 or (len(genes) > 1.2 * hits[column] and not has_scores):
        return cells, None
    named = [index for index, row in enumerate(rows) if column < len(row) and row[column]]
    return [rows[index][column] for index in named], scores[named] if has_scores else None


def _cells(line: str, is_gene: Callable[[str], object]) -> list[str]:
    """A line's cells. Some names hold a comma, as yeast's ARG5,6 does."""
    for mark in "\t;":
        if mark in line:
            return [cell.strip() for cell in line.split(mark)]
    words = (word.strip(",") for word in line.split())
    return [cell for word in words for cell in ([word] if is_gene(word) else word.split(","))]


def _score(cell: list[str]) -> float:
    try:
        return float("".join(cell).replace(",", "."))
    except ValueError:
        return np.nan


def _unversioned(key: str) -> str:
    """Ensembl's and RefSeq's ids end in a version. In a name such as the worm's F35G12.3, the number is no version."""
    return key.partition(".")[0] if re.match(r"ens[a-z]*\d{11}\.|[nx][mr]_\d+\.", key) else key


def _features(source: Source) -> list[tuple[str, int, int, bool, str]]:
    """The chromosome, start, end, strand and attributes of each feature of the best kind that the file has."""
    features: list[tuple[str, int, int, bool, str]] = []
    best = len(_FEATURES) - 1
    for block in _whole_lines(source):
        for kind, pattern in enumerate(_FEATURES[: best + 1]):
            if matches := list(pattern.finditer(block)):
                features, best = features if kind == best else [], kind
                for match in matches:
                    line = block[block.rfind(b"\n", 0, match.start()) + 1 : match.start()].decode(
                        "utf-8-sig", "replace"
                    )
                    if not line.startswith("#"):
                        place = line.partition("\t")[0].strip(), int(match[1]) - 1, int(match[2]), match[3] == b"-"
                        features.append((*place, match[4].decode(errors="replace").lstrip('"')))
                break
    return features


def _whole_lines(source: Source) -> Iterator[bytes]:
    rest = b""
    for block in read_blocks(source, ANNOTATION_LIMIT):
        lines, _, rest = (rest[-MEGABYTE:] + block).replace(b"\r", b"\n").rpartition(b"\n")
        yield lines
    yield rest
