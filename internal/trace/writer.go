package trace

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
)

// Write stores the events of a process in a new trace, with the facts that a replay needs. The processes of one pack
// must be written one after another.
func (p Process) Write(facts Facts, events Events) error {
	file, err := os.OpenFile(p.path(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	// Flush reports the errors of all writes.
	out, order := bufio.NewWriter(file), binary.LittleEndian
	if p.Packed == nil {
		_, _ = out.Write(fileHead(Format))
	}
	w := NewEncoder(facts.StartNS, func(part []byte) {
		if p.Packed != nil {
			_ = binary.Write(out, order, EntryHead{[4]byte([]byte(EntryMagic)), uint32(p.Rank), p.ID})
		}
		_ = binary.Write(out, order, [2]uint32{uint32(len(part)), crc32.ChecksumIEEE(part)})
		_, _ = out.Write(part)
	})
	w.note("process", p.Rank, facts.PID, facts.ParentPID, facts.StartNS, facts.Host)
	for _, l := range facts.Libraries {
		w.note("hdf5", l.Number, l.Version, l.Path)
	}
	for _, f := range facts.Filters {
		w.note("filter", f.ID, f.Library, f.Path)
	}
	w.note("python", facts.Python.Version, facts.Python.Path)
	w.note("mpi", facts.WorldSize, facts.MPI)
	w.note("mpi-library", facts.MPILibrary)
	events(func(e Event) { w.Add(&e) })
	if !facts.Exited && !facts.CutShort {
		w.note("unended")
	}
	w.Finish(facts.Exited)
	return errors.Join(out.Flush(), file.Close())
}
