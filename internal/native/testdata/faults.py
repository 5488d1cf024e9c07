"""Programs whose cure is in their source, their input or their compression. The first argument names one."""
import sys
import zlib

import h5py
import numpy as np


def make_days() -> None:
    values = np.random.default_rng(1).normal(280, 1, (48, 90, 120)).astype("f4").round(1)
    with h5py.File("my days.h5", "w") as f:
        f.create_dataset("tas", data=values, chunks=(1, 90, 120), compression="gzip")


def reads_series(path: str = "my days.h5") -> None:
    with h5py.File(path) as f:
        tas = f["tas"]
        print([zlib.crc32(tas[:, 7 * k, 11 * k]) for k in range(8)])


def compresses() -> None:
    with h5py.File("out.h5", "w") as f:
        f.create_dataset("kinds", data=np.random.default_rng(1).integers(0, 6, 40_000, "i4"), compression=9, chunks=(20_000,))


def writes_several() -> None:
    values = np.arange(200 * 100.0).reshape(200, 100)
    with h5py.File("out.h5", "w") as f:
        for name in ("fields/u", "fields/v", "mesh"):
            f.create_dataset(name, data=values, chunks=(10, 10), fletcher32=name == "fields/v")
        f.create_dataset("lossy", data=values / 7, chunks=(10, 10), scaleoffset=2)
    with h5py.File("out.h5") as f:
        for name in ("fields/u", "fields/v", "mesh", "lossy"):
            d = f[name]
            print(name, d.chunks, d.compression, d.fletcher32, d.id.get_access_plist().get_chunk_cache()[1] == 3 << 20)


def make_faulty() -> None:
    rng = np.random.default_rng(1)
    with h5py.File("faulty.h5", "w", userblock_size=1024) as f:
        f["gone"] = np.zeros(1 << 19)
        f.create_dataset("tiny", data=np.arange(4000.0), chunks=(2,))
        f.create_dataset("huge", data=np.zeros(3 << 20), chunks=(3 << 20,), compression=1)
        f.create_dataset("noise", data=rng.integers(0, 256, 1 << 20, "u1"), compression=1)
        f.create_dataset("edge", data=np.zeros(10), maxshape=(None,), chunks=(1 << 18,))
        del f["gone"]
        f.attrs.update({f"a{i}": i for i in range(70)})


globals()[sys.argv[1]](*sys.argv[2:])
