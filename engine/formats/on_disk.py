"""A path for a library that reads only files on the disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from motifnest.engine.formats.lines import MAX_BYTES
from motifnest.engine.formats.source import Source, Upload, is_plain, read_blocks


@contextmanager
def on_disk(source: Source) -> Iterator[Path]:
    """The file itself if it is a plain one, and else an unzipped copy that is deleted afterwards."""
    if not isinstance(source, Upload) and Path(source).is_file() and is_plain(Path(source)):
        yield Path(source)
        return
    with TemporaryDirectory() as folder:
        with (path := Path(folder) / "genotypes").open("wb") as copy:
            copy.writelines(read_blocks(source, MAX_BYTES))
        yield path
