"""Everyday uses of xarray, through netCDF4 and h5netcdf."""

import numpy as np
import xarray as xr
from cases import case, main, noise, steps


def weather(first_day: int = 0) -> xr.Dataset:
    grid = ("time", "lat", "lon")
    days = np.datetime64("2020-01-01", "ns") + np.arange(first_day, first_day + 6) * np.timedelta64(1, "D")
    return xr.Dataset(
        {"tas": (grid, noise(6, 30, 40), {"units": "K"}), "pr": (grid, steps(6, 30, 40))},
        {"time": days, "lat": np.arange(30.0), "lon": np.arange(40.0)},
    )


def stations() -> xr.Dataset:
    return xr.Dataset({"x": ("station", np.ones(4))}, {"station": ["oslo", "bern", "rome", "riga"]})


@case()
def two_files() -> None:
    weather().to_netcdf("a.nc", unlimited_dims=["time"])
    weather(6).to_netcdf("b.nc")


@case("after=two_files")
def select_and_save() -> None:
    with xr.open_dataset("a.nc") as data:
        data.tas.sel(lat=slice(5, 9)).mean("time").to_netcdf("mean.nc")


@case("after=two_files")
def added_variable() -> None:
    xr.Dataset({"height": (("lat", "lon"), noise(30, 40))}).to_netcdf("a.nc", mode="a")


@case("after=two_files")
def many_files_with_dask() -> None:
    with xr.open_mfdataset(["a.nc", "b.nc"], chunks={"time": 2}) as data:
        data.tas.mean().compute()


@case()
def written_by_dask() -> None:
    weather().chunk({"time": 2}).to_netcdf("a.nc")


@case()
def string_coordinate() -> None:
    stations().to_netcdf("a.nc")
    xr.load_dataset("a.nc")


@case()
def encodings() -> None:
    packed = {"dtype": "i2", "scale_factor": 0.001, "_FillValue": -1, "zlib": True}
    weather().to_netcdf("a.nc", group="daily", encoding={"tas": packed, "pr": {"zlib": True, "chunksizes": (1, 30, 40)}})


@case()
def through_h5netcdf() -> None:
    weather().merge(stations()).to_netcdf("a.nc", engine="h5netcdf", unlimited_dims=["time"])
    xr.load_dataset("a.nc", engine="h5netcdf")


@case("after=two_files")
def h5netcdf_reads_netcdf4() -> None:
    with xr.open_dataset("a.nc", engine="h5netcdf") as data:
        data.pr.isel(time=[0, 3]).load()


if __name__ == "__main__":
    main()
