package blocks

import (
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

// isProgram reports a lab for the user's own program, or for its trace.
func isProgram(v *experiment.View) bool { return v.Traits.RunsProgram || v.Baseline.Trace != "" }

// clearlyMore is how many times as much one cure has to save, to lead before an easier one.
const clearlyMore = 1.25

// programAnswer lets a proven patch lead, then the fix, then advice, unless a later one saves clearly more.
func programAnswer(s search.Search, fix *compare.Comparison, o *model.Overview) {
	o.Patches = wording.Patches(s)
	markPatchedAdvice(o)
	var lead, withFix wording.Answer
	if fix != nil {
		withFix, o.Fix = wording.WithSettings(s, fix), describeFix(fix)
	}
	switch patch := o.Patch; {
	case patch != nil && (fix == nil || wording.ProgramSavedS(fix) <= clearlyMore*(patch.BeforeS-patch.AfterS)):
		lead, o.Next = wording.WithPatch(s, patch), patch.Apply
	case patch != nil:
		lead = withFix
		o.Leads = append(o.Leads, usertext.Sentences(wording.WithPatch(s, patch).Headline, "Price: "+patch.Price))
	case len(o.Advice) > 0 && (fix == nil || adviceLeads(s, fix)):
		lead = wording.WithAdvice(s, o.Advice[0])
	case fix != nil:
		lead = withFix
	default:
		lead = wording.Unchanged(s)
	}
	if fix != nil && lead.Headline != withFix.Headline {
		o.Leads = append(o.Leads, wording.WithoutEdit(fix, withFix))
	}
	if o.Untested != nil && fix == nil && s.Patching().HasEnded() {
		o.Next = "read " + o.Untested.File + ", and try it with " + o.Untested.Apply
	}
	o.Headline, o.Detail, o.WholeRun = lead.Headline, lead.Detail, &lead.WholeRun
	ofLines := s.Lab.BaselineSample().Typical()
	o.LinesRuns = []string{ofLines.ID}
	if runS := units.Seconds(evidence.Runs{ofLines}.WholeRunS()); runS != units.Seconds(lead.BeforeS) {
		o.LinesOf = "of a recorded run that took " + runS
	}
}

func markPatchedAdvice(o *model.Overview) {
	for i, a := range o.Advice {
		isEdited := func(e model.PatchEdit) bool { return slices.Contains(a.Where, e.Where) }
		o.Advice[i].IsPatched = o.Patch != nil &&
			(a.Kind == model.CodeAdvice && slices.ContainsFunc(o.Patch.Edits, isEdited) ||
				a.SavedS < clearlyMore*(o.Patch.BeforeS-o.Patch.AfterS))
	}
}

// adviceLeads reports a change of the code that saves clearly more than the fix does.
func adviceLeads(s search.Search, fix *compare.Comparison) bool {
	advice := wording.Advice(s)
	return len(advice) > 0 && advice[0].Kind == model.CodeAdvice &&
		1 - 1 / *advice[0].Speedup.Speedup > clearlyMore*fix.SavedShare()
}

// nextWithoutGain is for a program whose search has ended with nothing to hand over.
func nextWithoutGain(v *experiment.View) string {
	lines, outside := experiment.DiagnosisOf(v).Lines()
	slow := slices.IndexFunc(lines, func(l diagnose.Line) bool { return !l.NearFloor })
	switch {
	case outside != "":
		return "profile the program's own code, since its I/O is not what takes the time"
	case slow >= 0:
		return "change " + lines[slow].Where + " yourself, and check it with " + verifyCommand
	case len(lines) > 0:
		return "if it is slow on another input or storage, type hdf5lab tune there"
	}
	return tryAnIdea
}
