"""Handles whole chunks itself, in many ways. For each it prints "right", "wrong" or "refused"."""
import multiprocessing
import os
import shutil
import subprocess
import sys
import zlib
from collections.abc import Callable

import h5py
import numpy as np

VALUES = np.arange(200 * 200, dtype="f8").reshape(200, 200)
Shape = tuple[int, int]
OWN: Shape = (100, 200)


def create(name: str, chunks: Shape = OWN, compression: str | None = None) -> str:
    with h5py.File(name, "w") as f:
        f["link"] = f.create_dataset("d", VALUES.shape, "f8", chunks=chunks, compression=compression)
        f.create_dataset("other", VALUES.shape, "f8", chunks=(10, 10))
        f.attrs["reference"] = f["d"].ref
    return name


def write(d: h5py.Dataset, shape: Shape, pack: Callable[[bytes], bytes] = bytes) -> bool:
    for row in range(0, 200, shape[0]):
        for column in range(0, 200, shape[1]):
            d.id.write_direct_chunk((row, column), pack(VALUES[row:row + shape[0], column:column + shape[1]].tobytes()))
    d.refresh()
    return bool((d[...] == VALUES).all())


def write_in(name: str, shape: Shape = OWN, path: str = "d") -> bool:
    with h5py.File(name, "r+") as f:
        return write(f[path], shape)


def through_reference() -> bool:
    with h5py.File(create("reference.h5"), "r+") as f:
        return write(f[f.attrs["reference"]], OWN)


def renamed() -> bool:
    os.rename(create("old.h5"), "new.h5")
    return write_in("new.h5")


def in_worker(method: str) -> bool:
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply(write_in, [create(method + ".h5")])


def later(name: str, shape: Shape) -> bool:
    done = subprocess.run([sys.executable, __file__, name, *map(str, shape)], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise RuntimeError
    return done.stdout == "True\n"


def after_asking(name: str, own: Shape, heeds: bool, compression: str | None = None) -> bool:
    with h5py.File(create(name, own, compression), "r+") as f:
        real = f["d"].chunks
        return write(f["d"], real if heeds else own, zlib.compress if compression else bytes)


def read(asks: bool) -> bool:
    with h5py.File(create(f"read{asks}.h5"), "r+") as f:
        f["d"][...] = VALUES
        f.flush()
        rows, columns = f["d"].chunks if asks else OWN
        return bool(f["d"].id.read_direct_chunk((0, 0))[1] == VALUES[:rows, :columns].tobytes())


WAYS: dict[str, Callable[[], bool]] = {
    "reopened": lambda: write_in(create("reopened.h5")),
    "linked": lambda: write_in(create("linked.h5"), path="link"),
    "referenced": through_reference,
    "renamed": renamed,
    "copied": lambda: write_in(shutil.copyfile(create("original.h5"), "copy.h5")),
    "forked": lambda: in_worker("fork"),
    "spawned": lambda: in_worker("spawn"),
    "later": lambda: later(create("later.h5"), OWN),
    "unheeding": lambda: after_asking("unheeding.h5", OWN, False),
    "unheeding-gzip": lambda: after_asking("unheeding-gzip.h5", OWN, False, "gzip"),
    "same-size": lambda: after_asking("same-size.h5", (200, 50), False),
    "reads": lambda: read(False),
    "asks": lambda: after_asking("asks.h5", OWN, True),
    "asks-gzip": lambda: after_asking("asks-gzip.h5", OWN, True, "gzip"),
    "asks-reads": lambda: read(True),
    "unchanged": lambda: write_in(create("unchanged.h5", (100, 100)), (100, 100)),
    "unchanged-later": lambda: later(create("unchanged-later.h5", (100, 100)), (100, 100)),
}

if __name__ == "__main__" and len(sys.argv) == 4:
    print(write_in(sys.argv[1], (int(sys.argv[2]), int(sys.argv[3]))))
elif __name__ == "__main__":
    for way in sys.argv[1].split(",") if sys.argv[1:] else WAYS:
        try:
            print(way, "right" if WAYS[way]() else "wrong")
        except (RuntimeError, OSError):
            print(way, "refused")
