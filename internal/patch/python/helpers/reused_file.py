"""Keeps a file that is written open during a loop."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import h5py

_reused_files: Any = None


class ReusedFile(h5py.File):  # type: ignore[misc]
    def close(self) -> None:
        if _reused_files is None:
            super().close()


def reused_file(path: Any, *args: Any, **options: Any) -> Any:
    """Opens a file. Inside keeping_file_open(), it stays open from one use to the next."""
    if _reused_files is None:
        return h5py.File(path, *args, **options)
    if path not in _reused_files:
        _reused_files[path] = ReusedFile(path, *args, **options)
    return _reused_files[path]


@contextlib.contextmanager
def keeping_file_open() -> Iterator[None]:
    global _reused_files
    outer, _reused_files = _reused_files, {}
    try:
        yield
    finally:
        files, _reused_files = _reused_files, outer
        for file in files.values():
            h5py.File.close(file)


def released(path: Any) -> Any:
    """Closes the open file of that name, if there is one."""
    for kept in list(_reused_files or []):
        if os.path.realpath(str(kept)) == os.path.realpath(str(path)):
            h5py.File.close(_reused_files.pop(kept))
    return path
