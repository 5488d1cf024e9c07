"""Every second value of a compressed variable is read (netcdf-c 2721). Cure: read all, and slice in memory."""
import sys
import zlib

import netCDF4
import numpy as np


def make() -> None:
    with netCDF4.Dataset("field.nc", "w") as nc:
        dims = [nc.createDimension(name, size) for name, size in zip("zyx", (200, 160, 160), strict=True)]
        field = nc.createVariable("field", "f4", dims, zlib=True, complevel=1, chunksizes=(20, 20, 20))
        field[:] = (np.arange(200 * 160 * 160) % 77).reshape(200, 160, 160)


def main(fixed: bool) -> None:
    with netCDF4.Dataset("field.nc") as nc:
        field = nc["field"]
        coarse = field[:][::2, ::2, ::2] if fixed else field[::2, ::2, ::2]  # the slow line
    print(zlib.crc32(np.ascontiguousarray(coarse)))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
