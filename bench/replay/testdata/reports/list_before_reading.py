"""Each read first opens the file to list its group (pyiron_base 512). Cure: just read."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    with h5py.File("job.h5", "w") as f:
        for i in range(40):
            f[f"output/item{i}"] = np.arange(50.0) + i


def main(fixed: bool) -> None:
    def names() -> list[str]:
        with h5py.File("job.h5") as f:
            return [name for name, item in f["output"].items() if isinstance(item, h5py.Dataset)]  # the slow line

    crc = 0
    for i in range(600):
        if fixed or f"item{i % 40}" in names():
            with h5py.File("job.h5") as f:
                crc = zlib.crc32(f[f"output/item{i % 40}"][...], crc)
    print(crc)


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
