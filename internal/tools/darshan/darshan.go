// Package darshan reads binary Darshan logs of formats 3.00 to 3.41, with nothing installed. It interprets no counter.
package darshan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// A Log is a decoded Darshan log.
type Log struct {
	Format   string
	Ranks    int64
	RunS     float64
	JobID    int64
	Started  time.Time
	Command  string
	Names    map[uint64]string
	Modules  map[string]*Module
	Stripes  map[uint64]Striping
	Heat     Heat
	Segments []Segment
	// Traced counts the POSIX requests in the DXT trace, of which Segments is an even sample.
	Traced int64
	// Incomplete names the modules that ran out of memory, and Skipped those that this reader does not know.
	Incomplete, Skipped []string

	order  binary.ByteOrder
	stride int64
}

const magic = 6567223

// IsLog reports whether a file starts like a Darshan log.
func IsLog(start []byte) bool { return byteOrder(start) != nil }

func byteOrder(start []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(start) >= 16 && order.Uint64(start[8:]) == magic {
			return order
		}
	}
	return nil
}

// slotNames are the module slots of format 3.41.
var slotNames = []string{
	"NULL", "POSIX", "MPI-IO", "H5F", "H5D", "PNETCDF_FILE", "PNETCDF_VAR", "BG/Q", "LUSTRE", "STDIO",
	"DXT_POSIX", "DXT_MPIIO", "MDHIM", "APXC", "APMPI", "HEATMAP", "DFS", "DAOS",
}

// A layout has the offsets of the header's fields in one format.
type layout struct {
	size, names, slots int
	absent             []string
}

var layouts = map[string]layout{
	"3.00": {360, 24, 16, []string{"H5D", "PNETCDF_VAR"}}, "3.10": {360, 24, 16, []string{"H5D", "PNETCDF_VAR"}},
	"3.20": {360, 24, 16, []string{"PNETCDF_VAR"}}, "3.21": {360, 24, 16, []string{"PNETCDF_VAR"}},
	"3.41": {1328, 32, 64, nil},
}

type extent struct{ offset, length uint64 }

type slot struct {
	extent
	name       string
	version    uint32
	incomplete bool
}

// Read decodes a log. A damaged one gives an error in time and memory bounded by its size.
func Read(file io.ReaderAt, size int64) (*Log, error) {
	head := make([]byte, layouts["3.41"].size)
	n, _ := file.ReadAt(head, 0) // a short header is caught below
	log := &Log{
		order: byteOrder(head[:n]),
		Names: map[uint64]string{}, Modules: map[string]*Module{}, Stripes: map[uint64]Striping{},
	}
	if log.order == nil {
		return nil, errors.New("this is not a Darshan 3 log")
	}
	log.Format = text(head[:8])
	form, known := layouts[log.Format]
	if !known {
		//nolint:staticcheck // a proper name
		return nil, fmt.Errorf("Darshan log format %q is not known; formats 3.00 to 3.41 are", log.Format)
	}
	if n < form.size {
		return nil, errors.New("the log is cut short inside its header")
	}
	names := log.extent(head[form.names:])
	slots := log.slots(head, form)
	source := &source{file: file, size: uint64(size), compression: head[16], order: log.order, budget: inflatedLimit(size)}

	jobEnd := uint64(size)
	for _, e := range append(slots, slot{extent: names}) {
		if e.length > 0 {
			jobEnd = min(jobEnd, e.offset)
		}
	}
	if err := source.decode("job", extent{uint64(form.size), jobEnd - uint64(form.size)}, log.readJob); err != nil {
		return nil, err
	}
	if err := source.decode("name", names, log.readName); err != nil {
		return nil, err
	}
	for _, s := range slots {
		if err := log.readModule(source, s); err != nil {
			return nil, err
		}
	}
	return log, nil
}

func (l *Log) extent(field []byte) extent {
	return extent{l.order.Uint64(field), l.order.Uint64(field[8:])}
}

func (l *Log) slots(head []byte, form layout) []slot {
	isAbsent := func(name string) bool { return slices.Contains(form.absent, name) }
	names := slices.DeleteFunc(slices.Clone(slotNames), isAbsent)
	incomplete := uint64(l.order.Uint32(head[20:]))
	if form.slots > 32 {
		incomplete = l.order.Uint64(head[24:])
	}
	extents := head[form.names+16:]
	versions := extents[16*form.slots:]
	var slots []slot
	for i := range form.slots {
		s := slot{
			extent:     l.extent(extents[16*i:]),
			name:       fmt.Sprintf("module %d", i),
			version:    l.order.Uint32(versions[4*i:]),
			incomplete: incomplete&(1<<i) != 0,
		}
		if i < len(names) {
			s.name = names[i]
		}
		slots = append(slots, s)
	}
	return slots
}

func (l *Log) readModule(source *source, s slot) error {
	if s.incomplete {
		l.Incomplete = append(l.Incomplete, s.name)
	}
	if s.length == 0 {
		return nil
	}
	read := l.recordReader(s)
	if read == nil {
		l.Skipped = append(l.Skipped, fmt.Sprintf("%s (version %d)", s.name, s.version))
		return source.check(s.name, s.extent)
	}
	return source.decode(s.name, s.extent, read)
}

// recordReader returns the function that reads one record of a module.
// It returns nil for a module or version that is not known.
func (l *Log) recordReader(s slot) func(*region) {
	switch v := s.version; {
	case s.name == "LUSTRE" && (v == 1 || v == 2):
		return func(r *region) { l.readStriping(r, v) }
	case s.name == "HEATMAP" && v == 1:
		return l.readHeat
	case s.name == "DXT_POSIX" && (v == 1 || v == 2):
		return func(r *region) { l.readTrace(r, v == 2, true) }
	case s.name == "DXT_MPIIO" && v >= 1 && v <= 3:
		return func(r *region) { l.readTrace(r, v == 3, false) }
	}
	return l.counterReader(s)
}

// maxRanks is above the size of any machine.
const maxRanks = 1 << 27

func (l *Log) readJob(r *region) {
	const hintBytes, mostBytes = 1024, 4096
	r.int() // the user
	var start, end float64
	if l.Format == "3.41" {
		start = float64(r.int()) + float64(r.int())/1e9
		end = float64(r.int()) + float64(r.int())/1e9
	} else {
		start = float64(r.int())
		end = float64(r.int() + 1) // whole seconds, rounded up as Darshan's own tools do
	}
	l.RunS, l.Started = max(0, end-start), time.Unix(int64(start), 0).UTC()
	l.Ranks = r.int()
	if l.Ranks < 1 || l.Ranks > maxRanks {
		r.fail("it gives %d ranks", l.Ranks)
	}
	l.JobID = r.int()
	r.skip(hintBytes)
	l.Command, _, _ = strings.Cut(text(r.rest(mostBytes)), "\n")
}

func (l *Log) readName(r *region) {
	id := uint64(r.int())
	if l.Format == "3.00" {
		l.Names[id] = string(r.bytes(int(l.order.Uint32(r.bytes(4)))))
	} else {
		l.Names[id] = r.text()
	}
}

func text(padded []byte) string {
	unpadded, _, _ := bytes.Cut(padded, []byte{0})
	return string(unpadded)
}
