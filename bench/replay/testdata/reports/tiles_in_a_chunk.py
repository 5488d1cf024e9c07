"""One compressed chunk spans all tiles and levels (ufs-weather-model 2439). Cure: a chunk for each."""
import sys
import zlib

import netCDF4
import numpy as np


def main(fixed: bool) -> None:
    tiles, levels, side = 6, 20, 192
    y, x = np.mgrid[:side, :side]
    with netCDF4.Dataset("atmf.nc", "w") as nc:
        for name, size in (("tile", tiles), ("level", levels), ("y", side), ("x", side)):
            nc.createDimension(name, size)
        chunk = (1, 1, side, side) if fixed else (tiles, levels, side, side)
        tmp = nc.createVariable("tmp", "f4", ("tile", "level", "y", "x"), zlib=True, complevel=1, chunksizes=chunk)
        tmp.set_var_chunk_cache(1 << 20)  # as if each tile came from another process
        for tile in range(tiles):
            tmp[tile] = np.round([np.sin(x / 30 + tile) * y + level for level in range(levels)], 1)  # the slow line
        print(zlib.crc32(np.asarray(tmp[2, 3])))


main("--fixed" in sys.argv)
