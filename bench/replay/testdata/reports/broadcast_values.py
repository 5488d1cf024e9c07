"""A broadcast writes each element of a record variable alone (NCDatasets.jl 230). Cure: one write."""
import sys
import zlib

import netCDF4
import numpy as np


def main(fixed: bool) -> None:
    values = np.arange(12_000, dtype="i4") * 3
    with netCDF4.Dataset("series.nc", "w") as nc:
        nc.createDimension("time", None)
        var = nc.createVariable("var", "i4", ("time",))
        for at in [slice(0, len(values))] if fixed else range(len(values)):
            var[at] = values[at]  # the slow line
        print(zlib.crc32(np.asarray(var[:])))


main("--fixed" in sys.argv)
