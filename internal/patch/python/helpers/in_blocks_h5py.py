"""Writes the rows of h5py's datasets in blocks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

_block_writers: Any = None


class BlockWriter:
    """Collects the rows of a dataset that are written one after the other. Any other use writes them first."""

    def __init__(self, dataset: Any) -> None:
        self.dataset, self.shape, self.dtype = dataset, dataset.shape, dataset.dtype
        self.block, self.block_type, self.start, self.stop = bytearray(), dataset.dtype, 0, 0
        self.most_rows = np.inf if dataset.maxshape[0] is None else 0

    def write(self) -> Any:
        block, self.block = self.block, bytearray()
        if self.dataset.shape != self.shape:
            self.dataset.resize(self.shape)
        if block:
            self.dataset[self.start : self.stop] = np.frombuffer(block, self.block_type).reshape(-1, *self.shape[1:])
        return self.dataset

    def resize(self, size: Any, axis: Any = None) -> None:
        shape = tuple(size) if axis is None else (*self.shape[:axis], int(size), *self.shape[axis + 1 :])
        if not (self.shape[0] <= shape[0] <= self.most_rows and shape[1:] == self.shape[1:]):
            self.write().resize(size, axis)
        self.shape = tuple(map(int, shape))

    def __setitem__(self, index: Any, values: Any) -> None:
        first, *rest = index if isinstance(index, tuple) and index else [index]
        if isinstance(first, (int, np.integer, slice)) and all(
            part is ... or repr(part) == repr(slice(None)) for part in rest
        ):
            at = range(self.shape[0])[first]
            rows = at if isinstance(at, range) else range(at, at + 1)
            array = values if isinstance(values, np.ndarray) else np.asarray(values, self.dtype)
            fits = array.shape == (len(rows), *self.shape[1:]) or len(rows) == 1 and array.shape == self.shape[1:]
            if fits and rows.step == 1 and type(array) is np.ndarray and array.dtype.kind in "biufcV":
                if rows.start != self.stop or array.dtype != self.block_type or not 0 < len(self.block) < 2**22:
                    self.write()
                    self.start, self.block_type = rows.start, array.dtype
                self.block += array.tobytes()
                self.stop = rows.start + len(rows)
                return
        self.write()[index] = values

    def __getitem__(self, index: Any) -> Any:
        return self.write()[index]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.write(), name)

    def __len__(self) -> Any:
        return self.shape[0]


def in_blocks(dataset: Any, limit: int = 64) -> Any:
    """Inside writing_in_blocks(), gives the BlockWriter of a dataset."""
    if _block_writers is None or not isinstance(dataset, h5py.Dataset):
        return dataset
    key = hash(dataset.id)
    if key not in _block_writers:
        if not dataset.shape or dataset.dtype.hasobject or dataset.dtype.shape:
            return dataset
        if len(_block_writers) == limit:
            _block_writers.pop(next(iter(_block_writers))).write()
        _block_writers[key] = BlockWriter(dataset)
    return _block_writers[key]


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
