"""Everyday uses of netCDF4."""

import numpy as np
from cases import case, main, noise, steps
from netCDF4 import Dataset

GRID = ("time", "lat", "lon")


def new_grid(model: str = "NETCDF4") -> Dataset:
    f = Dataset("a.nc", "w", format=model)
    for name, size in zip(GRID, (None, 40, 60), strict=True):
        f.createDimension(name, size)
    return f


@case()
def climate() -> None:
    with new_grid() as f:
        f.title = "a model run"
        f.createVariable("lat", "f4", ("lat",))[:] = np.arange(40)
        time, tas = f.createVariable("time", "f8", ("time",)), f.createVariable("tas", "f4", GRID)
        tas.units = "K"
        for i in range(8):
            time[i], tas[i] = i, noise(40, 60)


@case("after=climate")
def time_series() -> None:
    with Dataset("a.nc") as f:
        f["tas"][:, 3, 4], f["tas"][::2, [1, 7, 8], 10:20], f["tas"].units


@case("after=climate")
def appended() -> None:
    with Dataset("a.nc", "a") as f:
        f["tas"][8] = f["tas"][7]
        f.createVariable("mean", "f8", ("time",))[:] = np.arange(9)
        f.delncattr("title")


@case("quick")
def string_variable() -> None:
    with new_grid() as f:
        names = f.createVariable("name", str, ("lat",))
        names[0], names[5] = "oslo", "bern"
        f.createVariable("note", str, ("time",), fill_value="none")[2] = "third"
        f.setncattr_string("sources", ["buoy", "ship"])
    with Dataset("a.nc") as f:
        f["name"][:], f["note"][:]


@case()
def characters() -> None:
    with new_grid("NETCDF4_CLASSIC") as f:
        f.createVariable("label", "S1", ("lat", "lon"))[:] = np.full((40, 60), b"x")
        f["label"][3]


@case()
def packed_and_masked() -> None:
    with new_grid() as f:
        x = f.createVariable("x", "i2", GRID, fill_value=-9999)
        x.scale_factor, x.add_offset = 0.01, 273.0
        x[:2] = np.ma.masked_less(steps(2, 40, 60), 3)
        f.createVariable("unfilled", "f4", GRID[1:], fill_value=False)[0] = 1
        x[:]


@case()
def compressed_variables() -> None:
    with new_grid() as f:
        for name, data in {"p": np.ones((6, 40, 60)), "tas": noise(6, 40, 60), "no2": steps(6, 40, 60)}.items():
            f.createVariable(name, "f8", GRID, zlib=True, chunksizes=(2, 40, 30))[:] = data


@case()
def own_types() -> None:
    wind = np.dtype([("speed", "f4"), ("direction", "i4")])
    with new_grid() as f:
        f.createVariable("ragged", f.createVLType("i4", "row"), ("lat",))[0] = np.arange(3, dtype="i4")
        sky = f.createEnumType("u1", "sky", {"clear": 0, "cloudy": 1})
        f.createVariable("cover", sky, ("lat",), fill_value=0)[:] = np.ones(40, "u1")
        f.createVariable("wind", f.createCompoundType(wind, "vector"), ("lat",))[:] = np.zeros(40, wind)
    with Dataset("a.nc") as f:
        f["ragged"][0], f["cover"][:], f["wind"][:]


@case()
def groups_and_renaming() -> None:
    with new_grid() as f:
        f.createVariable("/ocean/deep/salt", "f4", GRID)[0] = 35
        f.createVariable("h", "f4", GRID[1:])[:] = 1
        f.sync()
        f.renameVariable("h", "height")
        f.renameDimension("lon", "longitude")


@case()
def diskless() -> None:
    with Dataset("a.nc", "w", diskless=True, persist=True) as f:
        f.createDimension("cell", 100)
        f.createVariable("x", "f8", ("cell",))[:] = noise(100)


if __name__ == "__main__":
    main()
