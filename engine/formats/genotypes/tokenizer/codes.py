"""The ways to write a genotype, and the 16-bit code of each.

A code has one bit for each allele that the call carries, so AG, GA and g/a are the same code, and the samples that
carry an allele are one AND away. A count of 0, 1 or 2 is the call 0/0, 0/1 or 1/1.
"""

from collections.abc import Iterable
from itertools import product

ALLELES = "01234ABCDGIT"
BIT = {allele: 1 << bit for bit, allele in enumerate(ALLELES)}
CARRIED = (1 << len(ALLELES)) - 1
LETTERS = sum(BIT[allele] for allele in ALLELES if allele.isalpha())

NO_CALL = 1 << 12
NOTED = 1 << 13  # the user is told of these: a number that stands for no call
ODD = 1 << 14  # any text that is not in the vocabulary
EMPTY = 1 << 15  # set in every code, and alone in that of an empty cell


def _pairs(alleles: dict[str, int], unknown: Iterable[str], separators: Iterable[str]) -> dict[str, int]:
    """A call that lacks one of its alleles is no call, and never a homozygote."""
    bits = alleles | dict.fromkeys(unknown, 0)
    return {
        f"{first}{separator}{second}": bits[first] | bits[second] if bits[first] and bits[second] else NO_CALL
        for first, separator, second in product(bits, separators, bits)
    }


def _whole_numbers(codes: dict[str, int]) -> dict[str, int]:
    """A column with gaps is saved as floats by pandas and R, so 1 may be written 1.0."""
    endings = ["", *(mark + "0" * zeros for mark in ".," for zeros in range(1, 7))]
    return {number + ending: code for number, code in codes.items() for ending in endings}


_LETTERS = {allele: bit for allele, bit in BIT.items() if allele.isalpha()}
_DIGITS = {allele: bit for allele, bit in BIT.items() if allele.isdigit()}
_NO_CALLS = ["NOCALL", "NO CALL", "NO_CALL", "NONE", "UNDETERMINED", "UNCALLABLE", "UNUSED", "NOAMP", "---"]
_HETEROZYGOTES = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}  # IUPAC's letters

# Words that mean a missing value in any column.
MISSING_WORDS = frozenset(["", "NA", "N/A", "#N/A", "<NA>", "NAN", "NULL", "MISSING", ".", "-", "--", "?"])

_TABLE = (
    _pairs(_LETTERS, "N-0?.", ["", "/", "|", " ", ":"])
    | _pairs(_DIGITS, ".", "/|")
    | _whole_numbers({"0": BIT["0"], "1": BIT["0"] | BIT["1"], "2": BIT["1"]})
    | _whole_numbers(dict.fromkeys(["-1", "-9", "9"], NO_CALL | NOTED))
    | dict.fromkeys([*_NO_CALLS, *(MISSING_WORDS - {""}), "N", "INF", "-INF"], NO_CALL)
)
_NUMBERED = {allele: bit for allele, bit in _DIGITS.items() if allele != "0"}
_ONE_ALLELE = _LETTERS | _NUMBERED | dict.fromkeys("0N.", NO_CALL)

VOCABULARIES = {
    "table": _TABLE,
    "ped": _ONE_ALLELE,
    "compound": _TABLE | _pairs(_NUMBERED, "0", [""]) | _ONE_ALLELE,  # a cell may hold one allele or two
    "call": _TABLE | _LETTERS,  # one letter is a haploid call
    "hapmap": _TABLE | _LETTERS | {letter: _TABLE[call] for letter, call in _HETEROZYGOTES.items()},
}
