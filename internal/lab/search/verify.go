package search

import (
	"cmp"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/profile"
)

// A Verification is one run of the program as the user has changed it, set against the lab's first run. Both are
// recorded.
type Verification struct {
	First, Run *evidence.Run
	Output     evidence.OutputComparison
	Lines      []LineChange
}

// A LineChange has a slow line of the first run, and the lines that have taken its place. For a new line, Before is
// nil.
type LineChange struct {
	Before *profile.SourceLine
	After  []profile.SourceLine
}

// PlanVerification returns the run that verifies a case, unless this command has already made it.
func PlanVerification(v *experiment.View, c config.Case) []store.Trial {
	first := experiment.StartsOf(v).First
	if newest := v.Record.Runs.Newest(); first == nil || newest.Number >= v.FirstNew {
		return nil
	}
	trial := v.Subject.Trial("your edit", c, v.Place, subject.Instrument{Builds: true})
	trial.Params = map[string]string{evidence.VerifyParam: first.ID}
	return []store.Trial{trial}
}

// VerificationOf judges a run of PlanVerification. It is nil if the lab has lost the first run.
func VerificationOf(v *experiment.View, r *evidence.Run) *Verification {
	first := v.Record.Runs.Where(func(other *evidence.Run) bool { return other.ID == r.Params[evidence.VerifyParam] }).
		Newest()
	if first == nil || !first.OK() {
		return nil
	}
	result := &Verification{First: first, Run: r}
	if !r.OK() {
		return result
	}
	result.Output = r.Observation.Compare(append(evidence.Runs{first}, plainRuns(v, first)...))
	// The program from before the edit cannot run again to show that a difference is chance, so the difference counts.
	if result.Output.LooksDifferent {
		result.Output.State = evidence.Different
	}
	before, errBefore := first.Profile()
	after, errAfter := r.Profile()
	if cmp.Or(errBefore, errAfter) == nil {
		result.Lines = matchLines(before, after)
	}
	return result
}

// leastNewShare is the part of the earlier time in HDF5 from which a new line is shown.
const leastNewShare = 0.01

// matchLines pairs the lines before and after an edit. Line numbers are of no use, since lines move. A new line matches
// the old line with the same text; failing that, the costliest one on the same dataset, or in the same kind of call.
func matchLines(before, after *profile.Profile) (changes []LineChange) {
	old, slow := before.AllLines(), len(before.Lines())
	changes = make([]LineChange, len(old))
	for i := range old {
		changes[i].Before = &old[i]
	}
	sameText := func(a, b string) bool { return before.TextAt(a) != "" && before.TextAt(a) == after.TextAt(b) }
	likenesses := []func(a, b profile.SourceLine) bool{
		func(a, b profile.SourceLine) bool { return sameText(a.Where, b.Where) },
		func(a, b profile.SourceLine) bool {
			return a.Main.Dataset != "" && a.Main.Dataset == b.Main.Dataset && a.Main.Activity == b.Main.Activity
		},
		func(a, b profile.SourceLine) bool { return a.Main.Dataset != "" && a.Main.Dataset == b.Main.Dataset },
		func(a, b profile.SourceLine) bool {
			return a.Main.Activity == b.Main.Activity && (a.Main.Dataset == "" || b.Main.Dataset == "")
		},
	}
	var added []LineChange
	for _, line := range after.AllLines() {
		match := -1
		for _, isLike := range likenesses {
			if match < 0 {
				match = slices.IndexFunc(old, func(a profile.SourceLine) bool { return isLike(a, line) })
			}
		}
		if match >= 0 && (match < slow || line.Seconds < 2*old[match].Seconds) {
			changes[match].After = append(changes[match].After, line)
		} else if line.Seconds >= leastNewShare*before.SitesS {
			added = append(added, LineChange{After: []profile.SourceLine{line}})
		}
	}
	return append(changes[:slow], added...)
}
