"""Groups are looked up by name among very many (h5py 2540). Cure: a metadata cache that holds the names."""
import sys
import zlib

import h5py
import numpy as np


def make() -> None:
    with h5py.File("subjects.h5", "w") as f:
        for i in range(30_000):
            f.create_group(f"{i:0150d}")


def main(fixed: bool) -> None:
    wanted = np.random.default_rng(1).integers(0, 30_000, 600)
    with h5py.File("subjects.h5") as f:
        if fixed:
            cache = f.id.get_mdc_config()
            cache.set_initial_size, cache.initial_size, cache.min_size, cache.max_size = True, *[64 << 20] * 3
            f.id.set_mdc_config(cache)
        sizes = [len(f[f"{i:0150d}"]) for i in wanted]  # the slow line
    print(zlib.crc32(bytes(sizes)))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
