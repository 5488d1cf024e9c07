// Package tools builds the command lines of outside programs and parses their output, with a file for each.
// It starts none of them.
package tools

import "slices"

// Benchmark is the name of hdf5_iotest.
const Benchmark = "hdf5_iotest"

// Preload is the key under which a site records the directory of the preload library.
// It is not in All, because hdf5lab builds that library instead of searching for it.
const Preload = "preload"

// A Tool is an outside program. Its name is also the NAME of its tool.NAME setting.
type Tool struct {
	Name, Purpose string
	// Remedy says how to get it.
	Remedy string
	// Essential marks a tool without which nothing can be measured.
	Essential bool
	// Library is the file name of a tool that is loaded, not started. Companion is a program that is installed with it.
	Library, Companion string
}

// All lists the tools.
var All = []Tool{
	{Name: Benchmark, Purpose: "the benchmark", Essential: true,
		Remedy: "the wheel and the conda package come without it, since it is linked with your MPI. Load a parallel HDF5, " +
			"run `make build` in hdf5lab's repository, and put bin/hdf5_iotest on PATH"},
	{Name: "mpiexec", Purpose: "starts the ranks", Essential: true,
		Remedy: "install openmpi-bin, or load your MPI module"},
	{Name: "fio", Purpose: "measures the ceiling of the storage", Remedy: "install the package fio"},
	{Name: "h5dump", Purpose: "shows the structure of the file", Remedy: "install hdf5-tools, or load your HDF5 module"},
	{Name: "h5stat", Purpose: "counts the metadata of the file", Remedy: "install hdf5-tools, or load your HDF5 module"},
	{Name: "ior", Purpose: "measures POSIX, MPI-IO and HDF5 apart",
		Remedy: "load your site's IOR module, or build github.com/hpc/ior with HDF5"},
	{Name: "h5perf", Purpose: "HDF5's own parallel benchmark", Remedy: "it comes with a parallel HDF5 built from source"},
	{Name: "h5perf_serial", Purpose: "HDF5's own serial benchmark",
		Remedy: "install hdf5-tools, or load your HDF5 module"},
	{Name: "gperftools", Library: "libprofiler.so.0", Purpose: "samples where the time goes",
		Remedy: "install libgoogle-perftools-dev"},
	{Name: "darshan", Library: "libdarshan.so", Companion: "darshan-config", Purpose: "counts the I/O of each layer",
		Remedy: "load your site's Darshan module, or set tool.darshan to a libdarshan.so built for this MPI and HDF5"},
	{Name: "recorder", Library: "librecorder.so", Companion: "recorder2text", Purpose: "traces every I/O call",
		Remedy: "build github.com/uiuc-hpc/Recorder for this MPI and HDF5, and put its bin on PATH"},
	{Name: "recorder2text", Purpose: "turns Recorder's trace into text", Remedy: "it comes with Recorder"},
	{Name: "lfs", Purpose: "sets Lustre striping", Remedy: "it comes with the Lustre client, and is needed only there"},
}

// Named finds a tool.
func Named(name string) (Tool, bool) {
	i := slices.IndexFunc(All, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return All[i], true
}

// A Transfer is what a tool moved in one direction.
type Transfer struct{ Bytes, Seconds float64 }

// A Measurement is what a tool wrote and read. A direction that it did not report is nil.
type Measurement struct {
	Version     string
	Write, Read *Transfer
}
