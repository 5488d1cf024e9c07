"""Spends its time outside I/O."""

import time

import h5py
import numpy as np

with h5py.File("out.h5", "w") as file:
    results = file.create_dataset("results", (10, 1000), "f8")
    for step in range(10):
        time.sleep(0.1)
        results[step] = np.full(1000, step)
