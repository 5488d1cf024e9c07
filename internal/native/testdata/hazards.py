"""Programs that careless observing or tuning would harm. The arguments name a function and its own arguments."""
import functools
import multiprocessing
import os
import sys
import time

import h5py
import numpy as np


def make_archive() -> None:
    with h5py.File("archive.h5", "w") as f:
        f["precious"] = np.arange(20000.0)


def add_results() -> None:
    """Never ends, and soon has rewritten the root group in a way that only a close makes whole."""
    with h5py.File("archive.h5", "a") as f:
        for i in range(10**9):
            f[f"result{i}"] = np.full(100, i)
            if i == 3000:
                open("under-way", "w").close()
            if i > 3000:
                time.sleep(0.01)


def double() -> None:
    with h5py.File("archive.h5", "r+") as f:
        f["precious"][...] *= 2


def write_lossy(target: object) -> None:
    """The rounding of the scale-offset filter depends on the shape of the chunks."""
    data = np.random.default_rng(1).random((400, 100)) * 100
    with h5py.File(target, "w") as f:
        f.create_dataset("t", data=data, chunks=(400, 100), scaleoffset=1)


def show_lossy() -> None:
    with h5py.File("out.h5", "r") as f:
        print(repr(float(f["t"][...].sum())))


def lossy(way: str) -> None:
    if way == "rename":
        write_lossy("out.tmp")
        os.replace("out.tmp", "out.h5")
    elif way == "pool":
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.map(write_lossy, ["out.h5"])
    elif way == "fileobj":
        with open("out.h5", "w+b") as stream:
            write_lossy(stream)
    else:
        write_lossy("out.h5")
    if way == "stdout":
        show_lossy()
    if way == "text":
        with h5py.File("out.h5", "r") as f:
            np.savetxt("result.txt", f["t"][:3])
    if way in ("stdout", "text", "nothing"):
        os.remove("out.h5")
        print("done")


def make_table() -> None:
    with h5py.File("in.h5", "w") as f:
        values = np.random.default_rng(0).integers(0, 99, (100, 12000)).astype("f8")
        f.create_dataset("x", data=values, chunks=(10, 12000), compression="gzip")


@functools.cache
def table() -> h5py.Dataset:
    return h5py.File("in.h5", "r", rdcc_nbytes=1 << 20)["x"]


def column_sum(column: int) -> float:
    return float(table()[:, column].sum())


def pool_reader() -> None:
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(sum(pool.map(column_sum, range(16))))


def with_noise_in_padding(dtype: np.dtype, count: int) -> np.ndarray:
    return np.frombuffer(bytearray(os.urandom(count * dtype.itemsize)), dtype)


def objects(kind: str) -> None:
    """Writes the same values in every run. SPOIL changes one of them."""
    value = 2 if "SPOIL" in os.environ else 1
    padded = np.dtype([("a", "i1"), ("b", "f8")], align=True)
    with h5py.File("out.h5", "w") as f:
        f["big"] = np.arange(40000.0).reshape(200, 200)
        if kind == "padding":
            records = with_noise_in_padding(padded, 50).reshape(25, 2)
            records["a"], records["b"] = 1, value
            f.create_dataset("d", (25,), np.dtype((padded, (2,))))[...] = records
        elif kind == "longdouble":
            f["d"] = np.arange(5000, dtype=np.longdouble) / 3 * value
        elif kind == "lzf":
            f.create_dataset("d", data=np.full((200, 200), value), chunks=(50, 50), compression="lzf")
        elif kind == "sparse":
            f.create_dataset("d", (10**6, 10**6), "f8", chunks=(100, 100), fillvalue=-9)[5:105, -100:] = value
        elif kind == "holes":
            f.create_dataset("d", (10**5, 10**6), "f8")[5:25, :100] = value
        elif kind == "growing":
            f.create_dataset("d", (2000, 3000), "f8", chunks=(10, 10), maxshape=(2000, None))[1500, 700:750] = value
    if kind in ("split", "family"):
        options = {"memb_size": 1 << 16} if kind == "family" else {}
        with h5py.File("s.h5" if kind == "split" else "f%02d.h5", "w", driver=kind, **options) as f:
            f["d"] = np.append(np.arange(30000), value)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
