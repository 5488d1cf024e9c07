"""Computes for a minute, and between its steps reads a column of a compressed table. --make writes the table."""
import sys
import time

import h5py
import numpy as np

STEPS, SECONDS = 40, 1.5


def make() -> None:
    values = np.random.default_rng(1).integers(0, 100, (4000, 1000)).astype("f8")
    with h5py.File("table.h5", "w") as f:
        f.create_dataset("table", data=values, chunks=(250, 1000), compression="gzip")


def main() -> None:
    total = 0.0
    with h5py.File("table.h5", "r") as f:
        table = f["table"]
        for step in range(STEPS):
            column = table[:, step]  # the slow line
            end = time.monotonic() + SECONDS
            while time.monotonic() < end:
                np.sort(column)
            total += column.sum()
    print(total)


if __name__ == "__main__":
    make() if "--make" in sys.argv else main()
