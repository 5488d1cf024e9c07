"""Writes a large array in one call, so there is nothing to gain."""

import h5py
import numpy as np

values = np.ones((4000, 4000))
with h5py.File("out.h5", "w") as file:
    file["values"] = values
