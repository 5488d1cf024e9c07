"""Each image adds a group to a file that is opened anew (Hierarchical-Localization 193). Cure: libver='latest'."""
import sys
import zlib

import h5py
import numpy as np


def main(fixed: bool) -> None:
    descriptor = np.arange(64, dtype="f4")
    for i in range(4000):
        with h5py.File("features.h5", "a", libver="latest" if fixed else None) as fd:
            group = fd.create_group(f"image_{i:06d}_".ljust(240, "x"))  # the slow line
            group.create_dataset("descriptor", data=descriptor + i)
    with h5py.File("features.h5") as fd:
        print(len(fd), zlib.crc32(fd[min(fd)]["descriptor"][...]))


main("--fixed" in sys.argv)
