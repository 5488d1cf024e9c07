package experiment

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/lab/tuner"
)

// The roles of a series that is no step of the search, and the arms of any series. They are stored in runs.
const (
	hypothesisRole = "hypothesis"
	cureRole       = "cure"
	referenceArm   = "from"
	candidateArm   = "to"
)

// A Comparison is the interleaved runs of two cases on one site: a test of a hypothesis, or a step of the search.
type Comparison struct {
	store.Series
	Reference, Candidate config.Case
	Runs                 evidence.Runs
	// Fault is set by the run that ended the comparison early.
	Fault *Fault
	// KnobsOnly: both cases do the same work, and are measured in the same way.
	KnobsOnly bool

	subject subject.Subject
	traits  subject.Traits
	site    store.Site
	// baselineID is the identity of the case that the lab had as its baseline.
	baselineID, candidateID string
	// warnings qualify a comparison that goes on.
	warnings []string
}

func newComparison(series store.Series, s subject.Subject, reference, candidate config.Case) *Comparison {
	return &Comparison{
		Series: series, Reference: reference, Candidate: candidate,
		KnobsOnly: evidence.OnlyKnobs(candidate.Differences(reference)...),
		subject:   s, traits: s.Traits(reference), candidateID: candidate.Identity(),
	}
}

// begin returns a comparison that has no runs yet.
func (v *View) begin(series store.Series, reference, candidate config.Case) *Comparison {
	series.On, series.Baseline = v.Baseline.GoalOn, v.Baseline.Over(config.Default())
	series.From, series.To = reference.Over(v.Baseline), candidate.Over(v.Baseline)
	return newComparison(series, v.Subject, reference, candidate)
}

// Comparisons are ordered oldest first.
type Comparisons []*Comparison

// Where returns a new list of the comparisons that pass a test.
func (cs Comparisons) Where(keep func(*Comparison) bool) (kept Comparisons) {
	for _, c := range cs {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// Newest returns the last comparison, or nil.
func (cs Comparisons) Newest() *Comparison {
	if len(cs) == 0 {
		return nil
	}
	return cs[len(cs)-1]
}

// IsHypothesis reports a test that the user or a finding asked for.
func (c *Comparison) IsHypothesis() bool { return c.Role == hypothesisRole }

// IsStep reports a step of the search.
func (c *Comparison) IsStep() bool { return !c.IsHypothesis() && c.Role != cureRole }

// Stage is that of a step of the search.
func (c *Comparison) Stage() tuner.Stage { return tuner.Stage(c.Role) }

// Fixed reports whether the size was fixed beforehand. Only such a comparison has a verdict.
func (c *Comparison) Fixed() bool { return c.Pairs > 0 }

// Change names the candidate.
func (c *Comparison) Change() string {
	return cmp.Or(c.Candidate.Change(c.Reference), "control (no change)")
}

// warmUps lists the arms of the untimed runs that open a comparison of fixed size.
func (c *Comparison) warmUps() []string {
	switch {
	case !c.Fixed():
		return nil
	case c.traits.RunsProgram:
		// Two runs show whether the output is the same each time.
		return []string{referenceArm, referenceArm, candidateArm}
	}
	return []string{referenceArm, candidateArm}
}

// Size is the number of runs that a comparison of fixed size takes.
func (c *Comparison) Size() int { return len(c.warmUps()) + 2*c.Pairs }

// Ended reports a fault, or that a comparison of fixed size has all its runs.
func (c *Comparison) Ended() bool { return c.Fault != nil || c.Fixed() && len(c.Runs) >= c.Size() }

// Failed reports that one of its runs did not finish, or cannot be used.
func (c *Comparison) Failed() bool { return c.Fault != nil && c.Fault.Verdict == compare.Failed }

// armAt gives each pair a seeded order. A step's first run is the candidate's, since that may be all it takes.
func (c *Comparison) armAt(position int, seed int64) string {
	warmUps := c.warmUps()
	if position < len(warmUps) {
		return warmUps[position]
	}
	position -= len(warmUps)
	pair := position / 2
	random := rand.New(rand.NewPCG(uint64(seed)<<32|uint64(c.Attempt)<<16|uint64(c.Step), uint64(pair)))
	candidateFirst := pair == 0 && !c.Fixed() || random.IntN(2) == 0
	if candidateFirst == (position%2 == 0) {
		return candidateArm
	}
	return referenceArm
}

// left is the number of runs that a comparison of fixed size lacks, or that the current pair of an open one lacks.
func (c *Comparison) left() int {
	switch {
	case c.Fault != nil:
		return 0
	case c.Fixed():
		return max(0, c.Size()-len(c.Runs))
	}
	return 2 - len(c.Runs)%2
}

// trials returns the runs that are left. The cases are given again, since a stored series lacks the settings that do
// not change what is measured, such as timeout.
func (v *View) trials(c *Comparison, reference, candidate config.Case) (trials []store.Trial) {
	if c.left() == 0 {
		return nil
	}
	label := cmp.Or(candidate.Change(v.Baseline), "control")
	candidate.Timeout = min(candidate.Timeout, v.patience(c))
	with := subject.Instrument{Screening: !c.Fixed(), UnrecordedLike: v.recordedLike(c)}
	ofReference := v.Subject.Trial(cmp.Or(reference.Change(v.Baseline), "baseline"), reference, v.Place, with)
	ofCandidate := v.Subject.Trial(label, candidate, v.Place, with)
	for position := len(c.Runs); len(trials) < c.left(); position++ {
		t := ofReference
		arm, warmUp := c.armAt(position, v.Baseline.Seed), position < len(c.warmUps())
		if arm == candidateArm && warmUp {
			t = v.Subject.Trial(label, candidate, v.Place, subject.Instrument{Verify: true})
		} else if arm == candidateArm {
			t = ofCandidate
		}
		t.Series, t.Arm, t.WarmUp, t.Repeat = c.Series, arm, warmUp, position
		trials = append(trials, t)
	}
	return trials
}

// recordedLike returns a warm-up if the timed runs of a comparison are to go unrecorded, and otherwise nil. Between
// recorded runs, the cost of the library would not count against the candidate, and exec has that cost. So they serve
// only where the warm-ups have shown a gain well above it.
func (v *View) recordedLike(c *Comparison) *evidence.Run {
	references, candidates := c.arm(referenceArm), c.arm(candidateArm)
	if !c.Fixed() || !c.traits.RunsProgram || len(references) == 0 || len(candidates) == 0 ||
		!v.recordingMatters(references[0]) {
		return nil
	}
	savedS := references[0].Seconds(evidence.Total) - candidates[0].Seconds(evidence.Total)
	if savedS > references[0].Observation.Footprint(v.Site).WatchingS {
		return nil
	}
	return references[0]
}

// patience is how long a candidate may take before it counts as hung. The search has no use for a very slow one.
func (v *View) patience(c *Comparison) time.Duration {
	least, factor := 20*time.Second, 10.0
	if c.IsHypothesis() {
		least, factor = time.Minute, 50
	}
	var longestS float64
	for _, r := range append(c.arm(referenceArm), v.BaselineSample().Runs...) {
		longestS = max(longestS, r.ElapsedS())
	}
	if longestS == 0 {
		return v.Baseline.Timeout
	}
	return max(least, duration(factor*longestS).Round(time.Second))
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// arm returns the good runs of one case, warm-ups included.
func (c *Comparison) arm(name string) evidence.Runs {
	return c.Runs.Where(func(r *evidence.Run) bool { return r.Arm == name && r.OK() })
}

func isTimed(r *evidence.Run) bool { return !r.WarmUp }

// Before returns the reference's runs whose times count.
func (c *Comparison) Before() evidence.Runs { return c.arm(referenceArm).Where(isTimed) }

// After returns the candidate's runs whose times count.
func (c *Comparison) After() evidence.Runs { return c.arm(candidateArm).Where(isTimed) }

// Side is the time that is compared.
func (c *Comparison) Side() evidence.Side { return c.Runs.Timeable(evidence.Side(c.On)) }

// Sides returns the times that both cases have.
func (c *Comparison) Sides() (sides []evidence.Side) {
	if c.Side() == evidence.Wall {
		return []evidence.Side{evidence.Wall}
	}
	for _, side := range []evidence.Side{evidence.Write, evidence.Read, evidence.Total, evidence.Wall} {
		before, after := c.times(side)
		if len(before) > 0 && len(after) > 0 && (side != evidence.Wall || c.traits.RunsProgram) {
			sides = append(sides, side)
		}
	}
	return sides
}

// times scales the candidate's times to the reference's bytes, where it moves others.
func (c *Comparison) times(side evidence.Side) (before, after []float64) {
	before, after = c.Before().Times(side), c.After().Times(side)
	ratio := c.payloadRatio(side)
	for i := range after {
		after[i] /= ratio
	}
	return before, after
}

// isSameWork reports cases that give the program the same results, by other knobs or by advice.
func (c *Comparison) isSameWork() bool {
	return c.KnobsOnly || evidence.OnlyKnobs(slices.DeleteFunc(c.Candidate.Differences(c.Reference),
		func(key string) bool {
			return slices.Contains(c.Candidate.Advised(), key)
		})...)
}

// payloadRatio is 1 unless the workload itself was changed.
func (c *Comparison) payloadRatio(side evidence.Side) float64 {
	if c.isSameWork() {
		return 1
	}
	before, after := c.arm(referenceArm), c.arm(candidateArm)
	if len(before) == 0 || len(after) == 0 || before[0].Bytes(side) == 0 || after[0].Bytes(side) == 0 {
		return 1
	}
	return after[0].Bytes(side) / before[0].Bytes(side)
}

// Alone is the speed-up with an interval that allows for no other comparison. For a step that stopped as soon as it
// looked decided, it is too hopeful.
func (c *Comparison) Alone() stats.Comparison {
	before, after := c.times(c.Side())
	return stats.Compare(before, after, 1)
}

// ReplayedShare is 1, unless the runs are replays of a part of a trace.
func (c *Comparison) ReplayedShare() float64 {
	for _, r := range c.Runs {
		if share := r.Metrics[evidence.ReplayedShare]; share > 0 {
			return share
		}
	}
	return 1
}

// Medium is what the runs were made on: benchmark, program or replay.
func (c *Comparison) Medium() string { return string(c.traits.Medium) }

// Result is how the candidate of a step did.
func (c *Comparison) Result() tuner.Result { return c.step().Result() }

// leastShare is how much of the whole run a fix has to save.
const leastShare = 0.01

// Negligible says why a step that looks faster was lost, or returns "".
func (c *Comparison) Negligible() string {
	if !c.step().IsNegligible() {
		return ""
	}
	return fmt.Sprintf("it saves under %s of the program's whole run of %s", units.Percent(leastShare),
		units.Seconds(wholeRunS(c.Before())))
}

func (c *Comparison) step() tuner.Step {
	step := tuner.Step{Stage: c.Stage(), From: c.Reference, To: c.Candidate, Pairs: c.Pairs, Runs: len(c.Runs)}
	step.FromS, step.ToS = c.times(c.Side())
	if before := c.Before(); c.traits.RunsProgram || len(before) > 0 && before[0].Metrics[evidence.ProgramS] > 0 {
		step.LeastS = leastShare * wholeRunS(before)
	}
	// The tuner sets these times against those of the whole.
	for _, times := range [][]float64{step.FromS, step.ToS} {
		for i := range times {
			times[i] /= c.ReplayedShare()
		}
	}
	step.ToBroken = c.Stage() == tuner.Screening && (c.Unproven() != "" || c.Drawback() != "")
	if c.Fault != nil {
		step.FromBroken, step.ToBroken = c.Fault.OfReference, !c.Fault.OfReference
	}
	for _, r := range c.Runs {
		step.Elapsed += duration(r.ElapsedS())
	}
	return step
}
