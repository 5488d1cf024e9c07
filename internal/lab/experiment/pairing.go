package experiment

import (
	"cmp"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
)

// A Pairing plans the runs of one comparison. It has the two cases as the lab has them now, since a stored series lacks
// the settings that do not change what is measured, such as timeout.
type Pairing struct {
	view                 *View
	reference, candidate config.Case
	comparison           *compare.Comparison
	isWhole              bool
}

// Whole makes the runs replay the whole trace, even if the view has a slice.
func (p Pairing) Whole(isWhole bool) Pairing {
	p.isWhole = isWhole
	return p
}

// PairsOf is the size of a comparison that gives a verdict on a case.
func PairsOf(c config.Case) int { return max(stats.MinPairs, int(c.Repeats)) }

// Begin plans a new comparison. The series needs only its role, its attempt and step, and its size.
func Begin(v *View, series store.Series, reference, candidate config.Case) Pairing {
	series.On, series.Baseline = v.Baseline.GoalOn, v.Baseline.Over(config.Default())
	series.From, series.To = reference.Over(v.Baseline), candidate.Over(v.Baseline)
	return Resume(v, v.Record.Draft(series, reference, candidate), reference, candidate)
}

// Resume plans the rest of a comparison.
func Resume(v *View, c *compare.Comparison, reference, candidate config.Case) Pairing {
	return Pairing{view: v, comparison: c, reference: reference, candidate: candidate}
}

// Trials returns the runs that are left.
func (p Pairing) Trials() (trials []store.Trial) {
	v, c, candidate := p.view, p.comparison, p.candidate
	if c.Left() == 0 {
		return nil
	}
	label := cmp.Or(candidate.Change(v.Baseline), "control")
	candidate.Timeout = min(candidate.Timeout, p.candidateTimeout())
	isSlice := v.Slices && !p.isWhole
	with := subject.Instrument{Screening: isSlice, UnrecordedLike: p.unrecordedLike()}
	ofReference := v.Subject.Trial(cmp.Or(p.reference.Change(v.Baseline), "baseline"), p.reference, v.Place, with)
	ofCandidate := v.Subject.Trial(label, candidate, v.Place, with)
	for position := len(c.Runs); len(trials) < c.Left(); position++ {
		t := ofReference
		arm, warmUp := c.Schedule().At(position, v.Baseline.Seed)
		if arm == compare.CandidateArm && warmUp {
			t = v.Subject.Trial(label, candidate, v.Place, subject.Instrument{Verify: true, Screening: isSlice})
		} else if arm == compare.CandidateArm {
			t = ofCandidate
		}
		t.Series, t.Arm, t.WarmUp, t.Repeat = c.Series, arm, warmUp, position
		trials = append(trials, t)
	}
	return trials
}

// unrecordedLike returns a warm-up run if the timed runs are not to be recorded, and otherwise nil. When both cases are
// recorded, both pay for the preload library; under exec only the candidate does. So recorded runs are used only if the
// warm-ups have shown a gain above that cost.
func (p Pairing) unrecordedLike() *evidence.Run {
	c := p.comparison
	references, candidates := c.Arm(compare.ReferenceArm), c.Arm(compare.CandidateArm)
	if !c.Fixed() || !c.Traits.RunsProgram || len(references) == 0 || len(candidates) == 0 ||
		!p.view.RecordingMatters(references[0]) {
		return nil
	}
	savedS := references[0].Seconds(evidence.Total) - candidates[0].Seconds(evidence.Total)
	if savedS > references[0].Observation.Footprint(p.view.Site).WatchingS {
		return nil
	}
	return references[0]
}

// candidateTimeout is how long a candidate may take before it counts as hung. It is shorter in a search, which has no
// use for a very slow candidate.
func (p Pairing) candidateTimeout() time.Duration {
	least, factor := 20*time.Second, 10.0
	if p.comparison.IsHypothesis() {
		least, factor = time.Minute, 50
	}
	var longestS float64
	for _, r := range append(p.comparison.Arm(compare.ReferenceArm), p.view.BaselineSample().Runs...) {
		longestS = max(longestS, r.ElapsedS()/evidence.Runs{r}.ReplayedShare())
	}
	if longestS == 0 {
		return p.view.Baseline.Timeout
	}
	return max(least, units.Duration(factor*longestS).Round(time.Second))
}

// RecordingMatters reports a program whose recorded time cannot stand for that of a plain run. It is false where the
// user has asked for a measurement that only the library can make.
func (s *Setup) RecordingMatters(recorded *evidence.Run) bool {
	const negligibleShare = 0.02
	mayGoUnrecorded := !s.Baseline.Sync && !s.Baseline.ColdRead && s.GoalSide() == evidence.Total
	return mayGoUnrecorded &&
		recorded.Observation.Footprint(s.Site).WatchingS > negligibleShare*recorded.Seconds(evidence.Wall)
}
