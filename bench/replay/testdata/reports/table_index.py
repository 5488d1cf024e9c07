"""Each append to a table renews its index (Stack Overflow 20083098). Cure: index=False."""
import sys
import zlib

import numpy as np
import pandas as pd


def main(fixed: bool) -> None:
    part = pd.DataFrame(np.random.default_rng(1).random((20_000, 4)), columns=list("abcd"))
    with pd.HDFStore("trace.h5", "w") as store:
        for _ in range(12):
            store.append("events", part, data_columns=True, index=not fixed)  # the slow line
        print(zlib.crc32(np.ascontiguousarray(store["events"].values)))


main("--fixed" in sys.argv)
