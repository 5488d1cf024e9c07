"""Fits chunks to a variable of netCDF4."""

from __future__ import annotations

from typing import Any


def chunks_within(wanted: Any, group: Any, dimensions: Any) -> Any:
    """Cuts chunks to the dimensions that cannot grow. For another number of dimensions, netCDF chooses."""
    given = dimensions if isinstance(dimensions, (tuple, list)) else [dimensions]
    found = [group.dimensions[each] if isinstance(each, str) else each for each in given]
    if len(found) != len(wanted):
        return None
    return [wanted[i] if each.isunlimited() else min(wanted[i], len(each)) for i, each in enumerate(found)]
