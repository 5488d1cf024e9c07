"""Loads xarray's variables."""

from __future__ import annotations

import weakref
from typing import Any

import xarray as xr

_in_memory: dict[int, int] = {}


def in_memory(data: Any, limit: int = 256 * 2**20) -> Any:
    """Loads data once, if they fit beside the others that are in use. It leaves those of dask alone."""
    for array in data.data_vars.values() if isinstance(data, xr.Dataset) else [data]:
        variable = array.variable
        if variable.chunks is None and not variable._in_memory and sum(_in_memory.values()) + variable.nbytes <= limit:
            values = variable.load().values
            _in_memory[id(values)] = values.nbytes
            weakref.finalize(values, _in_memory.pop, id(values), None)
    return data
