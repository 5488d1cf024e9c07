"""A dataset is reindexed before it is loaded (xarray 8945). Cure: load it first."""

import sys
import zlib

import numpy as np
import xarray as xr


def make() -> None:
    rng = np.random.default_rng(1)
    for name, times, noise in (("fp", 20, 0), ("flux", 1, 0.01)):
        coords = {
            "time": np.arange(times),
            "lat": np.arange(200) + rng.normal(0, noise, 200),
            "lon": np.arange(300) + rng.normal(0, noise, 300),
        }
        xr.Dataset({name: (("time", "lat", "lon"), rng.random((times, 200, 300)))}, coords).to_netcdf(f"{name}.nc")


def main(fixed: bool) -> None:
    fp, flux = xr.open_dataset("fp.nc"), xr.open_dataset("flux.nc")
    flux = (flux.load() if fixed else flux).reindex_like(fp, method="ffill")  # the slow line
    print(zlib.crc32(np.ascontiguousarray(flux["flux"].values)))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
