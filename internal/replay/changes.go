package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"hdf5lab/internal/stored"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
	"hdf5lab/internal/trace/transform"
)

// Changes are the ways in which a replay differs from its program, besides the knobs.
type Changes struct {
	// Settings lists, as text, all settings that change the time of the same calls.
	Settings string
	// Rewrites has the value of each rewrite by its name. Inputs has a new layout for each pattern of datasets.
	Rewrites, Inputs map[string]string
	HasNccopy        bool
	// Examine reads the structure of an input or of its copy. Digest is the program that hashes their values.
	Examine func(path string) (stored.File, error)
	Digest  string
	// Library is another HDF5 to replay on, or "". DescribeLists runs the program that prints a library's default
	// property lists.
	Library       string
	DescribeLists func(library string) (string, error)
	// Slice, if it is set, is the size to which a much longer trace is cut down.
	Slice transform.SliceSize
}

func (c Changes) examine(path string) (stored.File, error) {
	if c.Examine == nil {
		return stored.File{}, errors.New("nothing can examine it")
	}
	return c.Examine(path)
}

// A changedPlan is the plan of the program after some rewrites.
type changedPlan struct {
	*Plan
	// idle has the keys of the rewrites that found nothing to change. places has the lines that the others changed.
	idle, places []string
}

// rewritten writes the trace of the changed program below a directory.
func (p *Plan) rewritten(scratch string, values map[string]string) (changed changedPlan, err error) {
	t, with := p.Trace, p.options()
	var sites []transform.ChangedSite
	for _, r := range transform.All {
		if values[r.Name] == "" {
			continue
		}
		with.Amount, _ = strconv.ParseInt(values[r.Name], 10, 64) // a switch has none
		var own []transform.ChangedSite
		if t, own, err = Rewrite(t, filepath.Join(scratch, "rewrite-"+r.Name), r, with); err != nil {
			return changed, err
		} else if sites = append(sites, own...); len(own) == 0 {
			changed.idle = append(changed.idle, "rewrite."+r.Name)
		}
	}
	if changed.Plan, changed.places = p, placesOf(sites, source.LinesOf(p.Trace)); t == p.Trace {
		return changed, nil
	}
	changed.Plan, err = p.derive(t)
	return changed, err
}

// derive returns the plan of a trace that was made from this one's, with the same samples and inputs.
func (p *Plan) derive(t *trace.Trace) (*Plan, error) {
	derived, err := Make(t.Dir)
	if err != nil {
		return nil, err
	}
	derived.samples, derived.software.recordingDir = p.samples, p.software.recordingDir
	for path, f := range derived.files {
		if known := p.files[path]; known != nil {
			f.source, f.isEarlierCopy = known.source, known.isEarlierCopy
		}
	}
	return derived, nil
}

func (p *Plan) options() transform.Options {
	return transform.Options{HugePages: p.Recorded.Wrapper != "", HasMPI: p.hasMPI(), NetCDF: p.Recorded.UsesNetCDF()}
}

// placesOf returns the places of changed sites, the costliest first. It leaves out places that take too little time to
// matter.
func placesOf(sites []transform.ChangedSite, lines *source.Lines) []string {
	const leastShare = 0.05
	ns, total := map[string]float64{}, 0.0
	for _, site := range sites {
		ns[lines.Place(site.Site, source.Call{Activity: site.Activity})] += float64(site.NS)
		total += float64(site.NS)
	}
	maps.DeleteFunc(ns, func(place string, own float64) bool { return place == "" || own < leastShare*total })
	return slices.SortedFunc(maps.Keys(ns), func(a, b string) int {
		return cmp.Or(cmp.Compare(ns[b], ns[a]), cmp.Compare(a, b))
	})
}

// Rewrite makes a new trace in a directory, without samples, and says at which sites it differs from the old one.
func Rewrite(t *trace.Trace, dir string, r transform.Rewrite, with transform.Options) (_ *trace.Trace,
	_ []transform.ChangedSite, err error) {
	// A made-up trace can have calls in an order or with sizes that no program has.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("rewrite.%s cannot follow the calls of %s (%v); record it again", r.Name, t.Dir, fault)
		}
	}()
	var comparer transform.Comparer
	changed, err := transformed(t, dir, func(all []trace.Events) (after []trace.Events) {
		for i, events := range r.Apply(all, with) {
			comparer.Before(all[i])(func(trace.Event) {})
			after = append(after, comparer.After(events))
		}
		return after
	})
	return changed, comparer.Changed(), err
}

// transformed writes a changed trace into a directory, and returns it. If change returns nil, it returns the old trace.
func transformed(t *trace.Trace, dir string, change func([]trace.Events) []trace.Events) (_ *trace.Trace, err error) {
	var all []trace.Events
	for _, p := range t.Processes {
		all = append(all, p.Events(func(failure error) { err = cmp.Or(err, failure) }))
	}
	if all = change(all); all == nil {
		return t, err
	}
	if err := errors.Join(os.MkdirAll(dir, 0o777), t.Write(dir)); err != nil {
		return nil, err
	}
	for i, events := range all {
		old := t.Processes[i]
		facts, readErr := old.Read(trace.Visitor{Detail: trace.Skim})
		own := trace.Process{Stem: filepath.Join(dir, filepath.Base(old.Stem)), Rank: old.Rank, Packed: old.Packed}
		writeErr := own.Write(facts, events)
		err = errors.Join(err, readErr, writeErr)
	}
	changed, openErr := trace.Open(dir)
	return changed, cmp.Or(err, openErr)
}
