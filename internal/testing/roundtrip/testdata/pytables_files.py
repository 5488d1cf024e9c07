"""Everyday uses of PyTables."""

import numpy as np
import tables
from cases import case, main, noise, steps


def readings() -> np.ndarray:
    rows = np.zeros(3000, [("id", "i4"), ("value", "f8"), ("name", "S8"), ("is_good", "?")])
    rows["id"], rows["value"], rows["name"] = np.arange(3000), steps(3000), "probe"
    return rows


def compress_with(library: str) -> None:
    with tables.open_file("a.h5", "w") as f:
        f.create_carray("/", "x", obj=steps(200, 100), filters=tables.Filters(5, library))
    with tables.open_file("a.h5") as f:
        f.root.x[:]


@case()
def table() -> None:
    with tables.open_file("a.h5", "w", title="readings") as f:
        t = f.create_table("/run", "t", readings(), createparents=True)
        for i in range(50):
            t.row["id"] = i
            t.row.append()
        t.flush()


@case("after=table")
def query() -> None:
    with tables.open_file("a.h5") as f:
        t = f.root.run.t
        t.read_where("value > 14"), t.col("id"), t.read_coordinates([3, 70, 900]), t[::100]


@case("after=table")
def modified_rows() -> None:
    with tables.open_file("a.h5", "a") as f:
        f.root.run.t.modify_column(0, 10, column=np.ones(10), colname="value")
        f.root.run.t.remove_rows(20, 40)


@case()
def indexed_column() -> None:
    with tables.open_file("a.h5", "w") as f:
        t = f.create_table("/", "t", readings())
        t.cols.id.create_index(tmp_dir=".")
        t.read_where("(id > 10) & (id < 20)")


@case()
def kinds_of_array() -> None:
    with tables.open_file("a.h5", "w") as f:
        f.create_array("/", "plain", noise(20, 20)).attrs.settings = {"pickled": True}
        growing = f.create_earray("/", "growing", tables.Float32Atom(), (0, 20))
        texts = f.create_vlarray("/", "texts", tables.VLStringAtom())
        for i in range(10):
            growing.append(noise(2, 20))
            texts.append(b"text" * (i + 1))
        for node in f.walk_nodes("/", "Leaf"):
            node.read()


@case()
def zlib() -> None:
    compress_with("zlib")


@case()
def blosc() -> None:
    compress_with("blosc")


if __name__ == "__main__":
    main()
