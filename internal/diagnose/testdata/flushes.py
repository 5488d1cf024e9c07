"""Programs that flush often, each for another reason. The argument names one."""
import importlib
import os
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import numpy

cycles = 60


def written(swmr: bool = False) -> Iterator[Any]:
    with importlib.import_module("h5py").File("out.h5", "w", libver="latest" if swmr else None) as file:
        dataset = file.create_dataset("x", (cycles,), "f8", chunks=(8,))
        if swmr:
            file.swmr_mode = True
        for i in range(cycles):
            dataset[i] = i
            yield file, dataset


def asks(swmr: bool = False) -> None:
    for file, _ in written(swmr):
        file.flush()


def writes_for_swmr() -> None:
    asks(swmr=True)


def opens_for_swmr() -> None:
    h5py = importlib.import_module("h5py")
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_libver_bounds(h5py.h5f.LIBVER_LATEST, h5py.h5f.LIBVER_LATEST)
    with h5py.File("out.h5", "w", libver="latest") as file:
        file.create_dataset("x", (cycles,), "f8", chunks=(8,))
    with h5py.File(h5py.h5f.open(b"out.h5", h5py.h5f.ACC_RDWR | h5py.h5f.ACC_SWMR_WRITE, access)) as file:
        for i in range(cycles):
            file["x"][i] = i
            file.flush()


def flushes_datasets() -> None:
    for _, dataset in written():
        dataset.flush()


def has_a_reader() -> None:
    reader = [sys.executable, "-c", "import h5py; h5py.File('out.h5')['x'][0]"]
    for i, (file, _) in enumerate(written()):
        file.flush()
        if i == cycles // 2:
            subprocess.run(reader, check=True, env=os.environ | {"HDF5_USE_FILE_LOCKING": "FALSE"})


def syncs() -> None:
    with importlib.import_module("netCDF4").Dataset("out.nc", "w") as file:
        file.createDimension("time", None)
        variable = file.createVariable("x", "f8", ("time",))
        for i in range(50 * cycles):  # lines are sampled by their time, and this one has to be seen
            variable[i] = i
            file.sync()


def defines() -> None:
    """In the classic model, netCDF4 calls nc_redef and nc_enddef around each definition."""
    with importlib.import_module("netCDF4").Dataset("out.nc", "w", format="NETCDF4_CLASSIC") as file:
        for i in range(cycles):
            file.createVariable(f"x{i}", "f8")[...] = i


def uses_a_library() -> None:
    """PyTables flushes a table after it has filled it."""
    with importlib.import_module("tables").open_file("out.h5", "w") as file:
        table = file.create_table("/", "t", numpy.zeros(1, [("a", "f8")]))
        for i in range(cycles):
            table.copy("/", f"t{i}")
            file.remove_node("/", f"t{i}")


globals()[sys.argv[1]]()
