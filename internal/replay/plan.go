// Package replay prepares the replay of a trace, and judges whether it was faithful. It starts no process.
//
// A plan gives every file of the trace a place in the replay's scratch directory, but for inputs, which are only read.
// The replayer opens no other name, and runs privately, so that it changes nothing that links inside the files lead to.
package replay

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/native"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
)

// A Plan is what the replay of a trace needs to know beforehand.
type Plan struct {
	Trace *trace.Trace
	// Recorded is nil for a trace with no HDF5 call.
	Recorded *profile.Observation
	// Ranks is 0 for a program that ran on one, and needs no launcher.
	Ranks int64

	processes []*process
	files     map[string]*file
	turns     []turn
	// samples has the newest of each kind of dataset, for the packed processes, which took none. needed has the kinds
	// that those compress.
	samples map[uint32]sample
	needed  map[uint32]bool
	gaps    profile.Gaps
	// doubts are the reasons why no replay of the trace can be faithful.
	doubts []Reason
}

type sample struct {
	stem         string
	offset, size int64
}

type process struct {
	trace.Process
	trace.Facts
	usesMPI, sharesFile bool
	// transfers has the number and the time of those on each kind of dataset, by 2×key, plus 1 for writes.
	transfers map[uint64]*transfers
}

type transfers struct {
	count int64
	ns    float64
}

// A fileKind says where a file of the replay comes from. The numbers are those of the replayer.
type fileKind int

const (
	output fileKind = iota
	copied
	input
	repacked
)

type file struct {
	uses []use
	kind fileKind
	// source is where an input lies now. bytes is its size when it was recorded, or -1.
	source string
	bytes  int64
	// isEarlierCopy: the source is the lab's copy, since the program has changed or removed the file.
	isEarlierCopy bool
	// changes: a call changes it, and does not only open it for writing.
	changes bool
	// datasets has the dimensions of those that are read, by their paths.
	datasets map[string][]int64
}

// A use of a file by one process begins and ends with a call.
type use struct {
	process                 int
	first, last             int64
	startNS, readyNS, endNS int64
	// opened is nil for a change of name. makes: the file need not have existed.
	opened        *trace.File
	writes, makes bool
}

// Make reads a whole trace.
func Make(dir string) (*Plan, error) {
	t, err := trace.Open(dir)
	if err != nil {
		return nil, err
	}
	summary, err := profile.Summarise(t)
	if err != nil {
		return nil, err
	}
	p := &Plan{Trace: t, Recorded: summary.Observation(), gaps: summary.Gaps, files: map[string]*file{}}
	p.samples, p.needed = map[uint32]sample{}, map[uint32]bool{}
	for i, own := range t.Processes {
		p.processes = append(p.processes, &process{Process: own, Facts: summary.Facts[i], transfers: map[uint64]*transfers{}})
		p.Ranks = max(p.Ranks, int64(own.Rank+1), int64(summary.Facts[i].WorldSize))
	}
	if p.Ranks == 1 {
		p.Ranks = 0
	}
	slices.SortStableFunc(p.processes, func(a, b *process) int { return cmp.Compare(a.StartNS, b.StartNS) })
	for number := range p.processes {
		if err := p.follow(number); err != nil {
			return nil, err
		}
	}
	for key := range p.needed {
		if p.samples[key].size == 0 {
			p.doubtOnce(NoSample)
		}
	}
	for _, f := range p.files {
		f.classify()
		p.addTurns(f)
	}
	p.findInputs()
	p.useEarlierCopies()
	return p, nil
}

func (p *Plan) fileAt(path string) *file {
	if p.files[path] == nil {
		p.files[path] = &file{bytes: -1, datasets: map[string][]int64{}}
	}
	return p.files[path]
}

// follow finds the files that a process uses, and counts its transfers.
func (p *Plan) follow(number int) error {
	own, open, sampled := p.processes[number], map[*trace.File]use{}, map[uint32]bool{}
	var newest int64
	hasSample := own.HasSample()
	noteSample := func(key uint32, offset, size int64) {
		if sampled[key] = hasSample; hasSample {
			p.samples[key] = sample{own.Stem, offset, size}
		}
	}
	_, err := own.Read(trace.Visitor{Sample: noteSample, Call: func(c *trace.Call) {
		newest = c.Index
		now := use{process: number, first: c.Index, last: c.Index, startNS: c.StartNS, readyNS: c.StartNS + c.NS,
			endNS: c.StartNS + c.NS}
		if f := c.Opening; f != nil {
			p.fileAt(f.Path) // a probe needs a place too, where it finds nothing
			own.usesMPI = own.usesMPI || f.Driver == trace.MPIIO
			own.sharesFile = own.sharesFile || f.Driver == trace.MPIIO && f.Ranks() != 1 && p.Ranks > 1
			if _, known := open[f]; !c.Failed && !known {
				now.opened, now.writes, now.makes = f, f.Writable, f.Created
				open[f] = now
			}
		}
		for _, f := range c.Closed {
			p.addUse(open[f], now)
			delete(open, f)
		}
		own.usesMPI = own.usesMPI || c.Function.Name == trace.Broadcast.Name
		if (c.Activity == trace.Writing || c.Activity == trace.Creating) && c.Object != nil && c.Object.File != nil {
			p.fileAt(c.Object.File.Path).changes = true
		}
		if c.From != "" {
			p.addRenaming(c, now)
		}
		if t := c.Transfer; t != nil {
			own.count(c)
			if c.Activity == trace.Reading {
				p.fileAt(c.Object.File.Path).noteRead(c)
			}
			if c.Activity == trace.Writing && c.Object.Dataset.Filtered && !sampled[t.Key] && isSampled(c) {
				p.lackSample(own, t.Key)
			}
		}
	}})
	for _, u := range open {
		p.addUse(u, use{last: newest, endNS: own.EndNS})
	}
	return err
}

func (p *Plan) lackSample(own *process, key uint32) {
	if own.Packed != nil {
		p.needed[key] = true
	} else {
		p.doubtOnce(NoSample)
	}
}

func (f *file) noteRead(c *trace.Call) {
	const mostDatasets = 10_000
	if d := c.Object.Dataset; d.Path != "" && len(f.datasets) < mostDatasets {
		f.datasets[d.Path] = d.Dims
	}
}

// isSampled reports a write of which the library takes a sample, and which is large enough for its values to matter.
func isSampled(c *trace.Call) bool {
	const text, reference, sequence, leastBytes = 3, 7, 9, 4 << 10
	d := c.Object.Dataset
	bytes := float64(d.ElementBytes)
	for _, extent := range d.Chunk {
		bytes *= float64(extent)
	}
	return bytes >= leastBytes && c.Transfer.Memory.Kind != trace.None &&
		!slices.Contains([]int64{text, reference, sequence}, d.TypeClass)
}

func (own *process) count(c *trace.Call) {
	key := 2 * uint64(c.Transfer.Key)
	if c.Activity == trace.Writing {
		key++
	}
	if own.transfers[key] == nil {
		own.transfers[key] = new(transfers)
	}
	own.transfers[key].count++
	own.transfers[key].ns += float64(c.NS + c.SelectingNS)
}

func (p *Plan) addUse(u, end use) {
	// Of a file that all open together, the first process's use stands for those of the others.
	if u.opened != nil && (u.process == 0 || u.opened.Ranks() != len(p.processes)) {
		u.last, u.endNS = end.last, end.endNS
		f := p.fileAt(u.opened.Path)
		f.uses = append(f.uses, u)
	}
}

// addRenaming counts a new name as a file that is made. An input that is only removed stays where it is.
func (p *Plan) addRenaming(c *trace.Call, u use) {
	u.writes, u.makes = c.To != "", c.To == ""
	from := p.fileAt(c.From)
	from.uses = append(from.uses, u)
	if u.makes = true; c.To != "" {
		to := p.fileAt(c.To)
		to.uses = append(to.uses, u)
	}
}

func (f *file) classify() {
	slices.SortStableFunc(f.uses, func(a, b use) int { return cmp.Compare(a.startNS, b.startNS) })
	// A file that is renamed and never opened is no concern of HDF5's.
	if len(f.uses) == 0 || f.uses[0].makes || f.uses[0].opened == nil {
		return
	}
	f.kind, f.bytes = input, f.uses[0].opened.Bytes
	// One that HDF5 only opens for writing is read in place: a replay is a private run, and cannot change it.
	if slices.ContainsFunc(f.uses, func(u use) bool {
		return u.writes && (f.changes || u.opened == nil || u.makes || u.opened.Driver == trace.MPIIO)
	}) {
		f.kind = copied
	}
}

// Check says why the trace cannot be replayed on this machine at all.
func (p *Plan) Check() error {
	var problems usertext.Problems
	add := func(format string, args ...any) {
		if !problems.Enough(p.Trace.Dir) {
			problems.Add(p.Trace.Dir, 0, format, args...)
		}
	}
	if gaps := p.gaps.Known(); gaps != "" {
		add("it is incomplete: %s; copy the trace again, or record anew. `hdf5lab diagnose` can read the rest", gaps)
		return problems.Err()
	}
	if p.Recorded == nil {
		add("it has no HDF5 call: %s", native.WhyUnseen)
		return problems.Err()
	}
	const mostRanks = 1 << 20
	if name := filepath.Base(p.library()); !strings.Contains(name, "hdf5") || !strings.Contains(name, ".so") ||
		isUnder(p.library(), p.Trace.Dir) || p.Ranks > mostRanks || p.Ranks < 0 {
		add("it names %s on %d ranks as its HDF5, which hdf5lab will not load", usertext.Quote(p.library()), p.Ranks)
	}
	withMPI := map[int]bool{}
	for _, own := range p.processes {
		if own.sharesFile && !own.Exited {
			add("its ranks were ended before they had closed their shared files, so a replay would hang; " +
				"`hdf5lab diagnose` can still read it")
			break
		}
		if own.usesMPI && withMPI[own.Rank] {
			add("it holds several MPI programs; record them one at a time")
			break
		}
		withMPI[own.Rank] = withMPI[own.Rank] || own.usesMPI
	}
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		if f := p.files[path]; f.kind != output && !isRegular(f.source) {
			add("its input %s is missing; put it back, or put a copy beside the trace, as %s", path, p.besideTrace(path))
		}
	}
	return problems.Err()
}

func isUnder(path, dir string) bool {
	path, _ = filepath.EvalSymlinks(path) // a path that is missing lies under nothing
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	return dir != "" && strings.HasPrefix(path, dir+"/")
}

// library is that of the first process which uses MPI, or else of the first that has one.
func (p *Plan) library() string { return p.leader().Library }

func (p *Plan) leader() *process {
	first := slices.IndexFunc(p.processes, func(own *process) bool { return own.usesMPI })
	if first < 0 {
		first = slices.IndexFunc(p.processes, func(own *process) bool { return own.Library != "" })
	}
	return p.processes[max(0, first)]
}

// Home returns a directory on the file system that the program used: that of its first output, or else of its first
// input or its start. It is "" if none of them can be written to.
func (p *Plan) Home(writable func(dir string) bool) string {
	var outputs, inputs []string
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		if f := p.files[path]; f.kind == input {
			inputs = append(inputs, filepath.Dir(f.source))
		} else if len(f.uses) > 0 {
			outputs = append(outputs, filepath.Dir(path))
		}
	}
	for _, dir := range slices.Compact(slices.Concat(outputs, []string{p.Trace.Directory}, inputs)) {
		if filepath.IsAbs(dir) && writable(dir) {
			return dir
		}
	}
	return ""
}
