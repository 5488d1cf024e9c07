"""Keeps the file that xarray appends to open during a loop."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import netCDF4
import xarray as xr

_reused_files: Any = None


def append_to_netcdf(data: Any, path: Any, **options: Any) -> None:
    """Does data.to_netcdf(path, mode="a"). Inside keeping_file_open(), the file stays open from one use to the next."""
    files = {} if _reused_files is None else _reused_files
    if path in files and isinstance(data, xr.Dataset) and not data.chunks and "unlimited_dims" not in data.encoding:
        files[path] = files[path] or netCDF4.Dataset(path, "a")
        store = xr.backends.NetCDF4DataStore(files[path], group=options.pop("group", None), mode="a")
        data.dump_to_store(store, **options)
        return
    if files.get(path):
        files[path].close()
    data.to_netcdf(path, mode="a", **options)
    files[path] = None


@contextlib.contextmanager
def keeping_file_open() -> Iterator[None]:
    global _reused_files
    outer, _reused_files = _reused_files, {}
    try:
        yield
    finally:
        files, _reused_files = _reused_files, outer
        for file in filter(None, files.values()):
            file.close()


def released(path: Any) -> Any:
    """Closes the open file of that name, if there is one."""
    for kept in list(_reused_files or []):
        if os.path.realpath(str(kept)) == os.path.realpath(str(path)):
            file = _reused_files.pop(kept)
            if file:
                file.close()
    return path
