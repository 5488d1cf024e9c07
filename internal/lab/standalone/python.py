"""Prints what doctor tells of a Python: its release, and each package of I/O with the HDF5 that it has loaded."""

import ctypes
import importlib
import json
import sys

sys.path = [entry for entry in sys.path if entry]  # the user's own files are not to be run
# Each package has a compiled module that is linked with its HDF5.
PACKAGES = {"h5py": "_errors", "netCDF4": "_netCDF4", "tables": "hdf5extension"}


def describe(name: str) -> str:
    try:
        package = importlib.import_module(name)
        release = [ctypes.c_uint() for _ in range(3)]
        ctypes.CDLL(getattr(package, PACKAGES[name]).__file__).H5get_libversion(*map(ctypes.byref, release))
    except Exception as error:  # a package that was built for another numpy may raise anything
        return "" if isinstance(error, ImportError) and error.name == name else f"cannot be used: {error}"
    return f"{package.__version__}, with HDF5 " + ".".join(str(part.value) for part in release)


with open("/proc/self/maps", errors="replace") as maps:
    is_recorded = "libhdf5lab" in maps.read()
packages = {name: describe(name) for name in PACKAGES}
print("\n" + json.dumps({"release": sys.version.split()[0], "is_recorded": is_recorded, "packages": packages}))
