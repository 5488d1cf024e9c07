"""Each rank writes its own chunks. HDF5 fills all of them first, so every byte is written twice.

    hdf5lab tune -n 2 -- python3 write_chunks.py
"""

import h5py
import numpy as np
from mpi4py import MPI

STEPS, SIDE = 32, 512


def main() -> None:
    world = MPI.COMM_WORLD
    plane = np.arange(SIDE * SIDE, dtype="f8").reshape(SIDE, SIDE)
    with h5py.File("chunks.h5", "w", driver="mpio", comm=world) as file:
        field = file.create_dataset("field", (STEPS, world.size, SIDE, SIDE), "f8", chunks=(1, 1, SIDE, SIDE))
        for step in range(STEPS):
            field[step, world.rank] = plane + step


if __name__ == "__main__":
    main()
