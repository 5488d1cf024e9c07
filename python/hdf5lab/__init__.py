"""Finds the lines that make HDF5 I/O slow, in a notebook and in a test. The program hdf5lab does the work.

In a notebook, type %load_ext hdf5lab, and start a cell with %%hdf5lab.
"""

from __future__ import annotations

from .notebook import load_ipython_extension, unload_ipython_extension

__all__ = ["load_ipython_extension", "unload_ipython_extension"]
