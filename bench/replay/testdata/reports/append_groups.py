"""Each dataset is appended to one file as a group (xarray 2857). Cure: keep the file open."""
import sys
import zlib

import netCDF4
import numpy as np
import xarray as xr


def main(fixed: bool) -> None:
    ds = xr.Dataset({f"v{i}": (("x",), np.arange(100.0) + i) for i in range(12)})
    with netCDF4.Dataset("all.nc", "w") as nc:
        for i in range(40 * fixed):
            ds.dump_to_store(xr.backends.NetCDF4DataStore(nc.createGroup(str(i))))
    for i in range(0 if fixed else 40):
        ds.to_netcdf("all.nc", group=str(i), mode="a")  # the slow line
    print(zlib.crc32(xr.load_dataset("all.nc", group="9")["v3"].values))


main("--fixed" in sys.argv)
