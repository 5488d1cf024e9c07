"""Keeps the files that are only read open."""

from __future__ import annotations

import os
from typing import Any

import h5py


class KeptFile(h5py.File):  # type: ignore[misc]
    def close(self) -> None:
        """It stays open for its next use."""


_kept_files: dict[Any, KeptFile] = {}


def kept_file(path: Any, *args: Any, **options: Any) -> KeptFile:
    """Opens a file for reading once in each process, and keeps the newest 32."""
    key = (path, os.getpid(), os.getcwd(), args, *options.items())
    file = _kept_files.pop(key, None)
    file = _kept_files[key] = KeptFile(path, *args, **options) if file is None else file
    for old in list(_kept_files)[:-32]:
        _kept_files.pop(old, None)
    return file


def released(path: Any) -> Any:
    """Closes the kept file of that name, if there is one."""
    for key in list(_kept_files):
        if os.path.realpath(os.path.join(key[2], str(key[0]))) == os.path.realpath(str(path)):
            h5py.File.close(_kept_files.pop(key))
    return path
