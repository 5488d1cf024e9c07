"""Blocks of frames go into a packed array (EXtra-data 220). Cure: a temporary one of the same shape."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    with h5py.File("run.h5", "w") as f:
        f.create_dataset("image", data=np.arange(1000 * 256 * 256).astype("u2").reshape(1000, 256, 256), chunks=(1, 256, 256))


def main(fixed: bool) -> None:
    wanted = np.arange(1000) % 100 < 30
    with h5py.File("run.h5") as f:
        image = f["image"].id
        space = image.get_space()
        space.select_hyperslab((0, 0, 0), (10, 1, 1), (100, 1, 1), (30, 256, 256))
        out = np.empty((1000 if fixed else 300, 256, 256), "u2")
        image.read(space if fixed else h5py.h5s.create_simple(out.shape), space, out)  # the slow line
    print(zlib.crc32(out[wanted] if fixed else out))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
