"""Keeps the values of netCDF4's variables."""

from __future__ import annotations

from typing import Any

import netCDF4
import numpy as np

_in_memory: dict[Any, Any] = {}


class InMemory:
    """The values of a variable. As in a read, each list picks along its own axis, and gives an array of its own."""

    def __init__(self, values: Any) -> None:
        self.values = values

    def __getitem__(self, index: Any) -> Any:
        parts = list(index) if isinstance(index, tuple) else [index]
        rest = [slice(None)] * (self.values.ndim - len(parts) + 1)
        parts = [each for part in parts for each in (rest if part is ... else [part])]
        data, mask = np.ma.getdata(self.values), np.ma.getmask(self.values)
        for axis in reversed(range(len(parts))):
            along = (slice(None),) * axis + (parts[axis],)
            data, mask = data[along], mask[along] if mask.ndim else mask
        if mask.any():
            return np.ma.array(data, mask=mask.copy(), fill_value=self.values.fill_value, copy=True, order="C")[()]
        return np.ma.array(data, copy=True, order="C") if np.ma.isMA(self.values) else data.copy()


def in_memory(variable: Any, limit: int = 256 * 2**20) -> Any:
    """Reads a variable once, if it fits beside the others that are open."""
    if not isinstance(variable, netCDF4.Variable) or not variable.always_mask:
        return variable
    key = (variable, variable.mask, variable.scale)
    if key not in _in_memory:
        for closed in [other for other in _in_memory if not other[0].group().isopen()]:
            del _in_memory[closed]
        used = sum(kept.values.nbytes for kept in _in_memory.values() if kept)
        is_number = isinstance(variable.datatype, np.dtype) and variable.dtype.kind in "iuf"
        fits = is_number and variable.ndim and 0 < variable.size * 8 <= limit - used
        _in_memory[key] = InMemory(variable[...]) if fits else None
    return _in_memory[key] or variable
