"""The values of nodes are read one by one, in falling order (libsonata 226). Cure: one sorted read."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    with h5py.File("nodes.h5", "w") as f:
        f["x"] = np.random.default_rng(1).random(400_000)


def main(fixed: bool) -> None:
    ids = np.sort(np.random.default_rng(2).choice(400_000, 100_000, replace=False))[::-1]
    with h5py.File("nodes.h5") as f:
        x = f["x"]
        values = x[...][ids] if fixed else np.array([x[i : i + 1][0] for i in ids.tolist()])  # the slow line
    print(zlib.crc32(values))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
