"""An Excel workbook's largest sheet as tab-separated lines."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator

from motifnest.engine.formats.source import MEGABYTE, Source, limit_on, name_of, read_bytes
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.wording import quoted

MAX_WORKBOOK = 500 * MEGABYTE


def workbook_blocks(source: Source) -> tuple[Iterator[bytes], tuple[str, ...]]:
    """The lines of the largest sheet, and a note if there are other sheets."""
    import openpyxl

    name = name_of(source)
    limit = limit_on(source, MAX_WORKBOOK)
    too_large = InputError(f"{name} is over the limit of {limit // MEGABYTE:,} MB, unzipped. Save it as CSV.")
    content = io.BytesIO(read_bytes(source, limit))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > limit:
            raise too_large
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
        largest, title = "", ""
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # the stated size is often wrong, and would cut rows off
            text, width = io.StringIO(), 0
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            for row in sheet.iter_rows(values_only=True):
                width = max(width, len(row))  # a row is stored without its last empty cells
                writer.writerow([*row, *[None] * (width - len(row))])
                if text.tell() > limit:
                    raise too_large
            if text.tell() > len(largest):
                largest, title = text.getvalue(), sheet.title
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(f"{name} is not a whole .xlsx workbook. Unzip it, or save it again.") from error
    notes = (f"Read the largest sheet, {quoted(title)}, of {name}.",) if len(book.worksheets) > 1 else ()
    return iter([largest.replace("\r", " ").encode()]), notes
