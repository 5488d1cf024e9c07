"""Columns along a section are read from a lazy region (xarray 995). Cure: load the region."""

import sys
import zlib

import numpy as np
import xarray as xr


def make() -> None:
    temp = np.random.default_rng(1).normal(10, 1, (1, 42, 300, 600)).astype("f4").round(1)
    ds = xr.Dataset(
        {"TEMP": (("time", "z_t", "lat", "lon"), temp)}, {"lat": np.linspace(-80, 80, 300), "lon": np.linspace(0, 359, 600)}
    )
    ds.to_netcdf("ocean.nc", encoding={"TEMP": {"zlib": True, "complevel": 1, "chunksizes": (1, 1, 300, 600)}})


def main(fixed: bool) -> None:
    crc, ds = 0, xr.open_dataset("ocean.nc", decode_times=False)
    temp = ds.TEMP.sel(lat=slice(-60, -20), lon=slice(0, 40))[0]
    if fixed:
        temp = temp.load()
    for k in range(20):
        column = np.squeeze(temp[:, k, 2 * k].values)  # the slow line
        crc = zlib.crc32(np.ascontiguousarray(column), crc)
    print(crc)


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
