"""Groups are looked up among very many names (h5py 2540). Cure: a metadata cache that holds the names."""
import sys
import zlib

import h5py
import numpy as np

GROUPS = 20_000


def enlarge_cache(f: h5py.File) -> None:
    cache = f.id.get_mdc_config()
    cache.set_initial_size, cache.initial_size, cache.min_size, cache.max_size = True, *[128 << 20] * 3
    f.id.set_mdc_config(cache)


def make() -> None:
    with h5py.File("subjects.h5", "w") as f:
        enlarge_cache(f)
        for i in range(GROUPS):
            f.create_group(f"{i}".ljust(1500, "x"))


def main(fixed: bool) -> None:
    wanted = np.random.default_rng(1).integers(0, GROUPS, 12)
    with h5py.File("subjects.h5") as f:
        if fixed:
            enlarge_cache(f)
        sizes = [len(f[f"{i}".ljust(1500, "x")]) for i in wanted]  # the slow line
    print(zlib.crc32(bytes(sizes)))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
