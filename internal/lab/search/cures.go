package search

import (
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
)

// A Cure is a change to the source or to an input that is worth a confirmation. Its Comparison is nil until that has
// begun. Its Finding is the zero value if no rule has proposed it.
type Cure struct {
	Finding diagnose.Finding
	Case    config.Case
	*compare.Comparison
}

// Cures is the third stage: the confirmations of advice.
type Cures struct {
	All []Cure

	view      *experiment.View
	screening *Screening
}

// Cures returns the best change of the code, and the next best if the first is not confirmed. It adds a change of a
// file's structure if that saves more.
func (s Search) Cures() Cures {
	v, screening := s.On, s.Screening()
	cures := Cures{view: v, screening: screening}
	if screening == nil {
		cures.addUnscreened()
		return cures
	}
	if screening.next != nil {
		return cures
	}
	// Advice has to save about as much as a setting does.
	var savedS float64
	if best := screening.best(false); best != nil {
		savedS = 0.8 * best.SavedS
	}
	for _, changesStructure := range []bool{false, true} {
		ranked := screening.ranking(func(c *Candidate) bool {
			return c.IsAdvice() && restructures(c.Case) == changesStructure && c.SavedS >= savedS
		})
		for _, c := range ranked[:min(len(ranked), mostConfirmations)] {
			own := Cure{c.Finding, c.Case, cures.begun(c.Case)}
			if cures.All = append(cures.All, own); own.Comparison == nil || !own.Ended() || own.Verdict() == stats.Faster {
				savedS = max(savedS, c.SavedS+screening.leastSavedS(true))
				break
			}
		}
	}
	return cures
}

// mostConfirmations is how many candidates of one kind get a confirmation at most.
const mostConfirmations = 2

func (cs *Cures) begun(to config.Case) *compare.Comparison {
	id := to.Identity()
	return cs.comparisons().Where(func(c *compare.Comparison) bool { return c.CandidateID == id }).Newest()
}

func (cs *Cures) comparisons() compare.Comparisons {
	v := cs.view
	return v.Live().Where(func(c *compare.Comparison) bool {
		return isCure(c) && c.On == v.Baseline.GoalOn && (!v.Again || v.AddedTo(c))
	})
}

// addUnscreened adds the cures whose comparisons have ended, for a search that had no screening.
func (cs *Cures) addUnscreened() {
	for _, c := range cs.comparisons() {
		own := Cure{Case: c.Candidate, Comparison: c}
		proposes := func(idea cure.Cure) bool {
			to, err := c.Reference.WithAll(idea.Settings())
			return err == nil && to.Identity() == c.CandidateID
		}
		for _, f := range slices.Backward(cs.view.BaselineSample().Typical().Findings()) {
			if slices.ContainsFunc(f.Cures, proposes) {
				own.Finding = f
			}
		}
		if c.Ended() {
			cs.All = append(cs.All, own)
		}
	}
}

func isCure(c *compare.Comparison) bool { return c.Role == compare.CureRole }

func (cs Cures) plan() []store.Trial {
	v := cs.view
	for _, c := range cs.All {
		isWhole := cs.screening.confirmsOnWhole(c.Case)
		if c.Comparison == nil {
			series := store.Series{Role: compare.CureRole, Attempt: 1 + len(v.Record.Comparisons.Where(isCure))}
			series.Pairs, series.StopsEarly = experiment.PairsOf(v.Baseline), true
			return experiment.Begin(v, series, v.Baseline, c.Case).Whole(isWhole).Trials()
		}
		if !c.Ended() {
			return experiment.Resume(v, c.Comparison, v.Baseline, c.Case).Whole(isWhole).Trials()
		}
	}
	return nil
}

// Advised returns the cures that were faster, the best first.
func (cs Cures) Advised() (advised []Cure) {
	for _, c := range cs.All {
		if c.Comparison != nil && c.Ended() && c.Verdict() == stats.Faster {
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

// ChangedLines returns the lines of the source whose calls the cure has changed, the costliest first.
func (c Cure) ChangedLines() []string { return c.After()[0].Observation.Adoption().ChangedLines }
