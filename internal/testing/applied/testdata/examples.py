"""The examples of advice for Python. Each goes in at its mark, so without them some names are unused."""
# ruff: noqa: B007, F401, F841
import sys
import zlib
from typing import Any

import numpy

interface, (rewrite, mode, size) = "INTERFACE", sys.argv[1:]
path, name, n, crc = "data.h5", "values", int(size), 0
file_options: dict[str, Any] = {}
reads = rewrite in ("keep-open", "read-block", "by-slices", "broadcast", "read-once", "read-runs")
if mode == "run" and rewrite in ("match-calls", "broadcast"):
    from mpi4py import MPI

    comm = MPI.COMM_WORLD
    file_options.update(driver="mpio", comm=comm)
if interface == "h5py" or mode == "show":
    import h5py
elif interface in ("netCDF4", "xarray"):
    import netCDF4

    if interface == "xarray":
        import xarray
else:
    import tables

    if interface == "pandas":
        import pandas


buffer = numpy.empty(16)


def compute(i: int) -> Any:  # noqa: ANN401
    """Fills one buffer again and again, as a solver does."""
    return numpy.remainder(numpy.arange(16.0) + 7 * i, 1001, out=buffer)


def use(data: Any) -> None:  # noqa: ANN401
    global crc
    crc = zlib.crc32(numpy.asarray(data, "f8").tobytes(), crc)


def show() -> None:
    """Takes the numbers in the order of their names, whichever objects hold them."""
    with h5py.File(path, "r") as file:
        for key in sorted(key for key in file.attrs if key.startswith("entry")):
            use(file.attrs[key])
        left_out = {"names0", "entry0_0", "part", "row", "record", "column"}
        for key in sorted(set(file) - left_out, key=lambda key: (len(key), key)):
            data = file[key]["table"]["values_block_0"] if interface == "pandas" else file[key][...]
            use(data["value"] if data.dtype.names else data)


def open_file(how: str) -> Any:  # noqa: ANN401
    if interface == "h5py":
        return h5py.File(path, how, **file_options)
    if interface == "xarray" and how == "r":
        return xarray.open_dataset(path)
    if interface in ("netCDF4", "xarray"):
        return netCDF4.Dataset(path, how)
    return pandas.HDFStore(path, how) if interface == "pandas" else tables.open_file(path, how)


def create(file: Any, rows: int) -> Any:  # noqa: ANN401
    if interface == "h5py":
        grows = {"maxshape": (None, 16), "chunks": (1024, 16)} if rows == 0 else {}
        return file.create_dataset(name, (rows, 16), "f4" if rewrite == "file-type" else "f8", **grows)
    if interface == "PyTables":
        return file.create_earray("/", name, tables.Float64Atom(), (0, 16))
    file.createDimension("row", rows)
    return file.createVariable(name, "f8", ("row", "column"))


def read() -> None:
    wanted = numpy.array([i for i in range(n) if i * i % 7 < 2])
    with open_file("r") as file:
        data = file
        dataset = variable = array = file.get_node("/" + name) if interface == "PyTables" else file[name]
        if rewrite == "read-block":
            pass  # EXAMPLE read-block
        elif rewrite == "read-once":
            epochs = 5
            pass  # EXAMPLE read-once
        elif rewrite == "read-runs":
            wanted = numpy.array([i * 7 % n for i in range(n) if i * 7 % n % 50 > 2] + [9])
            pass  # EXAMPLE read-runs
        elif rewrite == "by-slices":
            pass  # EXAMPLE by-slices
        else:
            pass  # EXAMPLE broadcast


def write() -> None:
    values = (numpy.arange(16.0) + 7 * numpy.arange(n)[:, None]) % 1001
    entries = {f"entry{i:08d}": float(i % 97) for i in range(n if rewrite == "one-table" else 0)}
    with open_file("w") as file:
        store, group = file, file.root if interface == "PyTables" else file
        is_netcdf, grows = interface in ("netCDF4", "xarray"), rewrite in ("join", "final-size")
        if is_netcdf:
            file.createDimension("column", 16)
        if interface != "pandas" and not rewrite.startswith("one-") and not (is_netcdf and rewrite == "final-size"):
            dataset = variable = array = create(file, 0 if grows else n)
        if mode == "make" and interface == "pandas":
            store.append(name, pandas.DataFrame(values))
        elif mode == "make" and interface == "PyTables":
            array.append(values)
        elif mode == "make" and rewrite == "by-slices":
            dataset[:] = values
            file.move(name, "source")
            layout = h5py.VirtualLayout(values.shape, "f8")
            layout[:] = h5py.VirtualSource(dataset)
            file.create_virtual_dataset(name, layout)
        elif mode == "make":
            dataset[:] = values
        elif rewrite == "flush-less":
            pass  # EXAMPLE flush-less
        elif rewrite == "flush-file":
            datasets = [file.create_dataset(f"signal{s}", (n, 16), "f8") for s in range(8)]
            for i in range(n):
                pass  # EXAMPLE flush-file
        elif rewrite == "copy-chunks":
            target = file.create_dataset("copy", values.shape, "f8", chunks=(10, 16), compression="gzip")
            with h5py.File("source.h5") as other:
                source = other[name]
                pass  # EXAMPLE copy-chunks
        elif rewrite == "final-size":
            pass  # EXAMPLE final-size
        elif rewrite == "write-block":
            pass  # EXAMPLE write-block
        elif rewrite == "join":
            pass  # EXAMPLE join
        elif rewrite == "file-type":
            pass  # EXAMPLE file-type
        elif rewrite == "one-dataset":
            pass  # EXAMPLE one-dataset
        elif rewrite == "one-table":
            pass  # EXAMPLE one-table
        else:
            left, right = numpy.hsplit(values, 2)
            own_parts = [((0, 8), right.copy())] if comm.rank else [((i, 0), left[i : i + n // 2].copy()) for i in (0, n // 2)]
            pass  # EXAMPLE match-calls


if mode == "show":
    show()
elif mode == "make" and rewrite == "copy-chunks":
    with h5py.File("source.h5", "w") as made:
        made.create_dataset(name, data=numpy.arange(16.0 * n).reshape(n, 16), chunks=(10, 16), compression="gzip")
elif mode == "run" and rewrite == "keep-open":
    pass  # EXAMPLE keep-open
elif mode == "run" and reads:
    read()
elif mode == "run" or reads:
    write()
if "comm" not in file_options or comm.rank == 1:
    print(crc)
