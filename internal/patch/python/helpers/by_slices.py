"""Reads h5py's datasets one slice at a time."""

from __future__ import annotations

from typing import Any

import numpy as np


def by_slices(dataset: Any, index: Any, axis: int) -> Any:
    """Gives dataset[index] for an index of slices, in one read for each position along an axis."""
    if not dataset.shape or dataset.dtype.shape:
        return dataset[index]
    parts = list(index) if isinstance(index, tuple) else [index]
    rest = [slice(None)] * dataset.ndim
    parts = ([each for part in parts for each in (rest[len(parts) - 1 :] if part is ... else [part])] + rest)[
        : dataset.ndim
    ]
    ranges = [range(length)[parts[i]] for i, length in enumerate(dataset.shape)]
    values = np.empty([len(each) for each in ranges], dataset.dtype)
    for i, position in enumerate(ranges[axis]):
        parts[axis], rest[axis] = slice(position, position + 1), slice(i, i + 1)
        values[tuple(rest)] = dataset[tuple(parts)]
    return values
