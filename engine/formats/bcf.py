"""A binary VCF as the text that it stands for, which HTSlib writes."""

from collections.abc import Iterator

from motifnest.engine.formats.lines import BLOCK
from motifnest.engine.formats.on_disk import on_disk
from motifnest.engine.formats.source import Source, damaged, name_of
from motifnest.engine.runtime.errors import InputError

BCF_MAGIC = b"BCF\2"


def bcf_blocks(source: Source, padding: bytes = b"") -> Iterator[bytes]:
    """Blocks that end in a newline and then `padding`."""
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
            with cyvcf2.VCF(str(path.absolute())) as file:
                lines = bytearray(file.raw_header.encode())
                for record in file:
                    lines += str(record).encode()
                    if len(lines) > BLOCK:
                        yield bytes(lines) + padding
                        lines.clear()
        except Exception as error:  # cyvcf2 raises no narrower kind
            raise damaged(name) from error
    if lines:
        yield bytes(lines) + padding
