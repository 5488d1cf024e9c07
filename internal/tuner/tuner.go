// Package tuner searches for the fastest settings. It is a pure function of the duels so far, so a search
// resumes wherever it was cut off. It runs nothing, and reads no run itself.
package tuner

import (
	"cmp"
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/stats"
)

// A Search is what is known when the next step is chosen.
type Search struct {
	Baseline config.Case
	Library  config.Library
	// Choices has the knobs whose values the user lists.
	Choices config.Section
	// Duels are in the order in which they began.
	Duels []Duel
	// Leads returns the ideas that the evidence suggests for a case, best first, each as settings by key.
	Leads func(config.Case) []map[string]string
	// Veto reports a case that is unsafe, or that the workload gives no hold.
	Veto func(config.Case) bool
	// GoalS is the time that meets the goal, and CeilingS the time at the storage's best rate; 0 if there is none.
	BaselineS, GoalS, CeilingS float64
}

// The reasons to stop.
const (
	GoalMet            = "goal met"
	NearCeiling        = "close to the ceiling"
	DiminishingReturns = "diminishing returns"
	BudgetSpent        = "budget spent"
)

// State is how far a search has come.
type State struct {
	// Next is the duel to begin or go on with; nil once the search has ended.
	Next *Duel
	// Best is the incumbent; after the razor, what is left of it.
	Best       config.Case
	Candidates int
	// Stopped is empty while candidates are still being tried.
	Stopped string
	// Closing has the duels after the last candidate: the razor's, then the confirmation.
	Closing []Duel
}

// State decides what follows from the duels.
func (s Search) State() State {
	state := State{Best: s.Baseline}
	var screened []Duel
	for _, d := range s.Duels {
		if d.Stage != Screening {
			state.Closing = append(state.Closing, d)
			continue
		}
		if screened, state.Closing, state.Best = append(screened, d), nil, d.From; d.Result() == Won {
			state.Best = d.To
		}
	}
	state.Candidates = len(screened)
	if last := len(s.Duels) - 1; last >= 0 && s.Duels[last].Result() == Open {
		state.Next = &s.Duels[last]
		if state.Next.Stage == Screening {
			return state
		}
	}
	next, stopped := s.choose(state.Best, screened)
	if state.Stopped = stopped; stopped == "" {
		state.Next = cmp.Or(state.Next, &Duel{Stage: Screening, From: state.Best, To: next})
		return state
	}
	state.Best, state.Next = s.close(state.Best, state.Closing)
	return state
}

// Without a budget, a search tries this many candidates at most. It gives up on moves that no evidence suggests
// once so many in a row have lost; sooner for a program, where a run costs more and the profile shows more.
const defaultCandidates, patience, programPatience = 20, 10, 3

// nearCeiling is how close to the ceiling is close enough. A time well under it shows that fio's rate is no limit here.
const nearCeiling = 1.1

// choose returns the next candidate, or the reason to stop.
func (s Search) choose(best config.Case, screened []Duel) (next config.Case, stopped string) {
	seconds, losses := s.timeOf(best, screened), 0
	for _, d := range screened {
		if losses++; d.Result() == Won {
			losses = 0
		}
	}
	if s.GoalS > 0 && seconds <= s.GoalS {
		return next, GoalMet
	}
	gained := losses < len(screened)
	next, found := s.untried(best, s.suggested(best, gained), screened)
	if !found && seconds <= nearCeiling*s.CeilingS && seconds >= s.CeilingS/nearCeiling {
		return next, NearCeiling
	}
	patient := losses < patience
	if s.Baseline.Command != "" {
		patient = losses < programPatience && (!gained || s.GoalS > 0)
	}
	if !found && patient {
		next, found = s.untried(best, s.blind(), screened)
	}
	switch {
	case !found:
		return next, DiminishingReturns
	case s.spent(screened):
		return next, BudgetSpent
	}
	return next, ""
}

// timeOf leaves out the duel that a case won, if it has other runs, since winning favours lucky ones.
func (s Search) timeOf(best config.Case, screened []Duel) float64 {
	var won, later []float64
	for _, d := range screened {
		if d.Result() == Won {
			won, later = d.ToS, nil
		} else {
			later = append(later, d.FromS...)
		}
	}
	switch {
	case len(best.Differences(s.Baseline)) == 0:
		return s.BaselineS
	case len(later) > len(won):
		return stats.Median(later)
	}
	return stats.Median(slices.Concat(won, later))
}

func (s Search) spent(screened []Duel) bool {
	var runs int64
	var elapsed time.Duration
	for _, d := range screened {
		runs, elapsed = runs+int64(d.Runs), elapsed+d.Elapsed
	}
	switch budget := s.Baseline.Budget; {
	case budget.Runs > 0:
		return runs >= budget.Runs
	case budget.Time > 0:
		return elapsed >= budget.Time
	}
	return len(screened) >= defaultCandidates
}

// close takes each setting of the winner away in turn, the hardest to adopt first, and then has the rest confirmed.
func (s Search) close(best config.Case, closing []Duel) (shaved config.Case, next *Duel) {
	find := func(stage Stage, from, to config.Case) *Duel {
		for i, d := range slices.Backward(closing) {
			if d.Stage == stage && d.From.Identity() == from.Identity() && d.To.Identity() == to.Identity() {
				return &closing[i]
			}
		}
		return &Duel{Stage: stage, From: from, To: to}
	}
	keys := best.Differences(s.Baseline)
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(effortOf(b), effortOf(a)) })
	for _, key := range keys {
		without := s.tidy(best.Like(s.Baseline, key))
		// What cannot go is kept, and the confirmation tests a last setting.
		if without.Identity() == best.Identity() || without.Identity() == s.Baseline.Identity() || !s.possible(without) {
			continue
		}
		switch d := find(Razor, without, best); d.Result() {
		case Open:
			return best, d
		case Lost:
			best = without
		}
	}
	if d := find(Confirmation, s.Baseline, best); best.Identity() != s.Baseline.Identity() && d.Result() == Open {
		return best, d
	}
	return best, nil
}
