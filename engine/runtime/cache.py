"""Finished parts of a job, which a later job may reuse. Nothing is kept unless the caller provides a cache."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Cache:
    """Bytes by key. This base class keeps nothing."""

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The content of those keys that are kept."""
        return {}

    def put(self, key: str, content: bytes) -> None:
        """Keep the content, if there is room. A failure must not end the job."""


_NOTHING_KEPT = Cache()
_cache: ContextVar[Cache] = ContextVar("cache", default=_NOTHING_KEPT)


@contextmanager
def caching(cache: Cache) -> Iterator[None]:
    """Give this cache to the jobs that start inside the block."""
    token = _cache.set(cache)
    try:
        yield
    finally:
        _cache.reset(token)


def current_cache() -> Cache:
    return _cache.get()
