package patch

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/geom"
	"hdf5lab/internal/language"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// Facts are what an edit needs to know of a recorded run. python/patcher/facts.py reads them.
type Facts struct {
	Directory string `json:"directory"`
	// Started is in seconds since 1970. A site with less time than LeastS is not worth an edit.
	Started float64 `json:"started"`
	RunS    float64 `json:"run_s"`
	LeastS  float64 `json:"least_s"`
	Ranks   int     `json:"ranks"`
	// Settings have gained on the replay, and SettingsSaveS is what they have saved there by themselves.
	Settings      map[string]string `json:"settings"`
	SettingsSaveS float64           `json:"settings_save_s"`
	Uses          []*Use            `json:"uses"`
	// Texts has the sources that are not on disk, by their paths.
	Texts map[string]string `json:"texts,omitempty"`
	// Interpreter is the program that has run the costliest Python code, or "".
	Interpreter string `json:"-"`
}

// A Use is the calls that one stack of the user's frames has made, in all processes.
type Use struct {
	// Stack has the innermost frame first.
	Stack   []Frame `json:"stack"`
	Wrapper string  `json:"wrapper"`
	// Seconds include those in the wrapper. Calls are by the name of HDF5's function.
	Seconds float64        `json:"seconds"`
	Calls   map[string]int `json:"calls"`
	// Files and Datasets are the first few. WritesFile: one of its files is open for writing.
	Files      []string   `json:"files"`
	Datasets   []*Dataset `json:"datasets"`
	WritesFile bool       `json:"writes_file"`
	// These count the openings of files and objects that the process had opened before.
	ReopenedFiles   int `json:"reopened_files"`
	ReopenedObjects int `json:"reopened_objects"`
	// Of the ReopenedFiles, the first counts those with another file opened in between. The second counts those with
	// more files opened in between than a helper keeps open.
	ReopenedAfterOther int `json:"reopened_after_other"`
	ReopenedAfterMany  int `json:"reopened_after_many"`
	// DistinctBytes is the size of all datasets that it reads. OpenedBytes counts each once for every opening.
	DistinctBytes float64 `json:"distinct_bytes"`
	OpenedBytes   float64 `json:"opened_bytes"`
	// Each of these is true if it holds for some transfer. IsScattered: its selection is not a single block.
	// HasListAndNumber: that selection has three or more dimensions, and a length of 1 in one of them.
	// Converts: HDF5 converts its values. Echoes: it writes what was just read.
	IsScattered      bool `json:"is_scattered"`
	HasListAndNumber bool `json:"has_list_and_number"`
	Converts         bool `json:"converts"`
	Echoes           bool `json:"echoes"`

	// isShared: its file is open through MPI-IO. hasFlatMemory: a transfer has a memory space of another shape.
	isPython, isShared, hasReaders, hasFlatMemory bool
	executable                                    string
	// recentFiles has the newest last.
	recentFiles []trace.Identity
}

// addOpening counts one opening. again is 1 for a file that the process has opened before, and otherwise 0.
func (use *Use) addOpening(file trace.Identity, again int) {
	const keptFiles = 32 // as in helpers/kept_file.py
	at := slices.Index(use.recentFiles, file)
	use.ReopenedFiles += again
	if at < 0 && len(use.recentFiles) == keptFiles {
		use.ReopenedAfterMany += again
	}
	if at != len(use.recentFiles)-1 {
		use.ReopenedAfterOther += again
	}
	if at >= 0 || len(use.recentFiles) == keptFiles {
		use.recentFiles = slices.Delete(use.recentFiles, max(0, at), max(0, at)+1)
	}
	use.recentFiles = append(use.recentFiles, file)
}

// A Frame has no end and no column in compiled code, and before Python 3.11.
type Frame struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

// A Dataset has the largest Dims that it was seen with. Its Settings are those for its creation.
type Dataset struct {
	Path             string            `json:"path"`
	Dims             []int64           `json:"dims"`
	Chunk            []int64           `json:"chunk"`
	Bytes            float64           `json:"bytes"`
	HasFixedSizeType bool              `json:"has_fixed_size_type"`
	IsCompound       bool              `json:"is_compound"`
	IsFiltered       bool              `json:"is_filtered"`
	IsVirtual        bool              `json:"is_virtual"`
	Settings         map[string]string `json:"settings"`
}

// LeastShare is the share of the whole run that a site must take to be worth an edit.
const LeastShare = 0.03

// The limits of what is kept of a trace.
const mostUses, mostNamed, mostRemembered = 5000, 16, 1 << 18

// Gather reads a whole trace.
func Gather(t *trace.Trace, settings map[string]string, settingsSaveS float64) (Facts, error) {
	f := Facts{
		Directory: t.Directory, Started: float64(t.Started.UnixMicro()) / 1e6, RunS: t.Seconds,
		LeastS: LeastShare * t.Seconds, Settings: map[string]string{}, SettingsSaveS: settingsSaveS, Uses: []*Use{},
	}
	maps.Copy(f.Settings, settings)
	lines, byStack := source.LinesOf(t), map[string]*Use{}
	for _, p := range t.Processes {
		// The ranks of a large job run the same lines.
		if f.Ranks = max(f.Ranks, p.Rank+1); p.Rank >= trace.OwnFileRanks {
			continue
		}
		g := &gatherer{facts: &f, lines: lines, byStack: byStack, bySite: map[*trace.Site]*Use{},
			opened: map[trace.Identity]bool{}, read: map[readKey]*trace.Dataset{}}
		facts, err := p.Read(trace.Visitor{Event: g.add})
		if err != nil {
			return f, err
		}
		for _, use := range g.bySite {
			if use != nil {
				use.executable = facts.Executable
			}
		}
	}
	slices.SortStableFunc(f.Uses, func(a, b *Use) int { return cmp.Compare(b.Seconds, a.Seconds) })
	if len(f.Uses) > 0 && f.Uses[0].isPython && strings.HasPrefix(filepath.Base(f.Uses[0].executable), "python") {
		f.Interpreter = f.Uses[0].executable
	}
	f.Uses = slices.DeleteFunc(f.Uses, func(use *Use) bool { return use.isPython != (f.Interpreter != "") })
	return f, nil
}

type readKey struct {
	use     *Use
	dataset trace.Identity
}

// A gatherer reads one process.
type gatherer struct {
	facts   *Facts
	lines   *source.Lines
	byStack map[string]*Use
	bySite  map[*trace.Site]*Use
	opened  map[trace.Identity]bool
	// opening is the use that has opened the newest object.
	opening *Use
	// read has the opening of a dataset from which a use has read last.
	read map[readKey]*trace.Dataset
}

func (g *gatherer) useOf(e *trace.Event) *Use {
	if use, isKnown := g.bySite[e.Site]; isKnown {
		return use
	}
	stack, key := g.stackOf(e), e.Site.Wrapper
	for _, frame := range stack {
		key += frame.File + strconv.Itoa(frame.Line) + " " + strconv.Itoa(frame.Column<<20|frame.EndColumn) + "\x00"
	}
	if g.byStack[key] == nil && stack != nil && len(g.byStack) < mostUses {
		g.byStack[key] = &Use{Stack: stack, Wrapper: e.Site.Wrapper, Calls: map[string]int{}, Files: []string{},
			Datasets: []*Dataset{}, isPython: e.Site.IsPython}
		g.facts.Uses = append(g.facts.Uses, g.byStack[key])
	}
	g.bySite[e.Site] = g.byStack[key]
	return g.byStack[key]
}

func (g *gatherer) stackOf(e *trace.Event) (stack []Frame) {
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(g.facts.Directory, path)
	}
	for site := e.Site; site != nil && site.IsPython; site = site.Caller {
		frame := Frame{File: absolute(site.File), Line: int(site.Position), Column: site.Column, EndColumn: site.EndColumn}
		if site.EndColumn > 0 {
			frame.EndLine = frame.Line + site.MoreLines
		}
		stack = append(stack, frame)
	}
	if place := g.lines.Place(e.Site, source.CallOf(e)); stack == nil && source.HasLine(place) {
		for _, place := range append([]string{place}, g.lines.Callers(e.Site)...) {
			file, line := trace.SplitPlace(place)
			stack = append(stack, Frame{File: absolute(file), Line: line})
		}
	}
	return stack
}

func (g *gatherer) add(e *trace.Event) {
	// The description of a dataset comes right after the call that has opened it.
	if e.Kind == trace.Describes && g.opening != nil && e.Dataset() != nil {
		g.addDataset(g.opening, e, e.Dataset())
	}
	if e.Site == nil || e.Kind == trace.Describes {
		return
	}
	use := g.useOf(e)
	if e.Result > 0 {
		g.opening = use
	}
	if use == nil {
		return
	}
	use.Seconds += float64(e.NS+e.SelectingNS) / 1e9
	if gapS := float64(max(0, e.GapNS-e.SelectingNS)) / 1e9; e.InWrapper {
		use.Seconds += gapS
	} else if use.isPython && use.Wrapper == "" {
		use.Seconds += min(gapS, language.CompiledWrapperCallS)
	}
	file := e.File()
	if e.Failed() || file == nil {
		return
	}
	use.Calls[e.Name]++
	if len(use.Files) < mostNamed && !slices.Contains(use.Files, file.Path) {
		use.Files = append(use.Files, file.Path)
	}
	use.WritesFile, use.isShared = use.WritesFile || file.Writable, use.isShared || file.IsShared()
	use.hasReaders = use.hasReaders || file.SWMR || e.Name == "H5Fstart_swmr_write"
	switch {
	case e.Opening != nil:
		use.addOpening(file.Identity, g.countsAsReopened(file.Identity))
	case e.Activity == trace.Opening && e.Result > 0 && e.Has(trace.Named) && !e.Has(trace.OnAttribute):
		use.ReopenedObjects += g.countsAsReopened(file.More(e.Target()))
	}
	if d := e.Dataset(); d != nil {
		g.addDataset(use, e, d)
	}
}

func (g *gatherer) countsAsReopened(id trace.Identity) int {
	if g.opened[id] {
		return 1
	}
	if len(g.opened) < mostRemembered {
		g.opened[id] = true
	}
	return 0
}

func (g *gatherer) addDataset(use *Use, e *trace.Event, d *trace.Dataset) {
	dims := d.Dims
	if e.Dims != nil {
		dims = e.Dims
	} else if e.Transfer != nil && e.Transfer.File.Dims != nil {
		dims = e.Transfer.File.Dims
	}
	bytes := float64(geom.Product(dims...)) * float64(d.ElementBytes)
	i := slices.IndexFunc(use.Datasets, func(known *Dataset) bool { return known.Path == d.Path })
	if i < 0 && len(use.Datasets) < mostNamed {
		i, use.Datasets = len(use.Datasets), append(use.Datasets, describe(d, g.facts.Settings))
	}
	if i >= 0 && bytes >= use.Datasets[i].Bytes {
		use.Datasets[i].Bytes, use.Datasets[i].Dims = bytes, append(use.Datasets[i].Dims[:0], dims...)
	}
	t := e.Transfer
	if t == nil {
		return
	}
	measure := t.File.Measure(dims)
	if !measure.IsFull() || t.File.IsIrregular() {
		use.IsScattered = true
		for axis := 0; measure.Rank > 2 && axis < measure.Rank; axis++ {
			use.HasListAndNumber = use.HasListAndNumber || measure.Length(axis) == 1
		}
	}
	use.Converts = use.Converts || t.MemoryType.Encoded != "" && d.Converts(t.MemoryType)
	use.Echoes = use.Echoes || t.Pages == trace.EchoedPages
	use.hasFlatMemory = use.hasFlatMemory || t.Memory.IsFlatFor(t.File.Shape(dims))
	if key := (readKey{use, d.Identity}); e.Activity == trace.Reading && g.read[key] != d {
		if g.read[key] == nil {
			use.DistinctBytes += bytes
		}
		if use.OpenedBytes += bytes; len(g.read) < mostRemembered || g.read[key] != nil {
			g.read[key] = d
		}
	}
}

func describe(d *trace.Dataset, settings map[string]string) *Dataset {
	// HDF5's numbers of the classes. A string of variable length has the size of a pointer, and the helpers check for
	// that.
	const compound, reference, variableLength = 6, 7, 9
	own := &Dataset{
		Path: d.Path, Dims: []int64{}, Chunk: append([]int64{}, d.Chunk...), IsCompound: d.TypeClass == compound,
		HasFixedSizeType: d.TypeClass != reference && d.TypeClass != variableLength, IsFiltered: d.Filtered,
		IsVirtual: d.Virtual, Settings: map[string]string{},
	}
	for key, value := range settings {
		knob, pattern := config.CutPattern(key)
		if !d.Created || !d.Lossless && d.Filtered || pattern == "" && !d.Large ||
			pattern != "" && !config.Matches(pattern, d.Path) {
			continue
		}
		if knob == "chunk" && len(config.Extents(value)) == len(d.Dims) || knob == "compression" && d.Filtered ||
			knob == "layout" && value == "contiguous" && d.Chunk != nil && !d.Filtered && !d.Grows {
			own.Settings[knob] = value
		}
	}
	return own
}
