"""A depth profile is read at each point of a compressed grid (netcdf4-python 1018). Cure: read the region once."""
import sys
import zlib

import netCDF4
import numpy as np


def make() -> None:
    with netCDF4.Dataset("atlas.nc", "w") as nc:
        dims = [nc.createDimension(name, size) for name, size in (("time", 1), ("depth", 20), ("lat", 180), ("lon", 360))]
        values = np.random.default_rng(1).normal(35, 1, (1, 20, 180, 360)).round(2)
        nc.createVariable("s_an", "f4", dims, zlib=True, fill_value=9e36)[:] = np.ma.masked_less(values, 33.5)


def main(fixed: bool) -> None:
    crc, nf = 0, netCDF4.Dataset("atlas.nc", "r")
    region = nf["s_an"][0, :, :100, :100] if fixed else None
    for i in range(100):
        for j in range(100):
            q = region[:, i, j] if fixed else nf["s_an"][0, :, i, j]  # the slow line
            crc = zlib.crc32(np.ascontiguousarray(q.filled(0)), crc)
    nf.close()
    print(crc)


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
