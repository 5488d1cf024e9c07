package config

import (
	"fmt"
	"slices"
	"strings"
)

// Library describes the HDF5 and MPI that the benchmark is linked with.
// The zero value stands for a library that is not known, and refuses nothing.
type Library struct {
	HDF5 string `json:"hdf5"`
	// MPI is the name and version, such as "Open MPI 4.1.4".
	MPI string `json:"mpi"`
	// Features lists what is optional in an HDF5 build: async, direct, gzip, parallel-filters, subfiling, szip.
	Features []string `json:"features,omitempty"`
}

// AtLeast reports whether HDF5 is of the given release or a later one.
func (l Library) AtLeast(major, minor, patch int) bool {
	have := make([]int, 3)
	if _, err := fmt.Sscanf(l.HDF5, "%d.%d.%d", &have[0], &have[1], &have[2]); err != nil {
		return true
	}
	return slices.Compare(have, []int{major, minor, patch}) >= 0
}

// IsOpenMPI reports whether the MPI is Open MPI. The others in use derive from MPICH.
func (l Library) IsOpenMPI() bool {
	return strings.HasPrefix(l.MPI, "Open MPI")
}

// IgnoresFileMetadataReads reports the releases in which collective metadata reads, asked for on
// the file access list, do nothing: from 1.10.5 until the fix in 1.10.9, 1.12.2 and 1.13.1.
func (l Library) IgnoresFileMetadataReads() bool {
	return l.AtLeast(1, 10, 5) && !l.AtLeast(1, 10, 9) ||
		l.AtLeast(1, 11, 0) && !l.AtLeast(1, 12, 2) ||
		l.AtLeast(1, 13, 0) && !l.AtLeast(1, 13, 1)
}

func (l Library) lacks(feature string) bool {
	return l.HDF5 != "" && !slices.Contains(l.Features, feature)
}

// lacksFormat reports whether a libver bound names a release after this one.
func (l Library) lacksFormat(bound string) bool {
	release, named := map[string][2]int{"v112": {1, 12}, "v114": {1, 14}, "v200": {2, 0}}[bound]
	return named && !l.AtLeast(release[0], release[1], 0)
}
