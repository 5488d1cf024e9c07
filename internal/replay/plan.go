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

	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
)

// A Plan is what the replay of a trace needs to know beforehand.
type Plan struct {
	Trace *trace.Trace
	// Recorded is nil for a trace with no HDF5 call.
	Recorded *profile.Observation
	// Ranks is 0 for a program that ran on one rank, and needs no launcher.
	Ranks int64

	processes []*process
	files     map[string]*file
	turns     []turn
	software  software
	samples   *samples
	gaps      profile.Gaps
	// doubts are the reasons why no replay of the trace can be faithful.
	doubts []Reason
	// variants has what has been prepared for its replays, by their directories.
	variants map[string]*variant
}

type process struct {
	trace.Process
	trace.Facts
	usesMPI, sharesFile, hasThreads bool
	// libraryPlaces has, for each of the process's libraries, its index among the plan's libraries.
	libraryPlaces [trace.MostLibraries]int
}

type file struct {
	uses []use
	kind FileKind
	// source is where an input lies now. bytes is its size when it was recorded, or -1.
	source string
	bytes  int64
	// isEarlierCopy: the source is the lab's copy, since the program has changed or removed the file.
	isEarlierCopy bool
	// isSpread: it lies in several files, none of which has its name. So it is used in place.
	isSpread bool
	// changes: a call changes it, and does not only open it for writing.
	changes bool
	// wasOpened: the replay makes at least one of the file's openings.
	wasOpened bool
	// datasets has the dimensions of the datasets that are read, by their paths.
	datasets map[string][]int64
}

// canReplay is false for an opening of a file whose content is neither on disk nor made by the replay. Such a file need
// not exist.
func (f *file) canReplay(opening *trace.File) bool {
	if opening.Driver == trace.OtherDriver {
		return opening.Created || opening.Bytes >= 0 || f.wasOpened
	}
	return opening.Driver != trace.ImageDriver
}

// A use of a file by one process begins and ends with a call.
type use struct {
	process                 int
	first, last             int64
	startNS, readyNS, endNS int64
	// opened is nil if the use renames or removes the file. makes: the file need not have existed before.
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
	p.samples, p.software = newSamples(t.Processes), software{recordingDir: dir, filters: map[string][]filter{}}
	for i, own := range t.Processes {
		p.processes = append(p.processes, &process{Process: own, Facts: summary.Facts[i]})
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
	if !p.samples.areEnough() {
		p.addDoubtOnce(NoSample)
	}
	for _, f := range p.files {
		f.classify()
		p.addTurns(f)
	}
	p.findInputs()
	p.useEarlierCopies()
	return p, nil
}

// hasMPI reports that every process is a rank of an MPI that a replay can start.
func (p *Plan) hasMPI() bool {
	return int64(len(p.processes)) == p.Ranks &&
		!slices.ContainsFunc(p.processes, func(own *process) bool { return own.MPI == "" && own.MPILibrary == "" })
}

func (p *Plan) fileAt(path string) *file {
	if p.files[path] == nil {
		p.files[path] = &file{bytes: -1, datasets: map[string][]int64{}}
	}
	return p.files[path]
}

// follow finds the libraries and the files that a process uses.
func (p *Plan) follow(number int) error {
	own, open := p.processes[number], map[*trace.File]use{}
	p.software.add(own)
	var now use
	sampleFile := p.samples.fileNumber(own.Process)
	_, err := own.Read(trace.Visitor{Event: func(e *trace.Event) {
		now = use{process: number, first: e.Index, last: e.Index, startNS: e.StartNS, readyNS: e.EndNS(), endNS: e.EndNS()}
		own.usesMPI, own.hasThreads = own.usesMPI || e.Kind == trace.Broadcasts, own.hasThreads || e.Thread > 0
		if f := e.Opening; f != nil {
			p.addOpening(own, f)
			if _, known := open[f]; !e.Failed() && !known && p.fileAt(f.Path).canReplay(f) {
				if p.fileAt(f.Path).wasOpened = true; f.Driver == trace.OtherDriver {
					p.addDoubtOnce(OtherDriver)
				}
				now.opened, now.writes, now.makes = f, f.Writable, f.Created
				open[f] = now
			}
		}
		for _, f := range e.Closed {
			p.addUse(open[f], now)
			delete(open, f)
		}
		if e.From != "" {
			p.addRenaming(e, now)
		}
		if e.Object != nil && (e.Activity == trace.Writing || e.Activity == trace.Creating) {
			p.fileAt(e.Object.File.Path).changes = true
		}
		if d := e.Dataset(); d != nil && d.Filtered && d.Gzip == 0 {
			p.software.needsOtherFilters = true
		}
		if e.Transfer != nil {
			p.addTransfer(e, sampleFile)
		}
	}})
	for _, u := range open {
		p.addUse(u, use{last: now.last, endNS: own.EndNS})
	}
	return err
}

func (p *Plan) addOpening(own *process, f *trace.File) {
	p.fileAt(f.Path) // a probe needs a place too, where it finds nothing
	if l := p.software.libraryOf(own, f.Library); l != nil && f.IsShared() {
		l.needsMPI, own.usesMPI = true, true
		own.sharesFile = own.sharesFile || f.Ranks() != 1 && p.Ranks > 1
	}
}

func (p *Plan) addTransfer(e *trace.Event, sampleFile int64) {
	const mostDatasets = 10_000
	d := e.Dataset()
	if e.Activity == trace.Writing {
		p.samples.note(e, sampleFile)
	} else if f := p.fileAt(e.Object.File.Path); d.Path != "" && len(f.datasets) < mostDatasets {
		f.datasets[d.Path] = d.Dims
	}
}

func (p *Plan) addUse(u, end use) {
	// If all processes open a file together, the first process's use stands for the uses of the others.
	if u.opened != nil && (u.process == 0 || u.opened.Ranks() != len(p.processes)) {
		u.last, u.endNS = end.last, end.endNS
		f := p.fileAt(u.opened.Path)
		f.uses = append(f.uses, u)
	}
}

// addRenaming counts a new name as a file that is made. An input that is only removed stays where it is.
func (p *Plan) addRenaming(e *trace.Event, u use) {
	u.writes, u.makes = e.To != "", e.To == ""
	from := p.fileAt(e.From)
	from.uses = append(from.uses, u)
	if u.makes = true; e.To != "" {
		to := p.fileAt(e.To)
		to.uses = append(to.uses, u)
	}
}

func (f *file) classify() {
	slices.SortStableFunc(f.uses, func(a, b use) int { return cmp.Compare(a.startNS, b.startNS) })
	// A file that is renamed and never opened is no concern of HDF5's.
	if len(f.uses) == 0 || f.uses[0].makes || f.uses[0].opened == nil {
		return
	}
	f.kind, f.bytes = InputFile, f.uses[0].opened.Bytes
	if driver := f.uses[0].opened.Driver; driver == trace.FamilyDriver || driver == trace.MultiDriver {
		f.isSpread = true
		return
	}
	// An input that is opened for writing but not changed is read in place: a replay is a private run, so it is safe.
	if slices.ContainsFunc(f.uses, func(u use) bool {
		return u.writes && (f.changes || u.opened == nil || u.makes || u.opened.IsShared())
	}) {
		f.kind = CopiedInput
	}
}

// Home returns a directory on the file system that the program used: that of its first output, or else of its first
// input or its start. It is "" if none of them can be written to.
func (p *Plan) Home(writable func(dir string) bool) string {
	var outputs, inputs []string
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		if f := p.files[path]; f.kind == InputFile {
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
