"""Converts the values of h5py's datasets in NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np


def read_converting(dataset: Any, array: Any, limit: int = 256 * 2**20) -> None:
    """Does dataset.read_direct(array). NumPy converts faster than HDF5, and alike as long as no value is rounded."""
    if dataset.shape == array.shape and array.nbytes <= limit and np.can_cast(dataset.dtype, array.dtype):
        array[...] = dataset[...]
    else:
        dataset.read_direct(array)
