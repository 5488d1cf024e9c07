"""Checks that an installed package records its own process, and that pytest would find its plugin."""

from importlib.metadata import distribution

import h5py
from hdf5lab.recording import Recording

recording = Recording()
h5py.File("attached.h5", "w").close()
recording.stop()
assert recording.finish("test", [])["has_calls"]
recording.remove()
assert [entry.group for entry in distribution("hdf5lab").entry_points] == ["pytest11"]
