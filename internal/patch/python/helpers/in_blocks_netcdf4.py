"""Writes the records of netCDF4's variables in blocks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import netCDF4
import numpy as np

_block_writers: Any = None


class BlockWriter:
    """Collects the records of a variable that are written one after the other, with their masks."""

    def __init__(self, variable: Any) -> None:
        self.variable, self.shape, self.start = variable, variable.shape, 0
        self.records: list[Any] = []
        self.length = np.inf if variable.get_dims()[0].isunlimited() else len(variable)

    def write(self) -> None:
        records, self.records = self.records, []
        if records:
            stack = np.ma.stack if any(map(np.ma.isMA, records)) else np.array
            self.variable[self.start : self.start + len(records)] = stack(records)

    def __setitem__(self, index: Any, values: Any) -> None:
        first, *rest = index if isinstance(index, tuple) and index else [index]
        is_record = isinstance(first, (int, np.integer)) and all(
            part is ... or repr(part) == repr(slice(None)) for part in rest
        )
        record = np.array(values, subok=True)
        if not (
            is_record and 0 <= first < self.length and record.shape == self.shape[1:] and record.dtype.kind in "iuf"
        ):
            for writer in _block_writers.values():  # they may share its unlimited dimension
                writer.write()
            self.variable[index] = values
            return
        count = len(self.records)
        if (
            not count
            or first != self.start + count
            or record.dtype != self.records[0].dtype
            or count * (record.nbytes + 200) > 2**22
        ):
            self.write()
            self.start = first
        self.records.append(record)


def in_blocks(variable: Any, limit: int = 64) -> Any:
    """Inside writing_in_blocks(), gives the BlockWriter of a variable."""
    if _block_writers is None or not isinstance(variable, netCDF4.Variable):
        return variable
    if variable not in _block_writers:
        if not variable.ndim:
            return variable
        if len(_block_writers) == limit:
            _block_writers.pop(next(iter(_block_writers))).write()
        _block_writers[variable] = BlockWriter(variable)
    return _block_writers[variable]


@contextlib.contextmanager
def writing_in_blocks() -> Iterator[None]:
    """Writes the last blocks at its end, however that comes."""
    global _block_writers
    outer, _block_writers = _block_writers, {} if _block_writers is None else _block_writers
    try:
        yield
    finally:
        writers, _block_writers = _block_writers, outer
        for writer in writers.values():
            writer.write()
