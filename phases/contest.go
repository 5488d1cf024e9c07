package phases

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/tuner"
)

const hypothesisRole = "hypothesis"

// The arms of a series.
const fromArm, toArm = "from", "to"

// A contest is the runs of one series on one site: a hypothesis, or a duel of the search.
type contest struct {
	record.Series
	site     record.Site
	from, to config.Case
	// baseline is the identity of the case that the lab had as its baseline.
	baseline string
	runs     []*run
	// fault is set by the run that ended the contest early. warnings qualify one that goes on.
	fault    *fault
	warnings []string
}

// A fault is why a contest has no speed-up.
type fault struct {
	verdict outcome.Verdict
	reason  string
	run     *run
	// ofReference: the case that was to be beaten is at fault, not the candidate.
	ofReference bool
}

func (c *contest) isHypothesis() bool { return c.Role == hypothesisRole }

func (e *evidence) addToContest(r *run) {
	key := fmt.Sprint(r.Series)
	i := slices.IndexFunc(e.bySeries[key], func(c *contest) bool { return c.site.Comparable(r.Site) })
	if i < 0 {
		// A series that cannot be read matches no baseline; the settings of its runs have been read already.
		baseline, _ := config.Default().WithAll(r.Series.Baseline)
		c := &contest{Series: r.Series, site: r.Site, baseline: baseline.Identity()}
		c.from, _ = baseline.WithAll(c.From)
		c.to, _ = baseline.WithAll(c.To)
		i, e.bySeries[key], e.contests = len(e.bySeries[key]), append(e.bySeries[key], c), append(e.contests, c)
	}
	c := e.bySeries[key][i]
	if c.runs = append(c.runs, r); c.fault == nil {
		c.fault = c.inspect(r)
	}
}

// current returns the contests that were held against this baseline on this site.
func (v *view) current(keep func(*contest) bool) (contests []*contest) {
	baseline := v.baseline.Identity()
	for _, c := range v.contests {
		if c.baseline == baseline && keep(c) && c.site.Comparable(v.site) {
			contests = append(contests, c)
		}
	}
	return contests
}

// newContest returns one that has no runs yet.
func (v *view) newContest(series record.Series, from, to config.Case) *contest {
	series.On, series.Baseline = v.baseline.GoalOn, v.baseline.Over(config.Default())
	series.From, series.To = from.Over(v.baseline), to.Over(v.baseline)
	return &contest{Series: series, from: from, to: to}
}

// ours reports whether this command has added to the contest.
func (v *view) ours(c *contest) bool { return c.runs[len(c.runs)-1].Number >= v.firstNew }

// warmUps lists the arms of the untimed runs that open a contest of fixed size.
// A program runs twice, which shows whether its output is the same each time.
func (c *contest) warmUps() []string {
	switch {
	case c.Pairs == 0:
		return nil
	case c.from.Command != "":
		return []string{fromArm, fromArm, toArm}
	}
	return []string{fromArm, toArm}
}

func (c *contest) size() int { return len(c.warmUps()) + 2*c.Pairs }

func (c *contest) ended() bool { return c.fault != nil || c.Pairs > 0 && len(c.runs) >= c.size() }

func (c *contest) failed() bool { return c.fault != nil && c.fault.verdict == outcome.Crashed }

// armAt gives each pair a seeded order. The search's first run is the candidate's, since that may be all it takes.
func (c *contest) armAt(position int, seed int64) string {
	warmUps := c.warmUps()
	if position < len(warmUps) {
		return warmUps[position]
	}
	position -= len(warmUps)
	pair := position / 2
	toFirst := pair == 0 && c.Pairs == 0 || rand.New(rand.NewPCG(uint64(seed)<<32|uint64(c.Attempt)<<16|uint64(c.Step), uint64(pair))).IntN(2) == 0
	return either(toFirst == (position%2 == 0), toArm, fromArm)
}

// trials returns what is left of a contest of fixed size, or of the current pair of an open one.
// The cases are given again, since a stored series lacks the settings that only keep the books.
func (v *view) trials(c *contest, from, to config.Case) (trials []record.Trial) {
	end := cmp.Or(c.size(), len(c.runs)/2*2+2)
	for position := len(c.runs); position < end && c.fault == nil; position++ {
		arm, warmUp := c.armAt(position, v.baseline.Seed), position < len(c.warmUps())
		one, label := from, cmp.Or(from.Change(v.baseline), "baseline")
		if arm == toArm {
			one, label = to, cmp.Or(to.Change(v.baseline), "control")
			one.Timeout = min(one.Timeout, v.patience(c))
		}
		if arm == toArm && warmUp && one.Command == "" {
			if verified, _ := one.With("verify", "true"); len(verified.Refusals(v.site.Library)) == 0 {
				one = verified
			}
		}
		t := v.workload(label, one)
		t.Series, t.Arm, t.WarmUp, t.Repeat = c.Series, arm, warmUp, position
		trials = append(trials, t)
	}
	return trials
}

// patience is how long a candidate may take before it counts as hung. The search has no use for one that is merely very slow.
func (v *view) patience(c *contest) time.Duration {
	least, factor := 20*time.Second, 10.0
	if c.isHypothesis() {
		least, factor = time.Minute, 50
	}
	var longest float64
	for _, r := range append(c.arm(fromArm), v.sample(v.baselineWant()).runs...) {
		longest = max(longest, r.ElapsedS())
	}
	if longest == 0 {
		return v.baseline.Timeout
	}
	return max(least, time.Duration(factor*longest*float64(time.Second)).Round(time.Second))
}

// arm returns the good runs of one side, warm-ups included.
func (c *contest) arm(name string) []*run {
	return without(c.runs, func(r *run) bool { return r.Arm != name || r.Status != record.OK })
}

// timed returns the runs of one side whose times count.
func (c *contest) timed(name string) []*run {
	return without(c.arm(name), func(r *run) bool { return r.WarmUp })
}

// times returns the times of both sides. Where the candidate moves other bytes, its times are scaled to the reference's.
func (c *contest) times(d side) (from, to []float64) {
	from, to = d.times(c.timed(fromArm)), d.times(c.timed(toArm))
	if scale := c.payloadRatio(d); scale != 1 {
		for i := range to {
			to[i] /= scale
		}
	}
	return from, to
}

// payloadRatio is 1 unless the workload itself was changed.
func (c *contest) payloadRatio(d side) float64 {
	from, to := c.arm(fromArm), c.arm(toArm)
	if c.knobsOnly() || len(from) == 0 || len(to) == 0 || d.bytes(from[0]) == 0 || d.bytes(to[0]) == 0 {
		return 1
	}
	return d.bytes(to[0]) / d.bytes(from[0])
}

func (c *contest) knobsOnly() bool { return onlyKnobs(c.to.Differences(c.from)) }

func onlyKnobs(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		setting, _ := config.Lookup(key) // an unknown key has no role
		return setting.Role != config.Knob
	})
}

func (c *contest) duel() tuner.Duel {
	d := tuner.Duel{Stage: tuner.Stage(c.Role), From: c.from, To: c.to, Pairs: c.Pairs, Runs: len(c.runs)}
	d.FromS, d.ToS = c.times(side(c.On))
	if c.from.Command != "" {
		d.LeastS = stats.Median(wall.times(c.timed(fromArm))) / 100
	}
	if c.fault != nil {
		d.FromBroken, d.ToBroken = c.fault.ofReference, !c.fault.ofReference
	}
	for _, r := range c.runs {
		d.Elapsed += time.Duration(r.ElapsedS() * float64(time.Second))
	}
	return d
}
