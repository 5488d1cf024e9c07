package compare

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
		c := r.comparisonOf(run)
		if c.Runs = append(c.Runs, run); c.Fault == nil {
			c.Fault = inspection{c, run, r.Subjects(c.Reference)}.fault()
		}
	}
	return run
}

// Draft returns a comparison that has no runs yet. It enters the record with its first run.
func (r *Record) Draft(series store.Series, reference, candidate config.Case) *Comparison {
	return &Comparison{
		Series: series, Reference: reference, Candidate: candidate, CandidateID: candidate.Identity(),
		KnobsOnly: evidence.OnlyKnobs(candidate.Differences(reference)...),
		Traits:    r.Subjects(reference).Traits(reference), record: r,
	}
}

func (r *Record) comparisonOf(run *evidence.Run) *Comparison {
	key := fmt.Sprint(run.Series)
	known := r.bySeries[key]
	if i := slices.IndexFunc(known, func(c *Comparison) bool { return c.Site.Comparable(run.Site) }); i >= 0 {
		return known[i]
	}
	// A series that cannot be read matches no baseline; the settings of its runs have been read already.
	baseline, _ := config.Default().WithAll(run.Series.Baseline)
	reference, _ := baseline.WithAll(run.Series.From)
	candidate, _ := baseline.WithAll(run.Series.To)
	c := r.Draft(run.Series, reference, candidate)
	c.Site, c.BaselineID = run.Site, baseline.Identity()
	r.bySeries[key] = append(known, c)
	r.Comparisons = append(r.Comparisons, c)
	return c
}
