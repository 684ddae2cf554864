from dataclasses import dataclass

import numpy as np
import pytest

from motifnest.engine.runtime import stored
from motifnest.engine.runtime.codec import decode, encode, fingerprint
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.stored import FileFormat


@dataclass(frozen=True)
class Kept:
    name: str
    values: np.ndarray
    absent: np.ndarray | None = None


FORMAT = FileFormat("test")
VALUE = Kept("é", np.arange(6, dtype=np.float32).reshape(2, 3).T)


def test_a_value_comes_back_equal_and_writable():
    back = FORMAT.unpack(FORMAT.pack(VALUE), Kept)
    assert (back.name, back.absent, back.values.dtype, back.values.flags.writeable) == ("é", None, np.float32, True)
    np.testing.assert_array_equal(back.values, VALUE.values)
    assert decode(encode(np.zeros((0, 3))), np.ndarray).shape == (0, 3)


def test_the_fingerprint_follows_content_shape_and_type():
    zeros = np.zeros((2, 2), np.int32)
    others = [zeros, zeros.reshape(4), zeros.view(np.float32), zeros + 1]
    assert len({fingerprint(Kept("a", each)) for each in others}) == 4
    assert fingerprint(Kept("a", zeros.copy())) == fingerprint(Kept("a", zeros))


def test_other_formats_and_newer_versions_are_named(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(stored, "VERSION", stored.VERSION + 1)
        newer = FORMAT.pack(VALUE)
    with pytest.raises(InputError, match="newer release"):
        FORMAT.unpack(newer, Kept)
    with pytest.raises(InputError, match="This is a test file"):
        FileFormat("other").unpack(FORMAT.pack(VALUE), Kept)


def test_no_cut_or_changed_byte_gives_a_wrong_value():
    packed = FORMAT.pack(VALUE)
    for place in range(len(packed)):
        flipped = packed[:place] + bytes([packed[place] ^ 0x41]) + packed[place + 1 :]
        for damaged in (packed[:place], flipped):
            with pytest.raises(InputError):
                FORMAT.unpack(damaged, Kept)
