package experiment

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/tools"
)

// Deployed returns the settings that a command line is to run under, and what its user should know. Without force, it
// holds back those that were seen to be safe only on the input that was measured.
func (v *View) Deployed(argv []string, force bool) (c config.Case, notes []string) {
	c = v.Baseline
	fix := v.Fix()
	switch {
	case fix != nil:
		if c = fix.Candidate; v.FixCheck() != nil && v.FixCheck().NoPrivateRun != "" {
			notes = []string{"The fix was measured on a replay, not confirmed on the program."}
		}
	case v.Changed != "":
		notes = []string{v.Changed + " changed after it was measured, so the program runs under the baseline's settings. " +
			"hdf5lab tune looks for a fix again."}
	default:
		notes = []string{"This lab has no confirmed change, so the program runs under the baseline's settings."}
	}
	c, note := v.Subject.Deploy(c, argv)
	notes = usertext.AppendNew(notes, note)
	if force {
		return c, notes
	}
	for _, key := range c.Keys() {
		// What the user wrote into the baseline is their own decision about the lab's own command.
		isUsers := c.Text(key) == v.Baseline.Text(key) && slices.Equal(argv, v.Baseline.Argv())
		if harm := subject.HarmOnOtherInput(c, key); harm != "" && !isUsers {
			notes = append(notes, fmt.Sprintf("%s is held back: on another input it %s. %s--force applies it.",
				c.Assignment(key), harm, v.gainOf(fix, key)))
			c = c.Like(config.Default(), key)
		}
	}
	return c, notes
}

// gainOf words what one setting of the fix was measured to gain, or returns "".
func (v *View) gainOf(fix *Comparison, key string) string {
	if fix == nil {
		return ""
	}
	keys, side := fix.Candidate.Differences(fix.Reference), fix.Side()
	switch step := v.Trimming(fix, key); {
	case !slices.Contains(keys, key):
		return ""
	case len(keys) == 1:
		return fmt.Sprintf("It gains %s in the %s. ", chart.SpeedupText(v.Speedup(fix, side)), side.Activity())
	case step != nil:
		return fmt.Sprintf("It gains %s in the %s, on top of the rest. ", chart.SpeedupText(step.Alone()), side.Activity())
	}
	return fmt.Sprintf("The whole fix gains %s in the %s. ", chart.SpeedupText(v.Speedup(fix, side)), side.Activity())
}

// HeldBack says which settings of a fix exec applies only with --force, or returns "".
func (v *View) HeldBack(fix *Comparison) string {
	var clauses []string
	for _, key := range fix.Candidate.Differences(fix.Reference) {
		if harm := subject.HarmOnOtherInput(fix.Candidate, key); harm != "" {
			clauses = append(clauses, fix.Candidate.Assignment(key)+" "+harm)
		}
	}
	if clauses == nil || v.Traits.ExecLine == "" {
		return ""
	}
	return "The fix was seen to be safe on this input. On another, " + strings.Join(clauses, ", and ") +
		"; so hdf5lab exec applies that only with --force."
}

// Handover describes a change for someone who makes it where it was measured.
func (v *View) Handover(from, to config.Case) advice.Change {
	return advice.Change{
		From: from, To: to, Library: v.Library(),
		Layout: v.Site.Layouts[to.Scratch], CrayHints: v.Site.Variables[tools.CrayHintsVariable],
	}
}
