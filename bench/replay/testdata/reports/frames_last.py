"""A stack with its frames in the last dimension is read whole (hyperspy 1934). Cure: read_direct."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    with h5py.File("stack.h5", "w") as f:
        data = f.create_dataset("data", (768, 768, 5), "u2", chunks=(768, 768, 1))
        for frame in range(5):
            data[:, :, frame] = np.random.default_rng(frame).integers(0, 999, (768, 768))


def main(fixed: bool) -> None:
    with h5py.File("stack.h5") as f:
        data = f["data"]
        if fixed:
            frames = np.empty((5, 768, 768, 1), "u2")
            for frame in range(5):
                data.read_direct(frames[frame], np.s_[:, :, frame : frame + 1])
            stack = frames[..., 0]
        else:
            stack = np.moveaxis(data[...], 2, 0)  # the slow line
    print(zlib.crc32(np.ascontiguousarray(stack[:, ::16])))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
