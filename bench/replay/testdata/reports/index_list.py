"""A netCDF variable is indexed with a list (netcdf4-python 680). Cure: read it, and index in memory."""
import sys
import zlib

import netCDF4
import numpy as np


def make() -> None:
    with netCDF4.Dataset("grid.nc", "w") as nc:
        dims = [nc.createDimension(name, size) for name, size in zip("tyx", (100, 120, 120), strict=True)]
        nc.createVariable("grid", "f4", dims)[:] = (np.arange(100 * 120 * 120) % 77).reshape(100, 120, 120)


def main(fixed: bool) -> None:
    some = [i for i in range(120) if i * i % 7 < 2]
    with netCDF4.Dataset("grid.nc") as nc:
        grid = nc["grid"]
        got = grid[:][:, some][:, :, some] if fixed else grid[:, some, some]  # the slow line
    print(zlib.crc32(np.ascontiguousarray(got)))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
