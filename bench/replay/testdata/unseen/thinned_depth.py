"""A lazy variable is thinned before its mean (xarray 2504). Cure: load it, and thin it in memory."""
import sys
import zlib

import numpy as np
import xarray as xr


def make() -> None:
    depth = np.random.default_rng(1).random((6, 1080, 1080), "f4")
    xr.Dataset({"Depth": (("face", "j", "i"), depth)}).to_netcdf("depth.nc", encoding={"Depth": {"chunksizes": (1, 30, 30)}})


def main(fixed: bool) -> None:
    ds = xr.open_dataset("depth.nc")
    ds = (ds.load() if fixed else ds).isel(i=slice(None, None, 2), j=slice(None, None, 2))
    print(zlib.crc32(np.float32(ds.Depth.max().values)))  # the slow line


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
