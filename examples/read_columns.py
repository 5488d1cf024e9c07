"""Sums 20 columns of a compressed table. Every column decompresses every chunk again.

    python3 read_columns.py --make-table
    hdf5lab tune -- python3 read_columns.py
"""

import sys
from pathlib import Path

import h5py
import numpy as np

TABLE = Path("table.h5")


def make_table() -> None:
    values = np.random.default_rng(1).integers(0, 100, (4000, 1000)).astype("f8")
    with h5py.File(TABLE, "w") as file:
        file.create_dataset("table", data=values, chunks=(250, 1000), compression="gzip")


def main() -> None:
    with h5py.File(TABLE, "r") as file:
        table = file["table"]
        print(sum(table[:, column].sum() for column in range(20)))


if __name__ == "__main__":
    if sys.argv[1:] == ["--make-table"]:
        make_table()
    else:
        main()
