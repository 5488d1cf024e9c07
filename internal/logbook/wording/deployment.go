package wording

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/chart"
)

// Deployment returns what the user of exec should know.
func Deployment(s search.Search, d search.Deployment) (notes []string) {
	switch check := s.Check(); {
	case d.Fix == nil && s.Lab.Changed != nil:
		notes = []string{Changed(s.Lab) + " changed after it was measured, so the program runs under the baseline's " +
			"settings. hdf5lab tune looks for a fix again."}
	case d.Fix == nil:
		notes = []string{"This lab has no confirmed change, so the program runs under the baseline's settings."}
	case check != nil && check.NoPrivateRun != nil:
		notes = []string{"The fix was measured on a replay, not confirmed on the program."}
	}
	notes = usertext.AppendNew(notes, d.Remark)
	for _, risk := range d.HeldBack {
		notes = append(notes, usertext.Sentences(
			fmt.Sprintf("%s is held back: on another input it %s.", risk.Assignment, risk.Harm),
			gainOf(s, d.Fix, risk.Key), "--force applies it."))
	}
	return notes
}

// gainOf says what one setting was measured to gain, if it is in the fix.
func gainOf(s search.Search, fix *compare.Comparison, key string) string {
	if fix == nil {
		return ""
	}
	keys, activity := fix.Candidate.Differences(fix.Reference), fix.Side().Activity()
	switch step := s.Trimming(fix, key); {
	case !slices.Contains(keys, key):
		return ""
	case len(keys) == 1:
		return fmt.Sprintf("It gains %s in the %s.", chart.SpeedupText(fix.Speedup()), activity)
	case step != nil:
		return fmt.Sprintf("It gains %s in the %s, on top of the rest.", chart.SpeedupText(step.Alone()), activity)
	}
	return fmt.Sprintf("The whole fix gains %s in the %s.", chart.SpeedupText(fix.Speedup()), activity)
}

// HeldBack says which settings of a fix exec applies only with --force, if any.
func HeldBack(fix *compare.Comparison) string {
	var clauses []string
	for _, risk := range search.RisksOf(fix.Candidate, fix.Candidate.Differences(fix.Reference)) {
		clauses = append(clauses, risk.Assignment+" "+risk.Harm)
	}
	if clauses == nil {
		return ""
	}
	return "The fix was seen to be safe on this input. On another, " + strings.Join(clauses, ", and ") +
		"; so hdf5lab exec applies that only with --force."
}
