"""A function fills any array element by element (h5py 994). Cure: fill one in memory, and write that."""
import sys
import zlib

import h5py
import numpy as np


def process(array_like: np.ndarray) -> None:
    for i in range(len(array_like)):
        array_like[i] = i  # the slow line


def main(fixed: bool) -> None:
    with h5py.File("filled.h5", "w") as f:
        f["data"] = np.zeros(25_000)
        if fixed:
            values = f["data"][...]
            process(values)
            f["data"][...] = values
        else:
            process(f["data"])
        print(zlib.crc32(f["data"][...]))


main("--fixed" in sys.argv)
