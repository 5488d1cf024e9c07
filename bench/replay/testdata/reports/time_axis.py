"""Each value of a time axis has a chunk of its own (cmor 601). Cure: larger chunks in the files."""
import sys
import zlib

import netCDF4
import numpy as np


def make() -> None:
    for name, chunk in (("steps", 1), ("blocks", 4096)):
        for i in range(4):
            with netCDF4.Dataset(f"{name}{i}.nc", "w") as nc:
                nc.createDimension("time", None)
                nc.createVariable("time", "f8", ("time",), chunksizes=(chunk,))[:] = np.arange(40_000.0) + i


def main(fixed: bool) -> None:
    for i in range(4):
        with netCDF4.Dataset(f"{'blocks' if fixed else 'steps'}{i}.nc") as nc:
            print(zlib.crc32(np.asarray(nc["time"][:])))  # the slow line


make() if "--make" in sys.argv else main("--fixed" in sys.argv)
