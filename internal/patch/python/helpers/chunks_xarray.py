"""Gives chunks to a variable of xarray."""

from __future__ import annotations

from typing import Any


def with_chunks(data: Any, name: str, wanted: Any) -> Any:
    """Gives a copy in which one variable has chunks that are cut to its shape. It keeps its packing and filters."""
    data = data.copy(deep=False)
    variable = data.variables.get(name) if hasattr(data, "data_vars") else data
    if variable is not None and variable.ndim == len(wanted) and variable.size:
        variable.encoding.update(
            chunksizes=tuple(map(min, wanted, variable.shape)), contiguous=False, original_shape=variable.shape
        )
    return data
