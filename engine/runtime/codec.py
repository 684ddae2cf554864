"""Dataclasses as MessagePack bytes and back. The bytes hold data only: the reader says which type it expects."""

import hashlib
from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def encode(value: Any) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_primitive)


def decode(content: Any, kind: type[T]) -> T:
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_array)


def convert(fields: Any, kind: type[T]) -> T:
    """A typed value from the dictionaries and lists that its bytes hold."""
    return msgspec.convert(fields, kind, dec_hook=_array)


def fingerprint(value: Any) -> str:
    """A hash of a value's content, which copies no large array."""

    def hashed(each: Any) -> Any:
        parts = _primitive(each)
        return [*parts[:2], hashlib.sha256(parts[2]).digest()] if isinstance(each, np.ndarray) else parts

    return hashlib.sha256(msgspec.msgpack.encode(value, enc_hook=hashed)).hexdigest()


def _primitive(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return [value.dtype.str, value.shape, np.ascontiguousarray(value).reshape(-1).view(np.uint8).data]
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"A stored value cannot hold a {type(value).__name__}, nor an array of anything but numbers.")


def _array(_kind: type, parts: Any) -> np.ndarray:
    dtype, shape, content = parts
    # A read-only array is another type to Numba, and would compile each kernel a second time.
    return np.frombuffer(content, np.dtype(dtype)).reshape(shape).copy()
