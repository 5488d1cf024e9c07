"""Keeps the values of h5py's datasets."""

from __future__ import annotations

import weakref
from typing import Any

import h5py

_in_memory: dict[int, Any] = {}


class InMemory:
    """The values of a dataset. As in a read, each index gives an array of its own."""

    def __init__(self, values: Any) -> None:
        self.values = values

    def __getitem__(self, index: Any) -> Any:
        values = self.values[index]
        return values if values.base is None else values.copy()


def in_memory(dataset: Any, limit: int = 256 * 2**20) -> Any:
    """Reads a dataset once, if it cannot change and fits beside the others that are open."""
    if id(dataset) not in _in_memory and isinstance(dataset, h5py.Dataset):
        used = sum(kept.values.nbytes for kept in list(_in_memory.values()) if kept)
        is_fixed = dataset.file.mode == "r" and not dataset.file.swmr_mode
        is_plain = dataset.shape and not dataset.dtype.hasobject and not dataset.dtype.shape
        fits = is_fixed and is_plain and used + dataset.size * dataset.dtype.itemsize <= limit
        _in_memory[id(dataset)] = InMemory(dataset[...]) if fits else None
        weakref.finalize(dataset, _in_memory.pop, id(dataset), None)
    return _in_memory.get(id(dataset)) or dataset
