import bz2
import gzip
import io
import lzma
import os
import tracemalloc
import zipfile

import pytest

from motifnest.engine.formats.source import MEGABYTE, Upload, opened, read_text, zstd
from motifnest.engine.runtime.errors import InputError

TEXT = ">Müller é\nACGT\n"


def zipped(content, names=("a/a.fasta", "__MACOSX/a/._a.fasta")):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return file.getvalue()


PACKERS = [bytes, gzip.compress, bz2.compress, lzma.compress, zstd.compress, zipped]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", PACKERS)
def test_text_reads_the_same_however_it_was_saved(encoding, newline, pack):
    assert read_text(Upload("a", pack(TEXT.replace("\n", newline).encode(encoding))), MEGABYTE) == TEXT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (gzip.compress(b"ACGT" * 99)[:-9], "cut short"),
        (b"\x89PNG\0\0\0\r\x81", "binary"),
        (zipped(b"A", "ab"), "zip archive of 2 files"),
        (zipped(b"A")[:-30], "cut short"),
        (zipped(b"A", ["[Content_Types].xml"]), "Excel or Word"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(content, cause):
    with pytest.raises(InputError, match=f"a.fasta .*{cause}"):
        read_text(Upload("a.fasta", content), MEGABYTE)


def test_valid_utf8_is_always_utf8():
    assert read_text(Upload("a", ">ΔlexA\nAC".encode()), MEGABYTE) == ">ΔlexA\nAC"


@pytest.mark.skipif(os.name == "nt", reason="has no /dev/fd")
@pytest.mark.parametrize("pack", PACKERS)
def test_a_pipe_can_be_opened_again(pack):
    reading, writing = os.pipe()
    os.write(writing, pack(TEXT.encode()))
    os.close(writing)
    with opened(f"/dev/fd/{reading}") as stream:
        assert stream.read(2) == b">M"
    assert read_text(f"/dev/fd/{reading}", MEGABYTE) == TEXT
    os.close(reading)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read gone\.fasta"):
        read_text(tmp_path / "gone.fasta", MEGABYTE)


def test_a_file_that_unzips_past_the_limit_is_refused_without_being_held():
    bomb = Upload("big.gz", gzip.compress(b"A" * 10 * MEGABYTE) * 100, limit=5 * MEGABYTE)
    tracemalloc.start()
    with pytest.raises(InputError, match="limit of 5 MB"):
        read_text(bomb, 2000 * MEGABYTE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80 * MEGABYTE
