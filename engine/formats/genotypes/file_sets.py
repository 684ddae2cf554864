"""Which files belong together, as a .bed file does with its .bim and .fam."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from motifnest.engine.formats.genotypes.plink.bed import BED_MAGIC
from motifnest.engine.formats.source import Source, Upload, first_bytes, name_of
from motifnest.engine.runtime.errors import InputError

# The lists that each file of genotypes needs, with the suffixes that each may have.
_NEEDS = {
    ".bed": ((".bim", ".pvar"), (".fam", ".psam")),
    ".pgen": ((".pvar", ".bim"), (".psam", ".fam")),
    ".ped": ((".map",),),
    ".tped": ((".tfam",),),
    ".lgen": ((".map",), (".fam",)),
    ".gen": ((".sample",),),
}
_SAMPLE_LISTS = {".fam", ".psam", ".tfam", ".sample"}
_LISTS = {suffix for needs in _NEEDS.values() for need in needs for suffix in need}
_BY_PRODUCTS = {".log", ".nosex", ".hh", ".tbi", ".csi"}
_ZIPPED = re.compile(r"\.(b?gz|zst|bz2|xz|zip)$", re.IGNORECASE)


def grouped(sources: Sequence[Source]) -> list[list[Source]]:
    """Each file of genotypes, followed by the lists that it needs. A path finds those in its folder."""
    given = [found for source in sources for found in _expanded(source)]
    given = [each for each in given if _suffix(each) not in _BY_PRODUCTS] or given
    lists = [each for each in given if _suffix(each) in _LISTS]
    mains = [each for each in given if _suffix(each) not in _LISTS]
    if not mains:
        mains = list(dict.fromkeys(map(_genotypes_beside, lists)))
    sets = [
        [main, *(_needed(main, need, lists, len(mains)) for need in _NEEDS.get(_suffix(main), ()))] for main in mains
    ]
    used = {name_of(each) for files in sets for each in files}
    if spare := [name for name in map(name_of, lists) if name not in used]:
        raise InputError(
            f"{spare[0]} is of no use to {name_of(mains[0])}. Leave it out or, if it holds labels, give it as those."
        )
    return sets


def suffix_of(name: str) -> str:
    return Path(_ZIPPED.sub("", name)).suffix.lower()


def _suffix(source: Source) -> str:
    return suffix_of(name_of(source))


def _stem(source: Source) -> str:
    return Path(_ZIPPED.sub("", name_of(source))).stem


def _expanded(source: Source) -> list[Source]:
    """A path that names no file may be a set's prefix, or a pattern that no shell has expanded."""
    if isinstance(source, Upload) or (path := Path(source)).exists():
        return [source]
    matches: list[Source] = [Path(each) for each in sorted(glob.glob(str(path)))]  # noqa: PTH207
    return matches or _beside(path, path.name, tuple(_NEEDS))[:1] or [source]


def _beside(source: Source, stem: str, suffixes: tuple[str, ...]) -> list[Source]:
    """The files in a path's folder with this stem, in the order of the suffixes."""
    if isinstance(source, Upload) or not (folder := Path(source).parent).is_dir():
        return []
    named = sorted(each for each in folder.glob(f"{glob.escape(stem)}.*") if _stem(each) == stem)
    return [each for suffix in suffixes for each in named if _suffix(each) == suffix]


def _genotypes_beside(source: Source) -> Source:
    kinds = [main for main, needs in _NEEDS.items() if any(_suffix(source) in need for need in needs)]
    kinds.sort(key=lambda main: all(need[0] != _suffix(source) for need in _NEEDS[main]))
    if found := _beside(source, _stem(source), tuple(kinds)):
        return found[0]
    first_bytes(source)  # which says so if there is no such file
    raise _lacking(source, kinds[0], kinds[0])


def _needed(main: Source, suffixes: tuple[str, ...], lists: list[Source], sets: int) -> Source:
    """The list with the same stem, or else the only one. The sets of all chromosomes may share one list of samples."""
    given = [each for suffix in suffixes for each in lists if _suffix(each) == suffix]
    namesakes = [each for each in given if _stem(each) == _stem(main)]
    only = given if len(given) == 1 and (sets == 1 or suffixes[0] in _SAMPLE_LISTS) else []
    beside = _beside(main, _stem(main), suffixes)
    if (
        found := [each for each in namesakes if each in beside]
        or namesakes
        or (only + beside if sets == 1 else beside + only)
    ):
        return found[0]
    if not first_bytes(main).startswith(BED_MAGIC) and _suffix(main) == ".bed":
        raise InputError(f"{name_of(main)} holds no PLINK genotypes. A BED file of intervals has none.")
    raise _lacking(main, suffixes[0], _suffix(main))


def _lacking(source: Source, suffix: str, kind: str) -> InputError:
    whole = ", ".join([kind, *(need[0] for need in _NEEDS[kind])])
    fix = "Upload all of them together." if isinstance(source, Upload) else "Keep them in one folder, under one name."
    return InputError(f"{name_of(source)} lacks its {suffix}: a set is {whole}. {fix}")
