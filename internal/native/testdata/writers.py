"""Programs whose replay has to leave files like their own. The arguments name a function and its own arguments."""
import os
import sys
import time

import numpy as np


def with_h5py() -> None:
    import h5py

    with h5py.File("out.tmp", "w", libver="latest") as f:
        group = f.create_group("a/b", track_order=True)
        table = group.create_dataset("table", (0, 8), "f4", maxshape=(None, 8), chunks=(64, 8), fillvalue=-1)
        for step in range(20):
            table.resize(step + 1, axis=0)
            table[step] = step
        table[[1, 5, 7], :] = np.ones((3, 8))
        packed = f.create_dataset("packed", data=np.arange(90000).reshape(300, 300) % 7, compression="gzip", shuffle=True)
        packed[packed[...] > 5] = 0
        f["text"] = np.array(["a", "bcd"], dtype=h5py.string_dtype())
        f["record"] = np.dtype([("n", "i2"), ("x", "f8", (3,))])
        f.create_dataset("records", (5,), f["record"])[2] = (1, (1, 2, 3))
        f["x"] = np.arange(300.0)
        f["x"].make_scale("x")
        packed.dims[0].attach_scale(f["x"])
        f.attrs["title"], group.attrs["sizes"] = "é", [1, 2, 3]
        f["soft"], f["hard"] = h5py.SoftLink("/x"), table
        f["gone"] = 1
        del f["gone"]
        f.move("text", "a/text")
    os.makedirs("deep", exist_ok=True)
    os.replace("out.tmp", "deep/out.h5")
    with h5py.File("deep/out.h5", "r+") as f:
        f.visititems(lambda _, item: list(item.attrs.values()) and None)
        f["x"][::3] = 1


def with_netcdf() -> None:
    import netCDF4

    with netCDF4.Dataset("out.nc", "w") as n:
        n.createDimension("time", None)
        n.createDimension("x", 500)
        n.title = "a run"
        n.createVariable("x", "f8", ("x",))[:] = np.arange(500)
        field = n.createGroup("g").createVariable("field", "f4", ("time", "x"), zlib=True, fill_value=-9)
        field.units = "K"
        for step in range(5):
            field[step] = step
    with netCDF4.Dataset("out.nc") as n:
        print(n["g/field"][...].sum())


def with_tables() -> None:
    import tables

    with tables.open_file("out.h5", "w", title="a run") as f:
        rows = f.create_table("/", "rows", np.dtype([("n", "i4"), ("name", "S8")]), filters=tables.Filters(3))
        rows.append([(n, b"x") for n in range(5000)])
        f.create_earray("/g", "grown", tables.Float32Atom(), (0, 4), createparents=True).append(np.ones((9, 4)))
        f.create_vlarray("/", "ragged", tables.Int32Atom()).append([1, 2, 3])
    with tables.open_file("out.h5") as f:
        print(f.root.rows.col("n").sum())


def reaches_out() -> None:
    """Writes to other files of the user's through a link and through external storage, and updates its input."""
    import h5py

    with h5py.File("in.h5", "r+") as f:
        f["x"][...] = 5
        f["link"][...] = 5
        f["raw"][...] = 5
        f[f"added{len(f)}"] = 1


def make_inputs() -> None:
    import h5py

    with h5py.File("other.h5", "w") as f:
        f["x"] = np.ones(100)
    with h5py.File("in.h5", "w") as f:
        f["x"] = np.ones(100)
        f["link"] = h5py.ExternalLink(os.path.abspath("other.h5"), "x")
        f.create_dataset("raw", data=np.ones(100), external=[(os.path.abspath("raw.bin"), 0, 800)])


def reads_columns(seconds: str) -> None:
    """Computes, and decompresses all chunks again for each column."""
    import h5py

    with open("starts", "a") as starts:
        starts.write("x")
    time.sleep(float(seconds))
    with h5py.File("in.h5", "r", rdcc_nbytes=1 << 20) as f:
        table = f["x"]
        print(sum(table[:, column].sum() for column in range(8)))  # the slow line


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
