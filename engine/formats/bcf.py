"""A binary VCF as the text that it stands for, which HTSlib writes."""

from collections.abc import Iterator
from typing import Any

from motifnest.engine.formats.lines import BLOCK
from motifnest.engine.formats.on_disk import on_disk
from motifnest.engine.formats.source import Source, damaged, name_of
from motifnest.engine.runtime.errors import InputError

BCF_MAGIC = b"BCF\2"
_ALLELES = b"..00112233445566778899".ljust(256, b"9")  # by GT's code, whose low bit is the phase


def bcf_blocks(source: Source, padding: bytes = b"", samples: bool = True) -> Iterator[bytes]:
    """Blocks that end in a newline and then `padding`. In a file without DS, GT may be a sample's only field."""
    name = name_of(source)
    try:
        import cyvcf2
    except ImportError as error:
        raise InputError(
            f"{name} needs cyvcf2, which has no build for Windows. Convert it with bcftools view."
        ) from error
    cyvcf2.cyvcf2.set_htslib_log_level(0)
    with on_disk(source) as path:
        try:
            # HTSlib would take some relative paths for addresses.
            with cyvcf2.VCF(str(path.absolute())) as file, cyvcf2.VCF(str(path.absolute()), samples=[]) as sites:
                lines = bytearray(file.raw_header.encode())
                whole = (str(record).encode() for record in (file if samples else sites))
                for line in map(_line, sites, file) if samples and b"##FORMAT=<ID=DS," not in lines else whole:
                    lines += line
                    if len(lines) > BLOCK:
                        yield bytes(lines) + padding
                        lines.clear()
        except Exception as error:  # cyvcf2 raises no narrower kind
            raise damaged(name) from error
    if lines:
        yield bytes(lines) + padding


def _line(site: Any, record: Any) -> bytes:
    """HTSlib is slow to write the samples' fields, so diploid calls of one digit are written here, and alone."""
    if record.FORMAT[:1] == ["GT"] and (calls := record.format("GT", "Integer")).shape[1] == 2:
        codes = calls.tobytes()
        if b"\x80" not in codes and len(record.ALT) < 10:  # that byte is in the mark after a haploid call
            cells = bytearray(b"\t./.") * len(calls)
            cells[1::2] = codes[::4].translate(_ALLELES)
            return b"".join([str(site)[:-1].encode(), b"\tGT", cells, b"\n"])
    return str(record).encode()
