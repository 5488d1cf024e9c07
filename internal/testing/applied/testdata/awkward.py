"""Runs the examples and snippets for Python on data that is easy to damage, and fails unless it stays the same.

The argument is a JSON file with their text by "INTERFACE NAME", as [before, after].
"""
import json
import sys
from collections.abc import Callable
from typing import Any

import h5py
import netCDF4
import numpy
import pandas
import tables
import xarray
from numpy.testing import assert_equal

with open(sys.argv[1]) as texts:
    codes = json.load(texts)
noise = numpy.random.default_rng(0).random((40, 50))
entries = {
    "a name that is much longer than thirty-two bytes, é": 2**62 + 1, "a name that is much longer than thirty-two": 0.1,
    "text": "snow ☃", "longer text": "x" * 100, "small": numpy.float32(0.1), "corner": numpy.array([1, 2, 3]),
}


def run(key: str, changed: bool, **names: object) -> dict[str, Any]:
    scope = {"h5py": h5py, "netCDF4": netCDF4, "numpy": numpy, "pandas": pandas, "tables": tables, "n": 6, **names}
    exec(codes[key][changed], scope)
    return scope


def producer(kind: str, masked: bool = False) -> Callable[[int], Any]:
    """Its rows lie in one buffer, and each call gives the next whatever it is asked for."""
    buffer, calls = numpy.ma.zeros(2, kind) if masked else numpy.zeros(2, kind), iter(range(100))

    def compute(_: int) -> Any:  # noqa: ANN401
        call = next(calls)
        buffer[:] = [2**62 + call, -(2**62)] if kind == "i8" else [call + 0.26, 9e3]
        if masked and call % 2 == 0:
            buffer[1] = numpy.ma.masked
        return buffer

    return compute


def in_netcdf(name: str, changed: bool, kind: str, fill: object, attributes: dict[str, Any]) -> object:
    with netCDF4.Dataset("data.nc", "w") as file:
        file.createDimension("row", None), file.createDimension("column", 2)
        variable = file.createVariable("v", kind, ("row", "column"), fill_value=fill)
        variable[:] = numpy.full((6, 2), 501)
        variable.setncatts(attributes)
        run("netCDF4 " + name, changed, variable=variable, compute=producer("f8", masked=True))
        seen = variable[:].tolist()
        variable.set_auto_maskandscale(False)
        return seen, variable[:]


def in_h5py(name: str, changed: bool, kind: str, given: str) -> object:
    with h5py.File("data.h5", "w") as file:
        dataset = file.create_dataset("v", data=numpy.ones((6, 2), kind), maxshape=(None, 2))
        values = numpy.array([[9e3, -9e3], [1.7, -1.7]] * 3)
        run("h5py " + name, changed, dataset=dataset, compute=producer(given), values=values)
        return dataset[...]


def in_pytables(changed: bool) -> object:
    with tables.open_file("data.h5", "w") as file:
        array = file.create_earray("/", "v", tables.Int64Atom(), (0, 2))
        run("PyTables join", changed, array=array, compute=producer("i8"))
        return array[:]


def in_pandas(changed: bool) -> object:
    with pandas.HDFStore("data.h5", "w") as store:
        run("pandas join", changed, store=store, compute=producer("i8"))
        return store["rows"].values


def examples_write_the_same() -> None:
    for name in "join", "write-block":
        for storage in [
            ("f8", -1.0, {"valid_max": 100.0}), ("f4", None, {}), ("i2", -9, {"missing_value": numpy.int16(-7)}),
            ("i2", -9, {"scale_factor": numpy.float32(0.5), "add_offset": 3.0, "valid_max": numpy.int16(400)}),
        ]:
            assert_equal(in_netcdf(name, True, *storage), in_netcdf(name, False, *storage), f"{name} {storage}")
    for name in "join", "write-block", "file-type":
        for kinds in ("i1", "f8"), ("i8", "i8"), ("f4", "f8"):
            assert_equal(in_h5py(name, True, *kinds), in_h5py(name, False, *kinds), f"{name} {kinds}")
    assert_equal(in_pytables(True), in_pytables(False))
    assert_equal(in_pandas(True), in_pandas(False))


def stacks_keep_their_type() -> None:
    compute = producer("i8")
    expected = [compute(i).tolist() for i in range(6)]
    with h5py.File("data.h5", "w") as file:
        assert run("h5py one-dataset", True, file=file, compute=producer("i8"))["parts"][:].tolist() == expected
    with tables.open_file("data.h5", "w") as file:
        assert run("PyTables one-dataset", True, file=file, compute=producer("i8"))["parts"][:].tolist() == expected


def plain(value: Any) -> object:  # noqa: ANN401
    return value.decode() if isinstance(value, bytes) else numpy.asarray(value).tolist()


def tables_keep_names_and_values() -> None:
    expected = {key: plain(value) for key, value in entries.items()}
    with h5py.File("h5py.h5", "w") as file:
        run("h5py one-table", True, group=file, entries=entries)
    with tables.open_file("tables.h5", "w") as file:
        run("PyTables one-table", True, file=file, group=file.root, entries=entries)
    for path in "h5py.h5", "tables.h5":
        with h5py.File(path) as file:
            found = {plain(key): plain(value) for table in file.values() for key, value in table[:]}
            assert found == expected, found
    with netCDF4.Dataset("data.nc", "w") as file:
        count = len(run("netCDF4 one-table", True, group=file, entries=entries)["by_type"])
        found = {key: plain(value) for i in range(count) for key, value in zip(file[f"names{i}"][:], file[f"values{i}"][:], strict=True)}
        assert found == expected, found


def xarray_keeps_its_encoding() -> None:
    packed = {"dtype": "i2", "scale_factor": 0.1, "_FillValue": -9999, "zlib": True, "fletcher32": True}
    values = numpy.where(noise < 0.1, numpy.nan, noise * 30)
    for encoding in packed, {}:
        xarray.Dataset({"t": (("a", "b"), values)}).to_netcdf("in.nc", encoding={"t": encoding})
        for name in "chunk", "compression":
            data = xarray.load_dataset("in.nc").isel(a=slice(30))
            data.to_netcdf("before.nc")
            run("xarray " + name, True, data=data, name="t")
            data.to_netcdf("after.nc")
            with h5py.File("before.nc") as old, h5py.File("after.nc") as new:
                was, now = old["t"], new["t"]
                assert_equal((now[:], now.dtype, now.fletcher32, set(now.attrs)), (was[:], was.dtype, was.fletcher32, set(was.attrs)))
                assert (now.chunks, now.compression) == ((10, 20), was.compression) if name == "chunk" else now.compression_opts == 2


def snippets_keep_filters_and_values() -> None:
    with h5py.File("data.h5", "w") as file:
        create = run("h5py lzf", True)["create_dataset"]
        create(file, "noise", (50, 50), "f8", chunks=(10, 50), fillvalue=7, fletcher32=True)[:40] = noise
        lossy = {"data": noise * 100, "chunks": (1, 50), "scaleoffset": 1}
        run("h5py chunk", True)["create_dataset"](file, "after", **lossy)
        file.create_dataset("before", **lossy)
    with h5py.File("data.h5") as file:
        assert_equal((file["noise"][:40], file["noise"][49, 0], file["noise"].fletcher32), (noise, 7, True))
        assert_equal((file["after"][:], file["noise"].compression), (file["before"][:], "lzf"))
    filters = run("PyTables compression", True)["compressed"](tables.Filters(5, "blosc", fletcher32=True))
    assert (filters.complib, filters.complevel, filters.fletcher32) == ("zlib", 2, True)


examples_write_the_same()
stacks_keep_their_type()
tables_keep_names_and_values()
xarray_keeps_its_encoding()
snippets_keep_filters_and_values()
print("all the same")
