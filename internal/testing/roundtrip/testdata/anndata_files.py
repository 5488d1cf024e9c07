"""Everyday uses of anndata."""

import anndata
import pandas as pd
from cases import case, main, noise, steps
from scipy import sparse


def cells(counts: object) -> anndata.AnnData:
    names = pd.Index([f"cell{i}" for i in range(100)], dtype=object)
    kinds = pd.Categorical.from_codes([0, 1] * 50, pd.Index(["B", "T"], dtype=object))
    return anndata.AnnData(counts, pd.DataFrame({"kind": kinds}, names), obsm={"pca": noise(100, 5)}, uns={"tissue": "blood"})


@case()
def dense() -> None:
    cells(steps(100, 50).astype("f4")).write_h5ad("a.h5ad")
    anndata.read_h5ad("a.h5ad")


@case()
def compressed_sparse() -> None:
    cells(sparse.csr_matrix(steps(100, 200) > 13, dtype="f4")).write_h5ad("a.h5ad", compression="gzip")


@case("after=compressed_sparse")
def backed_rows() -> None:
    data = anndata.read_h5ad("a.h5ad", backed="r")
    data.X[10:30], data.X[77]
    data.file.close()


if __name__ == "__main__":
    main()
