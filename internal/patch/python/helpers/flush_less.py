"""Leaves out most flushes of a loop."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from typing import Any

_owed_flushes: Any = None
_last_flush: float = 0.0


def make_owed_flushes() -> None:
    global _last_flush
    while _owed_flushes:
        _owed_flushes.popitem()[1]()
    _last_flush = time.monotonic()


def now_and_then(flush: Any, seconds: float = 1.0) -> None:
    """Calls flush. Inside flushing_less(), it does so only if the last time was some seconds ago."""
    if _owed_flushes is None:
        flush()
        return
    _owed_flushes[id(flush.__self__)] = flush
    if time.monotonic() > _last_flush + seconds:
        make_owed_flushes()


@contextlib.contextmanager
def flushing_less() -> Iterator[None]:
    """Makes the last flushes at its end, however that comes."""
    global _owed_flushes
    outer, _owed_flushes = _owed_flushes, {}
    try:
        yield
    finally:
        make_owed_flushes()
        _owed_flushes = outer
