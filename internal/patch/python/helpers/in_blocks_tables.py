"""Appends to PyTables' nodes in blocks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import tables

_block_writers: Any = None


class BlockWriter:
    """Collects what is appended to a table or an array."""

    def __init__(self, node: Any) -> None:
        self.node, self.row_shape, self.dtype, self.block = node, node.shape[1:], node.dtype, bytearray()

    def write(self) -> None:
        block, self.block = self.block, bytearray()
        if block:
            self.node.append(np.frombuffer(block, self.dtype).reshape(-1, *self.row_shape))

    def append(self, rows: Any) -> None:
        array = np.array(rows, self.dtype) if isinstance(rows, list) else rows
        fits = (
            isinstance(array, np.ndarray)
            and array.dtype == self.dtype
            and array.ndim
            and array.shape[1:] == self.row_shape
        )
        if not fits or len(self.block) > 2**22:
            self.write()
            self.node.append(rows)
        else:
            self.block += array.tobytes()


def in_blocks(node: Any, limit: int = 64) -> Any:
    """Inside writing_in_blocks(), gives the BlockWriter of a node."""
    if (
        _block_writers is None
        or not isinstance(node, (tables.EArray, tables.Table))
        or node.extdim != 0
        or node.dtype.shape
    ):
        return node
    if id(node) not in _block_writers:
        if len(_block_writers) == limit:
            _block_writers.pop(next(iter(_block_writers))).write()
        _block_writers[id(node)] = BlockWriter(node)
    return _block_writers[id(node)]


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
