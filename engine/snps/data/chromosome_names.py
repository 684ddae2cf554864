"""The spellings of chromosomes in genotype files."""

PLINK_NAMES = {"23": "X", "24": "Y", "25": "X", "XY": "X", "26": "MT"}  # in humans


def chromosome_name(typed: str) -> str:
    """One spelling for chr1 and 1, and for chrM and MT."""
    name = typed.upper().removeprefix("CHR").lstrip("0")
    return "MT" if name == "M" else name
