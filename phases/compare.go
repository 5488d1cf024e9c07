package phases

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/regression"
	"hdf5lab/internal/logbook/wording"
)

// Compare compares two labs, or two recordings. A recording is a trace or the JSON of its diagnosis; a lab that is
// compared with one stands for its first run. limit is the share of growth past which a change is a regression, or
// negative for no limit. Compare starts no process.
func Compare(pathA, pathB string, limit float64) (model.Comparison, error) {
	if !isRecording(pathA) && !isRecording(pathB) {
		return compareLabs(pathA, pathB, limit)
	}
	a, errA := diagnosisAt(pathA)
	b, errB := diagnosisAt(pathB)
	if err := usertext.Join(errA, errB); err != nil {
		return model.Comparison{}, err
	}
	return regression.Between(a, b, limit)
}

// compareLabs compares the cases that have the same settings in both labs.
func compareLabs(dirA, dirB string, limit float64) (model.Comparison, error) {
	a, errA := loadComparedLab(dirA)
	b, errB := loadComparedLab(dirB)
	if err := usertext.Join(errA, errB); err != nil {
		return model.Comparison{}, err
	}
	c := model.Comparison{Environment: model.Differences(a.facts, b.facts), Warnings: []string{}}
	c.Warnings = append(append(c.Warnings, a.damaged...), b.damaged...)
	shared := slices.DeleteFunc(slices.Clone(a.keys), func(key string) bool {
		_, inB := b.samples[key]
		return !inB || len(a.samples[key].Times(evidence.Total)) == 0
	})
	if len(shared) == 0 {
		return c, usertext.Errorf("%s and %s have measured no case in common; "+
			"give both the same lab.ini, and run phase1 in each", dirA, dirB)
	}
	for _, key := range shared {
		compared, warnings := compareCase(a.samples[key], b.samples[key], len(shared), limit)
		c.Cases = append(c.Cases, compared)
		c.Warnings = usertext.AppendNew(c.Warnings, warnings...)
		if compared.Regression {
			c.Regressions++
		}
		delete(a.samples, key)
		delete(b.samples, key)
	}
	c.OnlyInA, c.OnlyInB = a.labels(), b.labels()
	c.Warnings = append(c.Warnings,
		"The two labs were not measured in turns, so whatever else changed in between is in the ratios too.")
	c.Summary = summarise(c, limit)
	return c, nil
}

// compareCase gives each ratio its own confidence interval. The verdict is corrected for multiple comparisons (family
// is the number of cases), so that --fail-over does not fail by chance.
func compareCase(a, b evidence.Sample, family int, limit float64) (c model.ComparedCase, warnings []string) {
	side := slices.Concat(a.Runs, b.Runs).Timeable(evidence.Total)
	c = model.ComparedCase{
		Label: a.Label, Kind: a.Kind, Settings: a.Case.Over(config.Default()),
		AS: a.Time(side).Median, RunsA: len(a.Runs), RunsB: len(b.Runs),
	}
	warnings = append(a.Caveats().Texts(), b.Caveats().Texts()...)
	before, after := a.Times(side), b.Times(side)
	if b.Failed != nil || len(after) == 0 {
		c.Verdict, c.Regression = compare.Failed, limit >= 0
		return c, warnings
	}
	ratio := func(side evidence.Side) model.Ratio {
		s := wording.Figures(stats.Compare(b.Times(side), a.Times(side), 1))
		return model.Ratio{Ratio: s.Speedup, Low: s.Low, High: s.High}
	}
	c.BS, c.Ratio = b.Time(side).Median, ratio(side)
	c.Write, c.Read = ratio(evidence.Write), ratio(evidence.Read)
	tested := stats.Compare(before, after, family)
	slower := tested.High < 1
	if !tested.Bounded {
		slower = slices.Min(after) > slices.Max(before)
		warnings = append(warnings, "Some cases have too few runs for a test; "+
			"such a case is a regression only if every run of B is slower than every run of A.")
	}
	c.Verdict, c.Regression = tested.Verdict, limit >= 0 && slower && *c.Ratio.Ratio > 1+limit
	return c, warnings
}

func summarise(c model.Comparison, limit float64) string {
	counts := map[stats.Verdict]int{}
	for _, one := range c.Cases {
		counts[one.Verdict]++
	}
	var tally []string
	for _, verdict := range []stats.Verdict{
		compare.Failed, stats.Slower, stats.Faster, stats.Same, stats.Inconclusive,
	} {
		if counts[verdict] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	summary := fmt.Sprintf("%s in B against A: %s.", units.Plural(len(c.Cases), "case"), strings.Join(tally, ", "))
	if limit >= 0 {
		summary += fmt.Sprintf(" %s of more than %s.", units.Plural(c.Regressions, "regression"), units.Percent(limit))
	}
	return summary
}
