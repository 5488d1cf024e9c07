"""Everyday uses of h5py."""

import os

import h5py
import numpy as np
from cases import case, main, noise, steps


@case("quick")
def arrays() -> None:
    with h5py.File("a.h5", "w") as f:
        f["x"] = noise(200, 100)
        f["run/labels"] = np.arange(200)
        f["run"].attrs["title"] = "first run"
        f["x"][10:20].sum()


@case("after=arrays")
def slices() -> None:
    with h5py.File("a.h5") as f:
        x = f["x"]
        for key in (5, np.s_[:, 3], np.s_[::7, 1::9], np.s_[-1, -1], (), np.s_[4:4]):
            x[key]


@case("after=arrays")
def fancy_indices() -> None:
    with h5py.File("a.h5") as f:
        f["x"][[1, 5, 9, 150]]
        f["x"][noise(200, 100) < 0.05]
        f["x"][h5py.MultiBlockSlice(start=1, count=4, stride=10, block=3)]


@case("after=arrays")
def shuffled_samples() -> None:
    for i in np.argsort(noise(200))[:30]:
        with h5py.File("a.h5") as f:
            f["x"][i], f["run/labels"][i]


@case("after=arrays")
def walk() -> None:
    with h5py.File("a.h5") as f:
        f.visititems(lambda _, item: (dict(item.attrs), getattr(item, "shape", None)) and None)
        assert "absent" not in f and f.get("run/absent") is None and len(f) == 2


@case("after=arrays")
def edit_in_place() -> None:
    with h5py.File("a.h5", "a") as f:
        f["x"][3] = 0
        f.require_group("run").attrs["title"] = "second run"
        del f["run/labels"]
        f["run/labels"] = np.arange(5)
        f.move("x", "run/x")


@case("after=arrays")
def copy_between_files() -> None:
    with h5py.File("a.h5") as source, h5py.File("b.h5", "w") as f:
        source.copy("run", f)
        f.create_dataset_like("x", source["x"])[:] = source["x"]
        f["run/labels"][:]


@case("after=arrays")
def compress_an_input() -> None:
    with h5py.File("a.h5") as source, h5py.File("b.h5", "w") as f:
        f.create_dataset("x", data=source["x"], compression="gzip", shuffle=True, fletcher32=True)


@case()
def appended_rows() -> None:
    with h5py.File("a.h5", "a") as f:
        x = f.create_dataset("x", (0, 20), "f4", maxshape=(None, 20))
        for i, row in enumerate(noise(50, 20)):
            x.resize(i + 1, axis=0)
            x[i] = row
            f.flush()


@case()
def broadcast_and_direct() -> None:
    with h5py.File("a.h5", "w") as f:
        x = f.create_dataset("x", (30, 40), "f8", chunks=(8, 8), fillvalue=np.nan)
        x[:20] = np.arange(40)
        x.write_direct(noise(10, 10), np.s_[2:6, :], np.s_[20:24, :10])
        x.read_direct(np.empty((50, 50), "f4"), np.s_[:5, :5], np.s_[10:15, 10:15])
        for chunk in x.iter_chunks():
            x.astype("f4")[chunk]


@case()
def attributes() -> None:
    kinds = [1, 2.5, True, 1j, "größe", b"raw", np.bytes_("fixed"), ["a", "bc"], np.eye(3), h5py.Empty("f4")]
    with h5py.File("a.h5", "w", track_order=True) as f:
        for i, value in enumerate(kinds):
            f.attrs[f"kind{i}"] = value
        f.attrs["large"] = noise(20000)
        f.attrs.modify("kind0", 7)
        del f.attrs["kind1"]
        dict(f.attrs)


@case()
def many_groups() -> None:
    with h5py.File("a.h5", "w") as f:
        for i in range(100):
            event = f.create_group(f"events/{i:04}")
            event["hits"] = noise(i + 1)
            event.attrs["energy"] = i
        sum(event["hits"][0] for event in f["events"].values())


@case()
def strings() -> None:
    with h5py.File("a.h5", "w") as f:
        f["one"] = "a text"
        f.create_dataset("many", data=["é" * i for i in range(50)], dtype=h5py.string_dtype(), compression="gzip")
        f["fixed"] = np.array([b"ab", b"cde"])
        f["one"][()], f["many"].asstr()[5:9], f["fixed"][:]


@case()
def ragged_rows() -> None:
    with h5py.File("a.h5", "w") as f:
        x = f.create_dataset("x", (20,), h5py.vlen_dtype("i4"))
        for i in range(20):
            x[i] = np.arange(i * 10 + 1)
        x[:]


@case()
def records() -> None:
    row = [("id", "i4"), ("at", [("x", "f4"), ("y", "f4")]), ("spectrum", "f8", (4,)), ("name", h5py.string_dtype())]
    with h5py.File("a.h5", "w") as f:
        f["t"] = np.array([(i, (1, 2), (1, 2, 3, 4), f"row {i}") for i in range(30)], row)
        f["t"]["name"], f["t"].fields(["id", "spectrum"])[3:9]
        f["t"][:, "id"] = np.arange(30)


@case()
def numpy_types() -> None:
    with h5py.File("a.h5", "w") as f:
        f["real"] = np.dtype("f4")
        f.create_dataset("named", data=steps(10), dtype=f["real"])
        f.create_dataset("colours", data=[1, 2, 1], dtype=h5py.enum_dtype({"red": 1, "blue": 2}))
        for code in ("?", "u1", ">i2", "f2", "c8", "c16"):
            f.create_dataset(code, data=steps(100).astype(code))[:]
        f["blob"] = np.void(b"\0\1\2")


@case("quick")
def similar_names() -> None:
    kinds = {"p": np.zeros, "tas": noise, "no": noise, "no2": np.zeros, "no3": steps}
    rows = {name: make(4096) for name, make in kinds.items()}
    with h5py.File("a.h5", "w") as f:
        for name in rows:
            f.create_dataset(name, (10, 4096), "f8", chunks=(1, 4096), compression="gzip")
        for i in range(10):
            for name, row in rows.items():
                f[name][i] = row


@case()
def compressed_after_much_data() -> None:
    with h5py.File("a.h5", "w") as f:
        f.create_dataset("large", data=steps(10, 1 << 17), chunks=(1, 1 << 17), compression=1)
        f.create_dataset("zeros", data=np.zeros(1 << 15), compression=1)
        f.create_dataset("noise", data=noise(1 << 15), compression=1)


@case("quick")
def lzf() -> None:
    with h5py.File("a.h5", "w") as f:
        f.create_dataset("x", data=steps(200, 100), compression="lzf")
    with h5py.File("a.h5") as f:
        f["x"][:]


@case()
def direct_chunks() -> None:
    with h5py.File("a.h5", "w") as f:
        x = f.create_dataset("x", data=steps(4, 1000), chunks=(1, 1000), compression="gzip")
        y = f.create_dataset_like("y", x)
        f.flush()
        for i in range(x.id.get_num_chunks()):
            offset = x.id.get_chunk_info(i).chunk_offset
            mask, stored = x.id.read_direct_chunk(offset)
            y.id.write_direct_chunk(offset, stored, mask)
        y[:]


@case()
def references() -> None:
    with h5py.File("a.h5", "w") as f:
        x = f.create_dataset("x", data=noise(20, 20))
        f.attrs["main"] = x.ref
        f.create_dataset("regions", (1,), h5py.regionref_dtype)[0] = x.regionref[2:5, 3:9]
    with h5py.File("a.h5") as f:
        f[f.attrs["main"]][f["regions"][0]]


@case()
def scales() -> None:
    with h5py.File("a.h5", "w") as f:
        f["time"], f["x"] = np.arange(20), noise(20, 5)
        f["time"].make_scale("time")
        f["x"].dims[0].attach_scale(f["time"])
        f["x"].dims[1].label = "channel"
        f["x"].dims[0][0][:]


@case()
def links() -> None:
    arrays()
    with h5py.File("b.h5", "w") as f:
        f["outside"] = h5py.ExternalLink("a.h5", "x")
        f["soft"] = h5py.SoftLink("/outside")
        f["soft"][0] = 1
        f.get("outside", getlink=True)


@case()
def virtual_dataset() -> None:
    layout = h5py.VirtualLayout((3, 100), "f8")
    for i in range(3):
        with h5py.File(f"part{i}.h5", "w") as f:
            layout[i] = h5py.VirtualSource(f.create_dataset("x", data=noise(100)))
    with h5py.File("all.h5", "w") as f:
        f.create_virtual_dataset("x", layout, fillvalue=-1)[:, 5]


@case("after=virtual_dataset")
def read_virtual_dataset() -> None:
    with h5py.File("all.h5") as f:
        f["x"][:]


@case()
def swmr() -> None:
    with h5py.File("a.h5", "w", libver="latest") as f:
        x = f.create_dataset("x", (0,), "f8", maxshape=(None,), chunks=(16,))
        f.swmr_mode = True
        for i in range(10):
            x.resize((i + 1,))
            x[i] = i
            x.flush()


@case()
def copy_with_references() -> None:
    with h5py.File("a.h5", "w") as f:
        f["x"], f["y"] = noise(10), noise(10)
        f["x"].attrs["partner"] = f["y"].ref
        f.copy("x", "z", expand_refs=True)
        f[f["z"].attrs["partner"]][:]


@case()
def fixed_strings_from_variable_ones() -> None:
    with h5py.File("a.h5", "w") as f:
        names = f.create_dataset("names", (2,), "S8")
        converts = h5py.version.version_tuple >= (3, 14)
        names[0] = np.asarray("oslo", "T" if converts else "S")
        names.astype("T" if converts else "S4")[:]


@case()
def core_driver_and_caches() -> None:
    with h5py.File("a.h5", "w", driver="core") as f:
        f.create_dataset("x", data=noise(100, 100), chunks=(10, 10))
    with h5py.File("a.h5", rdcc_nbytes=1 << 22, rdcc_nslots=1009) as f:
        f["x"][:, 0]


@case()
def temporary_file() -> None:
    arrays()
    slices()
    os.remove("a.h5")


@case()
def never_closed() -> None:
    global left_open
    left_open = h5py.File("a.h5", "w")
    left_open["x"] = noise(100)


@case("wheel")
def from_a_wheel() -> None:
    with open("/proc/self/maps") as maps:
        assert "h5py.libs/libhdf5" in maps.read()
    arrays()


@case("wheel")
def wheel_beside_netcdf() -> None:
    import netCDF4

    from_a_wheel()
    with netCDF4.Dataset("b.nc", "w") as f:
        f.createDimension("cell", 100)
        f.createVariable("x", "f8", ("cell",))[:] = noise(100)


@case("wheel")
def idle_wheel_beside_netcdf() -> None:
    import netCDF4

    with netCDF4.Dataset("b.nc", "w") as f:
        f.createVariable("x", "f8").assignValue(1)


if __name__ == "__main__":
    main()
