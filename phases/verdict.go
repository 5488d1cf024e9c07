package phases

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
)

// family counts the comparisons that had the same chance to come out faster by luck: those of this role against this baseline.
func (v *view) family(c *contest) (size int) {
	for _, other := range v.contests {
		if other.Role == c.Role && other.baseline == c.baseline && other.fault == nil && other.site.Comparable(c.site) {
			size++
		}
	}
	return size
}

func (v *view) compare(c *contest, d side) stats.Comparison {
	from, to := c.times(d)
	return stats.Compare(from, to, v.family(c))
}

func speedupOf(c stats.Comparison) (s outcome.Speedup) {
	if c.Speedup > 0 {
		s.Speedup = &c.Speedup
	}
	if c.Bounded {
		s.Low, s.High = &c.Low, &c.High
	}
	return s
}

// speedupText words a speed-up with its interval.
func speedupText(c stats.Comparison) string {
	if !c.Bounded {
		return units.Factor(c.Speedup) + " (no interval)"
	}
	return fmt.Sprintf("%s (95%% interval %s)", units.Factor(c.Speedup), span(c.Low, c.High, units.Factor))
}

func speedupCell(c stats.Comparison) outcome.Cell {
	if c.Speedup == 0 {
		return outcome.Text("")
	}
	return medianCell(stats.Summary{N: 1, Median: c.Speedup, Low: c.Low, High: c.High, Bounded: c.Bounded}, units.Factor)
}

// change names a contest's candidate.
func (c *contest) change() string { return cmp.Or(c.to.Change(c.from), "control (no change)") }

// judge gives the verdict of a contest that has ended.
func (v *view) judge(c *contest) outcome.Tested {
	t := outcome.Tested{On: c.On, Settings: c.to.Over(c.from), Runs: len(c.runs), Warnings: append([]string{}, c.warnings...)}
	if c.fault != nil {
		t.Verdict, t.Summary = c.fault.verdict, c.fault.reason+"."
		return t
	}
	compared := v.compare(c, side(c.On))
	t.Verdict, t.Speedup = compared.Verdict, speedupOf(compared)
	t.Summary = fmt.Sprintf("a speed-up of %s in the %s time, from %d interleaved pairs of runs", speedupText(compared), c.On, c.Pairs)
	if family := v.family(c); family > 1 {
		t.Summary += fmt.Sprintf(", corrected for %d comparisons", family)
	}
	t.Summary += "."
	if c.from.Command != "" {
		whole := v.compare(c, wall)
		speedup := speedupOf(whole)
		t.Wall, t.Summary = &speedup, fmt.Sprintf("%s For the whole run it is %s.", t.Summary, speedupText(whole))
		if t.Verdict == outcome.Faster && whole.Verdict == outcome.Slower {
			t.Verdict, t.Summary = outcome.Slower, t.Summary+" The time has only moved out of HDF5."
		}
	}
	switch t.Verdict {
	case outcome.Same:
		t.Summary += fmt.Sprintf(" That is within %s either way.", units.Percent(stats.Band-1))
	case outcome.Inconclusive:
		t.RepeatsNeeded = compared.PairsNeeded
		t.Summary += fmt.Sprintf(" About %d runs would decide it: repeats = %d.", 2*t.RepeatsNeeded, t.RepeatsNeeded)
	}
	if !c.knobsOnly() {
		t.Warnings = append(t.Warnings, "This changes the workload or the way it is measured, so it is no fix for the baseline.")
	}
	if ratio := c.payloadRatio(side(c.On)); ratio != 1 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("It moves %s the baseline's bytes, so the speed-up is per byte.", units.Factor(ratio)))
	}
	for _, p := range c.pitfalls() {
		if p.seen {
			t.Warnings = append(t.Warnings, p.text)
		}
	}
	return t
}

// newest returns the last contest of a list, or nil.
func newest(contests []*contest) *contest {
	if len(contests) == 0 {
		return nil
	}
	return contests[len(contests)-1]
}

// restart is the number of the run with which the baseline was last measured again in full, or 0.
// Users do that after a change that the tool cannot see, so a hypothesis from before proves nothing now.
func (v *view) restart() int {
	w := v.baselineWant()
	good := without(v.matching(w.Trial), func(r *run) bool { return r.Status != record.OK })
	if len(good) < 2*w.count {
		return 0
	}
	return good[(len(good)/w.count-1)*w.count].Number
}

// winner returns the contest that proves the best change of knobs, or nil. The search's result has been through
// the razor, so a hypothesis takes its place only if it is surely better. Of several attempts, the last counts.
func (v *view) winner() *contest {
	var best *contest
	bar := 1.0
	decided := v.current(func(c *contest) bool { return c.Pairs > 0 && c.ended() && c.On == v.baseline.GoalOn && c.knobsOnly() })
	if c := newest(without(decided, (*contest).isHypothesis)); c != nil && v.judge(c).Verdict == outcome.Faster {
		best, bar = c, v.compare(c, side(c.On)).High
	}
	seen := map[string]bool{v.baseline.Identity(): true}
	restart := v.restart()
	for _, c := range slices.Backward(decided) {
		superseded := seen[c.to.Identity()] || c.runs[0].Number < restart
		if seen[c.to.Identity()] = true; superseded || !c.isHypothesis() {
			continue
		}
		if t := v.judge(c); t.Verdict == outcome.Faster && *t.Low > bar {
			best, bar = c, *t.Low
		}
	}
	return best
}

// beforeAndAfter draws the timed runs of both sides.
func (c *contest) beforeAndAfter(title, after string) *outcome.Chart {
	d, from, to := side(c.On), c.timed(fromArm), c.timed(toArm)
	return dotChart(title, timeAxis, []dotRow{{"baseline", d.times(from), from}, {after, d.times(to), to}})
}
