package model

import (
	"fmt"
	"slices"

	"hdf5lab/internal/base/units"
)

// AddFindings appends ranked findings, with the minor ones folded away, and returns a sentence that sums them up.
func (b *Block) AddFindings(findings []Finding) (summary string) {
	var part Part
	for _, f := range findings {
		switch {
		case f.Minor:
			part.Cheap = append(part.Cheap, f)
		case f.Cause != "":
			part.Symptoms = append(part.Symptoms, f)
		default:
			part.Findings = append(part.Findings, f)
		}
	}
	b.Add(part)
	if len(part.Findings) == 0 {
		return "No rule finds a fault worth fixing."
	}
	first := part.Findings[0]
	return fmt.Sprintf("%s; the costliest is %s, at about %s.",
		units.Plural(len(part.Findings), "finding"), first.Rule, units.Seconds(first.CostS))
}

// Leading picks the first screen's findings from a ranked list. Of two that count the same seconds it keeps the
// first, unless that is only the symptom of one that explains most of it.
func Leading(findings []Finding) []Finding {
	const shown = 3
	leading := []Finding{}
	for _, f := range findings {
		counted := slices.ContainsFunc(leading, f.sharesSecondsWith)
		explained := f.Cause != "" || slices.ContainsFunc(findings, f.isExplainedBy)
		if !f.Minor && !counted && !explained && len(leading) < shown {
			leading = append(leading, f)
		}
	}
	return leading
}

func (f Finding) sharesSecondsWith(other Finding) bool {
	return other.Rule == f.Overlaps || other.Overlaps == f.Rule || f.Overlaps != "" && other.Overlaps == f.Overlaps
}

func (f Finding) isExplainedBy(cause Finding) bool {
	return cause.Rule == f.Overlaps && cause.Overlaps != f.Rule && cause.Cause == "" && !cause.Minor &&
		cause.CostS > f.CostS/2
}
