"""Sets the chunk cache of netCDF4 and xarray."""

from __future__ import annotations

from typing import Any

import netCDF4


def with_chunk_cache(open_file: Any, size: int) -> Any:
    """netCDF takes the size of the cache for all files that are opened from now on."""
    netCDF4.set_chunk_cache(size, 12421)
    return open_file
