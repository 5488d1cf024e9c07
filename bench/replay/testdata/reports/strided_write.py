"""Every fifth record is written in one strided call (netcdf-c 1877). Cure: one call for each record."""
import sys
import zlib

import netCDF4
import numpy as np


def main(fixed: bool) -> None:
    values = (np.arange(600 * 228 * 8) % 77.0).reshape(600, 228, 8)
    with netCDF4.Dataset("sparse.nc", "w") as nc:
        dims = [nc.createDimension(name, size) for name, size in zip("xyt", (600, 228, None), strict=True)]
        field = nc.createVariable("field", "f8", dims)
        if fixed:
            for k in range(8):
                field[:, :, 5 * k : 5 * k + 1] = values[:, :, k : k + 1]
        else:
            field[:, :, 0:36:5] = values  # the slow line
    with netCDF4.Dataset("sparse.nc") as nc:
        print(zlib.crc32(np.ascontiguousarray(nc["field"][:, :, 35:36])))


main("--fixed" in sys.argv)
