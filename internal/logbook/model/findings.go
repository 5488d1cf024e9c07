package model

import (
	"cmp"
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/diagnose"
)

// AddFindings appends ranked findings, with the minor ones folded away, and returns a sentence that sums them up.
// Where there is none, the lines of the source speak, if there are any.
func (b *Block) AddFindings(findings []diagnose.Finding, lines ...diagnose.Line) (summary string) {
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
		return cmp.Or(diagnose.Lead(lines), "No rule finds a fault worth fixing.")
	}
	counts := []string{units.Plural(len(part.Findings), "finding")}
	if len(part.Symptoms) > 0 {
		counts = append(counts, units.Plural(len(part.Symptoms), "symptom"))
	}
	if len(part.Cheap) > 0 {
		counts = append(counts, units.Plural(len(part.Cheap), "cheap finding"))
	}
	first, all := part.Findings[0], strings.Join(counts, ", ")
	if first.Untimed {
		return all + "."
	}
	return fmt.Sprintf("%s; the costliest is %s, at %s.", all, first.Rule, first.Cost())
}
