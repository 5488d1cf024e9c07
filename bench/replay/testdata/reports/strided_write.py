"""Every second value is written through a strided slice (netcdf4-python 1222). Cure: fill an array, and write that."""
import sys
import zlib

import netCDF4
import numpy as np


def main(fixed: bool) -> None:
    values = (np.arange(40**3) % 77.0).reshape(40, 40, 40)
    with netCDF4.Dataset("sparse.nc", "w") as nc:
        field = nc.createVariable("field", "f8", [nc.createDimension("side", 80)] * 3, fill_value=-1.0)
        if fixed:
            whole = np.full(field.shape, -1.0)
            whole[::2, ::2, ::2] = values
            field[:] = whole
        else:
            field[::2, ::2, ::2] = values  # the slow line
    with netCDF4.Dataset("sparse.nc") as nc:
        print(zlib.crc32(np.ascontiguousarray(nc["field"][:])))


main("--fixed" in sys.argv)
