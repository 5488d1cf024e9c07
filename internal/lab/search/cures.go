package search

import (
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
)

// A Cure is a change to the source or to an input that a finding proposes. Its Comparison is nil until it has begun.
type Cure struct {
	Finding diagnose.Finding
	Case    config.Case
	*compare.Comparison
}

// Cures is the second stage.
type Cures struct {
	// All are in the order of the findings. Where several causes have a change to the source, the last is all of those
	// together, since one may clear the way for another.
	All []Cure

	view *experiment.View
}

// mostCures bounds those that one search measures.
const mostCures = 4

// MostCureRuns is about what they take, with the one that joins them, at the usual pairs and one of warm-ups.
const MostCureRuns = (mostCures + 1) * 2 * (stats.MinPairs + 1)

// Cures has none unless the search runs on a subject that can measure them.
func (s Search) Cures() Cures {
	v, baseline := s.On, s.On.BaselineSample()
	cures := Cures{view: v}
	if !v.Traits.TakesAdvice || !baseline.Measured() || !slices.Contains([]string{"auto", "layout"}, v.Baseline.Effort) {
		return cures
	}
	typical := baseline.Typical()
	var together []cure.Cure
	var places []string
	for _, f := range typical.Findings() {
		for i, idea := range f.Cures {
			if f.Minor || len(cures.All) >= mostCures {
				break
			}
			if i == 0 && idea.Has(cure.Rewrite) && !idea.Restructures() {
				together, places = append(together, idea), usertext.AppendNew(places, f.Where[:min(1, len(f.Where))]...)
			}
			if f.Cause == "" || i == 0 {
				cures.add(f, idea, typical)
			}
		}
	}
	if len(together) > 1 {
		first := cures.All[0].Finding
		first.Where = places
		cures.add(first, slices.Concat(together...), typical)
	}
	return cures
}

// add leaves out an idea that is there already, or that a run of the baseline shows to be unsafe.
func (cs *Cures) add(f diagnose.Finding, idea cure.Cure, baseline *evidence.Run) {
	v := cs.view
	to, err := v.Baseline.WithAll(idea.Settings())
	id := to.Identity()
	isKnown := slices.ContainsFunc(cs.All, func(c Cure) bool { return c.Case.Identity() == id })
	if err != nil || isKnown || baseline.Observation.Hazard(to) != nil {
		return
	}
	begun := v.Live().Where(func(c *compare.Comparison) bool {
		return isCure(c) && c.CandidateID == id && c.On == v.Baseline.GoalOn && (!v.Again || v.AddedTo(c))
	})
	cs.All = append(cs.All, Cure{f, to, begun.Newest()})
}

func isCure(c *compare.Comparison) bool { return c.Role == compare.CureRole }

func (cs Cures) plan() []store.Trial {
	v := cs.view
	for _, c := range cs.All {
		if c.Comparison == nil {
			attempt := 1 + len(v.Record.Comparisons.Where(isCure))
			series := store.Series{Role: compare.CureRole, Attempt: attempt, Pairs: experiment.PairsOf(v.Baseline)}
			return experiment.Begin(v, series, v.Baseline, c.Case).Trials()
		}
		if !c.Ended() && !c.IsGivenUp() {
			return experiment.Resume(v, c.Comparison, v.Baseline, c.Case).Trials()
		}
	}
	return nil
}

// Advised returns the cures that were faster, the best first. One is left out unless it is surely better than each
// that is a part of it.
func (cs Cures) Advised() (advised []Cure) {
	for _, c := range cs.All {
		if c.Comparison == nil || !c.Ended() || c.Verdict() != stats.Faster {
			continue
		}
		isAsGood := func(part Cure) bool { return c.includes(part) && part.Speedup().High >= c.Speedup().Low }
		if !slices.ContainsFunc(advised, isAsGood) {
			advised = append(advised, c)
		}
	}
	slices.SortStableFunc(advised, func(a, b Cure) int { return bySpeedup(a.Comparison, b.Comparison) })
	return advised
}

// Best returns the comparison of the first advised cure, or nil.
func (cs Cures) Best() *compare.Comparison {
	if advised := cs.Advised(); len(advised) > 0 {
		return advised[0].Comparison
	}
	return nil
}

func (c Cure) includes(part Cure) bool {
	for key, value := range part.To {
		if c.To[key] != value {
			return false
		}
	}
	return true
}

// IsGivenUp reports a cure that is dropped before its last run. That can only lose a gain, never invent one.
func (c Cure) IsGivenUp() bool {
	const leastPairs = 3
	before, after := c.Times(c.Side())
	if pairs := min(len(before), len(after)); pairs >= leastPairs && !c.Ended() {
		speedup, _ := stats.Lead(before[:leastPairs], after[:leastPairs])
		return speedup < stats.Band
	}
	return false
}

// HeldBack is what the cure's run has recorded of why a repacked copy was not made, or is not advised. It is "" for any
// other cure.
func (c Cure) HeldBack() string {
	if c.Comparison == nil || c.Fault == nil || c.Fault.Run == nil {
		return ""
	}
	return subject.RepackHeldBack(c.Fault.Run)
}

// ChangedLines are those whose calls the cure has changed, the costliest first.
func (c Cure) ChangedLines() []string { return c.After()[0].Observation.Adoption().ChangedLines }
