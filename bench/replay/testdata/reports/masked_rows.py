"""The waveforms of one channel are picked by a mask (pygama 182). Cure: read all, and mask in memory."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    with h5py.File("events.h5", "w") as f:
        f.create_dataset("waveforms", data=(np.arange(40_000 * 64) % 999).astype("u2").reshape(-1, 64), chunks=(512, 64))


def main(fixed: bool) -> None:
    mask = np.random.default_rng(1).integers(0, 8, 40_000) == 3
    with h5py.File("events.h5") as f:
        picked = f["waveforms"][:][mask] if fixed else f["waveforms"][mask, :]  # the slow line
    print(zlib.crc32(picked))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
