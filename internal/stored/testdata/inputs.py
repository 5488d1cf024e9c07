"""Makes small files that h5repack or nccopy can damage, each with a fault that asks for a copy.

With two names, it fails unless those files hold the same, as h5py sees them. With one, it is a slow reader.
"""
import sys
from typing import Any

import h5py
import netCDF4
import numpy
from numpy.testing import assert_equal

numbers = numpy.random.default_rng(0).random((1200, 16)) * 100


def with_tiny_chunks(path: str, file_options: dict[str, Any] | None = None, **options: object) -> h5py.File:
    file = h5py.File(path, "w", **file_options or {})
    file.create_dataset("x", data=numbers, chunks=(1, 16), **options)
    return file


def make_netcdf(path: str, **storage: object) -> None:
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("t", None), file.createDimension("c", 64)
        file.title, file.author = "in this order", "someone"
        file.createVariable("x", "f8", ("t", "c"), fletcher32=True, zlib=True, fill_value=-1, **storage)[:] = numpy.tile(numbers // 9, 4)
        file.createVariable("a", "i2", ("c",))[:] = 1


def make() -> None:
    with_tiny_chunks("grows.h5", maxshape=(None, 16), fletcher32=True, fillvalue=3).close()
    with_tiny_chunks("own-lzf.h5", compression="lzf").close()
    with_tiny_chunks("lossy.h5", scaleoffset=1).close()
    with with_tiny_chunks("other lzf.h5") as file:
        file.create_dataset("g/labels", data=numpy.arange(20000) // 7, compression="lzf").attrs["unit"] = "m"
    with h5py.File("checksum.h5", "w") as file:
        file.create_dataset("x", data=numpy.arange(100000) // 9, compression=9, fletcher32=True)
    with with_tiny_chunks("virtual.h5") as file:
        layout = h5py.VirtualLayout(numbers.shape, "f8")
        layout[:] = h5py.VirtualSource("grows.h5", "x", numbers.shape)
        file.create_virtual_dataset("v", layout)
    with with_tiny_chunks("external.h5") as file:
        file.create_dataset("e", data=numpy.arange(10.0), external=[("e.raw", 0, 80)])
    with with_tiny_chunks("references.mat", {"userblock_size": 512}) as file:
        target = file.create_dataset("#refs#/a", data=[1.0, 2.0])
        file.create_dataset("cell", data=[target.ref], dtype=h5py.ref_dtype)
        file["link"] = h5py.SoftLink("/x")
    with open("references.mat", "r+b") as raw:
        raw.write(b"MATLAB 7.3")
    with with_tiny_chunks("compound.h5") as file:
        file["table"] = numpy.array([(1, file["x"].ref)], [("i", "i4"), ("r", h5py.ref_dtype)])
    with with_tiny_chunks("sparse.h5") as file:
        file.create_dataset("grid", (50000, 50000), "f8", chunks=(1, 50000))[0] = 1
    with with_tiny_chunks("ordered.h5", {"track_order": True}) as file:
        file.attrs["z"], file.attrs["a"] = 1, 2
    make_netcdf("chunks.nc", chunksizes=(1, 64))
    make_netcdf("level.nc", chunksizes=(1200, 64), complevel=9)


def content(path: str) -> dict[str, object]:
    found: dict[str, object] = {}
    with h5py.File(path) as file, open(path, "rb") as raw:
        def add(name: str, item: h5py.HLObject) -> None:
            found[name + "@"] = [(key, item.attrs[key]) for key in item.attrs if key[1].islower() or key == "_FillValue"]
            if isinstance(item, h5py.Dataset):
                values = [file[one].name for one in item[:]] if item.dtype == h5py.ref_dtype else item[:]
                found[name] = values, item.dtype, item.maxshape, item.fletcher32, item.compression == "lzf"

        add("/", file)
        file.visititems(add)
        return found | {"links": sorted(file), "user block": raw.read(file.userblock_size)}


if len(sys.argv) == 3:
    assert_equal(content(sys.argv[2]), content(sys.argv[1]))
elif len(sys.argv) == 2:
    with h5py.File(sys.argv[1]) as opened:
        print(opened["x"][:, 3].sum())
else:
    make()
