package replay

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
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

// noLibrary is the place of one that has opened no file. Its calls are not replayed.
const noLibrary = -1

// addLibraries gives the process the place of each of its own among those of the plan.
func (p *Plan) addLibraries(own *process) {
	for number := range own.libraryPlaces {
		own.libraryPlaces[number] = noLibrary
	}
	for _, l := range own.Libraries {
		// A parent may have registered the filters for its workers, and opened no file itself.
		for _, f := range own.Filters {
			if f.Library == l.Number && !slices.Contains(p.filters[l.Path], filter{f.ID, f.Path}) {
				p.filters[l.Path] = append(p.filters[l.Path], filter{f.ID, f.Path})
			}
		}
		if !l.HasOpenedFile {
			continue
		}
		isIt := func(known *library) bool { return known.path == l.Path && known.version == l.Version }
		if !slices.ContainsFunc(p.libraries, isIt) {
			p.libraries = append(p.libraries, &library{path: l.Path, version: l.Version})
		}
		own.libraryPlaces[l.Number] = slices.IndexFunc(p.libraries, isIt)
	}
}

// libraryOf takes the process's own number, and may return nil.
func (p *Plan) libraryOf(own *process, number int) *library {
	if own.libraryPlaces[number] == noLibrary {
		return nil
	}
	return p.libraries[own.libraryPlaces[number]]
}

// mainLibrary is the path of the first that needs MPI, or else of the first.
func (p *Plan) mainLibrary() string {
	if len(p.libraries) == 0 {
		return ""
	}
	return p.libraries[max(0, slices.IndexFunc(p.libraries, func(l *library) bool { return l.needsMPI }))].path
}

// mpiLibrary is the path of the MPI that the program had loaded, or "". A serial HDF5 does not bring it along.
func (p *Plan) mpiLibrary() (path string) {
	for _, own := range p.processes {
		path = cmp.Or(path, own.MPILibrary)
	}
	if !p.mayLoad(path, "libmpi") {
		return ""
	}
	return path
}

// hasMPI reports that every process is a rank of an MPI that a replay can start.
func (p *Plan) hasMPI() bool {
	return int64(len(p.processes)) == p.Ranks &&
		!slices.ContainsFunc(p.processes, func(own *process) bool { return own.MPI == "" && own.MPILibrary == "" })
}

// pythonLibrary is the shared twin of the program's Python, or "". The filters of h5py and PyTables lie in extension
// modules, which cannot be loaded without it.
func (p *Plan) pythonLibrary() string {
	for _, own := range p.processes {
		if own.Python.Version == "" {
			continue
		}
		name := "libpython" + filepath.Base(own.Python.Version) + ".so.1.0"
		for _, path := range []string{own.Python.Path, filepath.Join(filepath.Dir(own.Python.Path), "../lib", name)} {
			if p.mayLoad(path, "libpython") && isRegular(path) {
				return path
			}
		}
		return name
	}
	return ""
}

// mayLoad reports a shared library with a word in its name. A trace may come from anyone, and must not bring one along.
func (p *Plan) mayLoad(path, word string) bool {
	name := filepath.Base(path)
	return strings.Contains(name, word) && strings.Contains(name, ".so") && !isUnder(path, p.recordingDir)
}

func isUnder(path, dir string) bool {
	path, _ = filepath.EvalSymlinks(path) // a path that is missing lies under nothing
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	return dir != "" && strings.HasPrefix(path, dir+"/")
}
