package experiment

import (
	"fmt"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
)

// A Record is the runs of a lab, with the comparisons that they make up.
type Record struct {
	*evidence.Index
	Subjects subject.Chooser
	// Comparisons are in the order in which they began.
	Comparisons Comparisons
	bySeries    map[string]Comparisons
}

// NewRecord reads runs, oldest first.
func NewRecord(subjects subject.Chooser, runs []*store.Run) *Record {
	r := &Record{Index: evidence.NewIndex(subjects.Read), Subjects: subjects, bySeries: map[string]Comparisons{}}
	for _, run := range runs {
		r.Add(run)
	}
	return r
}

// Add reads a run that is newer than all others.
func (r *Record) Add(recorded *store.Run) *evidence.Run {
	run := r.Index.Add(recorded)
	if run.Series.Role != "" && run.Status != store.Interrupted {
		r.comparisonOf(run).add(run)
	}
	return run
}

func (r *Record) comparisonOf(run *evidence.Run) *Comparison {
	key := fmt.Sprint(run.Series)
	known := r.bySeries[key]
	if i := slices.IndexFunc(known, func(c *Comparison) bool { return c.site.Comparable(run.Site) }); i >= 0 {
		return known[i]
	}
	// A series that cannot be read matches no baseline; the settings of its runs have been read already.
	baseline, _ := config.Default().WithAll(run.Series.Baseline)
	reference, _ := baseline.WithAll(run.Series.From)
	candidate, _ := baseline.WithAll(run.Series.To)
	c := newComparison(run.Series, r.Subjects(baseline), reference, candidate)
	c.site, c.baselineID = run.Site, baseline.Identity()
	r.bySeries[key] = append(known, c)
	r.Comparisons = append(r.Comparisons, c)
	return c
}

// Current returns the comparisons that were made against this baseline on this site.
func (v *View) Current() Comparisons {
	return v.Comparisons.Where(func(c *Comparison) bool {
		return c.baselineID == v.baselineID && c.site.Comparable(v.Site)
	})
}

// Retired reports a comparison from before the baseline was last measured again. Users do that after a change that the
// tool cannot see, so such a comparison proves nothing now.
func (v *View) Retired(c *Comparison) bool {
	_, restart := v.Repeats(v.baselineWant, v.Site)
	return c.Runs[0].Number < restart
}

// Live returns the current comparisons that are not retired.
func (v *View) Live() Comparisons {
	return v.Current().Where(func(c *Comparison) bool { return !v.Retired(c) })
}

// ours reports whether this command has added to a comparison.
func (v *View) ours(c *Comparison) bool { return c.Runs.Newest().Number >= v.FirstNew }
