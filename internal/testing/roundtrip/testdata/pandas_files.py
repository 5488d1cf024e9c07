"""Everyday uses of pandas' HDFStore."""

import numpy as np
import pandas as pd
from cases import case, main, steps


def frame() -> pd.DataFrame:
    days = pd.date_range("2020-01-01", periods=500)
    return pd.DataFrame({"count": np.arange(500), "value": steps(500), "city": ["oslo", "bern"] * 250}, days)


@case()
def fixed_format() -> None:
    frame().to_hdf("a.h5", key="frame", mode="w")
    pd.read_hdf("a.h5", "frame")


@case()
def table_format() -> None:
    frame().to_hdf("a.h5", key="frame", mode="w", format="table", data_columns=["count"])


@case("after=table_format")
def query() -> None:
    pd.read_hdf("a.h5", "frame", where="count > 450", columns=["value"])


@case()
def appended_and_compressed() -> None:
    with pd.HDFStore("a.h5", "w", complevel=3, complib="zlib") as store:
        for _ in range(4):
            store.append("frame", frame(), index=False)
        sum(len(part) for part in store.select("frame", chunksize=700))


@case()
def several_keys() -> None:
    with pd.HDFStore("a.h5") as store:
        store["raw/value"] = frame()["value"]
        store.put("cities", frame().astype({"city": "category"}), format="table", index=False)
        store.remove("raw/value")
        store.keys()


if __name__ == "__main__":
    main()
