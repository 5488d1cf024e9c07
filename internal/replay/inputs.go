package replay

import (
	"os"
	"path/filepath"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/safety/private"
)

// useEarlierCopies is for inputs that the first run in a lab has changed or removed. The replay reads the lab's copies
// of them from before that run, as later runs of the lab do.
func (p *Plan) useEarlierCopies() {
	earlier, err := private.EarlierOf(p.Trace.Dir)
	if err != nil {
		return // a trace from `hdf5lab record` has no such copies
	}
	for _, entry := range earlier.Entries {
		f := p.files[entry.Path]
		if f == nil || f.kind == OutputFile || entry.Was != private.Kept || !isRegular(earlier.CopyOf(entry)) {
			continue
		}
		// A job may have put another file in its place before HDF5 opened it. The recorded size tells.
		if sizeOf(earlier.CopyOf(entry)) == f.bytes || sizeOf(f.source) != f.bytes {
			f.source, f.isEarlierCopy = earlier.CopyOf(entry), true
		}
	}
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// findInputs lets a trace be moved together with its inputs: a missing input is looked for beside the trace.
func (p *Plan) findInputs() {
	claims := map[string]int{}
	var missing []string
	for path, f := range p.files {
		if f.source = path; f.kind != OutputFile && !isRegular(path) {
			missing = append(missing, path)
			claims[p.besideTrace(path)]++
		}
	}
	for _, path := range missing {
		if moved := p.besideTrace(path); claims[moved] == 1 && isRegular(moved) {
			p.files[path].source = moved
		}
	}
}

// besideTrace returns where an input would be if the directory that holds the trace were the program's directory. An
// input from outside the program's directory keeps only its base name.
func (p *Plan) besideTrace(path string) string {
	dir, _ := filepath.Abs(p.Trace.Dir) // it has been read
	inside, err := filepath.Rel(p.Trace.Directory, path)
	if err != nil || !filepath.IsLocal(inside) {
		inside = filepath.Base(path)
	}
	return filepath.Join(filepath.Dir(dir), inside)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// DiskBytes is the room that a replay takes: that of the inputs which it copies, and of the program's own output. It is
// only a lower bound if not all of that output is there to be measured.
func (p *Plan) DiskBytes() (bytes float64, isKnown bool) {
	isKnown = true
	for path, f := range p.files {
		if f.kind == InputFile || len(f.uses) == 0 {
			continue
		}
		own := host.StoredBytes(path)
		if f.kind == CopiedInput {
			own = max(own, host.StoredBytes(f.source))
		}
		bytes, isKnown = bytes+own, isKnown && isRegular(path)
	}
	return bytes, isKnown
}
