"""Keeps the file that pandas adds to open during a loop."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import pandas as pd

_reused_stores: Any = None


def reused_store(path: Any, **compression: Any) -> Any:
    """Inside keeping_file_open(), gives a store that stays open from one use to the next. Elsewhere it gives the path."""
    if _reused_stores is None or isinstance(path, pd.HDFStore):
        return path
    if path not in _reused_stores:
        _reused_stores[path] = pd.HDFStore(path, "a", **compression)
    return _reused_stores[path]


@contextlib.contextmanager
def keeping_file_open() -> Iterator[None]:
    global _reused_stores
    outer, _reused_stores = _reused_stores, {}
    try:
        yield
    finally:
        stores, _reused_stores = _reused_stores, outer
        for store in stores.values():
            store.close()


def released(path: Any) -> Any:
    """Closes the open file of that name, if there is one."""
    for kept in list(_reused_stores or []):
        if os.path.realpath(str(kept)) == os.path.realpath(str(path)):
            _reused_stores.pop(kept).close()
    return path
