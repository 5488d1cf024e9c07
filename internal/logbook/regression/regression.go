// Package regression sets the diagnoses of two traces side by side. It judges counts, which the load of a machine does
// not change, and only shows times.
package regression

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
)

// scheduledLimit is the least share by which a count may grow if it depends on which thread or worker comes first.
const scheduledLimit = 1.0

// Between takes diagnoses that have Counts. With a limit of zero or more, as a share, it marks the regressions. It
// judges only the counts of the whole run, so no line that moves or is renamed can be one.
func Between(a, b model.Diagnosis, limit float64) (model.Comparison, error) {
	c := model.Comparison{
		Cases: []model.ComparedCase{}, OnlyInA: []string{}, OnlyInB: []string{},
		Environment: releaseChanges(a.Software, b.Software), Warnings: []string{},
		TraceChanges: &model.TraceChanges{NewFindings: onlyIn(b, a), GoneFindings: onlyIn(a, b)},
	}
	for _, d := range []model.Diagnosis{a, b} {
		if !d.Counts.IsWhole && limit >= 0 {
			return c, usertext.Errorf("%s has only a part of its run, since the program has failed or the trace is cut "+
				"short. Its counts cannot be judged; record it again", d.File)
		} else if !d.Counts.IsWhole {
			c.Warnings = append(c.Warnings, d.File+" has only a part of its run.")
		}
	}
	lines := match(a.Counts.Lines, b.Counts.Lines)
	isScheduled := a.Counts.IsScheduled || b.Counts.IsScheduled
	counters, unknown := sharedCounters(a.Counts, b.Counts)
	var widened []string
	for _, counter := range counters {
		own := limit
		if isScheduled && limit >= 0 && limit < scheduledLimit && dependsOnSchedule(counter) {
			own, widened = scheduledLimit, append(widened, counter.Kind().Noun)
		}
		change := judge(counter, a.Counts.Total[counter], b.Counts.Total[counter], own, lines)
		if c.Counts = append(c.Counts, change); change.Regression {
			c.Regressions++
		}
	}
	if widened != nil {
		c.Warnings = append(c.Warnings, "Threads or workers share the work, in an order that differs from run to run. "+
			"So these fail only when they double: "+strings.Join(widened, ", ")+".")
	}
	if unknown != nil {
		c.Warnings = append(c.Warnings, "Not compared, since an earlier release has recorded one side: "+
			strings.Join(unknown, ", ")+".")
	}
	c.Lines = notable(lines, counters)
	c.Tables = []*model.Table{countTable(c.Counts, counters), lineTable(c.Lines)}
	c.Headline, c.Detail = verdict(c, counters, limit), usertext.Sentences(cause(c, a, b), times(a, b))
	c.Summary = usertext.Sentences(c.Headline, c.Detail)
	return c, nil
}

func dependsOnSchedule(counter profile.Counter) bool {
	return counter.Kind().IsInsideHDF5 || counter == profile.OpenCount
}

// releaseChanges leaves out what only one side has: a package that is used only there has not changed its release.
func releaseChanges(a, b map[string]string) []model.Difference {
	changes := slices.DeleteFunc(model.Differences(model.FactsOf(a), model.FactsOf(b)),
		func(d model.Difference) bool { return d.A == "" || d.B == "" })
	if i := slices.IndexFunc(changes, func(d model.Difference) bool { return d.Name == "HDF5" }); i > 0 {
		changes[0], changes[i] = changes[i], changes[0]
	}
	return changes
}

func sharedCounters(a, b *profile.Census) (shared []profile.Counter, unknownNouns []string) {
	for counter := range profile.Counters {
		if kind := counter.Kind(); !slices.Contains(a.Counters, kind.Key) || !slices.Contains(b.Counters, kind.Key) {
			unknownNouns = append(unknownNouns, kind.Noun)
		} else if a.Total[counter]+b.Total[counter] > 0 {
			shared = append(shared, counter)
		}
	}
	return shared, unknownNouns
}

func onlyIn(d, other model.Diagnosis) []diagnose.Finding {
	return slices.DeleteFunc(append([]diagnose.Finding{}, d.Findings...), func(f diagnose.Finding) bool {
		return f.Minor || f.Cause != "" ||
			slices.ContainsFunc(other.Findings,
				func(known diagnose.Finding) bool { return known.Rule == f.Rule && !known.Minor })
	})
}

func judge(counter profile.Counter, a, b int64, limit float64, lines []model.LineChange) model.CountChange {
	kind := counter.Kind()
	change := model.CountChange{Name: kind.Key, A: a, B: b, Regression: limit >= 0 && float64(b) > float64(a)*(1+limit)}
	if b <= a || len(lines) == 0 {
		return change
	}
	most := slices.MaxFunc(lines,
		func(x, y model.LineChange) int { return cmp.Compare(growth(x, counter), growth(y, counter)) })
	line := orNone(most.B)
	change.Where, change.Dataset = line.Where, line.Dataset
	if change.Regression {
		// A line adds more than the whole only if it has taken over the work of another.
		cause := fmt.Sprintf("; %s adds %s.", named(line), kind.Word(float64(growth(most, counter))))
		if growth(most, counter) > b-a {
			cause = ", most of all at " + named(line) + "."
		}
		change.Sentence = fmt.Sprintf("The %s go from %s to %s%s", kind.Noun, kind.Word(float64(a)), kind.Word(float64(b)),
			cause)
	}
	return change
}

func named(line *profile.CountedLine) string {
	if line.Dataset == "" {
		return line.Where
	}
	return line.Where + " on " + line.Dataset
}

// leastChange is the share of a count that is worth a sentence.
const leastChange = 0.01

func differs(a, b int64) bool { return float64(max(a, b)) > float64(min(a, b))*(1+leastChange) }

// verdict names the count that has changed by the largest factor, among the regressions if there are any.
func verdict(c model.Comparison, counters []profile.Counter, limit float64) string {
	gate := ""
	if limit >= 0 {
		gate = fmt.Sprintf("%s of more than %s.", units.Plural(c.Regressions, "regression"), units.Percent(limit))
	}
	largest, factor := -1, 0.0
	for i, change := range c.Counts {
		own := float64(max(change.A, change.B)) / float64(cmp.Or(min(change.A, change.B), max(change.A, change.B)/2, 1))
		if differs(change.A, change.B) && (change.Regression || c.Regressions == 0) && own > factor {
			largest, factor = i, own
		}
	}
	if largest < 0 {
		return usertext.Sentences(gate, "B does the same work as A.")
	}
	change, kind := c.Counts[largest], counters[largest].Kind()
	text := fmt.Sprintf("From A to B, the %s go from %s to %s", kind.Noun, kind.Word(float64(change.A)),
		kind.Word(float64(change.B)))
	if change.Where != "" {
		text += ", most of all at " + change.Where
	}
	return usertext.Sentences(gate, text+".")
}

// cause blames new releases only for work that differs though the program has not changed.
func cause(c model.Comparison, a, b model.Diagnosis) string {
	if len(c.Environment) == 0 {
		return ""
	}
	var changes []string
	for _, d := range c.Environment {
		changes = append(changes, fmt.Sprintf("%s from %s to %s", d.Name, d.A, d.B))
	}
	list := strings.Join(changes, ", ")
	hasChanged := slices.ContainsFunc(c.Counts, func(one model.CountChange) bool { return differs(one.A, one.B) })
	asksTheSame := !differs(a.Counts.Total[profile.CallCount], b.Counts.Total[profile.CallCount]) &&
		!differs(a.Counts.Total[profile.SelectedBytes], b.Counts.Total[profile.SelectedBytes])
	switch {
	case hasChanged && hasSameSource(a.Counts, b.Counts):
		return "The lines that call HDF5 are the same, so the likely cause is a change of release: " + list + "."
	case hasChanged && asksTheSame:
		return "The calls are as many as before, so a change of release may be the cause: " + list + "."
	}
	return "The releases differ: " + list + "."
}

func hasSameSource(a, b *profile.Census) bool {
	fingerprints := func(c *profile.Census) (all []string) {
		for _, line := range c.Lines {
			all = usertext.AppendNew(all, line.Fingerprint)
		}
		return slices.Sorted(slices.Values(all))
	}
	return len(fingerprints(a)) > 0 && slices.Equal(fingerprints(a), fingerprints(b))
}

func times(a, b model.Diagnosis) string {
	of := func(d model.Diagnosis) string {
		return units.Seconds(d.Totals["HDF5_SECONDS"] + d.Totals["WRAPPER_SECONDS"])
	}
	return fmt.Sprintf("The time in I/O is %s in A and %s in B; each is one run, and is not judged.", of(a), of(b))
}
