"""Fits chunks to a dataset of h5py."""

from __future__ import annotations

from typing import Any

import numpy as np


def chunks_within(wanted: Any, shape: Any, maxshape: Any = None) -> Any:
    """Cuts chunks to the shape where that cannot grow. For a shape that they do not suit, h5py chooses."""
    shape = np.atleast_1d(shape)
    if len(shape) != len(wanted):
        return None
    grows = [length is None for length in np.atleast_1d(shape if maxshape is None else maxshape)]
    chunks = tuple(length if grows[i] else min(length, int(shape[i])) for i, length in enumerate(wanted))
    return chunks if all(chunks) else None
