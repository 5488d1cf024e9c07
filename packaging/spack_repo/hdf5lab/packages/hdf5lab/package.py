"""A recipe for Spack 1. It builds the branch main of the clone that this file is in."""

from pathlib import Path

from spack.package import EnvironmentModifications, depends_on, variant, version
from spack_repo.builtin.build_systems.makefile import MakefilePackage


class Hdf5lab(MakefilePackage):
    """Find out why HDF5 I/O is slow, and get a patch that has been run."""

    git = Path(__file__).resolve().parents[5].as_uri()

    version("main", branch="main")

    variant("benchmark", default=False, description="Also build hdf5_iotest, which needs MPI and a parallel HDF5")

    depends_on("c", type="build")
    depends_on("go@1.26:", type="build")
    depends_on("npm", type="build")
    depends_on("node-js", type="build")
    depends_on("hdf5+mpi", when="+benchmark")
    depends_on("mpi", when="+benchmark")

    def variables(self) -> "list[str]":
        if self.spec.satisfies("+benchmark"):
            return [f"HDF5_DIR={self.spec['hdf5'].prefix}", f"MPICC={self.spec['mpi'].mpicc}"]
        return ["BENCHMARK=no"]

    @property
    def build_targets(self) -> "list[str]":
        return ["build", *self.variables()]

    @property
    def install_targets(self) -> "list[str]":
        return ["install", f"PREFIX={self.prefix}", *self.variables()]

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        env.prepend_path("PYTHONPATH", str(Path(self.prefix, "lib", "python3", "dist-packages")))
