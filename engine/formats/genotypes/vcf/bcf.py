"""A binary VCF as the text that it stands for, which HTSlib writes."""

from collections.abc import Iterator

from motifnest.engine.formats.genotypes.on_disk import on_disk
from motifnest.engine.formats.genotypes.tokenizer.lines import BLOCK
from motifnest.engine.formats.genotypes.vcf.calls import PADDING
from motifnest.engine.formats.source import Source, name_of
from motifnest.engine.runtime.errors import InputError


def bcf_blocks(source: Source) -> Iterator[bytes]:
    """Blocks of whole lines, for `read_vcf`."""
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
                        yield bytes(lines) + PADDING
                        lines.clear()
        except Exception as error:  # cyvcf2 raises no narrower kind
            raise InputError(f"{name} is cut short or damaged. Copy or download it again.") from error
    if lines:
        yield bytes(lines) + PADDING
