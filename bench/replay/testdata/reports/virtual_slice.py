"""A virtual dataset over chunked sources is sliced (h5py 1597). Cure: read it frame by frame."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    layout = h5py.VirtualLayout((20, 4, 512, 128), "u4")
    for i in range(4):
        with h5py.File(f"module{i}.h5", "w") as f:
            layout[:, i] = h5py.VirtualSource(f.create_dataset("a", data=np.full((20, 512, 128), i, "u4"), chunks=(1, 512, 128)))
    with h5py.File("detector.h5", "w") as f:
        f.create_virtual_dataset("a", layout)


def main(fixed: bool) -> None:
    with h5py.File("detector.h5") as f:
        frames = f["a"]
        got = np.array([frames[i] for i in range(20)]) if fixed else frames[:20]  # the slow line
    print(zlib.crc32(got))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
