"""One thread calls HDF5 in the given library, without the GIL. The other one idles, or waits for it with the GIL."""
import ctypes
import faulthandler
import sys
import threading
import time

faulthandler.dump_traceback_later(30, exit=True)
releasing, holding = ctypes.CDLL(sys.argv[1]), ctypes.PyDLL(sys.argv[1])
finished = threading.Event()


def other() -> None:
    while not finished.is_set():
        if sys.argv[2] == "waits":
            holding.take_turn()
        time.sleep(0.0001)


threading.Thread(target=other).start()
for _ in range(20):
    releasing.write_in_turn()
finished.set()
