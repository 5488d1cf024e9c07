package replay

import (
	"path/filepath"
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// samples finds the data that each write of a replay gets. A write has its own sample, unless its process took none or
// had no room left. It then borrows a sample of the same dataset from another process, or else a sample of the
// dataset's family.
type samples struct {
	// files has the paths of the sample files. A Sample's File is an index into it, plus one. fileOf has that number by
	// the base name of a process's Stem, which a rewrite does not change.
	files  []string
	fileOf map[string]int64
	// finalBytes has the size to which each sample of small writes has grown, by its file and its offset.
	finalBytes map[[2]int64]int64
	borrowable map[trace.Identity]trace.Sample
	// wanted has the families that are compressed without a sample of their own.
	wanted map[trace.Identity]bool
}

func newSamples(processes []trace.Process) *samples {
	s := &samples{
		fileOf: map[string]int64{}, finalBytes: map[[2]int64]int64{}, borrowable: map[trace.Identity]trace.Sample{},
		wanted: map[trace.Identity]bool{},
	}
	for _, p := range processes {
		if p.Packed == nil && p.HasSample() {
			path, _ := filepath.Abs(p.Stem + trace.SampleEnding) // it has been found
			s.files = append(s.files, path)
			s.fileOf[filepath.Base(p.Stem)] = int64(len(s.files))
		}
	}
	return s
}

// fileNumber is 0 for a process without samples.
func (s *samples) fileNumber(p trace.Process) int64 { return s.fileOf[filepath.Base(p.Stem)] }

// note takes a write of the recording, and its process's fileNumber.
func (s *samples) note(write *trace.Event, file int64) {
	const mostKept = 1 << 20
	own, d := write.Transfer.Sample, write.Dataset()
	if own.Bytes <= 0 || file == 0 {
		if write.Kind == trace.Transfers && isWorthASample(d, write.Transfer) {
			s.wanted[d.Family] = true
		}
		return
	}
	own.File = file
	if at := [2]int64{file, own.Offset}; own.Bytes > s.finalBytes[at] && len(s.finalBytes) < mostKept {
		s.finalBytes[at] = own.Bytes
	}
	// The sample of a direct write is compressed already.
	if write.Kind == trace.Transfers && len(s.borrowable) < mostKept {
		s.borrowable[d.Identity], s.borrowable[d.Family] = own, own
	}
}

// isWorthASample reports a compressed dataset whose chunks are large enough for their values to matter.
func isWorthASample(d *trace.Dataset, t *trace.Transfer) bool {
	const text, reference, sequence, leastBytes = 3, 7, 9, 4 << 10
	return d.Filtered && geom.Product(geom.Product(d.Chunk...), d.ElementBytes) >= leastBytes &&
		t.Memory.Kind != geom.None && !slices.Contains([]int64{text, reference, sequence}, d.TypeClass)
}

// areEnough is false if a dataset would be compressed with data that is not like its own.
func (s *samples) areEnough() bool {
	for family := range s.wanted {
		if s.borrowable[family].Bytes == 0 {
			return false
		}
	}
	return true
}

// of returns the sample for a write, or none.
func (s *samples) of(write *trace.Event, file int64) trace.Sample {
	own, d := write.Transfer.Sample, write.Dataset()
	if own.File = file; own.Bytes <= 0 || file == 0 {
		if own = s.borrowable[d.Identity]; own.Bytes == 0 {
			own = s.borrowable[d.Family]
		}
	}
	own.Bytes = s.finalBytes[[2]int64{own.File, own.Offset}]
	return own
}
