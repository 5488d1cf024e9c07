import h5py
import numpy as np

with h5py.File("out.h5", "w") as file:
    rows = file.create_dataset("rows", (0, 8), "f8", maxshape=(None, 8))
    for step in range(20000):
        rows.resize(step + 1, axis=0)
        rows[step] = np.full(8, step)
    print(rows[:].sum())
