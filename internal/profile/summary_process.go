package profile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hdf5lab/internal/trace"
)

// A summariser takes in the records of one process.
type summariser struct {
	process
	facts     trace.Facts
	datasets  datasets
	sequences map[int]*sequence
	ranksOf   map[string]int
	knobOrder []string
	sites     map[siteKey]siteCost
	// strip counts from originNS. newestNS is the time of the newest call.
	strip              strip
	originNS, newestNS int64
	wrapper            wrapperTime
	habits             habitCounter
	// These spare each call some lookups.
	newestFile     *trace.File
	newestSequence *sequence
	functionHashes [256]uint64
	renames        bool
}

type siteKey struct {
	text     string
	activity Activity
	key      uint32
}

type siteCost struct{ ns, calls float64 }

// maxSites bounds those that are kept of one process.
const maxSites = 10_000

func newSummariser(rank int) *summariser {
	s := &summariser{sequences: map[int]*sequence{}, ranksOf: map[string]int{}, sites: map[siteKey]siteCost{}}
	s.process = process{Rank: rank, OwnFilesOnly: true, Knobs: map[string]Knob{}}
	s.habits = newHabitCounter()
	s.datasets = newDatasets(&s.process)
	return s
}

func (s *summariser) addCall(c *trace.Call) {
	if c.Timed {
		s.NS[c.Activity] += float64(c.NS)
		s.Calls[c.Activity]++
		s.newestNS = c.NS
		s.strip.add(inHDF5, c.StartNS-c.SelectingNS-s.originNS, c.NS+c.SelectingNS)
		s.wrapper.addCall(c)
		s.addToSequence(c)
	}
	if c.SelectingNS > 0 {
		s.NS[Selecting] += float64(c.SelectingNS)
		s.Calls[Selecting]++
	}
	if c.Traits&trace.Opaque != 0 {
		s.UnseenTransfers++
	}
	if f := c.Opening; f != nil && c.Timed && !c.Failed {
		s.MetadataCollective = s.MetadataCollective || f.CollectiveReads
		if f.Created {
			s.FilesCreated++
		}
		for lines := strings.Split(f.Hints, "\n"); len(lines) > 2; lines = lines[2:] {
			s.Knobs["hint."+lines[0]] = Knob{Own: lines[1]}.plus(s.Knobs["hint."+lines[0]])
		}
	}
	s.renames = s.renames || c.From != ""
	s.habits.addCall(c)
	s.datasets.addCall(c)
}

// addToSequence hashes the calls on shared files, which the ranks must have in common for those to become collective.
func (s *summariser) addToSequence(c *trace.Call) {
	file := c.Opening
	if c.Object != nil {
		file = c.Object.File
	}
	if file == nil || file.Driver != trace.MPIIO || c.Traits&trace.Local != 0 {
		return
	}
	if s.newestFile != file {
		s.newestFile, s.newestSequence = file, s.sequenceOf(file)
	}
	if s.functionHashes[c.Number] == 0 {
		s.functionHashes[c.Number] = hashText(0, c.Function.Name)
	}
	own, call := s.newestSequence, s.functionHashes[c.Number]
	if c.Name != "" {
		call = hashText(call, c.Name)
	}
	switch {
	case c.Opening != nil:
		call = hashText(call, file.Path)
	case c.Transfer != nil:
		call = hashMore(call, s.datasets.stateOf(c.Object).identity)
	}
	own.Calls = hashMore(own.Calls, call)
	if c.Opening != nil || c.Transfer != nil {
		own.Transfers = hashMore(own.Transfers, call)
	}
}

// onlyRenames reports a helper of the program, such as mv.
func (s *summariser) onlyRenames() bool { return s.renames && s.facts.HDF5 == "" }

func (s *summariser) sequenceOf(file *trace.File) *sequence {
	ranks, known := s.ranksOf[file.Members]
	if !known {
		ranks = file.Ranks()
		s.ranksOf[file.Members] = ranks
	}
	if s.sequences[ranks] == nil {
		s.sequences[ranks] = &sequence{Ranks: ranks}
	}
	return s.sequences[ranks]
}

func (s *summariser) addNote(key, value string) {
	name, text, _ := strings.Cut(value, " ")
	switch key {
	case "knobs":
		s.knobOrder = strings.Fields(value)
	case "obstacle":
		s.Knobs[name] = Knob{Obstacle: text}.plus(s.Knobs[name])
	case "applied":
		s.Knobs[name] = Knob{Applied: 1}.plus(s.Knobs[name])
	case "caller":
		s.Caller = cmp.Or(s.Caller, value[strings.LastIndexByte(value, '/')+1:])
	case "own":
		s.Knobs[name] = Knob{Own: text}.plus(s.Knobs[name])
	}
}

func (s *summariser) addSite(site trace.Site) {
	s.wrapper.addSite(site)
	key := siteKey{site.Text, site.Activity, site.Key}
	if cost, known := s.sites[key]; site.NS > 0 && (known || len(s.sites) < maxSites) {
		// A call is sampled in proportion to its time, so the sample stands for as many such calls as fill its time.
		if cost.ns += float64(site.NS); site.Activity != Selecting {
			cost.calls += max(1, float64(site.NS)/float64(max(1, s.newestNS)))
		}
		s.sites[key] = cost
	}
}

func (s *summariser) finish(lines *trace.Lines) process {
	p, f := s.process, s.facts
	p.Habits = s.habits.finish()
	p.HDF5, p.Host, p.MPI, p.Layer, p.WorldSize = f.HDF5, f.Host, f.MPI, f.Layer, f.WorldSize
	p.PID, p.ParentPID, p.FirstNS, p.LastNS = f.PID, f.ParentPID, float64(f.StartNS), float64(f.EndNS)
	p.ProtectingNS, p.WrapperNS, p.CutShort = float64(f.Totals.ProtectingNS), s.wrapper.total(), f.Failed
	p.LeavesOpen = !f.Exited && len(s.habits.chunked) > 0
	writes, reads := f.Totals.System[0], f.Totals.System[1]
	p.WrittenBytes, p.ReadBytes = float64(writes.Bytes), float64(reads.Bytes)
	for bin := range p.WriteSizes {
		p.WriteSizes[bin], p.ReadSizes[bin] = float64(writes.Sizes[bin]), float64(reads.Sizes[bin])
	}
	for i, key := range s.knobOrder[:min(len(s.knobOrder), len(f.Totals.Applied))] {
		if applied := f.Totals.Applied[i]; applied > 0 {
			p.Knobs[key] = Knob{Applied: float64(applied)}.plus(p.Knobs[key])
		}
	}
	for _, ranks := range slices.Sorted(maps.Keys(s.sequences)) {
		own := *s.sequences[ranks]
		p.Sequences = append(p.Sequences, own)
		p.TransferOrder, p.CallOrder = p.TransferOrder+own.Transfers, p.CallOrder+own.Calls
	}
	s.datasets.finish(&p)
	s.countTransfersOfSites()
	for key, cost := range s.sites {
		if place, wrapper := lines.Of(key.text, key.activity); place != "" {
			p.Wrapper = max(p.Wrapper, wrapper)
			p.Sites = addSite(p.Sites, Site{place, key.activity, s.datasets.nameOf(key.key), cost.ns, cost.calls})
		}
	}
	p.Sites = costliestSites(p.Sites)
	return p
}

// countTransfersOfSites scales the estimates, so that those of a dataset's reads or writes add up to their true number.
func (s *summariser) countTransfersOfSites() {
	flowOf := func(key siteKey) *Flow {
		switch g := s.datasets.byKey[key.key]; {
		case g != nil && key.activity == Writing:
			return &g.Write
		case g != nil && key.activity == Reading:
			return &g.Read
		}
		return nil
	}
	estimated := map[*Flow]float64{}
	for key, cost := range s.sites {
		estimated[flowOf(key)] += cost.calls
	}
	for key, cost := range s.sites {
		if flow := flowOf(key); flow != nil && flow.Calls > 0 {
			s.sites[key] = siteCost{cost.ns, flow.Calls * cost.calls / estimated[flow]}
		}
	}
}

// A Site is a place in the program's source, with the time that the sampling found there.
type Site struct {
	// Place is "file:line", or "function in object" where there is no debug information.
	Place    string   `json:"place"`
	Activity Activity `json:"activity"`
	// Dataset is the name of the group that the calls were on, if any.
	Dataset string  `json:"dataset,omitempty"`
	NS      float64 `json:"ns"`
	// Calls is an estimate, unless the place has all reads or writes of its dataset.
	Calls float64 `json:"calls,omitempty"`
}

func addSite(sites []Site, s Site) []Site {
	for i, known := range sites {
		if known.Place == s.Place && known.Activity == s.Activity && known.Dataset == s.Dataset {
			sites[i].NS += s.NS
			sites[i].Calls += s.Calls
			return sites
		}
	}
	return append(sites, s)
}

func costliestSites(sites []Site) []Site {
	const kept = 100
	slices.SortFunc(sites, func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.NS, a.NS), cmp.Compare(a.Place, b.Place), cmp.Compare(a.Activity, b.Activity))
	})
	return sites[:min(len(sites), kept)]
}

// mix is the finalizer of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func hashMore(hash, word uint64) uint64 { return mix(hash+0x9e3779b97f4a7c15) ^ word }

func hashText(hash uint64, text string) uint64 {
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * 0x100000001b3
	}
	return mix(hash + 1)
}
