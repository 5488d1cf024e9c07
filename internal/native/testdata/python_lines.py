"""Calls HDF5 from many kinds of Python frame, and prints the place that Python itself gives for each call."""
import ctypes
import sys
import threading
from typing import Iterator

hdf5 = ctypes.CDLL(sys.argv[1])
hdf5.H5Fcreate.restype = ctypes.c_int64
DEFAULT = ctypes.c_int64(0)
file = ctypes.c_int64(hdf5.H5Fcreate(b"a.h5", 2, DEFAULT, DEFAULT))


def here() -> bytes:
    frame = sys._getframe(1)
    print("%s:%d" % (frame.f_code.co_filename, frame.f_lineno), flush=True)
    return b"x"


def generator() -> Iterator[int]:
    yield hdf5.H5Lexists(file, here(), DEFAULT)


class Reader:
    def __init__(self) -> None:
        self.found = [hdf5.H5Lexists(file, here(), DEFAULT) for _ in range(2)]


def loop() -> None:
    # So many turns let Python specialise its instructions.
    for turn in range(300):
        try:
            if turn % 2:
                raise KeyError
            hdf5.H5Lexists(file, here(), DEFAULT)
        except KeyError:
            Reader()


loop()
list(generator())
thread = threading.Thread(target=loop)
thread.start()
thread.join()
# Each of these is freed before the next is made, perhaps at the same address.
for number in range(20):
    exec(compile("\n" * 40 * number + "hdf5.H5Lexists(file, here(), DEFAULT)", "célula%d.py" % number, "exec"))
hdf5.H5Fclose(file)
