"""Big-endian integers are read as floats (h5py 1851). Cure: read them as they are, and convert in NumPy."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    with h5py.File("counts.h5", "w") as f:
        f["counts"] = (np.arange(16 * 16 * 16 * 256) % 999).astype(">u2").reshape(16, 16, 16, 256)


def main(fixed: bool) -> None:
    crc, floats = 0, np.zeros((16, 16, 16, 256), "f4")
    with h5py.File("counts.h5") as f:
        counts = f["counts"]
        for _ in range(6):
            if fixed:
                floats[...] = counts[...]
            else:
                counts.read_direct(floats)  # the slow line
            crc = zlib.crc32(floats, crc)
    print(crc)


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
