"""A restart file is written by level, its fastest dimension (fesom2 103). Cure: swap the dimensions."""
import sys
import zlib

import netCDF4
import numpy as np


def main(fixed: bool) -> None:
    nodes, levels = 120_000, 47
    field = np.random.default_rng(1).random((levels, nodes))
    with netCDF4.Dataset("restart.nc", "w") as nc:
        nc.createDimension("time", None)
        nc.createDimension("node", nodes)
        nc.createDimension("level", levels)
        temp = nc.createVariable("temp", "f8", ("time", "level", "node") if fixed else ("time", "node", "level"))
        for level in range(levels):
            temp[(0, level) if fixed else (0, slice(None), level)] = field[level]  # the slow line
        print(zlib.crc32(np.asarray(temp[0, 5, :100] if fixed else temp[0, :100, 5])))


main("--fixed" in sys.argv)
