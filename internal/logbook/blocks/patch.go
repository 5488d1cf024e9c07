package blocks

import (
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

const verifyCommand = "hdf5lab verify"

// addPatch lets a patch lead the first screen, unless the fix saves clearly more. What the replay has shown then
// follows it.
func addPatch(s search.Search, fix *compare.Comparison, o *model.Overview) {
	o.Patches = wording.Patches(s)
	handed := o.Handed()
	if handed == nil {
		return
	}
	for i, a := range o.Advice {
		isEdited := func(e model.PatchEdit) bool { return slices.Contains(a.Where, e.Where) }
		o.Advice[i].IsPatched = o.Patch != nil &&
			(a.Kind == model.CodeAdvice && slices.ContainsFunc(handed.Edits, isEdited) ||
				a.SavedS < clearlyMore*(handed.BeforeS-handed.AfterS))
	}
	if o.Patch == nil {
		if fix == nil && s.Patching().HasEnded() {
			o.Next = "read " + handed.File + ", and try it with " + handed.Apply
		}
		return
	}
	headline := wording.PatchHeadline(s, o.Patch)
	if fix != nil && savedBy(fix, s.Lab) > clearlyMore*(handed.BeforeS-handed.AfterS) {
		o.Leads = append(o.Leads, usertext.Sentences(headline, "Price: "+handed.Price))
		return
	}
	if fix != nil && !adviceLeads(s, fix) {
		o.Leads = append(o.Leads, "Without an edit: "+o.Headline)
	} else if len(o.Advice) > 0 {
		o.Leads = slices.Insert(o.Leads, 0, o.Headline)
	}
	o.Headline, o.Detail, o.Next = headline, usertext.Sentences("Price: "+handed.Price, handed.Summary), handed.Apply
	patching := s.Patching()
	o.Chart = chart.Dots("Time of the whole run", chart.Time, []chart.Row{
		chart.TimeRow("as it is", patching.Before(), evidence.Wall),
		chart.TimeRow("with the patch", evidence.Runs{patching.Handed().Run}, evidence.Wall),
	})
	o.Chart.Reading = "Each dot is one run."
}

// savedBy is the time that a fix saves in one run of the program.
func savedBy(fix *compare.Comparison, v *experiment.View) float64 {
	return v.BaselineSample().Time(fix.Side()).Median * fix.SavedShare()
}

// addVerified lets the newest run lead, if that is of the user's own edit. After any other edit it points to verify.
func addVerified(v *experiment.View, o *model.Overview) {
	if v.Verified != nil {
		if verification := search.VerificationOf(v, v.Verified); verification != nil {
			o.Verified = wording.Verified(verification)
			o.Headline, o.Detail, o.Chart, o.Leads, o.Caveats = o.Verified.Summary, o.Verified.Detail, nil, nil, []string{}
			o.Patches, o.Advice, o.Findings, o.FindingsLead, o.Fix = model.Patches{}, nil, o.Findings[:0], "", nil
			o.Lines, o.Outside, o.Next = o.Lines[:0], "", "hdf5lab tune --again, to look for more"
			if o.Verified.Failed || verification.Output.State == evidence.Different {
				o.Next = "mend your edit, and type " + verifyCommand
			}
		}
		return
	}
	first, patching := experiment.StartsOf(v).First, search.Of(v).Patching()
	if first != nil && first.Recorded && (v.Changed != nil || patching != nil && patching.Edited != nil) {
		o.Leads = append(o.Leads, "The first run is kept, and "+verifyCommand+" checks your edit against it.")
		o.Next = verifyCommand
	}
}

// A verifying block runs the program as it is now, once.
type verifying struct{ edited config.Case }

func (b verifying) plan(v *experiment.View) []store.Trial {
	return search.PlanVerification(v, b.edited)
}

func (verifying) assess(*experiment.View) model.Block { return model.Block{} }

// Verify returns the entries that check a case against the lab's first run.
func Verify(c config.Case) Entries { return Entries{{block: verifying{c}, Name: evidence.VerifyParam}} }
