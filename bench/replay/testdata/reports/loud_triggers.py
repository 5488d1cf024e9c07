"""Columns are read through a boolean mask (pycbc 4253). Cure: read each whole, and mask in memory."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    with h5py.File("triggers.h5", "w") as f:
        for i, name in enumerate(("snr", "template", "time")):
            f.create_dataset(name, data=np.random.default_rng(i).random(16_000, "f4"), compression="gzip", shuffle=True)


def main(fixed: bool) -> None:
    with h5py.File("triggers.h5") as f:
        loud = f["snr"][...] > 0.7
        for name in ("template", "time"):
            print(zlib.crc32(f[name][...][loud] if fixed else f[name][loud]))  # the slow line


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
