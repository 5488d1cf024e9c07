"""Copies the chunks of h5py's datasets."""

from __future__ import annotations

import itertools
from typing import Any

import h5py
import numpy as np


def how_stored(dataset: Any) -> Any:
    if not isinstance(dataset, h5py.Dataset) or not dataset.chunks or dataset.dtype.hasobject:
        return None
    creation = dataset.id.get_create_plist()
    filters = [creation.get_filter(i) for i in range(creation.get_nfilters())]
    return dataset.shape, dataset.dtype, dataset.chunks, np.asarray(dataset.fillvalue).tobytes(), filters


def copy_as_stored(source: Any, target: Any, index: Any) -> None:
    """Does target[index] = source[index]. Whole chunks that are stored alike are not decompressed."""
    part = slice(None) if index is ... else slice(index, index + 1) if isinstance(index, int) and index >= 0 else index
    if isinstance(part, slice) and how_stored(source) and how_stored(source) == how_stored(target):
        rows, length = range(len(source))[part], source.chunks[0]
        if (
            rows
            and rows.step == 1
            and rows.start % length == 0
            and (rows.stop % length == 0 or rows.stop == len(source))
        ):
            others = [range(0, source.shape[i], source.chunks[i]) for i in range(1, source.ndim)]
            try:
                for corner in itertools.product(rows[::length], *others):
                    skipped_filters, stored = source.id.read_direct_chunk(corner)
                    target.id.write_direct_chunk(corner, stored, skipped_filters)
                return
            except (RuntimeError, OSError):
                pass  # a chunk that was never written is not stored
    target[index] = source[index]
