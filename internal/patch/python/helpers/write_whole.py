"""Makes a strided write to a variable of netCDF4 in memory."""

from __future__ import annotations

from typing import Any

import numpy as np


def write_whole(variable: Any, index: Any, values: Any, limit: int = 256 * 2**20) -> None:
    """Does variable[index] = values in one write, if the variable is small, cannot grow and is not packed."""
    is_packed = {"scale_factor", "add_offset", "_Unsigned", "least_significant_digit"} & set(variable.ncattrs())
    grows = any(dimension.isunlimited() for dimension in variable.get_dims())
    if not (is_packed or grows or np.ma.isMA(values)) and variable.dtype != str and variable.size * 8 <= limit:
        whole = np.ma.getdata(variable[...])
        if np.shape(values) in (whole[index].shape, ()):
            whole[index] = values
            index, values = ..., whole
    variable[index] = values
