package evidence

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
)

// A Code says what a caveat is about. Logic looks at the code, never at the text.
type Code int

// The codes.
const (
	Remarked Code = iota
	FewRepeats
	Noisy
	InMemory
	Cached
	Placement
	Mixed
	Fidelity
)

// A Caveat is a reason to distrust a sample's times.
type Caveat struct {
	Code Code
	Text string
}

// Caveats name no case, so that equal caveats of many samples can be shown as one.
type Caveats []Caveat

func (cs *Caveats) add(code Code, format string, args ...any) {
	*cs = append(*cs, Caveat{code, fmt.Sprintf(format, args...)})
}

// Texts returns the texts of all caveats but those with the given codes.
func (cs Caveats) Texts(except ...Code) (texts []string) {
	for _, c := range cs {
		if !slices.Contains(except, c.Code) {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

// noisySpread is the width of an interval, as a share of its median, from which a reader should be told.
const noisySpread = 0.5

// Caveats returns the reasons to distrust the sample.
func (s Sample) Caveats() (cs Caveats) {
	for _, remark := range s.Distinct(func(r *Run) string { return r.Remark }) {
		cs.add(Remarked, "%s", remark)
	}
	if verdict := s.Fidelity(); len(verdict.Reasons) > 0 {
		cs.add(Fidelity, "%s", verdict.Sentence())
	}
	if !slices.ContainsFunc(s.Runs, func(r *Run) bool { return r.Policy.Timed }) {
		return cs
	}
	if s.Count < stats.MinForInterval {
		cs.add(FewRepeats, "repeats = %d is too few to give each case an interval, which needs %d.",
			s.Count, stats.MinForInterval)
	}
	if s.Time(Total).Spread() > noisySpread {
		cs.add(Noisy, "Runs of one case differ widely: an interval is wider than half its median. "+
			"Raise repeats, or measure when the system is quiet.")
	}
	cs.addCaching(s)
	cs.addPlacement(s)
	cs.addMixing(s)
	return cs
}

func (cs *Caveats) addCaching(s Sample) {
	newest := s.Newest()
	if newest.Mount.InMemory() {
		cs.add(InMemory, "scratch is on %s, so these are rates of memory, not of storage.", newest.Mount.Type)
		return
	}
	var cachedWrites, cachedReads bool
	for _, r := range s.Runs {
		if r.Policy.Timed && !r.Policy.WholeRun {
			cachedWrites = cachedWrites || !r.Policy.Durable
			cachedReads = cachedReads || !r.Policy.Cold
		}
	}
	if cachedWrites && newest.Bytes(Write) > 0 {
		cs.add(Cached, "Writes end in the page cache, not on storage; set sync = true.")
	}
	switch {
	case cachedReads && !newest.Mount.CanEvict() && newest.Bytes(Read) > 0:
		cs.add(Cached, "%s has a cache of its own, which cold-read cannot empty, so reads may be cached.", newest.Mount.Type)
	case cachedReads && s.Case.ColdRead && newest.Mount.CanEvict():
		cs.add(Cached, "This file system kept the file in the page cache despite cold-read, so reads are cached.")
	case cachedReads && newest.Bytes(Read) > 0:
		cs.add(Cached, "Reads come from the page cache, not from storage; set cold-read = true.")
	case newest.Policy.Cold && newest.Mount.IsRemote() && newest.Bytes(Read) > 0:
		cs.add(Cached, "Reads are cold on the nodes. The servers may still have the file in their memory.")
	}
}

func (cs *Caveats) addPlacement(s Sample) {
	newest := s.Newest()
	if crowding := newest.Crowding(); crowding != "" {
		cs.add(Placement, "%s", crowding)
	}
	if asked := s.Case.NodesOf(s.Case.Ranks(), 0); s.Case.RanksPerNode > 0 && newest.Nodes() != asked {
		cs.add(Placement, "ranks-per-node asks for %s, but the launcher put the ranks on %d.",
			units.Plural(asked, "node"), newest.Nodes())
	}
}

func (cs *Caveats) addMixing(s Sample) {
	if kinds := s.Distinct(func(r *Run) string { return Hardware(r.Site.Job) }); len(kinds) > 1 {
		cs.add(Mixed, "Runs of one case were made on different kinds of node (%s); "+
			"ask for one kind, as with sbatch = --constraint=NAME.", strings.Join(kinds, "; "))
	}
	if mounts := s.Distinct(func(r *Run) string { return r.Mount.Type + " " + r.Mount.Source }); len(mounts) > 1 {
		cs.add(Mixed, "Runs of one case were made on different file systems (%s); measure again with --again.",
			strings.Join(mounts, ", "))
	}
	if releases := s.Distinct(func(r *Run) string { return r.Library.HDF5 }); len(releases) > 1 {
		cs.add(Mixed, "Runs of one case used different releases of HDF5 (%s); measure again with --again.",
			strings.Join(releases, ", "))
	}
}
