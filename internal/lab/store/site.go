package store

import (
	"maps"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/native"
	"hdf5lab/internal/tools"
)

// A Site is the machine and the build that a run was made on.
type Site struct {
	// Host is CLUSTER/PARTITION in a Slurm job, since the job that goes on with a lab gets other nodes.
	Host string `json:"host"`
	User string `json:"user,omitempty"`
	// Cores is the number of ranks that can run on one node with a core each.
	Cores   int64          `json:"cores"`
	Job     Job            `json:"job,omitzero"`
	Library config.Library `json:"library"`
	Program Program        `json:"program,omitzero"`
	// Variables are those of the caller's environment that change I/O.
	Variables map[string]string `json:"variables,omitempty"`
	// Tools has the path of each outside tool that was found.
	Tools map[string]string `json:"tools"`
	// Landlock: the kernel has Landlock, which can keep a private run from changing the user's files.
	Landlock bool `json:"landlock,omitempty"`
	// IOComponents are Open MPI's implementations of MPI-IO; nil if it was not asked.
	IOComponents []string `json:"io_components,omitempty"`
	// Layouts has Lustre's default layout by the value of scratch.
	Layouts map[string]tools.Layout `json:"layouts,omitempty"`
}

// A Job is a Slurm allocation. Outside one it has no nodes.
type Job struct {
	Nodes int64 `json:"nodes"`
	// Srun starts the command that launches ranks. Without it, mpiexec does.
	Srun  []string   `json:"srun,omitempty"`
	Kinds []NodeKind `json:"kinds,omitempty"`
}

// A NodeKind is the nodes of a job that have the same facts. Names is a Slurm host list, such as node[1-4].
type NodeKind struct {
	Names       string  `json:"names"`
	CPU         string  `json:"cpu"`
	Processors  int64   `json:"processors"`
	MemoryBytes float64 `json:"memory_bytes"`
	Kernel      string  `json:"kernel"`
}

// A Program is the build of the user's own program. Its Digest is empty if it was not found.
type Program struct {
	Digest string `json:"digest"`
	// Linking is set where a preloaded library cannot reach its HDF5.
	Linking string `json:"linking,omitempty"`
	// IsScript: its executable names an interpreter.
	IsScript bool `json:"is_script,omitempty"`
	// Files has a digest of each file that is in Digest, by its path from the program's directory.
	Files map[string]string `json:"files,omitempty"`
}

// AllFiles stands for the files of a program whose digests are not known one by one.
const AllFiles = "the program"

// The kinds of linking that keep a preloaded library out.
const FullyStatic, StaticHDF5 = "static", "static-hdf5"

// WhyUnseen says why a program's HDF5 calls cannot be seen, and what to do.
func (p Program) WhyUnseen() string {
	switch p.Linking {
	case FullyStatic:
		return "the program is statically linked, so no library can be preloaded into it; leave -static out, and " +
			native.Relink
	case StaticHDF5:
		return "HDF5 is statically linked into the program; " + native.Relink
	}
	return native.WhyUnseen
}

// Comparable reports whether runs from two sites may be pooled.
func (s Site) Comparable(other Site) bool {
	return s.Host == other.Host && s.Job.Nodes == other.Job.Nodes && slices.Equal(s.Job.Srun, other.Job.Srun) &&
		s.Library.HDF5 == other.Library.HDF5 && s.Library.MPI == other.Library.MPI &&
		s.Program.Digest == other.Program.Digest && maps.Equal(s.Variables, other.Variables)
}
