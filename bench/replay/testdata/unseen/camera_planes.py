"""Planes go along the last axis of a volume with cubic chunks (navigate 596). Cure: a chunk for each plane."""
import sys
import zlib

import h5py
import numpy as np


def main(fixed: bool) -> None:
    shape = (512, 512, 48)
    plane = np.random.default_rng(1).integers(0, 4096, shape[:2], dtype="u2")
    with h5py.File("volume.h5", "w") as image:
        image.create_dataset("t0/cells", chunks=(*shape[:2], 1) if fixed else (32, 32, 32), shape=shape, dtype="uint16")
        for z in range(shape[2]):
            image["t0/cells"][..., z : z + 1] = plane[..., None] + z  # the slow line
        print(zlib.crc32(image["t0/cells"][..., 5:6]))


main("--fixed" in sys.argv)
