"""Keeps the files that are only read open."""

from __future__ import annotations

import functools
import os
from typing import Any

import h5py


class KeptFile(h5py.File):  # type: ignore[misc]
    def close(self) -> None:
        """It stays open for its next use."""


@functools.lru_cache(maxsize=32)
def _open_once(process: int, directory: str, *args: Any, **options: Any) -> KeptFile:
    return KeptFile(*args, **options)


def kept_file(*args: Any, **options: Any) -> KeptFile:
    """Opens a file for reading once in each process."""
    return _open_once(os.getpid(), os.getcwd(), *args, **options)
