package search

import (
	"cmp"

	"hdf5lab/internal/lab/compare"
)

// A Result is the outcome of a search.
type Result struct {
	Tuning Tuning
	// Deciding is the comparison that has the verdict. It is nil if no candidate beat the baseline.
	Deciding *compare.Comparison
	// Check is set if Deciding was made on a replay, and its fix is the one that is checked on the program.
	Check     *Check
	Confirmed bool
	// IsFromHypothesis: Deciding is the test of a hypothesis, and the search did not find its change.
	IsFromHypothesis bool
	// Candidates and Runs include the candidates and runs of the cures.
	Candidates, Runs int
}

// Ended returns the tuning, and whether the cures and the tuning have both ended.
func (s Search) Ended() (Tuning, bool) {
	if s.Flaw() != nil {
		return Tuning{}, false
	}
	t := s.Tuning()
	return t, t.Next == nil && len(s.candidatesPlan(t)) == 0
}

// Found is the result of a tuning that has ended, unless newer runs of the same settings say otherwise.
func (s Search) Found(t Tuning) Result {
	c := t.counted.Newest()
	if c == nil || !c.Fixed() {
		return s.result(t, nil)
	}
	if check := s.Check(); check != nil && check.Own != nil {
		return s.result(t, check.Own)
	}
	return s.result(t, cmp.Or(proofsOf(s.On).deciding[c.CandidateID], c))
}

// Best is the answer of tune: the lab's fix, even if a hypothesis found it and the search did not.
func (s Search) Best(t Tuning) Result {
	fix := s.Fix()
	if fix == nil {
		return s.Found(t)
	}
	r, check := s.result(t, fix), s.Check()
	r.IsFromHypothesis = fix.IsHypothesis() && (check == nil || check.Own != fix)
	return r
}

func (s Search) result(t Tuning, deciding *compare.Comparison) Result {
	cures := s.Cures().All
	r := Result{Tuning: t, Deciding: deciding, Candidates: t.Candidates + len(cures)}
	if screening := s.Screening(); screening != nil {
		r.Candidates = len(screening.Candidates)
		for _, c := range screening.Candidates {
			r.Runs += len(c.Runs)
		}
	}
	for _, c := range t.Steps {
		r.Runs += len(c.Runs)
	}
	for _, c := range cures {
		if c.Comparison != nil {
			r.Runs += len(c.Runs)
		}
	}
	if deciding == nil {
		return r
	}
	r.Confirmed = proofsOf(s.Lab).proves(deciding) || deciding == s.Fix()
	if check := s.Check(); check != nil && check.Proof == deciding {
		r.Check, r.Confirmed = check, r.Confirmed && check.Stands() && check.NoPrivateRun == nil
	}
	return r
}
