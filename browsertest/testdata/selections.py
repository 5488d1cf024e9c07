"""Reads every second row of one dataset, and writes another one plane by plane."""

import h5py
import numpy as np

with h5py.File("out.h5", "w") as file:
    rows = file.create_dataset("rows", data=np.ones((40, 5000)), chunks=(10, 1000))
    cube = file.create_dataset("cube", (300, 200, 200), "f8", chunks=(1, 20, 50))
    plane = np.ones((200, 200))
    for step in range(300):
        cube[step] = plane
    for _ in range(300):
        rows[::2, :]
