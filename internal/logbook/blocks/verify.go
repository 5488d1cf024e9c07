package blocks

import (
	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

const verifyCommand = "hdf5lab verify"

// addVerified lets the newest run lead, if that is of the user's own edit. After any other edit it points to verify.
func addVerified(v *experiment.View, o *model.Overview) {
	if v.Verified != nil {
		if verification := search.VerificationOf(v, v.Verified); verification != nil {
			o.WholeRun = new(model.WholeRun)
			o.Verified, *o.WholeRun = wording.Verified(verification)
			if o.Verified.Table != nil {
				o.Tables = []*model.Table{o.Verified.Table}
			}
			o.Headline, o.Detail, o.Chart, o.Leads, o.Caveats = o.Verified.Summary, o.Verified.Detail, nil, nil, []string{}
			o.Patches, o.Advice, o.Findings, o.FindingsLead, o.Fix = model.Patches{}, nil, o.Findings[:0], "", nil
			o.Lines, o.Outside, o.Next = o.Lines[:0], "", "hdf5lab tune --again, to look for more"
			if o.Verified.Failed || verification.Output.State == evidence.Different {
				o.Next = "mend your edit or its input, and type " + verifyCommand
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
