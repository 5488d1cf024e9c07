"""Frames stream into a compressed dataset with guessed chunks (h5py 66). Cure: a chunk for each frame."""
import sys
import zlib

import h5py
import numpy as np


def main(fixed: bool) -> None:
    frames, frame = 400, (np.arange(256 * 256) % 251).astype("f4").reshape(256, 256)
    with h5py.File("stream.h5", "w") as f:
        results = f.create_dataset("results", (frames, 256, 256), "f4", compression="lzf", chunks=(1, 256, 256) if fixed else None)
        for count in range(frames):
            results[count] = frame + count  # the slow line
        print(zlib.crc32(results[frames - 1]))


main("--fixed" in sys.argv)
