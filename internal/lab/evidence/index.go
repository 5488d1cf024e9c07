package evidence

import (
	"slices"

	"hdf5lab/internal/lab/store"
)

// An Index is all runs of a lab, with the means to find the repeats of a trial.
type Index struct {
	Runs  Runs
	read  Reader
	byKey map[string]Runs
	// timings has the subject's runs whose times count, by their key.
	timings  []Runs
	timingOf map[string]int
	// measuredBy has the blocks that have made a good run.
	measuredBy map[string]bool
}

// NewIndex returns an empty index that reads runs with the given reader.
func NewIndex(read Reader) *Index {
	return &Index{read: read, byKey: map[string]Runs{}, timingOf: map[string]int{}, measuredBy: map[string]bool{}}
}

// Add reads a run that is newer than all others.
func (x *Index) Add(recorded *store.Run) *Run {
	r := Derive(recorded, x.read)
	key := store.Key(r.Purpose, r.Case)
	x.Runs = append(x.Runs, r)
	x.byKey[key] = append(x.byKey[key], r)
	if r.OK() {
		x.measuredBy[r.Block] = true
	}
	if r.Observation != nil && !r.WarmUp {
		if _, begun := x.timingOf[key]; !begun {
			x.timingOf[key] = len(x.timings)
			x.timings = append(x.timings, nil)
		}
		x.timings[x.timingOf[key]] = append(x.timings[x.timingOf[key]], r)
	}
	return r
}

// Timings returns a new list of the subject's runs whose times count, with the repeats of a trial together.
func (x *Index) Timings() []Runs { return slices.Clone(x.timings) }

// HasMeasured reports whether a block has ever made a good run, under any settings.
func (x *Index) HasMeasured(block string) bool { return x.measuredBy[block] }

// PatchParam names the proposal that a run of the program was patched with. VerifyParam marks a run of the user's own
// edit. Neither run is one of the program as the lab knows it.
const PatchParam, VerifyParam = "patch", "verify"

// Measured returns the runs that were made in the lab's own setup. It leaves out the imports, which say nothing of the
// machine that they were imported on, and the runs of verify.
func (x *Index) Measured() Runs {
	return x.Runs.Where(func(r *Run) bool { return r.Kind != ImportKind && r.Params[VerifyParam] == "" })
}

// NewestSite is the site that reports use, so that they read the same on any machine.
func (x *Index) NewestSite() store.Site {
	if newest := x.Measured().Newest(); newest != nil {
		return newest.Site
	}
	return store.Site{}
}

// A Want is a trial and how often it should have run.
type Want struct {
	store.Trial
	Count int
	// Key is that of the trial, which must not change afterwards.
	Key string
}

// NewWant wants a trial run count times.
func NewWant(trial store.Trial, count int) Want {
	return Want{trial, count, store.Key(trial.Purpose, trial.Case)}
}

// Repeats returns the ended runs of a want on a site, since it was last measured again from the start.
// restart is the number of the first of them if earlier ones were set aside, and otherwise 0.
func (x *Index) Repeats(w Want, site store.Site) (runs Runs, restart int) {
	for _, r := range x.byKey[w.Key] {
		if r.Status == store.Interrupted || !r.Site.Comparable(site) {
			continue
		}
		if r.Again {
			runs, restart = nil, r.Number
		}
		runs = append(runs, r)
	}
	return runs, restart
}

// A Sample is the newest good runs of one want. One launch is one value.
type Sample struct {
	Want
	Runs
	// Failed is the newest run, if that went wrong.
	Failed *Run
}

// Sample gathers what there is of a want on a site.
func (x *Index) Sample(w Want, site store.Site) Sample {
	all, _ := x.Repeats(w, site)
	good := all.Where((*Run).OK)
	s := Sample{Want: w, Runs: good[max(0, len(good)-w.Count):]}
	if newest := all.Newest(); newest != nil && !newest.OK() {
		s.Failed = newest
	}
	return s
}

// Measured reports whether the sample has a good run.
func (s Sample) Measured() bool { return len(s.Runs) > 0 }
