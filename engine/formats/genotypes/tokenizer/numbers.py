"""Cells as real values, with decimal points or decimal commas."""

import numpy as np

from motifnest.engine.formats.genotypes.tokenizer.cells import trimmed
from motifnest.engine.formats.genotypes.tokenizer.codes import EMPTY, NO_CALL
from motifnest.engine.formats.genotypes.tokenizer.scanner import Rows
from motifnest.engine.runtime.jit import lean_kernel

# How a cell is written. DOUBTFUL is a comma that may also group thousands, as in 1,234.
TEXT, WHOLE, POINT, COMMA, DOUBTFUL = range(5)

_POWERS = 10.0 ** np.arange(-300, 301)
_PLUS, _COMMA, _MINUS, _POINT, _ZERO, _NINE, _E = b"+,-.09e"


def parse_numbers(rows: Rows, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The float32 value and the form of each cell. A missing value is NaN, and not TEXT."""
    values, forms = parse_cells(rows.content, rows.bounds, cells)
    texts = np.flatnonzero(forms == TEXT)
    codes = rows.codes[cells.flat[texts]]
    forms.flat[texts[(codes == EMPTY) | (codes & NO_CALL > 0)]] = WHOLE
    return values, forms


def parse_cells(content: bytes, bounds: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same for the cells between `bounds`, with all that is no number as NaN and TEXT."""
    values, forms = np.empty(cells.shape, np.float32), np.empty(cells.shape, np.uint8)
    _parse(np.frombuffer(content, np.uint8), bounds, np.ravel(cells), _POWERS, values.reshape(-1), forms.reshape(-1))
    return values, forms


@lean_kernel
def _parse(
    content: np.ndarray,
    bounds: np.ndarray,
    cells: np.ndarray,
    powers: np.ndarray,
    values: np.ndarray,
    forms: np.ndarray,
) -> None:
    for index in range(len(cells)):
        at, end = trimmed(content, np.int64(bounds[cells[index]] + 1), np.int64(bounds[cells[index] + 1]))
        # The delimiter lies at `end`, so reading one byte past a cell is safe.
        negative = content[np.uint64(at)] == _MINUS
        at += negative | (content[np.uint64(at)] == _PLUS)
        first, mark, digits, mantissa = at, -1, 0, 0.0
        while at < end:
            byte = content[np.uint64(at)]
            if _ZERO <= byte <= _NINE:
                mantissa = mantissa * 10.0 + (byte - _ZERO)
                digits += 1
            elif mark < 0 and byte in (_POINT, _COMMA):
                mark = at
            else:
                break
            at += 1
        form, scale = WHOLE, 0
        if mark >= 0:
            form, scale = POINT if content[mark] == _POINT else COMMA, mark + 1 - at
            if form == COMMA and at == end == mark + 4 and 0 < mark - first <= 3 and content[first] != _ZERO:
                form = DOUBTFUL
        if at + 1 < end and content[at] | 32 == _E:
            sign = -1 if content[at + 1] == _MINUS else 1
            at += 2 if at + 2 < end and (sign < 0 or content[at + 1] == _PLUS) else 1
            exponent = 0
            while at < end and _ZERO <= content[at] <= _NINE and exponent < 1000:
                exponent = exponent * 10 + content[at] - _ZERO
                at += 1
            scale += sign * exponent
        value = mantissa * powers[300 + (-300 if scale < -300 else 300 if scale > 300 else scale)]
        if at == end and digits > 0 and value < 3e38:
            values[index], forms[index] = value * (1 - 2 * negative), form
        else:
            values[index], forms[index] = np.nan, TEXT
