"""The organism group of a genome, by its chromosomes or its name."""

import re
from collections.abc import Sequence

import numpy as np

# The length of one large chromosome tells an assembly, whatever its file is called.
_BY_LENGTH = {
    247_249_719: "vertebrates",  # hg18
    249_250_621: "vertebrates",  # hg19
    248_956_422: "vertebrates",  # hg38
    248_387_328: "vertebrates",  # hs1
    197_195_432: "vertebrates",  # mm9
    195_471_971: "vertebrates",  # mm10
    195_154_279: "vertebrates",  # mm39
    282_763_074: "vertebrates",  # rn6
    59_578_282: "vertebrates",  # danRer11
    23_011_544: "insects",  # dm3
    23_513_712: "insects",  # dm6
    15_072_423: "nematodes",  # ce10
    15_072_434: "nematodes",  # ce11
    30_427_671: "plants",  # TAIR10
    43_270_923: "plants",  # rice, IRGSP-1.0
    1_531_919: "fungi",  # sacCer2
    1_531_933: "fungi",  # sacCer3
    5_579_133: "fungi",  # fission yeast, ASM294v2
}
_BY_NAME = {
    "vertebrates": r"(hg|hs|mm|rn|grc[hmrz]|danrer|galgal|xen(tro|lae)|bostau|susscr|canfam|pantro|rhemac|oviari)\d",
    "insects": r"(dm|bdgp|dro[a-z]{3}|anogam|apimel)\d",
    "nematodes": r"(ce|cb|wbcel|cae[a-z]{2,3})\d",
    "urochordates": r"ci\d",
    "fungi": r"saccer\d",
    "plants": r"(tair|aratha)\d",
}
_NUMBERED = re.compile(r"(chr_?)?(\d+[LR]?|[IVXY]+)", re.IGNORECASE)
_BACTERIAL = (500_000, 13_000_000)  # letters, in up to two chromosomes and their plasmids


def organism_of(name: str, chromosomes: Sequence[str], lengths: np.ndarray) -> str:
    """One of JASPAR's groups, bacteria, or nothing where the genome is not recognised."""
    if known := _BY_LENGTH.keys() & set(lengths.tolist()):
        return _BY_LENGTH[max(known)]
    for organism, pattern in _BY_NAME.items():
        if re.match(pattern, name.lower()):
            return organism
    if _NUMBERED.fullmatch(chromosomes[int(lengths.argmax())]):  # a small part of a eukaryote's genome
        return ""
    largest = np.sort(lengths)[-2:].sum()
    return "bacteria" if _BACTERIAL[0] <= largest <= _BACTERIAL[1] and largest >= 0.9 * lengths.sum() else ""
