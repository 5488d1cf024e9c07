package search

import (
	"cmp"
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/lab/tuner"
)

// A Candidate is a change that is tried on the replay. Its time only ranks it: a confirmation gives the result.
type Candidate struct {
	Case config.Case
	// Finding is the finding that has proposed the change. Its Rule is "" if there is none.
	Finding diagnose.Finding
	Runs    evidence.Runs
	// Failed is its run, if that went wrong or is no faithful replay.
	Failed   *evidence.Run
	Drawback *Drawback
	// Seconds is its time, and SavedS the baseline's time less that. Both are scaled to the whole trace.
	Seconds, SavedS float64
	// Wins: it gains enough to be told from noise, and to matter.
	Wins bool
}

// IsAdvice reports a change that only the user can make.
func (c *Candidate) IsAdvice() bool { return len(c.Case.Advised()) > 0 }

// A Screening is the second stage of a search on a replay. Each idea runs once against a baseline that all share, the
// likeliest large gain first. Then the best are tried with the others on top.
type Screening struct {
	Candidates []*Candidate
	Stopped    tuner.Stop
	// Baseline has the baseline's runs, and BaselineS the time of the fastest, scaled to the whole trace.
	Baseline  evidence.Runs
	BaselineS float64

	view   *experiment.View
	limits tuner.Search
	// wrapperS is the time of the recorded program in packages of Python.
	wrapperS float64
	// next has the runs that the screening waits for. spentS is the time that the candidates' runs have taken so far.
	next   []store.Trial
	spentS float64
	runs   int64
}

// leastGain is the speed-up that one run can tell from noise, more often than not.
const leastGain = 1.15

func screen(v *experiment.View, recorded *evidence.Run) *Screening {
	baseline := v.BaselineSample().Runs
	s := &Screening{view: v, Baseline: baseline, limits: limitsOf(v)}
	s.BaselineS = slices.Min(baseline.Times(v.GoalSide())) / baseline.ReplayedShare()
	if p, err := recorded.Profile(); err == nil {
		s.wrapperS = p.LikelyWrapperS()
	}
	ideas := s.ideas()
	for _, own := range ideas {
		if s.couldBeBest(own) {
			s.try(own, s.view.Baseline)
		}
	}
	s.guess()
	for _, forAdvice := range []bool{true, false} {
		s.combine(ideas, forAdvice)
	}
	if s.next == nil {
		s.Stopped = cmp.Or(s.Stopped, tuner.DiminishingReturns)
	}
	return s
}

// leastSavedS is what a change has to save in HDF5 to be worth the user's while. Advice that takes calls away saves the
// wrapper's time with them, which a replay does not have.
func (s *Screening) leastSavedS(isAdvice bool) float64 {
	const shareOfShortRun, longS = 0.03, 1
	runS := max(s.Baseline.WholeRunS(), s.BaselineS)
	if isAdvice {
		runS *= s.BaselineS / (s.BaselineS + s.wrapperS)
	}
	return max(s.BaselineS*(1-1/leastGain), min(shareOfShortRun*runS, max(longS, LeastShare*runS)))
}

// couldBeBest is false for an idea that cannot save more than an earlier candidate has saved. Advice also has to beat
// the settings, since those need no edit.
func (s *Screening) couldBeBest(own idea) bool {
	savedS := s.leastSavedS(own.isAdvice)
	for _, c := range s.Candidates {
		if c.Wins && (!c.IsAdvice() || own.isAdvice && !restructures(c.Case)) {
			savedS = max(savedS, c.SavedS+0.1*s.BaselineS)
		}
	}
	return own.isRequired || min(own.likelyS, s.BaselineS) >= savedS
}

// mayGoOn reports whether another candidate may be tried. It sets Stopped when the goal is met or the budget is spent.
func (s *Screening) mayGoOn(isRequired bool) bool {
	const leastCandidates, leastS, mostS = 2, 4, 20
	budget := s.view.Baseline.Budget
	switch best := s.best(false); {
	case s.next != nil || s.Stopped == tuner.GoalMet:
		return false
	case s.limits.GoalS > 0 && best != nil && best.Seconds <= s.limits.GoalS:
		s.Stopped = tuner.GoalMet
	case budget.Runs > 0 && s.runs >= budget.Runs, budget.Time > 0 && units.Duration(s.spentS) >= budget.Time:
		s.Stopped = tuner.BudgetSpent
	case budget.Runs > 0 || budget.Time > 0 || isRequired || len(s.Candidates) < leastCandidates:
		return true
	// While no candidate has won, the screening goes on twice as long.
	case s.spentS >= min(leastS+s.BaselineS/2, mostS)*float64(1+oneIf(best == nil && s.best(true) == nil)):
		s.Stopped = tuner.BudgetSpent
	default:
		return true
	}
	return false
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// try returns nil for an idea that is not possible on top of a case, is not new, or has yet to run.
func (s *Screening) try(own idea, onTopOf config.Case) *Candidate {
	to, isPossible := s.limits.Move(onTopOf, own.move)
	id := to.Identity()
	isKnown := id == s.view.BaselineID || slices.ContainsFunc(s.Candidates, func(c *Candidate) bool {
		return c.Case.Identity() == id
	})
	if !isPossible || isKnown || !s.isSafe(to) || !s.mayGoOn(own.isRequired) {
		return nil
	}
	c := &Candidate{Case: to, Finding: own.finding}
	if !s.measure(c, 1) {
		return nil
	}
	// One run can overstate a small gain, so a new best candidate gets a second run.
	const sureGain = 2
	if c.Wins && c.Seconds*sureGain > s.BaselineS && s.isBest(c) && !s.measure(c, 2) {
		return nil
	}
	s.Candidates = append(s.Candidates, c)
	return c
}

func (s *Screening) isBest(c *Candidate) bool {
	best := s.best(c.IsAdvice())
	return best == nil || c.Seconds < best.Seconds
}

// measure gives a candidate its first count runs and judges it. If a run is missing, it plans that and returns false.
func (s *Screening) measure(c *Candidate, count int) (isDone bool) {
	v, limited := s.view, c.Case
	// A very slow candidate is of no use, so it gets a short time-out. But repacking an input may take any time.
	if len(c.Case.Family("input.")) == 0 {
		limited.Timeout = min(limited.Timeout, units.Duration(3*s.Baseline[0].ElapsedS()+5).Round(time.Second))
	}
	want := v.Screened(c.Case.Change(v.Baseline), limited, count)
	runs, _ := v.Record.Repeats(want, v.Site)
	if runs = runs.Where(func(r *evidence.Run) bool { return r.Number > s.Baseline[0].Number }); len(runs) < count {
		want.Repeat = len(runs)
		s.next = []store.Trial{want.Trial}
		return false
	}
	newest := runs[count-1]
	s.spentS, s.runs, c.Runs = s.spentS+newest.ElapsedS(), s.runs+1, runs[:count]
	if c.Wins = false; !newest.OK() || newest.Seconds(v.GoalSide()) <= 0 || c.Runs.Fidelity().IsUnusable() {
		c.Failed = newest
		return true
	}
	c.Seconds = stats.Median(c.Runs.Times(v.GoalSide())) / c.Runs.ReplayedShare()
	c.SavedS, c.Drawback = s.BaselineS-c.Seconds, drawbackOf(v.Baseline, c.Case, s.Baseline, c.Runs)
	c.Wins = c.SavedS >= s.leastSavedS(c.IsAdvice()) && c.Drawback == nil
	return true
}

// best returns the fastest of the winners that are advice, or of the others; or nil.
func (s *Screening) best(isAdvice bool) (best *Candidate) {
	for _, c := range s.Candidates {
		if c.Wins && c.IsAdvice() == isAdvice && (best == nil || c.Seconds < best.Seconds) {
			best = c
		}
	}
	return best
}

// guess tries a few of the usual settings, where no idea has won and there is time to gain.
func (s *Screening) guess() {
	veto, tried := experiment.VetoOf(s.view), 0
	if s.improvableSeconds() < s.leastSavedS(false) {
		return
	}
	for _, move := range s.limits.Blind() {
		if s.best(true) != nil || s.best(false) != nil || tried >= s.limits.Style.Patience {
			return
		}
		if to, isPossible := s.limits.Move(s.view.Baseline, move); isPossible && !veto.Forbids(to) {
			tried += oneIf(s.try(idea{move: move}, s.view.Baseline) != nil)
		}
	}
}

// combine tries the other ideas on top of the best candidate, as long as there is time left to gain. Some ideas gain
// only together.
func (s *Screening) combine(ideas []idea, forAdvice bool) {
	const mostTried, leastShareLeft = 3, 0.15
	leader := s.best(forAdvice)
	if leader == nil {
		return
	}
	tried := 0
	for _, own := range slices.Concat(s.ideasAfter(leader), ideas) {
		leftS := leader.Seconds
		if tried == mostTried || leftS < max(leastShareLeft*s.BaselineS, s.leastSavedS(forAdvice)) {
			return
		}
		isNew := !slices.ContainsFunc(leader.Case.Differences(s.view.Baseline), func(key string) bool {
			return own.move[key] != ""
		})
		if !isNew || own.isAdvice && !forAdvice || own.likelyS < leftS/4 && !own.isRequired || s.hasFailed(own) {
			continue
		}
		own.finding = leader.Finding
		if both := s.try(own, leader.Case); both != nil {
			// The added change has to bring a clear gain of its own.
			if tried++; both.Wins && both.Seconds*leastGain <= leftS && restructures(both.Case) == restructures(leader.Case) {
				leader = both
			} else {
				both.Wins = false
			}
		}
	}
}

// hasFailed reports an idea that, when tried alone, failed, had a drawback or made the replay much slower.
func (s *Screening) hasFailed(own idea) bool {
	to, _ := s.limits.Move(s.view.Baseline, own.move)
	return slices.ContainsFunc(s.Candidates, func(c *Candidate) bool {
		return c.Case.Identity() == to.Identity() && (c.Failed != nil || c.Drawback != nil || c.Seconds > 2*s.BaselineS)
	})
}

// ranking returns the winners of one kind in the order in which they are worth a confirmation. Of those that save
// nearly the most, the easiest comes first.
func (s *Screening) ranking(isOfKind func(*Candidate) bool) (ranked []*Candidate) {
	const nearly = 0.92
	for _, c := range s.Candidates {
		if c.Wins && isOfKind(c) {
			ranked = append(ranked, c)
		}
	}
	if ranked == nil {
		return nil
	}
	slices.SortStableFunc(ranked, func(a, b *Candidate) int { return cmp.Compare(a.Seconds, b.Seconds) })
	near := 1
	for near < len(ranked) && ranked[near].SavedS >= nearly*ranked[0].SavedS {
		near++
	}
	slices.SortStableFunc(ranked[:near], func(a, b *Candidate) int {
		own, other := a.Case.Over(s.view.Baseline), b.Case.Over(s.view.Baseline)
		return cmp.Or(cmp.Compare(tuner.EffortOf(own), tuner.EffortOf(other)), cmp.Compare(len(own), len(other)))
	})
	return ranked
}

// Negligible returns a candidate that looked faster and saves too little of the whole run, or nil. s may be nil.
func (s *Screening) Negligible() *Candidate {
	for i := 0; s != nil && i < len(s.Candidates); i++ {
		if c := s.Candidates[i]; !c.Wins && c.Failed == nil && c.Drawback == nil && c.Seconds*leastGain <= s.BaselineS &&
			c.SavedS < s.leastSavedS(c.IsAdvice()) {
			return c
		}
	}
	return nil
}

// confirmsOnWhole reports a case that is confirmed on the whole trace, not on a slice. That is affordable if the trace
// is short and the gain is clear, so that few pairs are needed. A slice shows too little of a gain that grows with the
// number of calls. s may be nil.
func (s *Screening) confirmsOnWhole(to config.Case) bool {
	const shortS, clearGain = 3, 1.3
	id := to.Identity()
	return s != nil && s.BaselineS <= shortS && slices.ContainsFunc(s.Candidates, func(c *Candidate) bool {
		return c.Case.Identity() == id && c.Seconds*clearGain <= s.BaselineS
	})
}

// HeldBack says why the candidate's repacked copy of an input was not made, or is not advised. It is "" for any other
// candidate.
func (c *Candidate) HeldBack() string {
	if c.Failed == nil {
		return ""
	}
	return subject.RepackHeldBack(c.Failed)
}
