"""Builds the last commit of the clone that this file is in: spack repo add packaging/spack, then spack install hdf5lab."""

from pathlib import Path
from typing import Any

from spack.package import MakefilePackage, depends_on, make, variant, version


class Hdf5lab(MakefilePackage):
    """Find out why HDF5 I/O is slow, and get a patch that has been run."""

    git = Path(__file__).resolve().parents[4].as_uri()

    version("main", branch="main")

    variant("benchmark", default=False, description="Also build hdf5_iotest, which needs MPI and a parallel HDF5")

    depends_on("c", type="build")
    depends_on("go@1.26:", type="build")
    depends_on("npm", type="build")
    depends_on("hdf5+mpi", when="+benchmark")
    depends_on("mpi", when="+benchmark")

    def arguments(self) -> list[str]:
        if self.spec.satisfies("+benchmark"):
            return [f"HDF5_DIR={self.spec['hdf5'].prefix}", f"MPICC={self.spec['mpi'].mpicc}"]
        return ["BENCHMARK=no"]

    def build(self, spec: Any, prefix: Any) -> None:
        make("build", *self.arguments())

    def install(self, spec: Any, prefix: Any) -> None:
        make("install", f"PREFIX={prefix}", *self.arguments())

    def setup_run_environment(self, env: Any) -> None:
        env.prepend_path("PYTHONPATH", str(Path(self.prefix, "lib", "python3", "dist-packages")))
