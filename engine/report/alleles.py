"""Both alleles' letters under a motif's logo, with the change marked."""

from html import escape

import numpy as np

from motifnest.engine.effects.result import Effects
from motifnest.engine.motifs.sequences import DNA
from motifnest.engine.report.logo import COLUMN, HEIGHT, INK, LEFT, letter_colours, logo_svg
from motifnest.engine.report.parts import Picture

_POINTS = 72  # in an inch
_ROW = 26  # points


def aligned_alleles(result: Effects, change: int) -> tuple[str, str]:
    """REF and ALT over the site, on the forward strand: changed letters in upper case, and - for deleted ones."""
    changes = result.changes
    variant = int(result.lettered.searchsorted(changes.variant[change]))
    ref, alt = (DNA.decode(each).lower() for each in result.alleles.written_out(variant))
    gain = changes.change[change] > 0
    bound, other = (alt, ref) if gain else (ref, alt)
    start = result.alleles.flanks.shape[2] + int(changes.offset[change])
    width = result.motifs[changes.motif[change]].motif.width

    # An indel in a repeat could lie anywhere along it, so it is drawn as near the site's middle as it can be.
    shorter, prefix, suffix = min(len(ref), len(alt)), _shared(ref, alt), _shared(ref[::-1], alt[::-1])
    before = min(prefix, max(shorter - suffix, start + width // 2))
    after = min(suffix, shorter - before)
    own, others = (text[before : len(text) - after].upper() for text in (bound, other))
    left, right = ref[:before], ref[len(ref) - after :]
    words = [(left + each + right)[start : start + width] for each in (own, others.ljust(len(own), "-"))]
    return (words[1], words[0]) if gain else (words[0], words[1])


def alleles_picture(result: Effects, change: int) -> Picture:
    """The logo is turned to the genome's forward strand, so that the letters are the variant's own."""
    motif = result.motifs[result.changes.motif[change]].motif
    logo = logo_svg(motif.reverse_complement() if result.changes.reverse[change] else motif)
    logo = logo.replace('pt"', '"', 2)  # its size, in the units of the picture around it
    left, column, top = (_POINTS * inches for inches in (LEFT, COLUMN, HEIGHT))
    width, height = left + column * (motif.width + 0.5), top + 2 * _ROW + 2
    colours, words, shapes = letter_colours(DNA), aligned_alleles(result, change), []
    for row, (label, word) in enumerate(zip(("REF", "ALT"), words, strict=True)):
        y = top + row * _ROW
        shapes.append(f'<text x="{left / 2}" y="{y + 18}" font-size="13" fill="{INK}">{label}</text>')
        for position, letter in enumerate(word):
            x = left + position * column
            if not letter.islower():
                frame = f'x="{x:.1f}" y="{y + 1}" width="{column:.1f}" height="{_ROW - 2}" rx="3"'
                shapes.append(f'<rect {frame} fill="{INK}" fill-opacity=".18" stroke="{INK}" stroke-width="1.5"/>')
            style = f'fill="{colours.get(letter.upper(), INK)}" font-size="20" font-weight="bold"'
            shapes.append(f'<text x="{x + column / 2:.1f}" y="{y + 20}" {style}>{escape(letter.upper())}</text>')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.1f}pt" height="{height:.1f}pt" '
        f'viewBox="0 0 {width:.1f} {height:.1f}">{logo}'
        f'<g font-family="DejaVu Sans, Arial, sans-serif" text-anchor="middle">{"".join(shapes)}</g></svg>'
    )
    return Picture(svg, f"The logo of {motif.name}, above REF {words[0]} and ALT {words[1]}")


def _shared(first: str, second: str) -> int:
    """How many letters two texts share at their start."""
    return int(np.argmin([*map(str.__eq__, first, second), False]))
