package replay

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/trace"
)

// A library is an HDF5 that has opened a file. Each replays its own calls, since an encoded access list does not decode
// in another release.
type library struct {
	path, version string
	// needsMPI: it has opened a file through MPI-IO.
	needsMPI bool
}

// A filter is one that the program has registered, with the path of the object that holds it.
type filter struct {
	id   int
	path string
}

// software is what a replay has to load.
type software struct {
	libraries []*library
	// filters are by the paths of their libraries.
	filters map[string][]filter
	// needsOtherFilters: a dataset has filters, and deflate is not among them.
	needsOtherFilters bool
	mpi               string
	python            trace.Library
	// recordingDir is the directory of the trace before any rewrite.
	recordingDir string
}

// noLibrary is the index of a library that has opened no file. Its calls are not replayed.
const noLibrary = -1

// add notes a process's libraries and filters, and sets the process's libraryPlaces.
func (s *software) add(own *process) {
	s.mpi, s.python = cmp.Or(s.mpi, own.MPILibrary), cmp.Or(s.python, own.Python)
	for number := range own.libraryPlaces {
		own.libraryPlaces[number] = noLibrary
	}
	for _, l := range own.Libraries {
		// A parent may have registered the filters for its workers, and opened no file itself.
		for _, f := range own.Filters {
			if f.Library == l.Number && !slices.Contains(s.filters[l.Path], filter{f.ID, f.Path}) {
				s.filters[l.Path] = append(s.filters[l.Path], filter{f.ID, f.Path})
			}
		}
		if !l.HasOpenedFile {
			continue
		}
		isIt := func(known *library) bool { return known.path == l.Path && known.version == l.Version }
		if !slices.ContainsFunc(s.libraries, isIt) {
			s.libraries = append(s.libraries, &library{path: l.Path, version: l.Version})
		}
		own.libraryPlaces[l.Number] = slices.IndexFunc(s.libraries, isIt)
	}
}

// libraryOf takes the number that a library has in the process, and may return nil.
func (s *software) libraryOf(own *process, number int) *library {
	if own.libraryPlaces[number] == noLibrary {
		return nil
	}
	return s.libraries[own.libraryPlaces[number]]
}

// mainLibrary is the path of the first library that needs MPI, or else of the first library.
func (s *software) mainLibrary() string {
	if len(s.libraries) == 0 {
		return ""
	}
	return s.libraries[max(0, slices.IndexFunc(s.libraries, func(l *library) bool { return l.needsMPI }))].path
}

// mpiLibrary is the path of the MPI that the program had loaded, or "". A serial HDF5 does not bring it along.
func (s *software) mpiLibrary() string {
	if !s.mayLoad(s.mpi, "libmpi") {
		return ""
	}
	return s.mpi
}

// pythonLibrary is the libpython of the program's Python, or "". The filters of h5py and PyTables lie in extension
// modules, which cannot be loaded without it.
func (s *software) pythonLibrary() string {
	if s.python.Version == "" {
		return ""
	}
	name := "libpython" + filepath.Base(s.python.Version) + ".so.1.0"
	for _, path := range []string{s.python.Path, filepath.Join(filepath.Dir(s.python.Path), "../lib", name)} {
		if s.mayLoad(path, "libpython") && isRegular(path) {
			return path
		}
	}
	return name
}

func (s *software) listIn(plan *planText) {
	for _, l := range s.libraries {
		plan.add("library", l.path, l.version, l.needsMPI)
		for _, f := range s.filters[l.path] {
			if s.needsOtherFilters && s.mayLoad(f.path, "") {
				plan.add("filter", f.id, f.path)
			}
		}
	}
	plan.add("python", s.pythonLibrary(), "mpi", s.mpiLibrary())
}

// mayLoad reports a shared library that has a word in its name and lies outside the trace's directory. A trace may come
// from anyone, so code that comes with it is never loaded.
func (s *software) mayLoad(path, word string) bool {
	name := filepath.Base(path)
	return strings.Contains(name, word) && strings.Contains(name, ".so") && !isUnder(path, s.recordingDir)
}

func isUnder(path, dir string) bool {
	path, _ = filepath.EvalSymlinks(path) // a path that is missing lies under nothing
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	return dir != "" && strings.HasPrefix(path, dir+"/")
}
