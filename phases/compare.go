package phases

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
	"hdf5lab/internal/usertext"
)

// placeKeys say where a case ran, so two labs may differ in them and still measure the same.
var placeKeys = []string{"scratch", "directory", "launcher"}

// A comparand is what a lab has measured on its newest site.
type comparand struct {
	// keys name its cases, in the order of their first runs.
	keys    []string
	samples map[string]sample
	facts   []outcome.Fact
	damaged []string
}

func loadComparand(dir string) (comparand, error) {
	store, err := loadRuns(dir)
	if err != nil {
		return comparand{}, err
	}
	e := newEvidence(store.Runs)
	v, c := &view{evidence: e, site: e.newestSite()}, comparand{samples: map[string]sample{}, damaged: store.Damaged}
	var samples []sample
	seen, placeless := map[string]bool{}, map[string]int{}
	for _, r := range e.runs {
		key := record.Key(r.Purpose, r.Case)
		if seen[key] || r.Series.Role != "" || !slices.Contains([]string{benchmarkKind, programKind, fioKind, iorKind}, r.Kind) {
			continue
		}
		seen[key] = true
		if all := v.matching(record.Trial{Purpose: r.Purpose, Case: r.Case}); len(all) > 0 {
			last := all[len(all)-1]
			// Each run knows how many repeats were wanted, but for a tool's, which all count.
			count := either(r.Kind == benchmarkKind || r.Kind == programKind, int(last.Case.Repeats), len(all))
			label := r.Label + only(r.Kind == benchmarkKind && r.Block != r.Label, " ("+r.Block+")")
			s := v.sample(want{record.Trial{Purpose: r.Purpose, Case: last.Case, Label: label}, count})
			samples = append(samples, s)
			placeless[s.placelessKey()]++
		}
	}
	for _, s := range samples {
		key := s.placelessKey()
		if placeless[key] > 1 { // the lab compares places itself
			key = record.Key(s.Purpose, s.Case)
		}
		c.keys, c.samples[key] = append(c.keys, key), s
	}
	c.facts = siteFacts(v)
	return c, nil
}

func (s sample) placelessKey() string {
	return record.Key(s.Purpose, s.Case.Like(config.Default(), placeKeys...))
}

// siteFacts has what every run records, and what the newest environment block adds.
func siteFacts(v *view) (facts []outcome.Fact) {
	runs := without(v.measured(), func(r *run) bool { return r.Status != record.OK || !r.Site.Comparable(v.site) })
	if len(runs) == 0 {
		return nil
	}
	lib, described, timed := v.site.Library, runs[len(runs)-1], runs[len(runs)-1]
	for _, r := range runs {
		lib.HDF5 = cmp.Or(r.library.HDF5, lib.HDF5)
		switch r.Kind {
		case environmentKind:
			described = r
		case benchmarkKind, programKind:
			timed = r
		}
	}
	facts = append(environmentFacts(described, lib), outcome.Fact{Name: "Nodes", Value: hardwareOf(v.site.Job)}, outcome.Fact{Name: "Program", Value: v.site.Program.Digest},
		outcome.Fact{Name: "Node count", Value: only(v.site.Job.Nodes > 0, fmt.Sprint(v.site.Job.Nodes))})
	for _, key := range placeKeys {
		facts = append(facts, outcome.Fact{Name: key, Value: timed.Case.Text(key)})
	}
	for _, name := range slices.Sorted(maps.Keys(v.site.Variables)) {
		facts = append(facts, outcome.Fact{Name: name, Value: v.site.Variables[name]})
	}
	return facts
}

func differences(a, b []outcome.Fact) []outcome.Difference {
	var all []outcome.Difference
	for _, fact := range a {
		all = append(all, outcome.Difference{Name: fact.Name, A: fact.Value})
	}
	for _, fact := range b {
		i := slices.IndexFunc(all, func(d outcome.Difference) bool { return d.Name == fact.Name })
		if i < 0 {
			i, all = len(all), append(all, outcome.Difference{Name: fact.Name})
		}
		all[i].B = fact.Value
	}
	return append([]outcome.Difference{}, without(all, func(d outcome.Difference) bool { return d.A == d.B })...)
}

// Compare matches the cases of two labs by their settings. With a limit of zero or more, as a share, it marks the regressions.
// It reads only the runs, and starts no process.
func Compare(dirA, dirB string, limit float64) (outcome.Comparison, error) {
	a, errA := loadComparand(dirA)
	b, errB := loadComparand(dirB)
	if err := usertext.Join(errA, errB); err != nil {
		return outcome.Comparison{}, err
	}
	c := outcome.Comparison{Environment: differences(a.facts, b.facts), OnlyInA: []string{}, OnlyInB: []string{}, Warnings: slices.Concat([]string{}, a.damaged, b.damaged)}
	shared := without(a.keys, func(key string) bool {
		_, inB := b.samples[key]
		return !inB || a.samples[key].time(total).N == 0
	})
	if len(shared) == 0 {
		return c, usertext.Errorf("%s and %s have measured no case in common; give both the same lab.ini, and run phase1 in each", dirA, dirB)
	}
	for _, key := range shared {
		compared, proven := compareCase(a.samples[key], b.samples[key], len(shared), limit)
		if c.Cases = append(c.Cases, compared); compared.Regression {
			c.Regressions++
		}
		caveats := slices.Concat(a.samples[key].caveats(), b.samples[key].caveats(),
			[]string{only(!proven, "Some cases have too few runs for a test; such a case is a regression only if every run of B is slower than every run of A.")})
		c.Warnings = appendNew(c.Warnings, caveats...)
		delete(a.samples, key)
		delete(b.samples, key)
	}
	c.OnlyInA, c.OnlyInB = a.labels(), b.labels()
	c.Warnings = append(c.Warnings, "The two labs were not measured in turns, so whatever else changed in between is in the ratios too.")
	c.Summary = summarise(c, limit)
	return c, nil
}

func (c comparand) labels() []string {
	labels := []string{}
	for _, key := range c.keys {
		if s, left := c.samples[key]; left {
			labels = append(labels, s.Label)
		}
	}
	return labels
}

// compareCase shows each ratio with an interval of its own. The verdict allows for the number of cases, so that a gate does not trip by chance.
func compareCase(a, b sample, family int, limit float64) (c outcome.ComparedCase, proven bool) {
	c = outcome.ComparedCase{Label: a.Label, Kind: a.Kind, Settings: a.Case.Over(config.Default()), AS: a.time(total).Median, RunsA: len(a.runs), RunsB: len(b.runs)}
	before, after := total.times(a.runs), total.times(b.runs)
	if b.failed != nil || len(after) == 0 {
		c.Verdict, c.Regression = outcome.Crashed, limit >= 0
		return c, true
	}
	ratio := func(d side) outcome.Ratio {
		s := speedupOf(stats.Compare(d.times(b.runs), d.times(a.runs), 1))
		return outcome.Ratio{Ratio: s.Speedup, Low: s.Low, High: s.High}
	}
	c.BS, c.Ratio, c.Write, c.Read = b.time(total).Median, ratio(total), ratio(writing), ratio(reading)
	tested := stats.Compare(before, after, family)
	slower := tested.Bounded && tested.High < 1 || !tested.Bounded && slices.Min(after) > slices.Max(before)
	c.Verdict, c.Regression = tested.Verdict, limit >= 0 && slower && *c.Ratio.Ratio > 1+limit
	return c, tested.Bounded
}

func summarise(c outcome.Comparison, limit float64) string {
	var counts []string
	for _, verdict := range []outcome.Verdict{outcome.Crashed, outcome.Slower, outcome.Faster, outcome.Same, outcome.Inconclusive} {
		if n := len(without(c.Cases, func(one outcome.ComparedCase) bool { return one.Verdict != verdict })); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	return fmt.Sprintf("%s in B against A: %s.", units.Plural(len(c.Cases), "case"), strings.Join(counts, ", ")) +
		only(limit >= 0, fmt.Sprintf(" %s of more than %s.", units.Plural(c.Regressions, "regression"), units.Percent(limit)))
}
