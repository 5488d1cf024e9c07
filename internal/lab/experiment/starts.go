package experiment

import (
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
)

// Starts decides whether a start of the user's program is real or private. The first run of the baseline is real. Every
// later start is private, or else needs the user's consent.
type Starts struct {
	// First is the run that the later ones start from. It is nil if the next start has to be a first run.
	First *evidence.Run
	// FailedFirst is the first run of this command, if that went wrong.
	FailedFirst *evidence.Run

	view *View
}

// StartsOf finds the newest first run of the baseline's program.
func StartsOf(v *View) Starts {
	s := Starts{view: v}
	first := v.Record.Runs.Where(func(r *evidence.Run) bool {
		isSame := r.Case.Command == v.Baseline.Command && r.Case.Directory == v.Baseline.Directory && r.Case.Trace == ""
		return isSame && r.Guard.IsOrigin()
	}).Newest()
	switch {
	case first == nil:
	case first.OK():
		// Only tune makes a new first run, since users type it to run their program. It does so after an edit, with
		// --again, or if the old first run has kept no copies.
		isOutdated := v.Again || first.Site.Program.Digest != v.Site.Program.Digest || !first.Guard.KeepsState()
		if !v.Tunes || !isOutdated || len(v.KeptBaseline()) > 0 {
			s.First = first
		}
	case first.Number >= v.FirstNew:
		s.FailedFirst = first
	}
	return s
}

// Footprint is that of the first run; the zero value before there is one.
func (s Starts) Footprint() evidence.Footprint {
	if s.First == nil {
		return evidence.Footprint{}
	}
	return s.First.Observation.Footprint(s.view.Site)
}

// ChecksParam names, in a run that checks a fix, the confirmation that it is for.
const ChecksParam = "checks"

// NoPrivateRun is why the program cannot have a private run: a plain private run has Failed, or else the first run has
// shown an Obstacle.
type NoPrivateRun struct {
	Failed   *evidence.Run
	Obstacle string
}

// NoPrivateRun is nil if the program can have a private run.
func (s Starts) NoPrivateRun() *NoPrivateRun {
	v, footprint := s.view, s.Footprint()
	if s.First == nil {
		return nil
	} else if footprint.Obstacle != "" {
		return &NoPrivateRun{Obstacle: footprint.Obstacle}
	}
	plain := v.Record.Runs.Where(func(r *evidence.Run) bool {
		return r.From == s.First.ID && r.Guard == store.Private && r.Kind == v.Subject.Kind() &&
			r.Site.Comparable(v.Site) && r.Case.Identity() == v.BaselineID && r.Status != store.Interrupted &&
			r.Params[evidence.PatchParam]+r.Params[evidence.VerifyParam] == ""
	})
	failed := plain.Newest()
	if failed == nil || failed.Status != store.Failed || slices.ContainsFunc(plain, (*evidence.Run).OK) {
		return nil
	}
	// The cause may be gone, so a later command tries a private run once more, unless that is known to be of no use.
	if failed.Number >= v.FirstNew || v.Consents || !footprint.IsWhollySeen || failed.Params[ChecksParam] != "" {
		return &NoPrivateRun{Failed: failed}
	}
	return nil
}

// Guard marks each start of the program in a plan as first, private or a real repeat. It adds a first run if the lab
// has none.
func (s Starts) Guard(plan []store.Trial) []store.Trial {
	isCostly := func(t store.Trial) bool { return t.Costly }
	first, next := s.First, slices.IndexFunc(plan, isCostly)
	if first == nil && next >= 0 {
		if s.FailedFirst != nil {
			return slices.DeleteFunc(plan, isCostly)
		}
		plan = s.withFirstRun(plan, next)
	}
	kind, footprint := store.Private, s.Footprint()
	if next >= 0 && s.NoPrivateRun() != nil {
		kind = store.Repeat
	}
	for i := range plan {
		t := &plan[i]
		if first != nil && t.Case.Command != "" && !t.Case.Names("timeout") && t.Case.Timeout == config.Default().Timeout {
			t.Case.Timeout = max(t.Case.Timeout, units.Duration(10*first.ElapsedS()).Round(time.Minute))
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
func (s Starts) withFirstRun(plan []store.Trial, next int) []store.Trial {
	v := s.view
	first := v.BaselineWant.Trial
	first.Block = plan[next].Block
	if own := slices.IndexFunc(plan, func(t store.Trial) bool {
		return t.Costly && store.Key(t.Purpose, t.Case) == v.BaselineWant.Key
	}); own >= 0 {
		first.Block = plan[own].Block
		plan = slices.Delete(plan, own, own+1)
	}
	// Earlier runs of the baseline have started from another state.
	earlier, _ := v.Record.Repeats(v.BaselineWant, v.Site)
	first.Guard.Kind, first.Again = store.First, len(earlier) > 0
	first.EstimateDisk = func() (float64, bool) { return 0, false }
	if v.Tunes {
		next = 0 // the user's run does not wait for the probes of the machine
	}
	return slices.Insert(plan, next, first)
}

// AllowsMore reports that --max-runs allows this command so many more starts of the program.
func (s Starts) AllowsMore(times int) bool {
	own := s.view.Record.Runs.Where(func(r *evidence.Run) bool {
		return r.Number >= s.view.FirstNew && (r.Guard.IsReal() || r.Guard == store.Private)
	})
	return s.view.Allows(len(own) + times)
}
