// Package tuner searches for the fastest settings. It is a pure function of the steps so far, so a search
// resumes wherever it was cut off. It runs nothing, and reads no run itself.
package tuner

import (
	"cmp"
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
)

// A Search is what is known when the next step is chosen.
type Search struct {
	Baseline config.Case
	Library  config.Library
	// IOComponents are those of Open MPI, or nil. FileSystem is the type of scratch.
	IOComponents []string
	FileSystem   string
	Style        Style
	// Choices has the knobs whose values the user lists in [search].
	Choices config.Section
	// Steps are in the order in which they began.
	Steps []Step
	// Leads returns the ideas that the evidence suggests for a case, best first, each as settings by key.
	Leads func(config.Case) []map[string]string
	// Veto reports a case that is unsafe, or whose settings have nothing to work on.
	Veto func(config.Case) bool
	// GoalS is the time that meets the goal, and CeilingS the least time that the storage allows; 0 if there is none.
	BaselineS, GoalS, CeilingS float64
	// ComputingS is the rest of the baseline's whole run.
	ComputingS float64
}

// A Style says how freely a search spends runs.
type Style struct {
	// Patience is how many candidates may lose in a row before the search gives up on moves that no evidence suggests.
	Patience int
	// StopsAtAGain: without a goal, the first gain ends the moves that no evidence suggests.
	StopsAtAGain bool
	// LayoutLast: under effort = auto, a new file layout is tried last, since it affects every reader of the files.
	LayoutLast bool
}

// Thorough suits cheap runs whose files nobody reads. Frugal suits costly runs with a detailed profile.
var (
	Thorough = Style{Patience: 10}
	Frugal   = Style{Patience: 3, StopsAtAGain: true, LayoutLast: true}
)

// A Stop is why no more candidates are tried. The words are those of the JSON.
type Stop string

// The reasons to stop. Going is none.
const (
	Going              Stop = ""
	GoalMet            Stop = "goal met"
	NearCeiling        Stop = "close to the ceiling"
	DiminishingReturns Stop = "diminishing returns"
	BudgetSpent        Stop = "budget spent"
)

// State is how far a search has come.
type State struct {
	// Next is the step to begin or go on with; nil once the search has ended.
	Next *Step
	// Best is the best case so far; after the Razor stage, without the settings that are not needed.
	Best       config.Case
	Candidates int
	Stopped    Stop
	// Closing has the steps after the last candidate: the razor's, then the confirmation.
	Closing []Step
}

// State decides what follows from the steps.
func (s Search) State() State {
	state := State{Best: s.Baseline}
	var screened []Step
	for _, step := range s.Steps {
		if step.Stage != Screening {
			state.Closing = append(state.Closing, step)
			continue
		}
		screened = append(screened, step)
		state.Closing, state.Best = nil, step.From
		if step.Result() == Won {
			state.Best = step.To
		}
	}
	state.Candidates = len(screened)
	if last := len(s.Steps) - 1; last >= 0 && s.Steps[last].Result() == Open {
		state.Next = &s.Steps[last]
		if state.Next.Stage == Screening {
			return state
		}
	}
	next, stopped := s.choose(state.Best, screened)
	state.Stopped = stopped
	if stopped == Going {
		state.Next = cmp.Or(state.Next, &Step{Stage: Screening, From: state.Best, To: next})
		return state
	}
	state.Best, state.Next = s.trimAndConfirm(state.Best, state.Closing)
	return state
}

// Without a budget, a search tries this many candidates at most.
const defaultCandidates = 20

// nearCeiling is how close to the ceiling is close enough.
const nearCeiling = 1.1

// choose returns the next candidate, or the reason to stop.
func (s Search) choose(best config.Case, screened []Step) (next config.Case, stopped Stop) {
	seconds, losses := s.timeOf(best, screened), 0
	for _, step := range screened {
		losses++
		if step.Result() == Won {
			losses = 0
		}
	}
	if s.GoalS > 0 && seconds <= s.GoalS {
		return next, GoalMet
	}
	gained := losses < len(screened)
	// After a gain, a new layout is worth its price only while the I/O is still a quarter of the run.
	const computingPerIO = 3
	next, found := s.untried(best, s.suggested(best, gained && seconds*computingPerIO < s.ComputingS), screened)
	if !found && s.CeilingS <= seconds && seconds <= nearCeiling*s.CeilingS {
		return next, NearCeiling
	}
	isSatisfied := s.Style.StopsAtAGain && gained && s.GoalS == 0
	if !found && losses < s.Style.Patience && !isSatisfied {
		next, found = s.untried(best, s.Blind(), screened)
	}
	switch {
	case !found:
		return next, DiminishingReturns
	case s.isBudgetSpent(screened):
		return next, BudgetSpent
	}
	return next, Going
}

// timeOf estimates the time of the best case. It leaves out the step that the case won if it has more runs from later
// steps, since winning favours lucky runs.
func (s Search) timeOf(best config.Case, screened []Step) float64 {
	var won, later []float64
	for _, step := range screened {
		if step.Result() == Won {
			won, later = step.ToS, nil
		} else {
			later = append(later, step.FromS...)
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

func (s Search) isBudgetSpent(screened []Step) bool {
	var runs int64
	var elapsed time.Duration
	for _, step := range screened {
		runs += int64(step.Runs)
		elapsed += step.Elapsed
	}
	switch budget := s.Baseline.Budget; {
	case budget.Runs > 0:
		return runs >= budget.Runs
	case budget.Time > 0:
		return elapsed >= budget.Time
	}
	return len(screened) >= defaultCandidates
}

// trimAndConfirm takes each setting of the winner away in turn, the hardest to adopt first, and then has the rest
// confirmed.
func (s Search) trimAndConfirm(best config.Case, closing []Step) (trimmed config.Case, next *Step) {
	find := func(stage Stage, from, to config.Case) *Step {
		for i, step := range slices.Backward(closing) {
			if step.Stage == stage && step.From.Identity() == from.Identity() && step.To.Identity() == to.Identity() {
				return &closing[i]
			}
		}
		return &Step{Stage: stage, From: from, To: to}
	}
	keys := best.Differences(s.Baseline)
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(effortOf(b), effortOf(a)) })
	for _, key := range keys {
		without := s.withoutIdleSettings(best.Like(s.Baseline, key))
		// A setting that cannot be taken away is kept. So is the last one, which the confirmation tests.
		left := without.Identity()
		if left == best.Identity() || left == s.Baseline.Identity() || !s.possible(without) {
			continue
		}
		switch step := find(Razor, without, best); step.Result() {
		case Open:
			return best, step
		case Lost:
			best = without
		}
	}
	if step := find(Confirmation, s.Baseline, best); best.Identity() != s.Baseline.Identity() && step.Result() == Open {
		return best, step
	}
	return best, nil
}
