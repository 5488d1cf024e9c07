"""Each rank writes 8 columns of a tall table, which lie in 200,000 pieces of the file.

    hdf5lab tune -n 2 -- python3 write_columns.py
"""

import h5py
import numpy as np
from mpi4py import MPI

ROWS, COLUMNS = 200_000, 8


def main() -> None:
    world = MPI.COMM_WORLD
    own = np.arange(ROWS * COLUMNS, dtype="f8").reshape(ROWS, COLUMNS) + world.rank
    with h5py.File("columns.h5", "w", driver="mpio", comm=world) as file:
        table = file.create_dataset("table", (ROWS, COLUMNS * world.size), "f8")
        table[:, COLUMNS * world.rank : COLUMNS * (world.rank + 1)] = own


if __name__ == "__main__":
    main()
