package experiment

import (
	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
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
	// Refusal says why it cannot run, if that is so.
	Refusal string
	// Attempts are all against this baseline. Standing is the one that answers it as it is now put, or nil.
	Attempts Comparisons
	Standing *Comparison
}

func pairsOf(c config.Case) int { return max(stats.MinPairs, int(c.Repeats)) }

// TestRuns is how many runs the test of one hypothesis takes.
func (v *View) TestRuns() int {
	return v.begin(store.Series{Pairs: pairsOf(v.Baseline)}, v.Baseline, v.Baseline).Size()
}

// Tests looks each hypothesis up in the record. Of two with the same case, it keeps the first.
func (v *View) Tests(hypotheses []Hypothesis) (tests []Test) {
	attempts := map[string]Comparisons{}
	for _, c := range v.Current().Where((*Comparison).IsHypothesis) {
		attempts[c.candidateID] = append(attempts[c.candidateID], c)
	}
	seen := map[string]bool{}
	for _, h := range hypotheses {
		id := h.Case.Identity()
		t := Test{Hypothesis: h, Refusal: v.Refusal(h.Case), Attempts: attempts[id]}
		if t.Refusal == "" {
			if seen[id] {
				continue
			}
			seen[id] = true
		}
		c := t.Attempts.Newest()
		if c != nil && !v.Retired(c) && c.On == v.Baseline.GoalOn && (c.Pairs >= pairsOf(h.Case) || c.Fault != nil) {
			t.Standing = c
		}
		tests = append(tests, t)
	}
	return tests
}

// open returns the attempt that a test's next runs belong to. With anew, one that ended before this command is not
// enough.
func (v *View) open(t Test, anew bool) *Comparison {
	c := t.Standing
	if c != nil && (!c.Ended() || v.ours(c) || !anew && !v.Again && !c.Failed()) {
		return c
	}
	series := store.Series{Role: hypothesisRole, Attempt: len(t.Attempts) + 1, Pairs: pairsOf(t.Case)}
	return v.begin(series, v.Baseline, t.Case)
}

// PlanTests returns the runs that the tests lack.
func (v *View) PlanTests(tests []Test, anew bool) (trials []store.Trial) {
	for _, t := range tests {
		if t.Refusal == "" {
			trials = append(trials, v.trials(v.open(t, anew), v.Baseline, t.Case)...)
		}
	}
	return trials
}

// RunsLeft counts the runs that PlanTests would return.
func (v *View) RunsLeft(tests []Test) (left int) {
	for _, t := range tests {
		if t.Refusal == "" {
			left += v.open(t, false).left()
		}
	}
	return left
}
