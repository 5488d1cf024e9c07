"""Each frame goes under its own key, through a new opening (pandas 58248). Cure: keep the store open."""
import sys
import zlib

import numpy as np
import pandas as pd


def main(fixed: bool) -> None:
    frame = pd.DataFrame(np.ones((100, 13)))
    if fixed:
        with pd.HDFStore("frames.h5", mode="a") as store:
            for i in range(400):
                store.put(f"key{i}", frame + i)
    else:
        for i in range(400):
            (frame + i).to_hdf("frames.h5", key=f"key{i}", mode="a")  # the slow line
    print(zlib.crc32(np.ascontiguousarray(pd.read_hdf("frames.h5", "key77").values)))


main("--fixed" in sys.argv)
