package experiment

import (
	"hdf5lab/config"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/store"
)

// A Hypothesis says that a case is faster than the baseline.
type Hypothesis struct {
	Name string
	Case config.Case
}

// A Test is a hypothesis with what the record has on it.
type Test struct {
	Hypothesis
	// Refusal is nil if it can run.
	Refusal *config.Refusal
	// Attempts are its comparisons against this baseline. Standing is the newest, if that is still valid under lab.ini
	// as it is now; otherwise nil.
	Attempts compare.Comparisons
	Standing *compare.Comparison

	view *View
}

// Tests are in the order in which they run.
type Tests []Test

// TestRuns is how many runs the test of one hypothesis takes.
func (s *Setup) TestRuns() int {
	return compare.ScheduleOf(store.Series{Pairs: PairsOf(s.Baseline)}, s.Traits).Size()
}

// TestsOf looks each hypothesis up in the record. Of two with the same case, it keeps the first.
func TestsOf(v *View, hypotheses ...Hypothesis) (tests Tests) {
	attempts := map[string]compare.Comparisons{}
	for _, c := range v.Current().Where((*compare.Comparison).IsHypothesis) {
		attempts[c.CandidateID] = append(attempts[c.CandidateID], c)
	}
	seen := map[string]bool{}
	for _, h := range hypotheses {
		id := h.Case.Identity()
		t := Test{Hypothesis: h, Refusal: v.Refusal(h.Case), Attempts: attempts[id], view: v}
		if t.Refusal == nil {
			if seen[id] {
				continue
			}
			seen[id] = true
		}
		c := t.Attempts.Newest()
		if c != nil && !v.Retired(c) && c.On == v.Baseline.GoalOn && (c.Pairs >= PairsOf(h.Case) || c.Fault != nil) {
			t.Standing = c
		}
		tests = append(tests, t)
	}
	return tests
}

// pairing returns the attempt that the test's next runs belong to.
func (t Test) pairing(repeatEnded bool) Pairing {
	v, c := t.view, t.Standing
	if c != nil && (!c.Ended() || v.AddedTo(c) || !repeatEnded && !v.Again && !c.Failed()) {
		return Resume(v, c, v.Baseline, t.Case)
	}
	series := store.Series{Role: compare.HypothesisRole, Attempt: len(t.Attempts) + 1, Pairs: PairsOf(t.Case)}
	return Begin(v, series, v.Baseline, t.Case)
}

// Plan returns the runs that the tests lack. With repeatEnded, an attempt that ended before this command is not enough.
func (tests Tests) Plan(repeatEnded bool) (trials []store.Trial) {
	for _, t := range tests {
		if t.Refusal == nil {
			trials = append(trials, t.pairing(repeatEnded).Trials()...)
		}
	}
	return trials
}

// Left counts the runs that Plan would return.
func (tests Tests) Left() (left int) {
	for _, t := range tests {
		if t.Refusal == nil {
			left += t.pairing(false).comparison.Left()
		}
	}
	return left
}
