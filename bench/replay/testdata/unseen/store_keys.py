"""Listing a store opens every node (pandas 17593). Cure: ask its root for the names."""
import sys
import zlib

import numpy as np
import pandas as pd


def make() -> None:
    with pd.HDFStore("store.h5", "w") as store:
        for i in range(1200):
            store.put(f"test{i}", pd.DataFrame(np.ones((5, 10))))


def main(fixed: bool) -> None:
    with pd.HDFStore("store.h5", "r") as store:
        keys = ["/" + name for name in store.root._v_groups] if fixed else store.keys()  # the slow line
    print(zlib.crc32(" ".join(sorted(keys)).encode()))


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
