package experiment

import (
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
)

// A user's program has one real run, which is the first of its baseline. Every later start is private, or else needs
// the user's consent. This file tells the starts of a plan which they are.

// FirstRun returns the run that the later ones start from, or nil if the next start has to be a first run.
func (v *View) FirstRun() *evidence.Run {
	first := v.newestFirstRun()
	if first == nil || !first.OK() {
		return nil
	}
	// Only tune, which users type to run their program, starts over. It does so for a program that has been edited.
	isOutdated := v.Again || first.Site.Program.Digest != v.Site.Program.Digest || first.Guard != store.First
	if v.Tunes && isOutdated && len(v.ownBaseline()) == 0 {
		return nil
	}
	return first
}

// newestFirstRun may return one that failed. In a lab of an earlier release, any plain run will do.
func (v *View) newestFirstRun() *evidence.Run {
	for _, r := range slices.Backward(v.Runs) {
		isSame := r.Case.Command == v.Baseline.Command && r.Case.Directory == v.Baseline.Directory && r.Case.Trace == ""
		if isSame && (r.Guard == store.First || r.Guard == "" && r.Observation != nil && r.Series.Role == "") {
			return r
		}
	}
	return nil
}

// FailedFirstRun returns the first run of this command if that went wrong, and otherwise nil.
func (v *View) FailedFirstRun() *evidence.Run {
	if first := v.newestFirstRun(); first != nil && !first.OK() && first.Number >= v.FirstNew {
		return first
	}
	return nil
}

// Footprint is that of the first run; the zero value before there is one.
func (v *View) Footprint() evidence.Footprint {
	if first := v.FirstRun(); first != nil {
		return first.Observation.Footprint(v.Site)
	}
	return evidence.Footprint{}
}

// NoPrivateRun says why the program cannot have a private run, or returns "".
func (v *View) NoPrivateRun() string {
	first, footprint := v.FirstRun(), v.Footprint()
	if first == nil || footprint.Obstacle != "" {
		return footprint.Obstacle
	}
	plain := v.Runs.Where(func(r *evidence.Run) bool {
		return r.From == first.ID && r.Guard == store.Private && r.Kind == v.Subject.Kind() &&
			r.Site.Comparable(v.Site) && r.Case.Identity() == v.baselineID && r.Status != store.Interrupted
	})
	failed := plain.Newest()
	if failed == nil || failed.Status != store.Failed || slices.ContainsFunc(plain, (*evidence.Run).OK) {
		return ""
	}
	// The cause may have passed, so a later command tries once more, unless that is known to be in vain.
	if failed.Number >= v.FirstNew || v.Consents || !footprint.IsWhollySeen || failed.Params[checksParam] != "" {
		return "it fails in a private run even with no setting, in " + failed.Failure()
	}
	return ""
}

// Guarded returns a plan in which each start of the program has its kind. It begins with a first run if none is there.
func (v *View) Guarded(plan []store.Trial) []store.Trial {
	isCostly := func(t store.Trial) bool { return t.Costly }
	first, next := v.FirstRun(), slices.IndexFunc(plan, isCostly)
	if first == nil && next >= 0 {
		if v.FailedFirstRun() != nil {
			return slices.DeleteFunc(plan, isCostly)
		}
		plan = v.withFirstRun(plan, next)
	}
	kind, footprint := store.Private, v.Footprint()
	if next >= 0 && v.NoPrivateRun() != "" {
		kind = store.Repeat
	}
	for i := range plan {
		t := &plan[i]
		if first != nil && t.Case.Command != "" && !t.Case.Names("timeout") && t.Case.Timeout == config.Default().Timeout {
			t.Case.Timeout = max(t.Case.Timeout, duration(10*first.ElapsedS()).Round(time.Minute))
		}
		if !t.Costly || t.Guard.Kind == store.First {
			continue
		}
		t.Guard.Kind, t.EstimateDisk = kind, func() (float64, bool) { return footprint.WrittenBytes, footprint.IsKnown }
		if first != nil {
			t.Guard.From = first.Run
		}
	}
	return plan
}

// withFirstRun puts the baseline's first run before the next start of the program.
func (v *View) withFirstRun(plan []store.Trial, next int) []store.Trial {
	first := v.baselineWant.Trial
	first.Block = plan[next].Block
	if own := slices.IndexFunc(plan, func(t store.Trial) bool {
		return t.Costly && store.Key(t.Purpose, t.Case) == v.baselineWant.Key
	}); own >= 0 {
		first.Block = plan[own].Block
		plan = slices.Delete(plan, own, own+1)
	}
	// Earlier runs of the baseline have started from another state.
	earlier, _ := v.Repeats(v.baselineWant, v.Site)
	first.Guard.Kind, first.Again = store.First, len(earlier) > 0
	first.EstimateDisk = func() (float64, bool) { return 0, false }
	if v.Tunes {
		next = 0 // the user's run does not wait for the probes of the machine
	}
	return slices.Insert(plan, next, first)
}

// mayStart reports that --max-runs allows this command so many more starts of the program.
func (v *View) mayStart(times int) bool {
	own := v.Runs.Where(func(r *evidence.Run) bool {
		return r.Number >= v.FirstNew && (r.Guard.IsReal() || r.Guard == store.Private)
	})
	return v.MaxRuns == 0 || len(own)+times <= v.MaxRuns
}
