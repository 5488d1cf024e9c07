"""A loop runs over the elements of a dataset (hdf5storage 42). Cure: read it first."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    with h5py.File("list.h5", "w") as f:
        f["items"] = np.arange(40_000.0)


def main(fixed: bool) -> None:
    with h5py.File("list.h5") as f:
        items = f["items"][...] if fixed else f["items"]
        total = sum(item for item in items)  # the slow line
    print(zlib.crc32(np.float64(total)))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
